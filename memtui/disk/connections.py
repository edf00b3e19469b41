"""Opening a SQLite database that belongs to another program."""

from __future__ import annotations

import os
import sqlite3
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TypeVar

from memtui.disk import limits

_T = TypeVar("_T")
_BUSY_SECONDS = 5
_STATEMENT_SECONDS = 30


def connect(path: Path | str, options: str = "mode=rw") -> sqlite3.Connection:
    """Open an owner's database without creating it."""
    uri = f"{Path(path).absolute().as_uri()}?{options}"
    connection = sqlite3.connect(uri, uri=True, timeout=_BUSY_SECONDS, isolation_level=None)
    connection.text_factory = lambda data: data.decode("utf-8", "surrogateescape")
    connection.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, limits.UNPACKED_BYTES)
    connection.execute("PRAGMA trusted_schema = OFF")
    return connection


def allow_index_triggers(connection: sqlite3.Connection) -> None:
    """Let triggers update a full-text index, which older SQLite releases bar in an untrusted schema."""
    connection.execute("PRAGMA trusted_schema = ON")


def inspect(path: Path, read: Callable[[sqlite3.Connection], _T]) -> _T:
    """Read a database without changing it or its folder, which an ordinary connection in WAL mode does."""

    def read_from(file: str, options: str) -> _T:
        with closing(connect(file, options)) as connection:
            connection.execute("PRAGMA query_only = ON")
            limit_time(connection)
            return read(connection)

    real = os.path.realpath(path)
    before = _state(real)
    _, has_log, has_index, has_journal = before
    if not has_journal and not (has_log and has_index):
        # Nobody has it open for writing, so no lock is needed unless that changes meanwhile.
        try:
            if has_log:
                with _private_copy(real) as copy:
                    result = read_from(copy, "mode=rw")
            else:
                result = read_from(real, "immutable=1")
            if _state(real) == before:
                return result
        except (sqlite3.Error, OSError):
            if _state(real) == before:
                raise
    # With no log to share, only a connection that may write can clear up or roll a journal back.
    return read_from(real, "mode=ro" if os.path.exists(f"{real}-wal") else "mode=rw")


def _state(path: str) -> tuple[object, bool, bool, bool]:
    """Return the file's stamp, and whether its WAL, WAL index and rollback journal exist."""
    log, index, journal = (os.path.exists(path + suffix) for suffix in ("-wal", "-shm", "-journal"))
    status = os.stat(path)
    return (status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns), log, index, journal


@contextmanager
def _private_copy(path: str) -> Iterator[str]:
    """Copy a database and its WAL to a temporary folder, since reading a WAL creates an index beside it."""
    import shutil
    import tempfile

    with tempfile.TemporaryDirectory(prefix="memtui-") as folder:
        copy = os.path.join(folder, "copy")
        for suffix in ("", "-wal"):
            if not os.path.isfile(path + suffix) or os.path.getsize(path + suffix) > limits.STORE_BYTES:
                raise OSError(f"{path + suffix} is too large to copy, or not a regular file")
            shutil.copyfile(path + suffix, copy + suffix)
        yield copy


def limit_time(connection: sqlite3.Connection) -> None:
    """Abort statements that run too long, as a trigger or a computed column can."""
    deadline = time.monotonic() + _STATEMENT_SECONDS
    connection.set_progress_handler(lambda: time.monotonic() > deadline, 100_000)
