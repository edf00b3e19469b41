"""`memtui demo`: a throw-away home with three reviewed projects and one night of agents' writing."""

from __future__ import annotations

import os
import shutil
import tempfile
import time
from collections.abc import Iterator
from contextlib import chdir, contextmanager
from pathlib import Path

from memtui.actions.approve import Approve
from memtui.actions.edit import EditEntries
from memtui.actions.pin import PinEntries
from memtui.actions.proposals import Propose
from memtui.cli import demo_runs, demo_story
from memtui.core import Core
from memtui.paths import cache_folder
from memtui.settings import settings_path
from memtui.stores import agent_folders
from memtui.workspace.scope import Scope


@contextmanager
def demo_home() -> Iterator[list[str]]:
    """Yield the demo's stores. They are named one by one, so that discovery never meets a real store."""
    real, settings = dict(os.environ), settings_path()
    cache = cache_folder()  # The model is used if it is there, and never fetched.
    with tempfile.TemporaryDirectory(prefix="memtui-demo-") as folder:
        home = Path(folder).resolve()
        os.environ.update(HOME=str(home), MEMTUI_HOME=str(home / ".memtui"), MEMTUI_CACHE=str(cache))
        for name in agent_folders.VARIABLES:  # They lead to real transcripts.
            os.environ.pop(name, None)
        try:
            stores = build_demo(home)
            if settings.is_file():
                shutil.copyfile(settings, settings_path())
            with chdir(home):
                yield stores
        finally:
            os.environ.clear()
            os.environ.update(real)


def build_demo(home: Path) -> list[str]:
    """Write the evening, approve it, write the night, and return the stores."""
    now = time.time()
    stores = demo_story.write(home, now, overnight=False)
    with Core(Scope(stores, offline=True)) as core:
        core.run(Approve(core.queues().entries))
        core.run(PinEntries([core.workspace.find(demo_story.PINNED)]))
        core.workspace.ledger.run("UPDATE journal SET at = ?", (now - demo_story.HOURS_SINCE_REVIEW * 3600,))
    evening = demo_runs.texts_before(home)
    demo_story.write(home, now, overnight=True)
    demo_runs.write_transcripts(home, now, evening)
    with Core(Scope(stores, offline=True)) as core:
        proposal = demo_story.PROPOSAL
        tracked = core.workspace.find(proposal.id)
        edit = EditEntries([tracked], tracked.entry.text.replace(proposal.old, proposal.new))
        core.run(Propose(edit, proposal.why, "claude-code"))
    return stores
