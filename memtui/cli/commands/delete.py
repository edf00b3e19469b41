"""`memtui delete`."""

from __future__ import annotations

from argparse import Namespace

from memtui.actions.delete import DeleteEntries
from memtui.actions.purge import Purge
from memtui.cli.outcome import announce, named_entries
from memtui.cli.propose import run_or_propose
from memtui.core import Core
from memtui.errors import MemtuiError


def delete(core: Core, arguments: Namespace) -> int:
    entries = named_entries(core, arguments.ids, arguments.expect, to_erase=arguments.purge)
    if not arguments.purge:
        return run_or_propose(core, arguments, DeleteEntries(entries))
    if arguments.propose is not None:
        raise MemtuiError("a purge cannot be proposed, since it cannot be undone; propose a plain delete")
    return announce(core, arguments, core.run(Purge(entries)))
