"""Small agent-memory stores of a plant nursery's shop, one for each format."""

import json
from datetime import UTC, datetime

from tests.support.agent_memory_owner import Owner, embed

NOW = datetime(2026, 5, 20, 9, tzinfo=UTC).timestamp()
DAY = 86_400
MEMORIES = [
    ("Fernway sells seedlings online: Django, SQLite and a nightly stock import.", "project", NOW - 90 * DAY),
    (
        "Prices are whole pence in the database; rounding happens once, at checkout.",
        "decision",
        NOW - 60 * DAY,
    ),
    (
        "Latin plant names keep their accents and hybrids their × sign, as in Mentha × piperita.",
        "fact",
        NOW - 45 * DAY,
    ),
    ("The label printer drops jobs longer than forty pages.", "issue", NOW - 30 * DAY),
    ("Greenhouse sensors report on the staging broker for now.", "state", NOW - 14 * DAY),
    ("Rewrote the courier webhook and removed the polling job.", "worklog", NOW - 2 * DAY),
    ("Done: frost warnings by email.\nNext: let customers pause a subscription.", "handoff", NOW - DAY),
]


def write_store(path, version, memories=MEMORIES, change=None):
    """`change` may alter the JSON before it is saved."""
    Owner(path, max(version, 2), "codex").fill(memories)
    payload = json.loads(path.read_text())
    if version == 1:
        del payload["format"]
        for entry in payload["entries"]:
            entry["embedding"] = embed(entry["text"]).tolist()
    if change:
        change(payload)
    text = json.dumps(payload, indent=2, ensure_ascii=False)
    path.write_bytes(text.encode("utf-8", "backslashreplace"))
    return path


def _add_foreign_content(payload):
    payload["comment"] = "KEEPME at the top"
    payload["entries"][1]["metadata"] = {"tags": ["money"], "note": "KEEPME in metadata"}
    if "format" in payload:  # An unknown key in an entry would stop a format 1 owner.
        payload["entries"][0]["colour"] = "KEEPME in an entry"


def _example(version):
    return lambda home, project: write_store(
        project / ".agent_memory/store.json", version, change=_add_foreign_content
    )


EXAMPLES = {f"format{version}": _example(version) for version in (1, 2, 3)}
MALFORMED = dict.fromkeys(EXAMPLES, ("", b'{\n  "format": 2,\n  "entries": [\n    {"id": "mem_0001", "te'))
