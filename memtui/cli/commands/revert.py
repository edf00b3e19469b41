"""`memtui revert`."""

from __future__ import annotations

from argparse import Namespace

from memtui.actions.revert import Revert
from memtui.cli.outcome import announce, named_entries
from memtui.core import Core


def revert(core: Core, arguments: Namespace) -> int:
    return announce(core, arguments, core.run(Revert(named_entries(core, arguments.ids, arguments.expect))))
