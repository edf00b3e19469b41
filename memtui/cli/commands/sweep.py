"""`memtui sweep`."""

from __future__ import annotations

from argparse import Namespace

from memtui.actions.sweep import Sweep
from memtui.cli.outcome import announce
from memtui.cli.output import store_errors
from memtui.core import Core
from memtui.detectors.decay import SWEEP_BELOW


def sweep(core: Core, arguments: Namespace) -> int:
    outcome = core.run(Sweep(SWEEP_BELOW if arguments.below is None else arguments.below))
    return announce(core, arguments, outcome) or store_errors(core)
