"""Decisions that the released 0.1.0 recorded on Markdown stores still hold.

releases/write_reviewed_0_1_0.py has the texts and the actions. These tests use only the commands and find
entries by their words, so they hold however a later release cuts a file into entries.
"""

import json
import os
import re

import pytest

from tests.safety.archives import RELEASES, unpack
from tests.support.commands import done
from tests.support.patience import no_waiting  # noqa: F401
from tests.support.terminal import MEMTUI, Terminal

RULES, WIPED = "orchard/CLAUDE.md", "orchard/press/AGENTS.md"
NOTES = ".claude/projects/-home-ines-orchard/memory"
PINNED = ("Weights are whole grams", "Tag the commit", "Nobody picks after dusk")
DISMISSED = ("rota in French", "security drill")


class Orchard:
    """The archive, unpacked into a scratch home."""

    def __init__(self, home):
        self.home = home
        self.flags = [word for store in (RULES, NOTES) for word in ("--store", str(home / store))]

    def run(self, command, *words):
        return done(command, *words, *self.flags)

    def texts(self):
        files = (self.home / RULES, *(self.home / NOTES).iterdir())
        return {str(file.relative_to(self.home)): file.read_bytes().decode() for file in files}


def holding(report, words):
    entries = [entry for entry in report["entries"] if words in entry["text"]]
    assert entries, f"no entry holds {words!r}"
    return entries


def stale_advice(report):
    return [note for entry in holding(report, "cider") for note in entry["notes"] if "2021" in note["why"]]


def is_grouped(report, queue, words):
    ids = {entry["id"] for entry in holding(report, words)}
    return any(member["id"] in ids for group in report[queue] for member in group)


@pytest.fixture
def orchard(home, monkeypatch):
    unpack(RELEASES / "reviewed-0.1.0.tar.gz", home)
    (home / "orchard" / ".git").mkdir(exist_ok=True)
    monkeypatch.chdir(home / "orchard")
    return Orchard(home)


def test_all_that_was_approved_is_reviewed(orchard):
    report = orchard.run("report")
    assert [
        (entry["state"], entry["text"]) for entry in report["entries"] if entry["state"] != "reviewed"
    ] == []
    for words in (
        "picking rota",
        "Freeze the clock",
        "frost tables",
        "make seedlings",
        "160 letters",
        "Bramley",
    ):
        holding(report, words)


def test_what_an_agent_adds_afterwards_is_not_approved(orchard, home):
    rules = home / RULES
    rules.write_text(rules.read_text().replace("Tell the packing shed", "Tell nobody"))
    report = orchard.run("report")
    assert {entry["state"] for entry in holding(report, "Tell nobody")} <= {"new", "changed"}
    assert {entry["state"] for entry in holding(report, "Freeze the clock")} == {"reviewed"}


def test_pins_hold_and_do_not_spread(orchard):
    report = orchard.run("report")
    assert all(entry["pinned"] for words in PINNED for entry in holding(report, words))
    assert not any(entry["pinned"] for words in ("Ladders", "minibus") for entry in holding(report, words))


def test_dismissals_hold(orchard, home, with_model):
    def raised():
        report = orchard.run("report")
        return {
            **{words: any(entry["flags"] for entry in holding(report, words)) for words in DISMISSED},
            "stale advice": bool(stale_advice(report)),
            "duplicates": is_grouped(report, "duplicates", "Crate labels"),
            "conflict": is_grouped(report, "conflicts", "staging database"),
        }

    assert [name for name, found in raised().items() if found] == []
    (home / ".memtui" / "ledger.sqlite").unlink()
    assert [name for name, found in raised().items() if not found] == [], "only the ledger should hide these"


def test_a_deleted_entry_is_known_when_it_comes_back(orchard, home):
    with open(home / RULES, "a") as rules:
        rules.write("\n## Pests\n\n- Wasp traps are emptied on Mondays.\n")
    (entry,) = holding(orchard.run("report"), "Wasp traps")
    assert "came-back" in [flag["kind"] for flag in entry["flags"]]


def test_the_redacted_secret_stays_out(orchard, home):
    (entry,) = holding(orchard.run("report", "--reveal"), "forecast job")
    assert "[redacted]" in entry["text"] and not entry["flags"]
    assert any("redact" in action["summary"] for action in orchard.run("history")["history"])
    assert not [file for file in home.rglob("*") if file.is_file() and b"ghp_Tk4" in file.read_bytes()]


def test_the_wiped_store_is_restored(orchard, home):
    done("restore", "--store", home / WIPED)
    assert re.search(r"Rinse the cloths.*Pomace goes", (home / WIPED).read_text(), re.DOTALL)
    assert {entry["state"] for entry in done("report", "--store", home / WIPED)["entries"]} == {"reviewed"}


def test_redo_and_undo_restore_the_bytes_and_the_approvals(orchard, home):
    """The steps are an edit, two merges, a supersede, a move and a delete. The delete had been undone."""
    *earlier, last = json.loads((home / "steps.json").read_text())
    assert orchard.texts() == earlier[-1]
    orchard.run("redo")
    assert orchard.texts() == last
    for texts in reversed(earlier):
        orchard.run("undo")
        assert orchard.texts() == texts
        assert [
            entry["text"] for entry in orchard.run("report")["entries"] if entry["state"] != "reviewed"
        ] == []


def test_the_unsaved_edit_is_offered_and_can_be_saved(orchard, home):
    with Terminal([MEMTUI, *orchard.flags], dict(os.environ)) as terminal:
        terminal.wait_for("Unsaved text")
        terminal.send("z")
        terminal.wait_for("room. Chain them up.")
        terminal.send("\x13")
        terminal.wait_for("Edited")
    assert "- Ladders are stored behind the cold room. Chain them up.\n" in (home / RULES).read_text()
