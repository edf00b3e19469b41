"""Both of the owner's locks: format 3's flock on `.guard`, then format 2's `.lock` file.

memtui's `.lock` is a hard link to the guard, so it is marked from the moment that it exists. Every memtui
holds the guard first: one that holds it and finds such a link knows that its maker died.
"""

from __future__ import annotations

import os
import stat
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from memtui.disk import locks
from memtui.disk.files import peek
from memtui.errors import LockTimeout, Refused

_ABANDONED_AFTER = 60.0
_CLEARING_SECONDS = 0.2
# A busy agent retakes the lock almost at once, so memtui must retry often to get a turn.
_RETRY_SECONDS = 0.0001
_MARK = b"memtui\n"


@contextmanager
def both_locks(store: Path) -> Iterator[None]:
    deadline = time.monotonic() + locks.WAIT_SECONDS
    with ExitStack() as held:
        for guard, lock in _lock_names(store):
            try:
                guard.parent.mkdir(parents=True, exist_ok=True)
                _refuse_irregular(guard)
                held.enter_context(_guard_held(guard, deadline))
                _take_lock_file(guard, lock, deadline)
            except LockTimeout:
                raise
            except OSError as error:
                raise Refused(
                    f"{store}: cannot be locked ({error.strerror}), so nothing was changed"
                ) from error
            held.callback(_remove_if_ours, guard, lock)
        yield


def clear_stale(store: Path) -> None:
    for guard, lock in _lock_names(store):
        if _is_ours(guard, lock):
            with suppress(OSError), _guard_held(guard, time.monotonic() + _CLEARING_SECONDS):
                _remove_if_ours(guard, lock)


def _lock_names(store: Path) -> list[tuple[Path, Path]]:
    """Return the (guard, lock) paths beside both a link and its target: an agent may use either."""
    names = {os.path.join(os.path.realpath(store.parent), store.name), os.path.realpath(store)}
    return [(Path(f"{name}.guard"), Path(f"{name}.lock")) for name in sorted(names)]


def _refuse_irregular(path: Path) -> None:
    with suppress(FileNotFoundError):
        if not stat.S_ISREG(os.lstat(path).st_mode):
            raise Refused(f"{path}: is not a regular file, so it cannot serve as a lock; remove it")


@contextmanager
def _guard_held(guard: Path, deadline: float) -> Iterator[None]:
    """Hold the guard.

    It retries more often than `locks.flock`, which is five times slower beside busy agents.
    """
    descriptor = os.open(guard, os.O_WRONLY | os.O_CREAT | os.O_APPEND | os.O_NOFOLLOW | os.O_NONBLOCK, 0o666)
    try:
        if not locks.poll_flock(descriptor, deadline, _RETRY_SECONDS):
            raise _timed_out(guard)
        yield
    finally:
        os.close(descriptor)


def _timed_out(lock: Path) -> LockTimeout:
    return LockTimeout(f"{lock}: another process has held this lock for {locks.WAIT_SECONDS:g} s")


def _wait(lock: Path, deadline: float) -> None:
    if time.monotonic() > deadline:
        raise _timed_out(lock)
    time.sleep(_RETRY_SECONDS)


def _take_lock_file(guard: Path, lock: Path, deadline: float) -> None:
    next_look = 0.0
    while True:
        if time.monotonic() >= next_look:
            next_look = time.monotonic() + 0.1
            # The link shares this time, and agents break a lock that looks old.
            os.utime(guard, follow_symlinks=False)
            _refuse_irregular(lock)
            _remove_if_ours(guard, lock)
            _remove_if_abandoned(lock)
        with suppress(FileExistsError):
            return _create(guard, lock)
        _wait(lock, deadline)


def _create(guard: Path, lock: Path) -> None:
    try:
        os.link(guard, lock, follow_symlinks=False)
    except FileExistsError:
        raise
    except OSError:  # A file system with no hard links.
        descriptor = os.open(lock, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o644)
        try:
            os.write(descriptor, _MARK)
        except OSError:
            os.unlink(lock)
            raise
        finally:
            os.close(descriptor)


def _is_ours(guard: Path, lock: Path) -> bool:
    try:
        status = os.lstat(lock)
        return stat.S_ISREG(status.st_mode) and (
            os.path.samestat(status, os.lstat(guard)) or peek(lock) == _MARK
        )
    except OSError:
        return False


def _remove_if_ours(guard: Path, lock: Path) -> None:
    if _is_ours(guard, lock):
        with suppress(OSError):
            os.unlink(lock)


def _remove_if_abandoned(lock: Path) -> None:
    with suppress(FileNotFoundError):
        if time.time() - os.lstat(lock).st_mtime > _ABANDONED_AFTER:
            os.unlink(lock)
