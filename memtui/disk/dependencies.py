"""Records the files and folders that this process looks at, so that another can tell if they have changed."""

from __future__ import annotations

import os
import sys
import time
from stat import S_ISDIR, S_ISLNK

TYPE_CHECKING = False  # Type checkers take this name as true, and `typing` is slow to import.
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

Seen = dict[str, list[int]]
"""A stamp for each path. A path that ends in a slash stands for the names in that folder."""

_stat, _lstat = os.stat, os.lstat
_SECOND = 1_000_000_000


def _stamp(path: str) -> list[int]:
    """The time of the last change comes first. A folder that was not listed only has to stay that folder."""
    try:
        found = _lstat(path)
        link, found = found.st_ino, _stat(path) if S_ISLNK(found.st_mode) else found
    except (OSError, ValueError):
        return []
    if S_ISDIR(found.st_mode) and not path.endswith("/"):
        return [0, link, found.st_ino, found.st_mode]
    return [found.st_ctime_ns, link, found.st_ino, found.st_mtime_ns, found.st_size]


def are_unchanged(seen: Seen) -> bool:
    return all(_stamp(path) == stamp for path, stamp in seen.items())


class Dependencies:
    """Records from its making to the end of the process. `DirEntry.stat` escapes it: use `os.stat`."""

    def __init__(self) -> None:
        self.seen: Seen = {}
        self.are_known = True
        """False if something could change and leave every stamp as it is."""
        sys.addaudithook(self._audit)
        for name in ("stat", "lstat", "access"):  # Python has no audit event for these.
            setattr(os, name, self._recording(getattr(os, name)))

    def _recording(self, function: Callable[..., object]) -> Callable[..., object]:
        def recorded(path: Any, *arguments: object, **options: object) -> object:
            self._add(path)
            return function(path, *arguments, **options)

        return recorded

    def _audit(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open":
            self._add(arguments[0])
        elif event in ("os.listdir", "os.scandir"):
            self._add(arguments[0] or ".", "/")
        elif event == "sqlite3.connect":
            self._add_database(os.fsdecode(arguments[0]))
        elif event == "subprocess.Popen":
            self._add_program(arguments[0], arguments[2])

    def _add(self, path: Any, ending: str = "") -> None:
        if isinstance(path, int) or (name := os.fsdecode(path) + ending) in self.seen:
            return
        if name.startswith(("/proc/", "/sys/", "/dev/null", "/dev/urandom")):
            return
        stamp = self.seen[name] = _stamp(name)
        # A second write within one tick of the file system's clock would leave the same stamp.
        if stamp and time.time_ns() - stamp[0] < (_SECOND // 50 if stamp[0] % _SECOND else 2 * _SECOND):
            self.are_known = False

    def _add_database(self, name: str) -> None:
        if name.startswith("file:"):
            from urllib.parse import unquote, urlsplit

            name = unquote(urlsplit(name).path, errors="surrogateescape")
        for ending in ("", "-wal", "-journal"):
            self._add(name, ending)

    def _add_program(self, program: Any, folder: Any) -> None:
        """Git changes a branch or its index by a rename, which shows in the folder that holds it."""
        from pathlib import Path

        start = Path(folder or ".").absolute()
        git = next((place / ".git" for place in (start, *start.parents) if (place / ".git").exists()), None)
        if os.path.basename(program) != "git" or (git and not git.is_dir()):
            self.are_known = False
        elif git:
            for place in (git, *(parent for parent, _, _ in os.walk(git / "refs"))):
                self._add(place, "/")
