"""`memtui dismiss`."""

from __future__ import annotations

from argparse import Namespace

from memtui.actions.dismiss import Dismiss
from memtui.cli.outcome import announce, named_entries
from memtui.cli.output import scan, trace
from memtui.core import Core


def dismiss(core: Core, arguments: Namespace) -> int:
    entries = named_entries(core, arguments.ids, arguments.expect)
    scan(core)
    trace(core)
    return announce(core, arguments, core.run(Dismiss(entries)))
