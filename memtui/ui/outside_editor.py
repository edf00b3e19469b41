"""Running $EDITOR, and rescuing what was typed in it if it is cut off."""

from __future__ import annotations

import os
import shlex
import shutil
import signal
import subprocess
import threading
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from types import FrameType

_GRACE_SECONDS = 3.0


def run_editor(path: Path) -> str | None:
    """What went wrong, if anything. It must not raise: Textual would be left deaf to keys."""
    chosen = os.environ.get("VISUAL") or os.environ.get("EDITOR") or shutil.which("nano") or "vi"
    try:
        command = shlex.split(chosen)
        status = _wait_for(subprocess.Popen([*command, str(path)], cwd=path.parent))
    except (OSError, ValueError) as error:
        return f"the editor {chosen} could not be started ({getattr(error, 'strerror', error)}); set $EDITOR"
    if not status:
        return None
    with suppress(OSError, subprocess.TimeoutExpired):
        _rescue(path, command)
    return f"the editor ended with status {status}, so nothing was saved"


def _wait_for(editor: subprocess.Popen[bytes]) -> int:
    """Ctrl+C is for the editor alone. A signal to end is for the editor, and then for the app."""
    ended_by = []

    def pass_on(number: int, frame: FrameType | None) -> None:
        ended_by.append(number)
        editor.send_signal(number)
        last_resort = threading.Timer(_GRACE_SECONDS, editor.kill)
        last_resort.daemon = True
        last_resort.start()
        if callable(handler := previous[signal.Signals(number)]):
            handler(number, frame)

    handlers = {signal.SIGHUP: pass_on, signal.SIGTERM: pass_on, signal.SIGINT: lambda *_: None}
    previous = {number: signal.signal(number, handler) for number, handler in handlers.items()}
    try:
        return editor.wait() or -max(ended_by, default=0)
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)


def _rescue(path: Path, command: Sequence[str]) -> None:
    """Take over what nano, Emacs or Vim left beside the file as it died."""
    for name in (f"{path.name}.save", f"#{path.name}#"):
        if (left := path.with_name(name)).exists():
            left.replace(path)
    if (swap := path.with_name(f".{path.name}.swp")).exists() and Path(command[0]).name.startswith("vi"):
        recover = [command[0], "-u", "NONE", "-i", "NONE", "-es", "-c", "recover", "-c", "wq!", str(path)]
        nothing = subprocess.DEVNULL
        subprocess.run(
            recover, cwd=swap.parent, stdin=nothing, stdout=nothing, stderr=nothing, timeout=_GRACE_SECONDS
        )
