"""memtui's errors. Each is shown to the user as one or two lines, with no traceback."""

from __future__ import annotations

from pathlib import Path


class MemtuiError(Exception):
    """The base of all errors whose message is written for the user."""


class Refused(MemtuiError):
    """An action that was not carried out. Nothing was written."""


class LockTimeout(MemtuiError, TimeoutError):
    """Another process kept a lock for too long."""


class Unreadable(MemtuiError, ValueError):
    """A store file that cannot be read. `repair` describes a fix, where the format has one."""

    def __init__(self, path: Path | str, cause: str, line: int | None = None, repair: str | None = None):
        super().__init__(f"{path}, line {line}: {cause}" if line else f"{path}: {cause}")
        self.path = Path(path)
        self.cause = cause
        self.line = line
        self.repair = repair
