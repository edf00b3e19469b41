"""The MCP server and the hooks use the person's ledger and settings, though their client strips variables."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path
from unittest.mock import patch

import pytest

from memtui.paths import cache_folder, data_folder, usual_data_folder
from memtui.settings import settings_path
from memtui.shell_variables import RestoredVariables, record_path
from tests.support.commands import done, refused, run
from tests.support.mcp_client import connected_agent

MOVED = [{"XDG_DATA_HOME": "data"}, {"MEMTUI_HOME": "ledger"}]
XDG, OWN = MOVED
TRIAL = {"MEMTUI_HOME": "trial"}


@pytest.fixture
def shell(home, project):
    """Gives the environment of a shell that sets these variables, to folders in the home."""
    bare = {"HOME": str(home), "PATH": os.environ["PATH"], "MEMTUI_OFFLINE": "1"}
    return lambda moved: patch.dict(
        os.environ, bare | {name: str(home / folder) for name, folder in moved.items()}, clear=True
    )


@pytest.fixture
def folder_for_agents(shell):
    def find(given=()):
        with shell(dict(given)):
            RestoredVariables()
            return data_folder()

    return find


def decide(text="The kiln fires to cone six."):
    result = run("approve", done("add", text)["id"])
    assert result.status == 0, result.stderr
    return result.stderr


@pytest.mark.parametrize("moved", MOVED)
async def test_the_server_and_the_hooks_obey_pins_and_patterns(moved, shell, home, project):
    stripped = {"HOME": str(home)}
    with shell(moved | {"XDG_CACHE_HOME": "cache"}):
        decide(), decide("Glaze orders close on Fridays.")
        done("pin", "mem_0001")
        settings_path().write_text('[[patterns]]\nregex = "glaze orders"\n')
    async with connected_agent("--reviewed-only", environment=stripped) as agent:
        assert await agent.told("boot", task="glaze orders") == (
            "[mem_0001] The kiln fires to cone six.\n(1 withheld for review)"
        )
        assert "pinned" in await agent.refused("forget", id="mem_0001")

    def hook(**event):
        words = [sys.executable, "-m", "memtui", "hook", "claude-code"]
        sent = json.dumps({"cwd": str(project), **event})
        return subprocess.run(words, input=sent, env=stripped, capture_output=True, text=True).stdout

    write = {"file_path": "CLAUDE.md", "content": "Glaze orders never close."}
    assert "in your settings" in hook(hook_event_name="PreToolUse", tool_name="Write", tool_input=write)
    assert "1 flagged memory" in hook(hook_event_name="SessionStart")
    assert not (home / ".local/share").exists() and not (home / ".cache").exists()


def test_a_running_server_follows_the_persons_first_command(shell, home):
    with shell({}):
        variables = RestoredVariables()
        assert not variables.refresh()
        with shell(XDG | {"MEMTUI_CACHE": "cache"}):
            done("report")
        assert variables.refresh()
        assert (data_folder(), cache_folder()) == (home / "data/memtui", home / "cache")


@pytest.mark.parametrize("moved", [{}, XDG])
def test_a_trial_does_not_take_over_and_says_so_once(moved, shell, folder_for_agents):
    with shell(moved):
        decide()
        real = data_folder()
    with shell(TRIAL):
        assert f"use the ledger in {real}" in decide("Slip is sieved twice.")
        assert "use the ledger" not in decide("Wheels are wiped at night.")
    assert folder_for_agents() == real


@pytest.mark.parametrize("moved", MOVED)
@pytest.mark.parametrize("other", [{}, TRIAL])
def test_a_command_that_only_reads_another_ledger_does_not_take_over(moved, other, shell, folder_for_agents):
    with shell(moved):
        decide()
        real = data_folder()
    with shell(other):
        assert done("report")["entries"][0]["state"] == "new"
    assert folder_for_agents() == real


def test_ledgers_from_before_the_record_stay_where_they_are_and_the_later_decision_wins(
    shell, folder_for_agents, home
):
    for moved, text in (({}, "The kiln fires to cone six."), (XDG, "Slip is sieved twice.")):
        with shell(moved):
            decide(text)
    os.unlink(record_path())
    for moved, states in ((XDG, ["new", "reviewed"]), ({}, ["reviewed", "new"])):
        with shell(moved):
            assert [
                each["state"] for each in sorted(done("report")["entries"], key=lambda e: e["id"])
            ] == states
        assert folder_for_agents() == home / "data/memtui"


def test_a_ledger_that_the_client_names_is_used(shell, folder_for_agents, home):
    with shell(OWN):
        decide()
    assert folder_for_agents(TRIAL) == home / "trial"
    assert folder_for_agents(XDG) == home / "data/memtui"
    assert folder_for_agents() == home / "ledger"
    shutil.rmtree(home / "ledger")
    assert folder_for_agents() == usual_data_folder()


@pytest.mark.parametrize("damage", ["", "[]", '{"folder": 1}', '{"folder": "/", "MEMTUI_HOME": "\\u0000"}'])
def test_a_damaged_record_is_passed_over_and_written_again(damage, shell, folder_for_agents, home):
    with shell(OWN):
        decide()
        Path(record_path()).write_text(damage)
        assert folder_for_agents() == usual_data_folder()
        done("report")
    assert folder_for_agents() == home / "ledger"


@pytest.mark.parametrize("odd", ["", "scratch"])
def test_an_odd_home_is_refused_and_never_looked_up(odd, shell, monkeypatch):
    monkeypatch.setattr("pwd.getpwuid", lambda _: pytest.fail("the password database was asked"))
    with shell({}):
        os.environ["HOME"] = odd
        assert "HOME must be an absolute path" in refused("report")


def test_a_damaged_ledger_elsewhere_has_no_claim(shell, folder_for_agents, home):
    with shell({}):
        decide()
        ledger = data_folder() / "ledger.sqlite"
    ledger.write_bytes(ledger.read_bytes().replace(b"CREATE TABLE marks", b"CREATE TA\xffLE marks"))
    with shell(OWN):
        done("report")
    assert folder_for_agents() == home / "ledger"
