"""`memtui move`."""

from __future__ import annotations

from argparse import Namespace

from memtui.actions.move import MoveEntries
from memtui.cli.outcome import announce, named_entries
from memtui.core import Core


def move(core: Core, arguments: Namespace) -> int:
    entries = named_entries(core, arguments.ids, arguments.expect)
    return announce(
        core, arguments, core.run(MoveEntries(entries, core.workspace.open_store_at(arguments.to)))
    )
