"""`memtui move`."""

from __future__ import annotations

from argparse import Namespace

from memtui.actions.move import MoveEntries
from memtui.cli.outcome import named_entries
from memtui.cli.propose import run_or_propose
from memtui.core import Core


def move(core: Core, arguments: Namespace) -> int:
    entries = named_entries(core, arguments.ids, arguments.expect)
    return run_or_propose(core, arguments, MoveEntries(entries, core.workspace.open_store_at(arguments.to)))
