"""`memtui merge`."""

from __future__ import annotations

from argparse import Namespace

from memtui.actions.merge import MergeEntries
from memtui.cli.outcome import named_entries
from memtui.cli.propose import run_or_propose
from memtui.core import Core


def merge(core: Core, arguments: Namespace) -> int:
    return run_or_propose(core, arguments, MergeEntries(named_entries(core, arguments.ids), arguments.text))
