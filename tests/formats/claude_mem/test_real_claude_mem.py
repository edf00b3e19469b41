"""The real claude-mem writes the database and says what the agent is given. Its worker is not started."""

import json
import os
import random
import subprocess

import pytest

from memtui.workspace.discovery import stores_at
from tests.support.commands import done
from tests.support.environment import DOWNLOADS, REPOSITORY
from tests.support.stores import serve

pytestmark = pytest.mark.peer

REQUIRED = bool(os.environ.get("MEMTUI_REQUIRE_PEERS"))
RUNS = int(os.environ.get("MEMTUI_FUZZ_RUNS", "4"))
PACKAGES = DOWNLOADS / "claude-mem/node_modules"
PLUGIN = PACKAGES / "claude-mem/plugin"
WORDS = ["hive", "frame", "wax", "Zürich", "蜂", "🐝", '"smoke"', "queen", "7 kg", "syrup\n"]
SETTINGS = {
    "CONTEXT_OBSERVATIONS": ["5", "200"],
    "CONTEXT_SESSION_COUNT": ["0", "1", "3"],
    "CONTEXT_FULL_COUNT": ["2", "30"],
    "CONTEXT_FULL_FIELD": ["facts"],
    "CONTEXT_OBSERVATION_TYPES": ["bugfix, decision", "unheard-of"],
    "CONTEXT_OBSERVATION_CONCEPTS": ["pattern"],
    "CONTEXT_SHOW_LAST_SUMMARY": ["false"],
    "CONTEXT_SHOW_SAVINGS_PERCENT": ["false"],
    "CONTEXT_SHOW_SAVINGS_AMOUNT": ["true"],
}


def claude_mem(verb, given=()):
    if not (bun := next(PACKAGES.glob("@oven/bun-*/bin/bun"), None)):
        (pytest.fail if REQUIRED else pytest.skip)(f"needs bun and claude-mem in {PACKAGES}")
    command = [bun, "--no-install", REPOSITORY / "tests/peers/claude_mem.cjs", PLUGIN, verb]
    environment = {**os.environ, "DO_NOT_TRACK": "1"}
    pipes = {"input": json.dumps(given), "stdout": subprocess.PIPE, "encoding": "utf-8"}
    return subprocess.run(command, env=environment, check=True, timeout=120, **pipes).stdout


def agreed_start(home):
    """The owner's timeline, which must be memtui's preview too, but for the time in its first line."""
    real = claude_mem("start").rstrip()
    served = serve(stores_at(home / ".claude-mem")[0])
    assert served.text.partition("\n")[2] == real.partition("\n")[2]
    assert (served.text.partition(",")[0], served.inexact) == (real.partition(",")[0], None)
    return real


def saved(minute, project="project", platform="claude", tokens=900, **what):
    epoch = 1_770_000_000_000 + minute * 60_000
    return {"project": project, "platform": platform, "epoch": epoch, "tokens": tokens, **what}


def observed(title, **others):
    lists = {"facts": [], "concepts": ["gotcha"], "files_read": [], "files_modified": []}
    return {"type": "discovery", "title": title, "subtitle": None, "narrative": None, **lists, **others}


def random_rows(chance, ties):
    def words(most):
        return " ".join(chance.choices(WORDS, k=chance.randint(1, most))).strip()

    longest, minute = chance.choice([5, 90]), 0
    yield saved(0, observation=observed("The first", type="bugfix", concepts=["pattern"]))
    for number in range(chance.choice([6, 120])):
        minute += chance.choice([0, 0, 1, 700]) + (not ties)
        where = chance.choice(["project"] * 6 + ["project/other", "project0"])
        if chance.random() < 0.2:
            parts = ("request", "investigated", "learned", "completed", "next_steps", "notes")
            what = {"summary": {part: chance.choice([words(longest), ""]) for part in parts}}
        else:
            kind = chance.choice(["bugfix", "decision", "change", "guess"])
            concepts = chance.sample(["gotcha", "pattern", "whim"], chance.randint(0, 2))
            others = {"type": kind, "concepts": concepts, "narrative": words(40), "facts": [words(5)]}
            what = {"observation": observed(f"{number} {words(longest)}", **others)}
        yield saved(minute, where, chance.choice(["claude"] * 5 + ["codex"]), chance.randint(0, 900), **what)


@pytest.mark.parametrize("seed", range(RUNS))
def test_the_preview_is_the_real_timeline(home, project, monkeypatch, seed):
    chance = random.Random(seed)
    chosen = chance.sample(sorted(SETTINGS), chance.randint(0, 4))
    # With only some types, SQLite's plan orders the rows of one moment, and the preview is approximate.
    claude_mem("save", list(random_rows(chance, ties="CONTEXT_OBSERVATION_TYPES" not in chosen)))
    settings = {f"CLAUDE_MEM_{name}": chance.choice(SETTINGS[name]) for name in chosen}
    (home / ".claude-mem/settings.json").write_text(json.dumps(settings))
    if seed % 3 == 2:
        monkeypatch.setenv("CLAUDE_MEM_MODE", "code--ja")
        monkeypatch.setenv("CLAUDE_MEM_MODES_DIR", str(PLUGIN / "modes"))
    agreed_start(home)


def test_each_action_shows_in_the_real_timeline_and_so_does_its_undo(home, project):
    titles = ("Wax melts at dusk", "Frames hang in the loft", "Smoke calms the hive")
    summary = dict.fromkeys(("investigated", "learned", "completed", "next_steps", "notes"), "Much")
    rows = [saved(minute, observation=observed(title)) for minute, title in enumerate(titles)]
    claude_mem("save", [*rows, saved(9, summary=summary | {"request": "Count the jars"})])
    before = agreed_start(home).partition("\n")[2]
    for words, there, gone in [
        (["edit", "1", "--text", "Wax melts at noon\n\nIn the sun."], "Wax melts at noon", titles[0]),
        (["edit", "S1", "--text", "Count the lids\n\nLearned: Little"], "**Learned**: Little", "Much"),
        (["delete", "2"], titles[0], titles[1]),
        (["merge", "1", "3", "--text", "Wax and smoke"], "Wax and smoke", titles[2]),
        (["supersede", "3", "--text", "Smoke stirs the hive"], "Smoke stirs the hive", titles[2]),
    ]:
        done(*words)
        after = agreed_start(home)
        assert there in after
        assert gone not in after
        done("undo")
        assert claude_mem("start").rstrip().partition("\n")[2] == before
    done("add", "Gloves are in the van")
    assert "Gloves are in the van" in agreed_start(home)
