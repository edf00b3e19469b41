"""SQLite tables as parts of an image: one row is one part, holding its columns as JSON."""

from __future__ import annotations

import json
import sqlite3
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from memtui.errors import Refused, Unreadable
from memtui.stores import limits
from memtui.stores.files import peek, read_file

Row = dict[str, Any]
"""Column values as SQLite has them. A BLOB is `{"hex": ...}`."""

_BUSY_SECONDS = 5


def is_row(part: str) -> bool:
    return "\0" in part


def file_of(part: str) -> str:
    """The file that holds a part."""
    return part.partition("\0")[0]


def is_database(path: Path) -> bool:
    return peek(path, 16) == b"SQLite format 3\0"


def encode_row(row: Row) -> bytes:
    return json.dumps(row, sort_keys=True, default=lambda blob: {"hex": blob.hex()}).encode()


@dataclass(frozen=True)
class Table:
    path: Path
    name: str
    key_columns: tuple[str, ...]

    def part(self, row: Row) -> str:
        """The name of this row in an image."""
        key = encode_row({column: row.get(column) for column in self.key_columns}).decode()
        return f"{self.path}\0{self.name}\0{key}"

    def rows(self, image: Mapping[str, bytes]) -> Iterator[tuple[str, Row]]:
        """This table's parts in an image, decoded."""
        prefix = f"{self.path}\0{self.name}\0"
        return ((part, json.loads(data)) for part, data in image.items() if part.startswith(prefix))

    def watched(self) -> tuple[Path, Path]:
        return self.path, Path(f"{self.path}-wal")

    def read(self) -> dict[str, bytes]:
        """Every row. A missing database or table has none."""
        if not self.path.is_file():
            read_file(self.path, 0)  # Names a pipe, device or folder as such.
            return {}
        try:
            with closing(connect(self.path)) as connection:
                connection.execute("PRAGMA query_only = ON")
                return self._read(connection)
        except (sqlite3.Error, UnicodeDecodeError) as error:
            raise Unreadable(self.path, f"cannot be read as a database ({error})") from error

    def _read(self, connection: sqlite3.Connection) -> dict[str, bytes]:
        # Only a real table: a view of that name could run without end.
        known = "SELECT 1 FROM sqlite_master WHERE type = 'table' AND name = ?"
        if not connection.execute(known, (self.name,)).fetchone():
            return {}
        image, total = {}, 0
        for row in _select(connection, self.name, {}):
            image[self.part(row)] = data = encode_row(row)
            total += len(data)
            if len(image) > limits.ENTRIES or total > limits.STORE_BYTES:
                limit = f"{limits.ENTRIES:,} rows or {limits.STORE_BYTES // limits.MIB} MiB"
                raise Unreadable(self.path, f"table {self.name} is over the limit of {limit}")
        return image

    def erase_traces(self) -> list[str]:
        """Rewrite the database, so that no free page or log holds old text."""
        if not self.path.is_file():
            return []
        try:
            with closing(connect(self.path)) as connection:
                if compact(connection):
                    return []
        except sqlite3.Error:
            pass
        return [f"{self.path}: its free pages and log, because the database is in use"]


def connect(path: Path | str) -> sqlite3.Connection:
    """Open an owner's database without creating it."""
    uri = f"{Path(path).as_uri()}?mode=rw"
    connection = sqlite3.connect(uri, uri=True, timeout=_BUSY_SECONDS, isolation_level=None)
    connection.text_factory = lambda data: data.decode("utf-8", "surrogateescape")
    connection.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, limits.UNPACKED_BYTES)
    connection.execute("PRAGMA trusted_schema = OFF")
    return connection


def compact(connection: sqlite3.Connection) -> bool:
    """Drop free pages and empty the log. False if a reader kept the log alive."""
    connection.execute("VACUUM")
    return not connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]


@contextmanager
def transaction(connection: sqlite3.Connection) -> Iterator[None]:
    connection.execute("BEGIN IMMEDIATE")
    try:
        yield
        connection.execute("COMMIT")
    finally:
        if connection.in_transaction:
            connection.execute("ROLLBACK")


def write_rows(path: str, changes: Mapping[str, tuple[bytes | None, bytes | None]]) -> bool:
    """Take each row from its first value to its second, all or none. False if one holds neither."""
    try:
        with closing(connect(path)) as connection, transaction(connection):
            connection.execute("PRAGMA secure_delete = ON")
            if any(_current(connection, part) not in values for part, values in changes.items()):
                return False
            for part, (before, after) in changes.items():
                _write(connection, part, before, after)
    except (sqlite3.Error, OverflowError) as error:
        raise Refused(f"{path}: cannot be written ({error})") from error
    return True


def _quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def _bound(row: Row) -> tuple[list[str], list[Any]]:
    """Placeholders and values. Text goes as bytes, so that invalid UTF-8 is written back as found."""
    marks, values = [], []
    for value in row.values():
        marks.append("CAST(? AS TEXT)" if isinstance(value, str) and not value.isascii() else "?")
        if isinstance(value, dict):
            values.append(bytes.fromhex(value["hex"]))
        elif marks[-1] != "?":
            try:
                values.append(value.encode("utf-8", "surrogateescape"))
            except UnicodeEncodeError as error:
                raise Refused("the text holds a lone surrogate, which a database cannot store") from error
        else:
            values.append(value)
    return marks, values


def _equations(row: Row, operator: str, joint: str) -> tuple[str, list[Any]]:
    marks, values = _bound(row)
    pairs = (f"{_quoted(column)} {operator} {mark}" for column, mark in zip(row, marks, strict=True))
    return joint.join(pairs), values


def _select(connection: sqlite3.Connection, table: str, key: Row) -> Iterator[Row]:
    condition, values = _equations(key, "IS", " AND ")
    cursor = connection.execute(f"SELECT * FROM {_quoted(table)} WHERE {condition or 1}", values)
    columns = [column[0] for column in cursor.description]
    return (dict(zip(columns, found, strict=True)) for found in cursor)


def _current(connection: sqlite3.Connection, part: str) -> bytes | None:
    _, table, key = part.split("\0")
    found = list(_select(connection, table, json.loads(key)))
    if len(found) > 1:
        raise Refused(f"{file_of(part)}: several rows of {table} share the key {key}")
    return encode_row(found[0]) if found else None


def _write(connection: sqlite3.Connection, part: str, before: bytes | None, after: bytes | None) -> None:
    _, name, key = part.split("\0")
    table = _quoted(name)
    condition, key_values = _equations(json.loads(key), "IS", " AND ")
    if after is None:
        connection.execute(f"DELETE FROM {table} WHERE {condition}", key_values)
        return
    row = json.loads(after)
    if before is None and _current(connection, part) is None:
        marks, values = _bound(row)
        columns = ", ".join(map(_quoted, row))
        connection.execute(f"INSERT INTO {table} ({columns}) VALUES ({', '.join(marks)})", values)
    else:
        assignments, values = _equations(row, "=", ", ")
        connection.execute(f"UPDATE {table} SET {assignments} WHERE {condition}", values + key_values)
