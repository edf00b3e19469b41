"""Locks taken with flock, which a dead process never holds."""

from __future__ import annotations

import fcntl
import os
import time
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from memtui.errors import LockTimeout, Refused

WAIT_SECONDS = 10.0
# Shorter than the owners' 20 ms, so that a person's edit is not starved by busy agents.
RETRY_SECONDS = 0.003


@contextmanager
def flock(path: Path, timeout: float = WAIT_SECONDS) -> Iterator[None]:
    """Hold an exclusive lock on `path`. The file stays: deleting it would let two processes in."""
    from filelock import FileLock, Timeout

    lock = FileLock(path, fallback_to_soft=False, preserve_lock_file=True)
    try:
        lock.acquire(timeout, RETRY_SECONDS)
    except Timeout:
        raise LockTimeout(f"{path}: another process has held this lock for {timeout:g} s") from None
    except OSError as error:
        raise Refused(f"{path}: cannot be locked ({error.strerror})") from error
    try:
        yield
    finally:
        lock.release()


@contextmanager
def folders_held(folders: Iterable[str]) -> Iterator[None]:
    """Keep other memtuis, whatever their ledger, from the temporary files here. It leaves no lock file."""
    deadline = time.monotonic() + WAIT_SECONDS
    with ExitStack() as held:
        for folder in sorted(set(folders)):
            with suppress(OSError):  # Some network file systems cannot lock a folder.
                descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
                held.callback(os.close, descriptor)
                while not _try_lock(descriptor) and time.monotonic() < deadline:
                    time.sleep(RETRY_SECONDS)
            if time.monotonic() >= deadline:
                raise LockTimeout(f"{folder}: another process has held this folder for {WAIT_SECONDS:g} s")
        yield


def _try_lock(descriptor: int) -> bool:
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True
