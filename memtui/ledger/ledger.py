"""The ledger: one private SQLite file for each user, outside every store."""

from __future__ import annotations

import errno
import json
import os
import sqlite3
import threading
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from memtui.disk.database import transaction
from memtui.disk.locks import flock, folders_held
from memtui.errors import MemtuiError
from memtui.ledger import schema
from memtui.ledger.checksum import BadChecksum, decode_checked, encode_checked
from memtui.ledger.marks import Address, Mark, MarkKind

LEDGER_FILE = "ledger.sqlite"
_DAMAGE = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_CONSTRAINT)
# SQLite gives all of these one general error code, so only the message tells damage from other faults.
_DAMAGE_MESSAGES = (
    "no such table", "no such column", "no such index", "no query solution", "table ", "Could not decode",
    "unsupported file format",
)  # fmt: skip
_WAIT_SECONDS = 60


class LedgerReplaced(MemtuiError):
    """The ledger turned out to be damaged. It has been set aside, and an empty one is open."""


def storable(text: str) -> str:
    """Escape a text for SQLite, which refuses the lone surrogates of odd ids and file names."""
    if text.isascii() and "\\" not in text:
        return text
    return text.encode("unicode_escape").decode()


def restored(text: str) -> str:
    """Undo `storable`."""
    return text.encode().decode("unicode_escape") if "\\" in text else text


def _is_damage(error: Exception) -> bool:
    if not isinstance(error, sqlite3.Error):
        return True
    return getattr(error, "sqlite_errorcode", 0) & 0xFF in _DAMAGE or str(error).startswith(_DAMAGE_MESSAGES)


class Ledger:
    def __init__(self, folder: Path, in_memory: bool = False) -> None:
        """With `in_memory`, it starts empty and nothing in `folder` is read or made."""
        self.path = folder / LEDGER_FILE
        self.notice: str | None = None
        """Set when a damaged ledger was put aside, or none can be made."""
        self._mutex = threading.RLock()
        self._replacements = 0
        self._cannot_create: str | None = None
        self.in_memory = in_memory
        if in_memory:
            self._open_in_memory()
            return
        with suppress(LedgerReplaced), self._translating_errors():
            self._open()

    def _open(self) -> None:
        try:
            self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            if not self.path.exists():
                os.close(os.open(self.path, os.O_WRONLY | os.O_CREAT, 0o600))
        except OSError as error:
            if error.errno not in (errno.EACCES, errno.EROFS):
                raise
            self._open_read_only(error)
            return
        if not self.path.is_file():
            raise MemtuiError(f"{self.path}: the ledger cannot be used (it is not a regular file)")
        self._file = self._file_at_path()
        # The default rollback journal, not WAL, which does not work on a network home folder.
        self._db = sqlite3.connect(
            self.path, timeout=_WAIT_SECONDS, isolation_level=None, check_same_thread=False
        )
        self._db.execute("PRAGMA secure_delete = ON")
        self._db.execute("PRAGMA cell_size_check = ON")
        version = schema.version_of(self._db)
        if version > len(schema.MIGRATIONS):
            raise MemtuiError(f"{self.path}: written by a newer memtui (format {version}); upgrade memtui")
        if version < len(schema.MIGRATIONS):
            with transaction(self._db):
                schema.migrate(self._db)

    def _open_in_memory(self) -> None:
        self._file = self._file_at_path()
        self._db = sqlite3.connect(":memory:", isolation_level=None, check_same_thread=False)
        schema.migrate(self._db)

    def _open_read_only(self, cause: OSError) -> None:
        """Use an empty, read-only ledger when no file can be made, so that stores can still be read."""
        self._open_in_memory()
        self._db.execute("PRAGMA query_only = ON")
        self._cannot_create = (
            f"{self.path}: the ledger cannot be made ({cause.strerror}); MEMTUI_HOME moves it"
        )
        self.notice = "With no ledger, every entry reads as new and nothing can be changed."

    def _file_at_path(self) -> tuple[int, int] | None:
        if self.in_memory:
            return None
        with suppress(FileNotFoundError):
            status = self.path.stat()
            return status.st_dev, status.st_ino
        return None

    @contextmanager
    def _translating_errors(self) -> Iterator[None]:
        """Hold the mutex, set a damaged ledger aside, and raise other failures as MemtuiError."""
        with self._mutex:
            try:
                try:
                    yield
                except (BadChecksum, UnicodeDecodeError, sqlite3.Error) as error:
                    if not _is_damage(error):
                        raise
                    raise self._set_aside(error) from error
            except (sqlite3.Error, OSError) as error:
                cause = error.strerror if isinstance(error, OSError) and error.strerror else error
                message = self._cannot_create or f"{self.path}: the ledger cannot be used ({cause})"
                raise MemtuiError(message) from error

    def _set_aside(self, cause: Exception) -> LedgerReplaced:
        kept = self.path.with_name(f"ledger.damaged-{time.time_ns() // 1_000_000}.sqlite")
        self.notice = "The ledger was damaged, and another window has set it aside."
        with folders_held([str(self.path.parent)]):
            if self._file_at_path() == self._file:
                self._db.rollback()
                self.path.rename(kept)
                with suppress(FileNotFoundError):
                    os.rename(f"{self.path}-journal", f"{kept}-journal")
                self.notice = f"The ledger was damaged ({cause}) and is kept as {kept}."
        self.notice += " Every entry is unreviewed again."
        self._reopen()
        return LedgerReplaced(self.notice)

    def _reopen(self) -> None:
        self._db.close()
        self._cannot_create = None
        self._open()
        self._replacements += 1

    def expect(self, sound: bool) -> None:
        """Treat the ledger as damaged unless `sound` is true."""
        if not sound:
            with self._translating_errors():
                raise BadChecksum("a record holds a value of the wrong kind")

    def close(self) -> None:
        with self._mutex:
            self._db.close()

    def run(self, statement: str, values: Sequence[Any] = ()) -> list[Any]:
        with self._translating_errors():
            return self._db.execute(statement, values).fetchall()

    def decode(self, stored: str) -> Any:
        with self._translating_errors():
            return decode_checked(stored)

    @contextmanager
    def atomically(self) -> Iterator[None]:
        with self._mutex:
            self._follow_replacement()
            self.run("BEGIN IMMEDIATE")
            try:
                yield
                self.run("COMMIT")
            finally:
                with self._translating_errors():
                    self._db.rollback()

    def _follow_replacement(self) -> None:
        """Reopen the ledger if its file was replaced, by another window or with a backup."""
        with self._translating_errors():
            if not self._db.in_transaction and self._file_at_path() != self._file:
                self._reopen()

    @contextmanager
    def exclusively(self) -> Iterator[None]:
        """Hold the lock that lets only one of this user's memtui processes act at a time."""
        if self._cannot_create:
            raise MemtuiError(self._cannot_create)
        with flock(self.path.with_suffix(".lock"), _WAIT_SECONDS):
            yield

    def outside_version(self) -> tuple[int, int]:
        """Return a value that changes whenever another connection changes the ledger."""
        self._follow_replacement()
        return self._replacements, self.run("PRAGMA data_version")[0][0]

    def values(self, store: str, kind: str, keys: Iterable[str] | None = None) -> dict[str, str]:
        """Return the values of one kind of mark by key. For all keys, it need not read their details."""
        # Costs and times are numbers, which must be checked before they are used.
        if keys is not None or kind in (MarkKind.COST, MarkKind.SEEN):
            return {key: mark.value for key, mark in self.marks(store, kind, keys).items()}
        statement = (
            "SELECT ifnull(key, '') || '', ifnull(value, '') || '' FROM marks INDEXED BY mark_values"
            " WHERE store = ? AND kind = ?"
        )
        with self._translating_errors():
            values = dict(self._db.execute(statement, (storable(store), kind)))
            if "\\" in "".join(values):
                return {restored(key): value for key, value in values.items()}
            return values

    def marks(self, store: str, kind: str, keys: Iterable[str] | None = None) -> dict[str, Mark]:
        """Return the marks of one kind with their details, either all or those with these keys."""
        statement = "SELECT key, value, detail FROM marks WHERE store = ? AND kind = ?"
        values = [storable(store), kind]
        if keys is not None:
            statement += " AND key IN (SELECT value FROM json_each(?))"
            values.append(json.dumps([storable(key) for key in keys]))
        with self._translating_errors():
            rows = self._db.execute(statement, values).fetchall()
            marks = [
                (key, Mark(value, decode_checked(detail, f"{kind}{key}{value}")))
                for key, value, detail in rows
            ]
            return {restored(key): mark for key, mark in marks}

    def marks_at(self, addresses: Iterable[Address]) -> dict[Address, Mark]:
        keys: dict[tuple[str, str], list[str]] = {}
        for store, kind, key in addresses:
            keys.setdefault((store, kind), []).append(key)
        return {
            Address(store, kind, key): mark
            for (store, kind), wanted in keys.items()
            for key, mark in self.marks(store, kind, wanted).items()
        }

    def marked_stores(self) -> list[str]:
        return [restored(store) for (store,) in self.run("SELECT DISTINCT store FROM marks")]

    def marks_of(self, store: str) -> dict[Address, Mark]:
        """Return a store's marks of every kind."""
        kinds = self.run("SELECT DISTINCT kind FROM marks WHERE store = ?", (storable(store),))
        return {
            Address(store, kind, key): mark
            for (kind,) in kinds
            for key, mark in self.marks(store, kind).items()
        }

    def every_mark(self) -> Iterator[tuple[Address, Mark]]:
        for store in self.marked_stores():
            yield from self.marks_of(store).items()

    def put(self, marks: Mapping[Address, Mark | None]) -> None:
        """Set each mark, or with None remove it."""
        rows = [((storable(store), kind, storable(key)), mark) for (store, kind, key), mark in marks.items()]
        with self._translating_errors():
            self._db.executemany(
                "DELETE FROM marks WHERE store = ? AND kind = ? AND key = ?",
                (address for address, mark in rows if mark is None),
            )
            self._db.executemany(
                "INSERT OR REPLACE INTO marks VALUES (?, ?, ?, ?, ?)",
                (
                    (store, kind, key, mark.value, encode_checked(mark.detail, f"{kind}{key}{mark.value}"))
                    for (store, kind, key), mark in rows
                    if mark
                ),
            )
