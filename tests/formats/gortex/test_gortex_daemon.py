"""Edits while the daemon runs, judged by what a stand-in for it serves from its cache."""

import json
import shutil
import subprocess
import sys

import pytest

from memtui.formats.gortex import daemon
from tests.formats.examples.gortex import MEMORIES, memory, write_database
from tests.support.commands import done, refused, run
from tests.support.gortex_stand_in import running_daemon

FIRST, SECOND, THIRD = (record["id"] for record in MEMORIES[:3])


@pytest.fixture
def database(home, project):
    (home / "orchard").mkdir()
    linked = memory(7, "Ladders are checked in March.", auto_links=["shed/ladder.go::Check"], tags=["shed"])
    elsewhere = memory(8, "Of an earlier start.", repo_key="ffffffffffff_latest")
    path = write_database(home / ".gortex/sidecar.sqlite", [*MEMORIES, linked, elsewhere])
    (home / ".gortex/config.yaml").write_text(f"repos:\n  - path: {home}/gone\n  - path: {home}/orchard\n")
    done("approve", "--all")
    return path


@pytest.fixture
def call(database, home, monkeypatch):
    with running_daemon(home, monkeypatch) as call:
        yield call


def states():
    return {entry["state"] for entry in done("report")["entries"]}


def test_an_edit_reaches_the_agent_as_text_and_is_undone_and_redone(call, home):
    text = '--json $(touch owned); `touch owned` "quoted", é\nA second line'
    done("edit", FIRST, f"--text={text}", "--title", "Odd", "--type", "gotcha")
    row = call("surface_memories")[FIRST]
    assert (row["body"], row["title"], row["kind"], states()) == (text, "Odd", "gotcha", {"reviewed"})
    arguments = json.loads((home / "gortex-calls").read_text())
    assert arguments == ["call", "store_memory", "--json", "-", "--index", f"{home}/orchard"]
    done("undo")
    row = call("surface_memories")[FIRST]
    assert (row["body"], row["title"], states()) == (MEMORIES[0]["body"], "Weigh first", {"reviewed"})
    done("redo")
    assert (call("surface_memories")[FIRST]["body"], states()) == (text, {"reviewed"})


def test_a_pin_and_its_undo(call):
    done("pin", SECOND)
    assert call("surface_memories")[SECOND]["pinned"] == 1
    done("undo")
    assert (call("surface_memories")[SECOND]["pinned"], states()) == (0, {"reviewed"})


def test_a_change_by_the_agent_is_reverted(call):
    call("store_memory", id=THIRD, body="Pickers are not paid.", importance=1, no_autolink=True)
    done("revert", THIRD)
    row = call("surface_memories")[THIRD]
    assert (row["body"], row["importance"], states()) == (MEMORIES[2]["body"], 4, {"reviewed"})


@pytest.mark.parametrize(
    "words", [["supersede", "mem0000000000000007", "--by", SECOND], ["merge", SECOND, "mem0000000000000007"]]
)
def test_a_supersede_holds_and_its_undo_waits_for_the_daemon_to_stop(database, home, monkeypatch, words):
    before = done("report")["entries"]
    with running_daemon(home, monkeypatch) as call:
        assert "undo" in run(*words).stderr
        assert "mem0000000000000007" not in call("surface_memories")
        assert "gortex daemon stop" in refused("undo")
        assert states() == {"reviewed"}
    done("undo")
    assert {(entry["id"], entry["fingerprint"]) for entry in done("report")["entries"]} == {
        (entry["id"], entry["fingerprint"]) for entry in before
    }


def test_what_the_daemon_cannot_do_is_refused_whole_and_leaves_no_action(call, home):
    before, history = done("report")["entries"], done("history")
    for words in (
        ["delete", FIRST],
        ["add", "Bees arrive in April."],
        ["supersede", FIRST, "--text", "New."],
    ):
        assert "gortex daemon stop" in refused(*words)
    assert "gortex has no command for that" in refused("delete", FIRST)
    assert not (home / "gortex-calls").exists()
    assert "not found" in refused("edit", "mem0000000000000008", "--text", "The daemon has not loaded this.")
    (home / ".gortex/config.yaml").unlink()
    assert "does not track" in refused("pin", FIRST)
    assert (done("report")["entries"], done("history")) == (before, history)


def test_force_writes_what_the_daemon_cannot_to_the_database(call):
    done("delete", FIRST, "--force")
    assert FIRST not in [entry["id"] for entry in done("report")["entries"]]


def test_an_action_that_the_daemon_breaks_off_is_finished_later(call, monkeypatch):
    real, made = daemon._call, []

    def only_once(program, arguments):
        made.append(arguments)
        return real(program, arguments) if len(made) == 1 else "connection refused"

    monkeypatch.setattr(daemon, "_call", only_once)
    assert "will finish it" in refused("pin", FIRST, SECOND)
    monkeypatch.setattr(daemon, "_call", real)
    done("pin", THIRD)
    assert [name for name, row in call("surface_memories").items() if row["pinned"]] == [FIRST, SECOND, THIRD]
    assert states() == {"reviewed"}


def test_the_global_store_is_edited_in_its_own_scope(database, home, monkeypatch):
    path = write_database(home / ".gortex/memories/sidecar.sqlite")
    with running_daemon(home, monkeypatch) as call:
        done("edit", FIRST, "--text", "For every project.", "--store", path)
        assert call("surface_memories", scope="global")[FIRST]["body"] == "For every project."
        assert call("surface_memories")[FIRST]["body"] == MEMORIES[0]["body"]


def test_a_copy_of_the_database_is_never_edited_through_the_daemon(call, database, home):
    copy = shutil.copy(database, home / "sidecar.sqlite")
    assert "read-only" in refused("edit", FIRST, "--text", "In the copy.", "--store", copy)
    done("edit", FIRST, "--text", "In the copy.", "--store", copy, "--force")
    assert call("surface_memories")[FIRST]["body"] == MEMORIES[0]["body"]


def test_a_process_id_that_another_program_has_taken_is_no_daemon(database, home):
    (home / ".gortex/cache").mkdir()
    with subprocess.Popen([sys.executable, "-Sc", "input()"], stdin=subprocess.PIPE) as other:
        (home / ".gortex/cache/daemon.pid").write_text(str(other.pid))
        done("delete", FIRST)
        other.communicate(b"\n")
