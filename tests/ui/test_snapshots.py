"""How each view and dialog looks, on the demo. After a change that is meant: pytest --snapshot-update."""

import os
import shutil
import time
from datetime import UTC, datetime
from pathlib import Path

import pytest
from filelock import FileLock

from memtui.cli.demo import build_demo
from memtui.core import Core
from memtui.ui.app import MemtuiApp
from memtui.workspace.scope import Scope
from tests.support.environment import scratch_environment
from tests.support.reviewer import Reviewer

# Read before the scratch environment takes it away.
PLUGINS_FOLDER = os.environ["TEXTUAL_SNAPSHOT_TEMPDIR"]
MORNING = datetime(2026, 3, 10, 8, 30, tzinfo=UTC).timestamp()
SMALL, NARROW, USUAL, WIDE = (80, 24), (60, 30), (120, 36), (200, 50)
SCREENS = {
    "inbox": (USUAL, ""),
    "changed-light": (SMALL, "jj"),
    "flagged": (SMALL, "2j"),
    "duplicates": (USUAL, "3"),
    "conflicts-narrow": (NARROW, "4"),
    "fading-sweep": (SMALL, "5W"),
    "all-wide": (WIDE, "6jj  rhow do we deploy"),
    "history": (SMALL, "d7"),
    "review-done": (SMALL, "ddA"),
    "editor": (SMALL, "jje Always."),
    "merge-narrow": (NARROW, "3m"),
    "purge": (SMALL, "D"),
    "stores": (SMALL, "S"),
    "help-light": (USUAL, "?"),
}


@pytest.fixture
def fixed_home(name, monkeypatch):
    """A scratch home at the same path in every run. Claude Code is told the path, so it counts in tokens."""
    folder = Path(f"/tmp/memtui-snapshot-{name}")
    with FileLock(f"{folder}.lock"):
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(mode=0o700)
        for variable, value in scratch_environment(folder).items():
            monkeypatch.setenv(variable, value)
        yield folder
        shutil.rmtree(folder)


@pytest.mark.parametrize("name", SCREENS)
def test_screen(name, snap_compare, fixed_home, monkeypatch):
    size, keys = SCREENS[name]
    monkeypatch.setattr(time, "time", lambda: MORNING)
    monkeypatch.setattr(time, "localtime", time.gmtime)
    monkeypatch.setenv("TEXTUAL_SNAPSHOT_TEMPDIR", PLUGINS_FOLDER)
    monkeypatch.setenv("COLORFGBG", "0;15" if name.endswith("light") else "15;0")
    stores = build_demo(fixed_home)
    monkeypatch.chdir(fixed_home)
    if name == "stores":  # Claude Code's folder is named after the whole path, which is long.
        stores = [store for store in stores if ".claude/projects" not in str(store)]

    async def review(pilot):
        me = Reviewer(app, pilot)
        await me.idle()
        await me.press(*keys)

    with Core(Scope(stores, offline=True)) as core:
        app = MemtuiApp(core)
        assert snap_compare(app, terminal_size=size, run_before=review)
    assert app.faults == []
