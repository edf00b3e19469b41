"""Findings kept between runs, by hash. It holds no memory text, and any fault in it only costs time."""

from __future__ import annotations

import json
import os
import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from typing import Any

from memtui.ledger.checksum import decode_checked, encode_checked
from memtui.paths import cache_folder


class FindingsCache:
    def __init__(self) -> None:
        self._path = cache_folder() / "findings-1.sqlite"

    def get(self, version: str, keys: Sequence[str]) -> dict[str, Any]:
        if not keys or not self._path.exists():
            return {}
        statement = (
            "SELECT key, value FROM found WHERE version = ? AND key IN (SELECT value FROM json_each(?))"
        )
        with suppress(OSError, sqlite3.Error, ValueError), self._connection() as connection:
            rows = connection.execute(statement, (version, json.dumps(keys)))
            return {key: decode_checked(value, key) for key, value in rows}
        return {}

    def put(self, version: str, values: Mapping[str, Any]) -> None:
        with suppress(OSError, sqlite3.Error, ValueError), self._connection() as connection, connection:
            rows = ((key, version, encode_checked(value, key)) for key, value in values.items())
            connection.executemany("INSERT OR REPLACE INTO found VALUES (?, ?, ?)", rows)

    def clear(self) -> None:
        for suffix in ("-journal", ""):
            with suppress(OSError):
                os.unlink(f"{self._path}{suffix}")

    @contextmanager
    def _connection(self) -> Iterator[sqlite3.Connection]:
        if not self._path.exists():
            self._path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            os.close(os.open(self._path, os.O_WRONLY | os.O_CREAT, 0o600))
        try:
            with closing(sqlite3.connect(self._path, timeout=2)) as connection:
                connection.execute(
                    "CREATE TABLE IF NOT EXISTS found (key TEXT PRIMARY KEY, version, value) WITHOUT ROWID"
                )
                yield connection
        except (sqlite3.DatabaseError, ValueError) as error:
            if getattr(error, "sqlite_errorcode", 0) != sqlite3.SQLITE_BUSY:
                self.clear()
            raise
