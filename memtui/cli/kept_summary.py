"""`memtui summary` runs at every prompt, so its answer is kept until something that it read changes."""

from __future__ import annotations

import hashlib
import json
import os
import sys
import time

from memtui.disk.dependencies import Dependencies, Seen, are_unchanged
from memtui.hooks.status import status_folder

_KEPT_SECONDS = 300
_SHELL_VARIABLES = frozenset({"_", "OLDPWD", "PWD", "SHLVL", "COLUMNS", "LINES"})


def summary() -> int:
    """Answer the command line of this process."""
    try:
        path = _path_of_answer()
    except OSError:  # The working folder is gone, which the command itself reports.
        return _work_out()[0]
    if line := _kept(path):
        return _print(line)
    dependencies = Dependencies()
    status, line = _work_out()
    if line and dependencies.are_known:
        _keep(path, line, dict(dependencies.seen))
    return status


def _path_of_answer() -> str:
    """The environment says where agents keep their memory. It may hold secrets, so only its hash is used."""
    variables = sorted(each for each in os.environ.items() if each[0] not in _SHELL_VARIABLES)
    question = ascii([__file__, os.getcwd(), sys.argv[1:], variables]).encode()
    return os.path.join(status_folder(), "summaries", hashlib.sha256(question).hexdigest())


def _kept(path: str) -> str:
    try:
        with open(path, "rb") as file:
            kept = json.load(file)
        is_current = 0 <= time.time() - kept["time"] < _KEPT_SECONDS and are_unchanged(kept["seen"])
        return str(kept["line"]) if is_current else ""
    except (OSError, ValueError, KeyError, TypeError):
        return ""


def _work_out() -> tuple[int, str]:
    """Run the command. Return its status, and its line unless it had anything else to say."""
    from contextlib import redirect_stderr, redirect_stdout
    from io import StringIO

    from memtui.cli.run import run

    line, complaints = StringIO(), StringIO()
    try:
        with redirect_stdout(line), redirect_stderr(complaints):
            status = run(None)
    finally:
        _print(line.getvalue())
        sys.stderr.write(complaints.getvalue())
    return status, "" if status or complaints.getvalue() else line.getvalue()


def _print(text: str) -> int:
    from contextlib import suppress

    with suppress(BrokenPipeError):
        os.write(1, text.encode())
    return 0


def _keep(path: str, line: str, seen: Seen) -> None:
    from contextlib import suppress

    folder = os.path.dirname(path)
    with suppress(OSError):  # A torn file is no JSON, and only costs time.
        os.makedirs(folder, mode=0o700, exist_ok=True)
        with open(path, "w", encoding="ascii") as file:
            json.dump({"time": time.time(), "line": line, "seen": seen}, file)
        for other in os.scandir(folder):
            if time.time() - other.stat().st_mtime > _KEPT_SECONDS:
                os.remove(other)
