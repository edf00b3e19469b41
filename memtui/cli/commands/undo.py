"""`memtui undo` and `memtui redo`."""

from __future__ import annotations

from argparse import Namespace

from memtui.actions.undo import Redo, Undo
from memtui.cli.outcome import announce
from memtui.core import Core
from memtui.errors import MemtuiError


def undo(core: Core, arguments: Namespace) -> int:
    action = None
    if arguments.number is not None:
        action = next(
            (action for action in core.workspace.history() if action.number == arguments.number), None
        )
        if action is None:
            raise MemtuiError(f"the history of these stores has no action {arguments.number}")
    return announce(core, arguments, core.run(Undo(action)))


def redo(core: Core, arguments: Namespace) -> int:
    return announce(core, arguments, core.run(Redo()))
