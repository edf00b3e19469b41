"""Rare meetings of a crash, or of memtui's write, with an agent's work on the same file."""

import os
import signal

import pytest

from memtui.actions.edit import EditEntries
from memtui.actions.move import MoveEntries
from memtui.actions.redact import Redact
from memtui.actions.undo import Undo
from memtui.disk import linux
from memtui.ledger import writer
from tests.safety.actions import FIRST, SECRET, prepare
from tests.safety.kill import KILLED, Child
from tests.safety.world import core_on, living, states, strays, with_text
from tests.support.agent_memory_owner import Owner
from tests.support.patience import no_waiting  # noqa: F401

RULES = "- Use tabs.\n- Ship on Mondays.\n"


@pytest.fixture
def rules(project):
    (project / "CLAUDE.md").write_text(RULES)
    return project / "CLAUDE.md"


def die(*arguments):
    os.kill(os.getpid(), signal.SIGKILL)


def killed_before_writing(paths, action):
    def work():
        writer.write_parts = die
        action(core_on(*paths))

    assert Child(work).result() is KILLED


def test_a_write_that_the_swap_displaced_just_before_the_crash_is_put_back(rules, home):
    def work():
        exchange = linux.exchange

        def unlucky(*names):
            rules.write_text(f"{RULES}- Pears bruise.\n")
            if exchange(*names):
                die()
            os._exit(0)

        linux.exchange = unlucky
        core = core_on(rules)
        core.run(EditEntries([with_text(core, "tabs")], "Use spaces."))

    if os.uname().sysname != "Linux":
        pytest.skip("needs Linux's conditional rename")
    assert Child(work).result() is KILLED
    core_on(rules).close()
    assert rules.read_text() == f"{RULES}- Pears bruise.\n" and not strays(home)


@pytest.mark.parametrize("version", [2, 3])
def test_a_move_that_never_began_is_not_made_because_the_agent_changed_the_entry(version, home, project):
    paths = prepare(f"agent_memory/format{version}", "move-out", home, project)
    killed_before_writing(
        paths, lambda core: core.run(MoveEntries([with_text(core, FIRST)], core.workspace.open_stores[1]))
    )
    paths[0].with_name("store.json.lock").unlink()  # As the owner does after a minute.
    owner, far = Owner(paths[0], version), paths[1].read_bytes()
    owner.update(
        next(entry["id"] for entry in owner.entries if entry["text"] == FIRST), "Kestrels have left."
    )
    with core_on(*paths) as core:
        assert "not made" in core.workspace.take_notices()[0]
        assert states(core)["Kestrels have left."] == "changed"
    assert paths[1].read_bytes() == far


def test_an_action_that_cannot_be_finished_yet_is_told_and_finished_later(rules, monkeypatch):
    def work():
        writer.Writer._finish = die
        core = core_on(rules)
        core.run(EditEntries([with_text(core, "tabs")], "Use spaces."))

    assert Child(work).result() is KILLED
    written = rules.read_bytes()
    rules.write_bytes(b"\0")
    with core_on(rules) as core:
        assert "cannot be finished yet" in core.workspace.take_notices()[0]
    rules.write_bytes(written)
    with core_on(rules) as core:
        assert "was finished" in core.workspace.take_notices()[0]
        core.run(Undo())
    assert rules.read_text() == RULES


def overwritten_once(monkeypatch, path, stale):
    """An owner that read the file before memtui's write saves its own version just after it."""
    write_parts = writer.write_parts
    monkeypatch.setattr(writer, "write_parts", lambda *parts: (write_parts(*parts), path.write_text(stale)))


def test_an_edit_that_an_owner_overwrites_at_once_is_made_again(rules, monkeypatch):
    overwritten_once(monkeypatch, rules, f"{RULES}- Pears bruise.\n")
    with core_on(rules) as core:
        core.run(EditEntries([with_text(core, "tabs")], "Use spaces."))
        assert states(core) == {"Use spaces.": "reviewed", "Ship on Mondays.": "new", "Pears bruise.": "new"}


def test_so_is_a_redaction_wherever_the_secret_stood(rules, monkeypatch):
    rules.write_text(leaky := f"- Sign in with {SECRET}.\n")
    overwritten_once(monkeypatch, rules, f"{leaky}- The key is still {SECRET}.\n")
    with core_on(rules) as core:
        core.run(Redact(living(core)))
    assert "The key is still" in rules.read_text() and SECRET not in rules.read_text()


def test_an_edit_overwritten_later_comes_back_to_the_inbox(rules):
    with core_on(rules) as core:
        core.run(EditEntries([with_text(core, "Mondays")], "Ship on Fridays."))
        rules.write_text(RULES)
        core.workspace.refresh()
        tracked = with_text(core, "Mondays")
        assert (tracked.state, tracked.before.text) == ("changed", "Ship on Fridays.")
