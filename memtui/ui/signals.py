"""Ending in good order when the link drops or memtui is told to stop."""

from __future__ import annotations

import os
import signal
from collections.abc import Callable

_LAST_RESORT_SECONDS = 10


def end_on_signals(end: Callable[[], None]) -> None:
    """Call `end` on SIGHUP or SIGTERM. Not by the event loop, which a dead terminal can block."""

    def hung_up(*_: object) -> None:
        nowhere = os.open(os.devnull, os.O_RDWR)
        for stream in (0, 1, 2):
            os.dup2(nowhere, stream)
        signal.alarm(_LAST_RESORT_SECONDS)  # Ends the process; the journal makes that safe at any moment.
        end()

    signal.signal(signal.SIGHUP, hung_up)
    signal.signal(signal.SIGTERM, lambda *_: end())
