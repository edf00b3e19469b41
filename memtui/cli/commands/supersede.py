"""`memtui supersede`."""

from __future__ import annotations

from argparse import Namespace

from memtui.actions.supersede import SupersedeEntries
from memtui.cli.outcome import named_entries
from memtui.cli.propose import run_or_propose
from memtui.core import Core
from memtui.errors import MemtuiError


def supersede(core: Core, arguments: Namespace) -> int:
    if (arguments.by is None) == (arguments.text is None):
        raise MemtuiError("give either --by ID or --text T")
    by = None if arguments.by is None else core.workspace.find(arguments.by)
    return run_or_propose(
        core,
        arguments,
        SupersedeEntries(named_entries(core, arguments.ids, arguments.expect), by, arguments.text),
    )
