"""Real processes write a store while the person edits, merges, deletes and undoes in it."""

import json
import subprocess
import sys
import threading
import time
from contextlib import contextmanager
from itertools import count

import pytest

from memtui.actions.delete import DeleteEntries
from memtui.actions.edit import EditEntries
from memtui.actions.merge import MergeEntries
from memtui.actions.undo import Undo
from memtui.errors import Refused
from tests.safety.kill import Child
from tests.safety.owners import HERMES_MARK, note
from tests.safety.world import THOROUGH, core_on, living, strays, with_text
from tests.support.agent_memory_owner import Owner, distinct_text
from tests.support.environment import REPOSITORY

AGENTS = ("ada", "bob", "cyd", "dov")
WRITES = 500 if THOROUGH else 25
OWN = ["Anchors rust.", "Buoys drift.", "Cranes idle.", "Docks flood."]


@contextmanager
def running(commands):
    agents = [
        subprocess.Popen([sys.executable, "-m", *map(str, words)], cwd=REPOSITORY) for words in commands
    ]
    try:
        yield lambda: any(agent.poll() is None for agent in agents)
        assert [agent.wait() for agent in agents] == [0] * len(agents), "an agent timed out or failed"
    finally:
        for agent in agents:
            agent.kill()
            agent.wait()


@contextmanager
def watching(path, check):
    """A reader that takes no lock, as the owners' readers take none."""
    stop, broken, readings = threading.Event(), [], count()

    def watch():
        while not stop.wait(0.05):
            next(readings)
            try:
                check(path.read_text())
            except Exception as error:
                broken.append(error)

    thread = threading.Thread(target=watch)
    thread.start()
    try:
        yield
    finally:
        stop.set()
        thread.join()
    assert not broken and next(readings)


def review_while(core, busy):
    """Returns the text of the last edit, and the number of actions. Each action checks the one before."""
    text, actions = OWN[0], 0
    while busy() or not actions:
        edited = f"Anchors rust, take {actions}."
        core.run(EditEntries([with_text(core, text)], edited))
        core.run(MergeEntries([with_text(core, OWN[1]), with_text(core, OWN[2])], "Afloat and ashore."))
        core.run(Undo())
        core.run(DeleteEntries([with_text(core, OWN[3])]))
        core.run(Undo())
        text, actions = edited, actions + 5
    return text, actions


@pytest.mark.parametrize("version", [2, 3])
def test_four_agents_under_agent_memorys_lock(version, home, record_property):
    path = home / "store.json"
    Owner(path, version).fill([(text, "fact", 1_780_000_000) for text in OWN])
    commands = [("tests.safety.busy_owner", path, version, name, WRITES) for name in AGENTS]
    with core_on(path) as core, watching(path, json.loads), running(commands) as busy:
        edited, actions = review_while(core, busy)
    saved = [distinct_text(name, number) for name in AGENTS for number in range(WRITES)]
    assert sorted(entry["text"] for entry in Owner(path, version).entries) == sorted(
        [edited, *OWN[1:], *saved]
    )
    assert not strays(home)
    record_property("actions", actions)


def test_four_agents_under_hermes_lock(home, record_property):
    path = home / ".hermes" / "memories" / "MEMORY.md"
    path.parent.mkdir(parents=True)
    path.write_text(HERMES_MARK.join(OWN))
    (home / ".hermes" / "config.yaml").write_text("memory:\n  memory_char_limit: 1000000\n")

    def whole(text):
        assert all(piece.endswith(".") for piece in text.split(HERMES_MARK)) and "Anchors" in text

    commands = [("tests.safety.owners", "hermes", path, name, WRITES, 0.01) for name in AGENTS]
    with core_on(path) as core, watching(path, whole), running(commands) as busy:
        edited, actions = review_while(core, busy)
    saved = [note(name, number) for name in AGENTS for number in range(WRITES)]
    assert sorted(path.read_text().split(HERMES_MARK)) == sorted([edited, *OWN[1:], *saved])
    record_property("actions", actions)


@pytest.mark.parametrize("habit", ["renames", "rewrites", "appends"])
def test_an_agent_that_takes_no_lock(habit, project, record_property):
    """A window remains here, so this bounds the loss. docs/safety.md has the figures."""
    path, writes = project / "CLAUDE.md", 500 if THOROUGH else 40
    path.write_text("".join(f"- {text}\n" for text in OWN))
    made, refused, lost_edits, vanished = 0, 0, 0, 0
    commands = [("tests.safety.owners", habit, path, "ada", writes, 0.04)]
    with core_on(path) as core, running(commands) as busy:
        while busy():
            core.workspace.refresh()
            vanished += len(living(core)) < len(OWN)
            text = f"Anchors rust, take {made}."
            try:
                core.run(EditEntries([with_text(core, "Anchors")], text))
            except Refused:
                refused += 1
                continue
            made += 1
            time.sleep(0.01)
            core.workspace.refresh()
            lost_edits += with_text(core, "Anchors").entry.text != text
    lines = path.read_text().splitlines()
    lost_writes = sum(f"- {note('ada', number)}" not in lines for number in range(writes))
    for name, figure in {
        "edits": made,
        "refused": refused,
        "lost edits": lost_edits,
        "lost writes": lost_writes,
    }.items():
        record_property(name, figure)
    assert made and not vanished and len(lines) == len(set(lines))
    assert lost_writes <= 2 and lost_edits <= 2


def test_two_windows_in_two_processes_share_one_ledger(home):
    path = home / "store.json"
    Owner(path, 3).fill([(text, "fact", 1_780_000_000) for text in OWN])
    rounds = 100 if THOROUGH else 10

    def window(subject):
        def work():
            with core_on(path) as core:
                for number in range(rounds):
                    core.run(EditEntries([with_text(core, subject)], f"{subject}, take {number}."))

        return Child(work)

    for child in [window("Anchors"), window("Buoys")]:
        child.result()
    with core_on(path) as core:
        assert len(core.workspace.history()) == 2 * rounds
        reviewed = [tracked.entry.text for tracked in living(core) if tracked.state == "reviewed"]
        assert reviewed == [f"{subject}, take {rounds - 1}." for subject in ("Anchors", "Buoys")]
