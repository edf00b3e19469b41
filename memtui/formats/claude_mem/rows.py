"""Observations and session summaries as entries."""

from __future__ import annotations

import json
from typing import Any, NamedTuple

from memtui.disk.database import Row, text_of
from memtui.formats.claude_mem import texts
from memtui.formats.claude_mem.tables import ClaudeMemTables
from memtui.model import Entry
from memtui.stores.base import Image

SUMMARY = "summary"
CLAUDE = "claude"
LISTS = {"concepts": "concepts", "files read": "files_read", "files modified": "files_modified"}
"""The column behind each field that a person can edit."""
_SHOWN = {**LISTS, "files edited": "files_edited"}


class ClaudeMemRow(NamedTuple):
    """What `Entry.place` holds."""

    part: str
    platform: str | None
    """The agent whose session saved it. Each agent's start has only its own. None if the session has gone."""
    is_synced: bool


def is_summary(entry: Entry) -> bool:
    return bool(entry.raw["table"] == "session_summaries")


def row_of(entry: Entry) -> Row:
    row: Row = entry.raw["row"]
    return row


def number_of(value: Any) -> int:
    return int(value) if isinstance(value, int | float) and abs(value) < 2**53 else 0


def epoch_of(entry: Entry) -> int:
    """Return when it was saved, in milliseconds."""
    return number_of(row_of(entry).get("created_at_epoch"))


def platform_of(session: Row) -> str:
    return text_of(session.get("platform_source", CLAUDE))


def has_broken_concepts(row: Row) -> bool:
    try:
        json.loads(text_of(row["concepts"]) if row.get("concepts") is not None else "[]")
    except (ValueError, RecursionError):
        return True
    return False


def read_entries(tables: ClaudeMemTables, image: Image) -> list[Entry]:
    """Return the entries, oldest first."""
    platforms = {
        text_of(row.get("memory_session_id")): platform_of(row) for _, row in tables.sessions.rows(image)
    }
    synced = {(row.get("kind"), text_of(row.get("origin_local_id"))) for _, row in tables.synced.rows(image)}
    entries = []
    for table, kind in ((tables.observations, "observation"), (tables.summaries, SUMMARY)):
        for part, row in table.rows(image):
            is_synced = row.get("origin_device_id") is not None or (kind, text_of(row.get("id"))) in synced
            place = ClaudeMemRow(part, platforms.get(text_of(row.get("memory_session_id"))), is_synced)
            entries.append(_entry(row, kind == SUMMARY, {"table": table.name, "row": row}, place))
    return sorted(entries, key=lambda entry: (epoch_of(entry), number_of(row_of(entry).get("id"))))


def _entry(row: Row, summary: bool, raw: Row, place: ClaudeMemRow) -> Entry:
    fields = [(name, ", ".join(texts.items_of(row.get(column)))) for name, column in _SHOWN.items()]
    fields.append(("metadata", text_of(row.get("metadata"))))
    return Entry(
        texts.summary_text(row) if summary else texts.observation_text(row),
        "S" * summary + text_of(row.get("id")),
        SUMMARY if summary else text_of(row.get("type")),
        agent=text_of(row.get("agent_type")),
        fields=tuple(field for field in fields if field[1]),
        born=text_of(row.get("created_at_epoch")),  # A new database starts its ids again.
        created=number_of(row.get("created_at_epoch")) / 1000 or None,
        where=text_of(row.get("project")),
        raw=raw,
        place=place,
    )
