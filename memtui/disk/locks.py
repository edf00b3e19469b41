"""File and folder locks. They use flock, which the system releases when a process dies."""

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
    """Lock the folders themselves, so that no other memtui touches the temporary files in them."""
    deadline = time.monotonic() + WAIT_SECONDS
    with ExitStack() as held:
        for folder in sorted(set(folders)):
            with suppress(OSError):  # Some network file systems cannot lock a folder.
                descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
                held.callback(os.close, descriptor)
                poll_flock(descriptor, deadline)
            if time.monotonic() >= deadline:
                raise LockTimeout(f"{folder}: another process has held this folder for {WAIT_SECONDS:g} s")
        yield


def poll_flock(descriptor: int, deadline: float, interval: float = RETRY_SECONDS) -> bool:
    """Try for an exclusive lock every `interval` seconds. False if `time.monotonic()` passes `deadline`."""
    while True:
        with suppress(BlockingIOError):
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
            return True
        if time.monotonic() >= deadline:
            return False
        time.sleep(interval)
