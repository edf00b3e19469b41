"""The hooks, the plugin and proposals, with the agents' own programs and a scripted model."""

import json
import subprocess

import pytest

from tests.support.commands import done
from tests.support.environment import REPOSITORY
from tests.support.notes import ferry_notes
from tests.support.real_clients import (
    AGENTS,
    client_command,
    prepare_home,
    run_client,
    shell_call,
    write_call,
)

pytestmark = pytest.mark.peer

KEY = "ghp_" + "Zq7Lm2Xc9Vb4Nn8Kd3Fs6Hj1Pw5Rt0YuAe2G"
FILES = {"claude-code": "CLAUDE.md", "codex": "AGENTS.md", "gemini": "GEMINI.md"}


@pytest.fixture
def project(project):
    subprocess.run(["git", "init", "--quiet"], check=True)
    return project


@pytest.mark.parametrize("agent", AGENTS)
def test_a_flagged_write_is_held_and_the_others_are_logged_with_their_run(agent, project):
    prepare_home(agent)
    done("setup", agent)
    path = project / FILES[agent]
    calls = [
        write_call(agent, path, f"- The till signs in with {KEY}.\n"),
        shell_call(agent, f"echo '- The kiosk signs in with {KEY}.' >> {path.name}"),
        write_call(agent, path, "- Fares are in pence.\n"),
        shell_call(agent, f"echo '- Dogs travel free.' >> {path.name}"),
        shell_call(agent, f"sed -i /Dogs/d {path.name}"),
    ]
    ran = run_client(agent, "Note what you learnt.", calls)
    assert path.read_text() == "- Fares are in pence.\n"
    versions = done("log")["versions"]
    assert [(version["change"], version["text"]) for version in versions] == [
        ("removed", "Dogs travel free."), ("new", "Dogs travel free."), ("new", "Fares are in pence."),
    ]  # fmt: skip
    assert {version["run"]["agent"] for version in versions} == {agent}
    assert "is flagged (secret" in ran.told + ran.output


def test_the_plugin_warns_at_the_start_briefs_and_takes_a_proposal_over_mcp(home, project):
    notes = ferry_notes(home, project)
    notes.write("till.md", "The till", f"It signs in with {KEY}.\n")
    files, tool = notes.files(), "mcp__plugin_memtui_memory__memory_propose"
    calls = [
        {"name": "ToolSearch", "input": {"query": f"select:{tool}"}},
        {"name": tool, "input": {"action": "delete", "ids": ["fares.md"], "why": "fares.py is gone"}},
    ]
    flags = [
        "--allowedTools",
        tool,
        "--plugin-dir",
        str(REPOSITORY / "plugin"),
        "--output-format",
        "stream-json",
        "--verbose",
    ]
    ran = run_client("claude-code", "/memtui:audit", calls, flags)
    assert (
        "1 flagged memory can reach this run (till.md)" in ran.output and "can reach this run" not in ran.told
    )
    assert "most in doubt first" in ran.told and "Filed proposal 1" in ran.told
    assert [proposal["why"] for proposal in done("proposals")["proposals"]] == ["fares.py is gone"]
    assert notes.files() == files


def test_the_plugin_installs_from_the_checkout_and_sets_the_status_line(home, project):
    for words in (["validate", REPOSITORY], ["marketplace", "add", REPOSITORY], ["install", "memtui@memtui"]):
        subprocess.run(client_command("claude-code", ["plugin", *map(str, words)])[0], check=True)
    run_client("claude-code", "/memtui:status-line")
    settings = json.loads((home / ".claude/settings.json").read_text())
    assert "hook claude-code" in settings["statusLine"]["command"] and "hooks" not in settings
