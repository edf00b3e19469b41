"""Going back to the shell with ctrl+z."""

from __future__ import annotations

import os
import signal
from contextlib import suppress

from textual.app import SuspendNotSupported

from memtui.ui.window import Window


async def suspend(ui: Window) -> None:
    was_stopped = False
    # Stopped in the middle of a write, memtui would keep its locks from the agents.
    with suppress(SuspendNotSupported), ui.state.core.workspace.mutex, ui.app.suspend():
        was_stopped = _stop_until_in_foreground()
    undo = ui.state.keys.fill("{undo} undoes your last action")
    ui.say(f"Back from the shell; {undo}" if was_stopped else f"There is no shell to go back to; {undo}")


def _stop_until_in_foreground() -> bool:
    """Stop the whole job, as the terminal would. Return False if no shell controls it.

    Textual stops only this process, so the shell would go on waiting for a parent such as `uv run`.
    """
    continued: list[bool] = []
    on_stop = signal.signal(signal.SIGTSTP, signal.SIG_DFL)
    on_continue = signal.signal(signal.SIGCONT, lambda *_: continued.append(True))
    try:
        with suppress(OSError):  # The terminal was closed meanwhile.
            while True:
                stops = len(continued)
                os.killpg(0, signal.SIGTSTP)
                if os.tcgetpgrp(0) == os.getpgrp() or len(continued) == stops:  # After `bg`, stop again.
                    break
    finally:
        signal.signal(signal.SIGTSTP, on_stop)
        signal.signal(signal.SIGCONT, on_continue)
    return bool(continued)
