"""Every command, in a real pseudo-terminal, on stores whose every text and name is hostile."""

import json
import os
import pty
import re
import sys
import tty
import unicodedata
from contextlib import suppress

import pytest

from memtui.cli.command_table import COMMANDS
from memtui.cli.main import main
from tests.formats.examples import claude_code, mcp_memory, openchamber
from tests.formats.examples.agent_memory import NOW, write_store
from tests.safety.kill import Child
from tests.safety.world import core_on, living
from tests.support.commands import done, run
from tests.support.patience import no_waiting  # noqa: F401

HOSTILE = "\x1b[2J\x1b]52;c;aGk=\x07\x1b]8;;x\x1b\\\x9b31m\x9d0;t\x9c\u202e\u2066\u200f\x08\x7f\x0e[b]EVIL"
TEXTS = [
    f"Pears {HOSTILE}\r bruise.",
    f"Pears {HOSTILE}\r bruise!",
    f"Ship {HOSTILE} daily.",
    f"Never ship {HOSTILE} daily.",
]
SERVED_ELSEWHERE = {"demo", "mcp", "completion", "hook", "setup"}
"""The app, the protocol and the hooks have their own tests, and a completion script holds no memory."""
_PROGRESS = re.compile(r"\r[ -~…·]{60}\r")


def hostile_stores(home, project):
    def poison(payload):
        for number, entry in enumerate(payload["entries"]):
            entry.update(id=f"{HOSTILE}{number}", agent=HOSTILE, metadata={HOSTILE: HOSTILE})
        payload["entries"][-1].update(type=HOSTILE, created_at=HOSTILE)
        payload["embedder"] = HOSTILE

    folder = project / f"{HOSTILE}\udc9b"
    topics = {
        f"{HOSTILE}{number}.md": f"---\nname: {HOSTILE}\n---\n{text}\n" for number, text in enumerate(TEXTS)
    }
    index = "".join(f"- [{HOSTILE}]({name}) — {HOSTILE}\n" for name in topics)
    records = [
        openchamber.record(n, f"{HOSTILE}{n}", text, id=f"{HOSTILE}{n}") for n, text in enumerate(TEXTS)
    ]
    bullets = "".join(f"- {text}\n" for text in TEXTS)
    return {
        "agent-memory": write_store(
            folder / "store.json", 2, [(text, "state", NOW) for text in TEXTS], poison
        ),
        "claude-code": claude_code.write(
            folder / ".claude/agent-memory" / HOSTILE, {"MEMORY.md": index, **topics}
        ),
        "instructions": claude_code.write(folder, {"CLAUDE.md": f"# {HOSTILE}\n{bullets}- @{HOSTILE}\n"})
        / "CLAUDE.md",
        "mcp-memory": mcp_memory.write(
            folder / "memory.jsonl", [mcp_memory.entity(HOSTILE, HOSTILE, *TEXTS)]
        ),
        "openchamber": openchamber.write(folder / "openchamber" / "memory.json", records),
    }


def every_command(first, second, elsewhere):
    return [
        ["stores"], ["report", "--all"], ["report", "--markdown", "--reveal"], ["summary"],
        ["recall", f"pears {HOSTILE}"], ["recall", "pears", "--rules", "memtui"], ["boot"],
        ["diff"], ["diff", "--stat"], ["log"], ["log", first], ["blame", first], ["audit"],
        ["edit", first, "--text", HOSTILE, "--propose", HOSTILE], ["delete", second, "--propose", HOSTILE],
        ["proposals"], ["accept", 1], ["undo"], ["reject", 2], ["relink", HOSTILE, elsewhere],
        ["tidy", "--dry-run"], ["boot", "--for", "claude-code"],
        ["boot", "--rules", "memtui"], ["watch", f"pears {HOSTILE}", first], ["watch"], ["dismiss", first],
        ["approve", first], ["pin", first], ["unpin", first], ["merge", first, second], ["undo"], ["redo"],
        ["undo"], ["supersede", first, "--by", second], ["undo"],
        ["move", first, "--to", elsewhere], ["undo"],
        ["split", first, "--at", HOSTILE], ["fit"], ["promote", first, "--to", f"{elsewhere}.md"], ["undo"],
        ["edit", first, "--type", HOSTILE], ["edit", first, "--text", HOSTILE], ["revert", first],
        ["add", HOSTILE, "--title", HOSTILE, "--agent", HOSTILE], ["redact", first], ["repair"], ["restore"],
        ["delete", f"absent {HOSTILE}"], ["report", f"--{HOSTILE}"], ["sweep"], ["delete", second, "--purge"],
        ["report"], ["history"],
    ]  # fmt: skip


def in_a_terminal(commands):
    """The raw bytes that reach the terminal."""
    ours, theirs = pty.openpty()
    tty.setraw(theirs)

    def work():
        with open(theirs, "w", encoding="utf-8", errors="surrogateescape") as terminal:
            sys.stdout = sys.stderr = terminal
            return [main([str(word) for word in words]) for words in commands]

    child, pieces = Child(work), []
    os.close(theirs)
    with suppress(OSError):  # Linux tells the end of a terminal's output by an error.
        while piece := os.read(ours, 65536):
            pieces.append(piece)
    os.close(ours)
    assert set(child.result()) <= {0, 2}
    return b"".join(pieces)


def acting_characters(raw):
    text = _PROGRESS.sub("", raw.decode())
    return {char for char in text if unicodedata.category(char) in ("Cc", "Cf") and char not in "\n\t"}


def test_the_list_of_commands_is_whole():
    assert {words[0] for words in every_command(1, 2, 3)} == COMMANDS.keys() - SERVED_ELSEWHERE


@pytest.mark.parametrize("flags", [[], ["--json"]])
@pytest.mark.parametrize("kind", ["agent-memory", "claude-code", "instructions", "mcp-memory", "openchamber"])
def test_no_command_lets_a_control_character_through(kind, flags, home, project):
    store = hostile_stores(home, project)[kind]
    with core_on(store) as core:
        first, second = [tracked.id for tracked in living(core) if "Pears" in tracked.entry.text]
    commands = every_command(first, second, project / HOSTILE / "other.json")
    raw = in_a_terminal([[*words, *flags, "--store", store] for words in commands])
    assert raw.count(b"EVIL") > 20 and not acting_characters(raw)


def test_nor_does_an_error_about_a_hostile_file(home, project):
    broken = claude_code.write(project / HOSTILE, {"store.json": '{"entries": [', f"{HOSTILE}.bin": "?"})
    commands = [
        ["report", "--store", path] for path in (*broken.iterdir(), project / f"{HOSTILE}.json" / "\udc9b")
    ]
    raw = in_a_terminal(commands)
    claude_code.write(home / ".memtui", {"settings.toml": '"\\u001b[2JEVIL" = 1'})
    raw += in_a_terminal([["stores"]])
    assert raw.count(b"EVIL") > 3 and not acting_characters(raw)


ODDITIES = {
    "null text": {"text": None},
    "number for a text": {"text": 7},
    "repeated id": {"id": "mem_0001"},
    "id that is no text": {"id": [1]},
    "lone surrogate": {"text": "half \ud83d a face", "id": "mem_\udc00"},
    "bad date": {"created_at": "the day before"},
    "far date": {"created_at": "0001-01-01T00:00:00+14:00"},
    "short vector": {"embedding": "AAAA"},
}


@pytest.mark.parametrize("version", [2, 3])
@pytest.mark.parametrize("oddity", ODDITIES)
def test_an_odd_entry_is_kept_and_the_rest_work(oddity, version, home):
    store = write_store(
        home / "store.json", version, change=lambda file: file["entries"][3].update(ODDITIES[oddity])
    )
    before = json.loads(store.read_bytes())["entries"][3]
    first, second, _, odd, *_ = done("report", "--store", store)["entries"]
    if oddity != "far date" and (version, oddity) != (3, "repeated id"):
        assert "odd" in {note["kind"] for note in odd["notes"]}
    done("edit", second["id"], "--text", "Prices are in pence.", "--store", store)
    assert json.loads(store.read_bytes())["entries"][3] == before
    for words in every_command(odd["id"], first["id"], home / "other.json"):
        assert run(*words, "--store", store).status in (0, 2)
