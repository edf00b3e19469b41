"""`memtui revert`."""

from __future__ import annotations

from argparse import Namespace

from memtui.actions.revert import Revert
from memtui.cli.outcome import announce, named_entries
from memtui.core import Core
from memtui.errors import MemtuiError
from memtui.review.files import waiting_in


def revert(core: Core, arguments: Namespace) -> int:
    if bool(arguments.ids) == bool(arguments.file):
        raise MemtuiError("name the entries to revert, or give --file PATH")
    entries = named_entries(core, arguments.ids, arguments.expect)
    entries += [tracked for path in arguments.file for tracked in waiting_in(core.queues(), path)]
    return announce(core, arguments, core.run(Revert(entries)))
