"""What tells a folder from every other, whatever its path."""

from __future__ import annotations

import os
import struct
import sys
from pathlib import Path
from typing import NamedTuple

_AT_FDCWD, _STATX_BTIME, _STATX_SIZE, _BTIME_OFFSET = -100, 0x800, 256, 80
_NANOSECONDS = 1_000_000_000


class FolderId(NamedTuple):
    """No repository can set these by what it contains. Times are in nanoseconds, and 0 where unknown."""

    inode: int
    born: int
    """When the folder was made. File systems reuse inodes, so the inode alone proves nothing."""
    cloned: int
    """When its git repository was made. A faithful copy keeps this; a fresh clone does not."""

    def is_same_folder(self, other: FolderId) -> bool:
        """Whether one is the other under a new name."""
        if (self.inode, self.born) != (other.inode, other.born):
            return False
        return bool(self.born) or self.is_same_clone(other)

    def is_same_clone(self, other: FolderId) -> bool:
        """Whether both hold one clone: copied, restored from a backup or moved to another disk."""
        return bool(self.cloned) and self.cloned == other.cloned

    def is_surely_another(self, other: FolderId) -> bool:
        """Whether it is known to be neither that folder nor a copy of its clone."""
        if self.is_same_folder(other) or self.is_same_clone(other):
            return False
        return bool((self.cloned and other.cloned) or (self.born and other.born))


def folder_id(folder: Path) -> FolderId | None:
    """Return the id of a folder, or None if there is none at that path."""
    if not os.path.isdir(folder):
        return None
    try:
        status = os.stat(folder)
    except OSError:
        return None
    born = (
        _born(folder) if sys.platform == "linux" else int(getattr(status, "st_birthtime", 0) * _NANOSECONDS)
    )
    try:
        cloned = os.lstat(folder / ".git" / "description").st_mtime_ns  # Git writes it once.
    except OSError:
        cloned = 0
    return FolderId(status.st_ino, born, cloned)


def _born(folder: Path) -> int:
    """Ask statx for the time of birth, which `os.stat` does not give on Linux."""
    import ctypes

    from memtui.disk.linux import libc

    answer = ctypes.create_string_buffer(_STATX_SIZE)
    statx = getattr(libc(), "statx", None)
    if not statx or statx(_AT_FDCWD, os.fsencode(folder), 0, _STATX_BTIME, answer):
        return 0
    (given,), (seconds, rest) = (
        struct.unpack_from("I", answer),
        struct.unpack_from("qI", answer, _BTIME_OFFSET),
    )
    return int(seconds * _NANOSECONDS + rest) if given & _STATX_BTIME else 0
