"""`memtui edit`."""

from __future__ import annotations

from argparse import Namespace

from memtui.actions.edit import EditEntries
from memtui.cli.outcome import announce, named_entries
from memtui.core import Core
from memtui.errors import MemtuiError


def edit(core: Core, arguments: Namespace) -> int:
    if any("=" not in pair for pair in arguments.field):
        raise MemtuiError("--field takes NAME=VALUE")
    fields = dict(pair.split("=", 1) for pair in arguments.field)
    if not fields and (arguments.text, arguments.title, arguments.type) == (None, None, None):
        raise MemtuiError("nothing to change: give --text, --title, --type or --field")
    outcome = core.run(
        EditEntries(
            named_entries(core, arguments.ids, arguments.expect),
            arguments.text,
            arguments.title,
            arguments.type,
            fields,
        )
    )
    return announce(core, arguments, outcome)
