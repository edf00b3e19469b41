"""Linux system calls that make replacing a file safer, with fallbacks for other systems."""

from __future__ import annotations

import ctypes
import errno
import fcntl
import os
import signal
import sys
from contextlib import suppress
from functools import cache
from typing import Any

_AT_FDCWD, _RENAME_NOREPLACE, _RENAME_EXCHANGE = -100, 1, 2
_COPYFILE_ACL, _COPYFILE_XATTR = 1, 4
# ext4, XFS, Btrfs, tmpfs, overlayfs, ZFS, F2FS. Network mounts refuse leases for reasons of their own.
_LOCAL_FILE_SYSTEMS = (0xEF53, 0x58465342, 0x9123683E, 0x01021994, 0x794C7630, 0x2FC12FC1, 0xF2F52010)


@cache
def libc() -> Any:
    return ctypes.CDLL(None, use_errno=True)


def _rename(source: str, target: str, flag: int) -> bool:
    """Call renameat2. False where the system or the file system lacks it."""
    if not (call := getattr(libc(), "renameat2", None)):
        return False
    if call(_AT_FDCWD, os.fsencode(source), _AT_FDCWD, os.fsencode(target), flag) == 0:
        return True
    if (code := ctypes.get_errno()) in (errno.EEXIST, errno.ENOENT):
        raise OSError(code, os.strerror(code), target)
    return False


def exchange(first: str, second: str) -> bool:
    """Swap two files in one step. False if that cannot be done here."""
    return _rename(first, second, _RENAME_EXCHANGE)


def rename_to_new(source: str, target: str) -> None:
    """Rename a file, raising FileExistsError if the target exists."""
    if not _rename(source, target, _RENAME_NOREPLACE):
        if os.path.lexists(target):
            raise FileExistsError(errno.EEXIST, os.strerror(errno.EEXIST), target)
        os.replace(source, target)


def is_on_local_disk(path: str) -> bool:
    """Whether the path is known to be on a file system that is no network mount."""
    about = (ctypes.c_ulong * 32)()
    found = sys.platform == "linux" and libc().statfs(os.fsencode(path), about) == 0
    return found and about[0] & 0xFFFFFFFF in _LOCAL_FILE_SYSTEMS


def is_open_for_writing(path: str) -> bool | None:
    """Whether any process has the file open to write to it. None where that cannot be told."""
    if sys.platform != "linux" or not os.path.isfile(path):
        return None
    with suppress(OSError), open(os.open(path, os.O_RDONLY | os.O_NONBLOCK), "rb", buffering=0) as file:
        if is_on_local_disk(path):
            # A read lease is granted only if there is no writer, and ends when the file is closed.
            # A writer that comes in that instant is announced by a signal: choose one that does nothing.
            fcntl.fcntl(file, fcntl.F_SETSIG, signal.SIGURG)
            try:
                fcntl.fcntl(file, fcntl.F_SETLEASE, fcntl.F_RDLCK)
            except BlockingIOError:
                return True
            return False
    return None


def copy_attributes(path: str, descriptor: int) -> None:
    """Copy extended attributes, which include access control lists and security labels."""
    if sys.platform == "linux":
        with suppress(OSError):
            for name in os.listxattr(path):
                with suppress(OSError):
                    os.setxattr(descriptor, name, os.getxattr(path, name))
    elif sys.platform == "darwin":  # Python has no such calls there.
        with suppress(OSError), open(os.open(path, os.O_RDONLY | os.O_NONBLOCK), "rb", buffering=0) as file:
            libc().fcopyfile(file.fileno(), descriptor, None, _COPYFILE_ACL | _COPYFILE_XATTR)
