"""`memtui revert`."""

from __future__ import annotations

from argparse import Namespace

from memtui.actions.revert import Revert
from memtui.actions.revert_run import RevertRun
from memtui.cli.outcome import announce, named_entries
from memtui.core import Core
from memtui.errors import MemtuiError
from memtui.review.files import waiting_in


def revert(core: Core, arguments: Namespace) -> int:
    if sum(map(bool, (arguments.ids, arguments.file, arguments.run))) != 1:
        raise MemtuiError("name the entries to revert, or give --file PATH or --run ID")
    if arguments.run:
        return announce(core, arguments, core.run(RevertRun(arguments.run)))
    entries = named_entries(core, arguments.ids, arguments.expect)
    entries += [tracked for path in arguments.file for tracked in waiting_in(core.queues(), path)]
    return announce(core, arguments, core.run(Revert(entries)))
