"""Atomic writes of files and rows, which back off if another program has written meanwhile."""

from __future__ import annotations

import glob
import os
import stat
from collections.abc import Callable, Mapping
from contextlib import suppress

from memtui.disk import database, limits, linux
from memtui.disk.files import read_file
from memtui.disk.locks import folders_held
from memtui.errors import MemtuiError, Refused
from memtui.model import digest

PartChanges = Mapping[str, tuple[bytes | None, bytes | None]]
"""For each part, what it holds and what it should hold. None is absent."""
RowWriters = Mapping[str, Callable[[str, PartChanges], bool]]
"""By the path of a database: what stands in for `database.write_rows`."""


class Overtaken(MemtuiError):
    """Another program wrote first. Its write is kept, and memtui's was not made."""


class HalfWritten(MemtuiError):
    """Some parts were written and could not be rolled back. Recovery finishes from the journal."""


def differences(before: Mapping[str, bytes], after: Mapping[str, bytes]) -> PartChanges:
    parts = {**before, **after}
    return {
        part: (before.get(part), after.get(part)) for part in parts if before.get(part) != after.get(part)
    }


def write_parts(
    changes: PartChanges, modes: Mapping[str, int] | None = None, writers: RowWriters | None = None
) -> None:
    """Write all of the changes, or raise having written none. `modes` are for files that are created."""
    steps = _steps(changes)
    files = {path: changes[path][1] for path in steps if path in changes}
    modes = {**(modes or {}), **{path: mode for path in files if (mode := mode_of(path)) is not None}}
    for path in files:
        _prepare(path)
    with folders_held(os.path.dirname(os.path.realpath(path)) for path in files):
        try:
            for path, data in files.items():
                _stage(path, data, modes.get(path))
            _put_all(steps, modes, writers or {})
        finally:
            for path in files:
                with suppress(OSError):
                    os.unlink(_temporary(path))


def mode_of(path: str) -> int | None:
    with suppress(OSError, ValueError):
        return stat.S_IMODE(os.stat(path).st_mode)
    return None


def link_of(path: str) -> str | None:
    return os.readlink(path) if os.path.islink(path) else None


def replace_by_link(path: str, link: str) -> bool:
    """Make a file a symbolic link, if that leads to the same bytes. Otherwise it stays a file."""
    target, temporary = os.path.join(os.path.dirname(path), link), _temporary(path)
    with suppress(OSError, MemtuiError), folders_held([os.path.dirname(temporary)]):
        data = read_file(target, limits.STORE_BYTES)
        if data is not None and not os.path.samefile(path, target) and _holds(path, data):
            os.symlink(link, temporary)
            os.replace(temporary, path)
    return os.path.islink(path)


def _steps(changes: PartChanges) -> dict[str, PartChanges]:
    """Group the changes by file, growing files first, so that a crash never loses a moved entry."""
    steps: dict[str, dict[str, tuple[bytes | None, bytes | None]]] = {}
    for part in sorted(changes, key=lambda part: len(changes[part][0] or b"") - len(changes[part][1] or b"")):
        steps.setdefault(database.file_of(part), {})[part] = changes[part]
    names: dict[str, str] = {}
    for path in [path for path in steps if path in changes]:
        if changes[path][1] is None and os.path.islink(path):
            continue
        first = names.setdefault(os.path.realpath(path), path)
        if first != path and steps.pop(path)[path] != changes[first]:
            raise Refused(f"{first} and {path} are one file; change them one at a time")
    return dict(steps)


def _put_all(steps: Mapping[str, PartChanges], modes: Mapping[str, int], writers: RowWriters) -> None:
    done: list[str] = []
    try:
        for path, step in steps.items():
            _put(path, step, writers)
            done.append(path)
    except MemtuiError as error:
        try:
            for path in reversed(done):
                back = {part: (after, before) for part, (before, after) in steps[path].items()}
                if path in back:
                    _stage(path, back[path][1], modes.get(path))
                _put(path, back, writers)
        except MemtuiError:
            raise HalfWritten(str(error)) from error
        raise


def _temporary(path: str) -> str:
    # No owner loads this extension. The name is foreseeable, so that a later start can find it.
    folder, name = os.path.split(os.path.realpath(path))
    return os.path.join(folder, f".{digest(name)[:16]}{_ending()}")


def _ending() -> str:
    return f".memtui-{os.getuid()}.tmp"


def rescue_displaced(path: str, before: bytes | None) -> None:
    """Put back another program's write that memtui had swapped out just before it crashed."""
    temporary = _temporary(path)
    with suppress(OSError, MemtuiError), folders_held([os.path.dirname(temporary)]):
        displaced = None if os.path.islink(temporary) else read_file(temporary, limits.STORE_BYTES)
        if displaced and before is not None and not before.startswith(displaced):
            os.replace(temporary, os.path.realpath(path))


def remove_leftovers(folder: str) -> None:
    """Remove the temporary files of writes that did not finish."""
    with folders_held([folder]):
        for name in glob.glob(f".*{_ending()}", root_dir=folder):
            with suppress(OSError):
                os.unlink(os.path.join(folder, name))


def _cannot_write(path: str, error: OSError) -> Refused:
    return Refused(f"{path}: cannot be written ({error.strerror}), so nothing was changed")


def _prepare(path: str) -> None:
    target = os.path.realpath(path)
    try:
        # Check the mode bits too: os.access lets root write anything.
        for place, what in ((target, "file"), (os.path.dirname(target), "folder")):
            if os.path.exists(place) and not (os.access(place, os.W_OK) and os.stat(place).st_mode & 0o222):
                raise Refused(f"{path}: the {what} is read-only, so nothing was changed")
        os.makedirs(os.path.dirname(target), exist_ok=True)
    except OSError as error:
        raise _cannot_write(path, error) from error


def _stage(path: str, data: bytes | None, mode: int | None) -> None:
    temporary = _temporary(path)
    try:
        with suppress(FileNotFoundError):
            os.unlink(temporary)
        if data is None:
            return
        flags = os.O_WRONLY | os.O_CREAT | os.O_EXCL
        with open(os.open(temporary, flags, 0o666 if mode is None else 0o600), "wb") as file:
            with suppress(OSError):
                existing = os.stat(path)
                os.fchown(file.fileno(), existing.st_uid, existing.st_gid)
            linux.copy_attributes(path, file.fileno())
            if mode is not None:
                os.fchmod(file.fileno(), mode)
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
    except OSError as error:
        raise _cannot_write(path, error) from error


def _put(path: str, step: PartChanges, writers: RowWriters) -> None:
    write_rows = writers.get(path, database.write_rows)
    try:
        written = _put_file(path, *step[path]) if path in step else write_rows(path, step)
    except (FileExistsError, FileNotFoundError):
        written = False
    except OSError as error:
        raise _cannot_write(path, error) from error
    if not written:
        raise Overtaken(f"{path}: another program keeps writing it or has it open, so nothing was changed")


def _holds(path: str, data: bytes | None) -> bool:
    """Whether the file holds `data` and has no open writer, whose later writes a rename would lose."""
    return not linux.is_open_for_writing(path) and read_file(path, limits.STORE_BYTES) == data


def _put_file(path: str, before: bytes | None, after: bytes | None) -> bool:
    target, temporary = os.path.realpath(path), _temporary(path)
    if not _holds(target, before):
        return False
    # Each rename hands over the very file that it displaced, so a write since the check is seen.
    if after is None and os.path.islink(path):
        os.unlink(path)
    elif after is None:
        os.replace(target, temporary)
        if not _holds(temporary, before):
            linux.rename_to_new(temporary, target)
            return False
    elif before is None:
        linux.rename_to_new(temporary, target)
    elif not linux.exchange(temporary, target):
        os.replace(temporary, target)
    elif not _holds(temporary, before):
        linux.exchange(temporary, target)
        if _holds(temporary, after):
            return False
        os.replace(temporary, target)  # A still newer write has built on memtui's: that one stands.
    _sync_folder(os.path.dirname(target))
    return True


def _sync_folder(folder: str) -> None:
    with suppress(OSError):  # Some network file systems cannot.
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
