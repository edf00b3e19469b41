"""`memtui edit`."""

from __future__ import annotations

from argparse import Namespace

from memtui.actions.edit import EditEntries
from memtui.cli.outcome import named_entries
from memtui.cli.propose import run_or_propose
from memtui.core import Core
from memtui.errors import MemtuiError


def edit(core: Core, arguments: Namespace) -> int:
    if any("=" not in pair for pair in arguments.field):
        raise MemtuiError("--field takes NAME=VALUE")
    fields = dict(pair.split("=", 1) for pair in arguments.field)
    if not fields and (arguments.text, arguments.title, arguments.type) == (None, None, None):
        raise MemtuiError("nothing to change: give --text, --title, --type or --field")
    entries = named_entries(core, arguments.ids, arguments.expect)
    return run_or_propose(
        core, arguments, EditEntries(entries, arguments.text, arguments.title, arguments.type, fields)
    )
