"""`memtui approve`."""

from __future__ import annotations

from argparse import Namespace

from memtui.actions.approve import Approve, ApproveUnflagged
from memtui.cli.outcome import announce, named_entries
from memtui.cli.output import scan, store_errors
from memtui.core import Core
from memtui.errors import MemtuiError


def approve(core: Core, arguments: Namespace) -> int:
    if arguments.all == bool(arguments.ids):
        raise MemtuiError("name the entries to approve, or give --all")
    entries = named_entries(core, arguments.ids, arguments.expect)
    scan(core)
    outcome = core.run(Approve(entries)) if entries else core.run(ApproveUnflagged(core.queues().inbox))
    return announce(core, arguments, outcome, approved=outcome.count) or (
        0 if entries else store_errors(core)
    )
