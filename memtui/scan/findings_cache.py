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
        # Nearly every value is an empty list, and SQLite joins their keys far quicker than it gives rows.
        statement = (
            "SELECT group_concat(found.key, ' ') FILTER (WHERE is_empty),"
            " json_group_object(found.key, found.value) FILTER (WHERE NOT is_empty)"
            " FROM json_each(?) AS wanted"
            " CROSS JOIN (SELECT *, substr(value, 9) IS '[]' AS is_empty FROM found) AS found"
            " ON found.key = wanted.value WHERE version = ?"
        )
        with suppress(OSError, sqlite3.Error, ValueError), self._connection() as connection:
            empty, others = connection.execute(statement, (json.dumps(keys), version)).fetchone()
            found = {key: decode_checked(value, key) for key, value in json.loads(others).items()}
            return dict.fromkeys((empty or "").split(), ()) | found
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
