"""`memtui relink`."""

from __future__ import annotations

import os
from argparse import Namespace
from pathlib import Path

from memtui.actions.relink import Relink
from memtui.cli.outcome import announce
from memtui.core import Core


def relink(core: Core, arguments: Namespace) -> int:
    old, new = (Path(os.path.abspath(os.path.expanduser(name))) for name in (arguments.old, arguments.new))
    # OLD may have been left behind as a link to NEW.
    old = Path(os.path.realpath(old.parent), old.name)
    outcome = core.run(Relink(old, Path(os.path.realpath(new))))
    return announce(core, arguments, outcome, moved=outcome.count)
