"""`memtui delete`."""

from __future__ import annotations

from argparse import Namespace

from memtui.actions.delete import DeleteEntries
from memtui.actions.purge import Purge
from memtui.cli.outcome import announce, named_entries
from memtui.core import Core


def delete(core: Core, arguments: Namespace) -> int:
    if arguments.purge:
        return announce(
            core,
            arguments,
            core.run(Purge(named_entries(core, arguments.ids, arguments.expect, to_erase=True))),
        )
    return announce(
        core, arguments, core.run(DeleteEntries(named_entries(core, arguments.ids, arguments.expect)))
    )
