"""`memtui merge`."""

from __future__ import annotations

from argparse import Namespace

from memtui.actions.merge import MergeEntries
from memtui.cli.outcome import announce, named_entries
from memtui.core import Core


def merge(core: Core, arguments: Namespace) -> int:
    return announce(
        core, arguments, core.run(MergeEntries(named_entries(core, arguments.ids), arguments.text))
    )
