"""`memtui promote`."""

from __future__ import annotations

from argparse import Namespace

from memtui.actions.promote import PromoteNotes, promotion_targets
from memtui.cli.outcome import announce, named_entries
from memtui.core import Core
from memtui.errors import MemtuiError


def promote(core: Core, arguments: Namespace) -> int:
    entries = named_entries(core, arguments.ids, arguments.expect)
    path = arguments.to
    if not path:
        stores = core.workspace.open_stores
        best = {next(iter(promotion_targets(stores, tracked)), None) for tracked in entries}
        if len(best) > 1 or not (path := best.pop()):
            raise MemtuiError("only the notes of one project have a default file; name one with --to PATH")
    return announce(core, arguments, core.run(PromoteNotes(entries, core.workspace.open_store_at(str(path)))))
