"""Starting the app in a terminal, and what is said when it ends."""

from __future__ import annotations

import gc
import os
import sys
from contextlib import suppress

from memtui.core import Desk
from memtui.workspace.scope import Choice

_ORDER_BEFORE_FIRST_FRAME = 2000


def run_app(choice: Choice, reveal: bool) -> int:
    gc.disable()  # Start-up makes many objects and no garbage.
    # A scan in another thread then yields to a key within a millisecond.
    sys.setswitchinterval(0.001)
    # At Textual's 60 frames a second, an answer would wait 16 ms behind the echo of its key.
    os.environ.setdefault("TEXTUAL_FPS", "240")
    with Desk(choice) as desk:
        if sum(len(shelf.items) for shelf in desk.shelves) < _ORDER_BEFORE_FIRST_FRAME:
            desk.scanner.recollect(desk.shelves)
        from memtui.ui.app import MemtuiApp
        from memtui.ui.tally import tally

        app = MemtuiApp(desk, reveal)
        gc.freeze()
        gc.enable()
        app.run()
        waiting = len(app.state.board.inbox)
        if done := tally(app.state):
            with suppress(OSError):  # The terminal may be gone.
                print(
                    f"memtui: {done}. {f'{waiting:,} still' if waiting else 'Nothing left'} to review.",
                    flush=True,
                )
    return app.return_code or 0
