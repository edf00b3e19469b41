"""`memtui redact`."""

from __future__ import annotations

from argparse import Namespace

from memtui.actions.redact import Redact
from memtui.cli.outcome import announce, named_entries
from memtui.core import Core


def redact(core: Core, arguments: Namespace) -> int:
    return announce(
        core, arguments, core.run(Redact(named_entries(core, arguments.ids, arguments.expect, to_erase=True)))
    )
