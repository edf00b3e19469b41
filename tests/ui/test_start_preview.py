"""The key that goes through the agents, on the smallest screen."""

import json
import re

from memtui.formats.claude_code.slugs import slug_of
from tests.support.commands import done
from tests.support.layouts import write
from tests.support.reviewer import reviewing


def rows(me):
    return re.findall(r"(?:(\d+) tok|not loaded) +(\S+)", me.recall)


async def test_each_agents_files_are_listed_in_its_order_with_their_costs(home, project):
    write(home / ".codex/config.toml", "project_doc_max_bytes = 20")
    write(home / ".claude/projects" / slug_of(project) / "memory/MEMORY.md", "- The kiln is new.\n")
    write(project / "CLAUDE.md", "- Sweep the floor.\n\n@data.json\n")
    write(project / "data.json", "{}")
    write(project / "AGENTS.md", "- Use tabs.\n- This one is cut short.\n")
    for name in "ab":
        write(project / f".claude/commands/{name}.md", "Fire the kiln.\n")
    async with reviewing(size=(80, 24)) as me:
        await me.press("Y")
        assert "Claude Code's start in project" in me.recall and "(2 descriptions)" in me.recall
        shown = rows(me)
        index = "~/.claude/projects/…/memory/MEMORY.md"
        assert [name for _, name in shown] == [
            "CLAUDE.md",
            "data.json",
            index,
            ".claude/commands",
            "AGENTS.md",
        ]
        assert "Claude Code loads CLAUDE.md instead" in me.recall
        await me.press("r", "down", "down", "enter")
        assert me.state.tracked.entry.text == "The kiln is new."
        await me.press("Y")
        assert "Codex's start in project" in me.recall and "cut: past Codex's budget of 20" in me.recall
        assert "only another of your agents sees the rules in CLAUDE.md" in me.recall
        await me.press("Y")
        assert "'s start" not in me.screen
        await me.press("Y", "escape")
        assert "'s start" not in me.screen
    costs = [file["tokens"] for file in done("boot", "--for", "claude-code")["files"]]
    assert [int(tokens) for tokens, _ in shown[:4]] == [*costs[:3], sum(costs[3:])]


async def test_in_the_home_folder_the_start_is_that_of_the_project_under_the_cursor(
    home, project, monkeypatch
):
    write(home / ".claude.json", json.dumps({"projects": {str(project): {}}}))
    write(home / ".claude/projects" / slug_of(project) / "memory/MEMORY.md", "- The kiln is new.\n")
    write(project / "CLAUDE.md", "- Sweep the floor.\n")
    monkeypatch.chdir(home)
    async with reviewing(size=(80, 24), all_projects=True) as me:
        await me.press("Y")
        assert "Claude Code's start in project" in me.recall
        assert [name for _, name in rows(me)] == ["CLAUDE.md", "~/.claude/projects/…/memory/MEMORY.md"]


async def test_with_no_agent_on_the_machine_the_key_says_so(project):
    write(project / "CLAUDE.md", "- Sweep the floor.\n")
    async with reviewing(size=(80, 24)) as me:
        await me.press("Y")
        assert "agent was found" in me.screen
