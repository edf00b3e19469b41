"""`memtui approve`."""

from __future__ import annotations

from argparse import Namespace

from memtui.actions.approve import Approve, ApproveUnflagged
from memtui.cli.outcome import announce, named_entries
from memtui.cli.output import scan, store_errors
from memtui.core import Core
from memtui.errors import MemtuiError
from memtui.review.files import waiting_in


def approve(core: Core, arguments: Namespace) -> int:
    if [arguments.all, bool(arguments.ids), bool(arguments.file)].count(True) != 1:
        raise MemtuiError("name the entries to approve, or give --file PATH or --all")
    named = named_entries(core, arguments.ids, arguments.expect)
    scan(core)
    queues = core.queues()
    in_files = [tracked for path in arguments.file for tracked in waiting_in(queues, path)]
    if named or len(in_files) == 1:
        outcome = core.run(Approve(named or in_files))
    else:
        outcome = core.run(ApproveUnflagged(queues.inbox if arguments.all else list(dict.fromkeys(in_files))))
    return announce(core, arguments, outcome, approved=outcome.count) or (
        store_errors(core) if arguments.all else 0
    )
