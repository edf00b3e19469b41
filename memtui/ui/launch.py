"""Starting the app in a terminal, and what is said when it ends."""

from __future__ import annotations

import gc
import os
import sys
from contextlib import suppress

from memtui.core import Core
from memtui.workspace.scope import Scope

_ORDER_BEFORE_FIRST_FRAME = 2000


def run_app(scope: Scope, reveal: bool) -> int:
    gc.disable()  # Start-up makes many objects and no garbage.
    # A scan in another thread then yields to a key within a millisecond.
    sys.setswitchinterval(0.001)
    # At Textual's 60 frames a second, an answer would wait 16 ms behind the echo of its key.
    os.environ.setdefault("TEXTUAL_FPS", "240")
    with Core(scope, gradual=True) as core:
        if (
            sum(len(open_store.entries) for open_store in core.workspace.open_stores)
            < _ORDER_BEFORE_FIRST_FRAME
        ):
            core.scanner.flags.load_cached(core.workspace.open_stores)
        core.scanner.older.note(core.workspace.open_stores)
        from memtui.ui.app import MemtuiApp
        from memtui.ui.summary import review_summary, what_waits

        app = MemtuiApp(core, reveal)
        gc.freeze()
        gc.enable()
        app.run()
        if done := review_summary(app.state):
            with suppress(OSError):  # The terminal may be gone.
                print(f"memtui: {done}. {what_waits(app.state)}.", flush=True)
    return app.return_code or 0
