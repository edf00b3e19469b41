"""`memtui pin` and `memtui unpin`."""

from __future__ import annotations

from argparse import Namespace

from memtui.actions.pin import PinEntries, type_that_lasts
from memtui.cli.outcome import announce, named_entries
from memtui.core import Core


def pin(core: Core, arguments: Namespace) -> int:
    outcome = core.run(PinEntries(named_entries(core, arguments.ids, arguments.expect)))
    for tracked in outcome.entries:
        if lasting := type_that_lasts(core.workspace.open_store(tracked.store), tracked):
            outcome.remarks.append(
                f"a pin does not stop it fading; `memtui edit {tracked.id} --type {lasting}` does"
            )
    return announce(core, arguments, outcome)


def unpin(core: Core, arguments: Namespace) -> int:
    return announce(
        core, arguments, core.run(PinEntries(named_entries(core, arguments.ids, arguments.expect), on=False))
    )
