"""Vectors on disk, by the hash of their text. Losing any of them costs only time."""

from __future__ import annotations

import hashlib
import os
import sqlite3
import threading
import zlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from memtui.errors import MemtuiError

_BUSY_SECONDS = 2
_KEYS_AT_ONCE = 500
# SQLITE_ERROR here means a table of another shape.
_DAMAGE = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR)
_FAILURES = (sqlite3.Error, OSError, UnicodeDecodeError)
# The default rollback journal, unlike WAL, works on a network home. Checksums make up for not syncing.
_SET_UP = """
    PRAGMA page_size = 16384;
    PRAGMA synchronous = OFF;
    PRAGMA secure_delete = ON;
    CREATE TABLE IF NOT EXISTS vectors (key BLOB NOT NULL UNIQUE, vector BLOB, checksum INTEGER);
"""
# By rowid, so that each page is read once and in order.
_SELECT = """
    SELECT key, vector, checksum FROM vectors WHERE rowid IN (SELECT rowid FROM vectors WHERE key IN ({}))
"""


def key_of(text: str) -> bytes:
    return hashlib.blake2b(text.encode(errors="surrogatepass"), digest_size=16).digest()


def _checksum(key: bytes, vector: bytes) -> int:
    return zlib.crc32(vector, zlib.crc32(key))


def _select(connection: sqlite3.Connection, keys: Sequence[bytes]) -> Iterator[tuple[bytes, bytes]]:
    for start in range(0, len(keys), _KEYS_AT_ONCE):
        some = keys[start : start + _KEYS_AT_ONCE]
        select = _SELECT.format(",".join("?" * len(some)))
        for key, vector, checksum in connection.execute(select, some).fetchall():
            if type(key) is type(vector) is bytes and _checksum(key, vector) == checksum:
                yield key, vector


class VectorCache:
    """A SQLite cache of vectors. Each call opens a connection, so threads and processes can share it."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._changing = threading.Lock()
        self._unsaved: dict[bytes, bytes] = {}
        self._forgotten: set[bytes] = set()

    def find(self, keys: Sequence[bytes]) -> Iterator[tuple[bytes, bytes]]:
        """Yield (key, vector) for each key whose vector is cached and passes its checksum."""
        if self._unsaved:
            yield from ((key, vector) for key in keys if (vector := self._unsaved.get(key)))
        with suppress(*_FAILURES), self._connect() as connection:
            yield from _select(connection, keys)

    def save(self, vectors: Mapping[bytes, bytes]) -> None:
        """Cache the vectors, in memory if the disk write fails."""
        with self._changing:
            # A batch that was under way during a purge must not bring its vector back.
            kept = {key: vector for key, vector in vectors.items() if key not in self._forgotten}
            rows = ((key, vector, _checksum(key, vector)) for key, vector in kept.items())
            try:
                with self._connect() as connection, connection:
                    connection.executemany("INSERT OR REPLACE INTO vectors VALUES (?, ?, ?)", rows)
                    if sum(1 for _ in _select(connection, list(kept))) < len(kept):
                        raise sqlite3.DatabaseError("the index is damaged")
            except _FAILURES:
                self._unsaved.update(kept)

    def erase(self, keys: Sequence[bytes]) -> None:
        """Remove every trace of these vectors, if need be by deleting the whole file."""
        with self._changing:
            self._forgotten.update(keys)
            for key in keys:
                self._unsaved.pop(key, None)
            if not keys or not os.path.exists(self._path):
                return
            try:
                with self._connect() as connection:
                    if connection.execute("PRAGMA integrity_check(1)").fetchone() != (b"ok",):
                        raise sqlite3.DatabaseError("a damaged index could hide the vector")
                    if connection.execute("PRAGMA user_version").fetchone() == (0,):
                        raise sqlite3.DatabaseError(
                            "0.1.0 also kept vectors of sentences, under unknown keys"
                        )
                    with connection:
                        erased = connection.executemany("DELETE FROM vectors WHERE key = ?", zip(keys))
                    if erased.rowcount:
                        connection.execute("VACUUM")  # Pages that were split still hold old copies.
            except _FAILURES:
                self._erase_file(keys)

    def _erase_file(self, keys: Sequence[bytes]) -> None:
        try:
            self._remove()
        except OSError as error:
            if any(self.find(keys)):
                raise MemtuiError(f"{self._path} still holds a vector of it: {error.strerror}") from error

    def _remove(self) -> None:
        self._path.unlink(missing_ok=True)
        Path(f"{self._path}-journal").unlink(missing_ok=True)

    @contextmanager
    def _connect(self) -> Iterator[sqlite3.Connection]:
        """Open the cache. A damaged file is deleted, and the next call starts a new one."""
        if is_new := not self._path.exists():
            self._path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._path.touch(0o600)
        try:
            with closing(sqlite3.connect(self._path, timeout=_BUSY_SECONDS)) as connection:
                connection.text_factory = bytes
                connection.executescript(_SET_UP + "PRAGMA user_version = 1;" * is_new)
                yield connection
        except (sqlite3.Error, UnicodeDecodeError) as error:
            if getattr(error, "sqlite_errorcode", sqlite3.SQLITE_CORRUPT) & 0xFF in _DAMAGE:
                self._remove()
            raise
