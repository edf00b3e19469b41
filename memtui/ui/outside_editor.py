"""Running $EDITOR, and rescuing what was typed in it if it is cut off."""

from __future__ import annotations

import os
import shlex
import shutil
import signal
import subprocess
import termios
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

_GRACE_SECONDS = 3.0
_SIGNALS = (signal.SIGHUP, signal.SIGTERM, signal.SIGINT)


def run_editor(path: Path) -> str | None:
    """What went wrong, if anything. It must not raise: Textual would be left deaf to keys."""
    chosen = os.environ.get("VISUAL") or os.environ.get("EDITOR") or shutil.which("nano") or "vi"
    with _terminal_modes_kept():
        try:
            command = shlex.split(chosen)
            status = _run([*command, str(path)], path.parent)
        except (OSError, ValueError) as error:
            cause = getattr(error, "strerror", error)
            return f"the editor {chosen} could not be started ({cause}); set $EDITOR"
        if not status:
            return None
        with suppress(OSError, subprocess.TimeoutExpired):
            _rescue(path, command)
    return f"the editor ended with status {status}, so nothing was saved"


@contextmanager
def _terminal_modes_kept() -> Iterator[None]:
    """An editor that dies leaves echo off, which Textual would hand on to the shell."""
    modes = None
    with suppress(termios.error):
        modes = termios.tcgetattr(0)
    yield
    if modes:
        with suppress(termios.error):
            termios.tcsetattr(0, termios.TCSANOW, modes)


def _run(command: Sequence[str], folder: Path) -> int:
    """Ctrl+C is for the editor alone. A signal to end is for the editor, and then for the app."""
    heard: set[int] = set()
    previous = {number: signal.signal(number, lambda number, _: heard.add(number)) for number in _SIGNALS}
    try:
        with subprocess.Popen(command, cwd=folder) as editor:
            while not (ending := heard - {signal.SIGINT}):
                # In short waits: a signal that another thread takes does not wake this one.
                with suppress(subprocess.TimeoutExpired):
                    return editor.wait(0.1)
            editor.send_signal(min(ending))
            with suppress(subprocess.TimeoutExpired):
                editor.wait(_GRACE_SECONDS)
            editor.kill()
            return -min(ending)
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)
        for ended_by in heard - {signal.SIGINT}:
            signal.raise_signal(ended_by)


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
