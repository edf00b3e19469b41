"""The permanent lock files that owners take with flock."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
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
