"""Putting new parts in place of old ones, without losing what someone else wrote meanwhile."""

from __future__ import annotations

import ctypes
import os
import stat
from collections.abc import Mapping
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from memtui.errors import MemtuiError, Refused
from memtui.stores import database, limits
from memtui.stores.files import read_file

PartChanges = Mapping[str, tuple[bytes | None, bytes | None]]
"""For each part, what it holds and what it should hold. None is absent."""

_AT_FDCWD, _RENAME_NOREPLACE, _RENAME_EXCHANGE = -100, 1, 2


class Overtaken(MemtuiError):
    """Someone else wrote first, and their write stands."""


class HalfWritten(MemtuiError):
    """Some parts are new and could not be taken back. The journal has what is needed to finish."""


def differences(before: Mapping[str, bytes], after: Mapping[str, bytes]) -> PartChanges:
    parts = {**before, **after}
    return {
        part: (before.get(part), after.get(part)) for part in parts if before.get(part) != after.get(part)
    }


def write_parts(changes: PartChanges) -> None:
    """Write all of the changes, or raise having written none."""
    steps: dict[str, dict[str, tuple[bytes | None, bytes | None]]] = {}
    # Growth first: if the process dies midway, a moved memory is in both places, never in neither.
    for part in sorted(changes, key=lambda part: len(changes[part][0] or b"") - len(changes[part][1] or b"")):
        steps.setdefault(database.file_of(part), {})[part] = changes[part]
    done: list[str] = []
    try:
        for path, step in steps.items():
            if path in step:
                _stage(path, step[path][1])
        for path, step in steps.items():
            _put(path, step)
            done.append(path)
    except MemtuiError as error:
        try:
            for path in reversed(done):
                back = {part: (after, before) for part, (before, after) in steps[path].items()}
                if path in back:
                    _stage(path, back[path][1])
                _put(path, back)
        except MemtuiError:
            raise HalfWritten(str(error)) from error
        raise
    finally:
        for path in steps:
            remove_leftovers(path)


def remove_leftovers(path: str) -> None:
    """Remove the temporary file of a write to `path` that did not finish."""
    with suppress(OSError):
        os.unlink(_temporary(os.path.realpath(path)))


def _temporary(target: str) -> Path:
    # The name ends in no extension that an owner loads. One name will do: writers hold a lock.
    folder, name = os.path.split(target)
    return Path(folder, f".{name[:60]}.memtui-{os.getuid()}.tmp")


def _stage(path: str, data: bytes | None) -> None:
    target = os.path.realpath(path)
    temporary = _temporary(target)
    try:
        existing = os.stat(target) if os.path.exists(target) else None
        # The bits count for root too: whoever made the file read-only meant it.
        for place, what in ((target, "file"), (temporary.parent, "folder")):
            if os.path.exists(place) and not (os.access(place, os.W_OK) and os.stat(place).st_mode & 0o222):
                raise Refused(f"{path}: the {what} is read-only, so nothing was changed")
        if data is None:
            return
        temporary.parent.mkdir(parents=True, exist_ok=True)
        remove_leftovers(path)
        mode = 0o600 if existing else 0o666
        with open(os.open(temporary, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode), "wb") as file:
            if existing:
                with suppress(PermissionError):
                    os.fchown(file.fileno(), existing.st_uid, existing.st_gid)
                os.fchmod(file.fileno(), stat.S_IMODE(existing.st_mode))
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
    except OSError as error:
        raise Refused(f"{path}: cannot be written ({error.strerror}), so nothing was changed") from error


def _put(path: str, step: PartChanges) -> None:
    try:
        written = _put_file(path, *step[path]) if path in step else database.write_rows(path, step)
    except OSError as error:
        raise Refused(f"{path}: cannot be written ({error.strerror}), so nothing was changed") from error
    if not written:
        raise Overtaken(f"{path}: another program kept writing to it, so nothing was changed")


def _put_file(path: str, before: bytes | None, after: bytes | None) -> bool:
    target = os.path.realpath(path)
    temporary = str(_temporary(target))

    def holds_before(name: str) -> bool:
        return read_file(name, limits.STORE_BYTES) == before

    if not holds_before(target):
        return False
    if after is None:
        os.unlink(path)
    elif before is None:
        if not _rename(temporary, target, _RENAME_NOREPLACE):
            if os.path.exists(target):
                return False
            os.replace(temporary, target)
    elif _rename(temporary, target, _RENAME_EXCHANGE):
        # The swap hands over the very file that was replaced, so a write since the check is seen.
        if not holds_before(temporary):
            _rename(temporary, target, _RENAME_EXCHANGE)
            if read_file(temporary, limits.STORE_BYTES) != after:  # A still newer write: that one stands.
                os.replace(temporary, target)
            return False
    else:
        os.replace(temporary, target)
    _sync_folder(os.path.dirname(target))
    return True


def _sync_folder(folder: str) -> None:
    with suppress(OSError):  # Some network file systems cannot.
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


@cache
def _renameat2() -> Any:
    return getattr(ctypes.CDLL(None), "renameat2", None)


def _rename(source: str, target: str, flag: int) -> bool:
    """Linux's conditional rename. False where the system or the file system lacks it."""
    call = _renameat2()
    return bool(call) and call(_AT_FDCWD, os.fsencode(source), _AT_FDCWD, os.fsencode(target), flag) == 0
