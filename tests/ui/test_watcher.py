"""The app's threads."""

import subprocess
import time

from memtui import watcher
from memtui.actions import record
from memtui.actions.delete import DeleteEntries
from memtui.core import Core
from memtui.watcher import Watcher
from memtui.workspace.scope import Scope
from tests.support.mcp_client import PLANTED
from tests.support.reviewer import reviewing, saved


def test_an_action_asked_for_before_the_first_frame_is_carried_out(store):
    with Core(Scope((str(store),), offline=True)) as core:
        threads = Watcher(core, on_overview=lambda *_: None, on_progress=print, on_fault=print)
        threads.act(lambda: core.run(DeleteEntries([core.workspace.find("mem_0001")]))).result(timeout=30)
        threads.start()
        threads.stop()
    assert "mem_0001" not in saved(store)


async def test_a_file_that_git_takes_away_makes_its_note_outdated(project, monkeypatch):
    monkeypatch.setattr(watcher, "_REDISCOVER_SECONDS", 0.0)
    (project / "kiln.py").touch()
    (project / "AGENTS.md").write_text("- The firing curves are in `kiln.py`.\n")
    for words in ("init -q", "add kiln.py"):
        subprocess.run(["git", *words.split()], cwd=project, check=True)
    async with reviewing() as me:
        await me.press("5")
        assert "path gone" not in me.listing
        subprocess.run(["git", "rm", "-qf", "kiln.py"], cwd=project, check=True)
        await me.sees("path gone")


async def test_a_write_that_comes_while_another_is_recorded_is_scanned_too(reviewed, agent, monkeypatch):
    record_versions, later = record.record_versions, [PLANTED]

    def with_a_second_write(workspace):
        while later and me.app.window.watcher.busy:
            time.sleep(0.01)
        if later:
            agent.write(later.pop())
        record_versions(workspace)

    async with reviewing(reviewed) as me:
        monkeypatch.setattr(record, "record_versions", with_a_second_write)
        agent.write("The wheel needs a new belt.")
        await me.sees("Flagged 1")
