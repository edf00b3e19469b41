"""Reading and writing SQLite rows as parts of a store.

A part is a file or a row, and an image maps each part's name to its bytes. A row's bytes are its columns
as JSON.
"""

from __future__ import annotations

import json
import os
import sqlite3
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from memtui.disk import limits
from memtui.disk.connections import allow_index_triggers, inspect, limit_time
from memtui.disk.connections import connect as connect
from memtui.disk.files import read_file
from memtui.disk.spellings import spellings
from memtui.errors import Refused, Unreadable

Row = dict[str, Any]
"""Column values as SQLite has them. A BLOB is `{"hex": ...}`."""

_START_THE_OWNER = "start the agent once, so that it creates it, and try again"
_ENCODER = json.JSONEncoder(sort_keys=True, default=lambda blob: {"hex": blob.hex()})


def is_row(part: str) -> bool:
    return "\0" in part


def file_of(part: str) -> str:
    """Return the path of the file that holds a part."""
    return part.partition("\0")[0]


def encode_row(row: Row) -> bytes:
    return _ENCODER.encode(row).encode()


def text_of(value: Any) -> str:
    """Return any column value as text. NULL is empty."""
    if isinstance(value, dict):
        return bytes.fromhex(value["hex"]).decode("utf-8", "surrogateescape")
    return "" if value is None else str(value)


def replacer(replacements: Mapping[str, str]) -> Callable[[bytes], bytes]:
    """Return a function that replaces each secret, in all its spellings, in one UTF-8 value."""
    pairs = [
        (spelling.encode("utf-8", "surrogatepass"), replacements[secret].encode())
        for secret in sorted(replacements, key=len, reverse=True)
        for spelling in spellings(secret)
    ]

    def replace(data: bytes) -> bytes:
        for secret, replacement in pairs:
            data = data.replace(secret, replacement)
        return data

    return replace


def scrub_value(value: Any, replace: Callable[[bytes], bytes]) -> Any:
    if isinstance(value, dict):
        return {"hex": replace(bytes.fromhex(value["hex"])).hex()}
    if isinstance(value, str):
        return replace(value.encode("utf-8", "surrogatepass")).decode("utf-8", "surrogatepass")
    return value


@dataclass(frozen=True)
class Table:
    """One table of another program's database."""

    path: Path
    name: str
    key_columns: tuple[str, ...]

    def part(self, row: Row) -> str:
        """Return this row's name in an image."""
        key = encode_row({column: row.get(column) for column in self.key_columns}).decode()
        return f"{self.path}\0{self.name}\0{key}"

    def rows(self, image: Mapping[str, bytes]) -> Iterator[tuple[str, Row]]:
        """Decode this table's rows in an image."""
        prefix = f"{self.path}\0{self.name}\0"
        return ((part, json.loads(data.decode())) for part, data in image.items() if part.startswith(prefix))

    def watched(self) -> tuple[Path, Path]:
        return self.path, Path(f"{os.path.realpath(self.path)}-wal")

    def read(self, where: str = "1", values: Row | None = None) -> dict[str, bytes]:
        """Read the rows that meet an SQL condition. A missing database or table has none."""
        if not os.path.isfile(self.path):
            read_file(self.path, 0)  # Names a pipe, device or folder as such.
            return {}
        try:
            return inspect(self.path, lambda opened: self._read(opened, where, values or {}))
        except (sqlite3.Error, UnicodeDecodeError, OSError) as error:
            raise Unreadable(self.path, f"cannot be read as a database ({error})") from error

    def columns(self) -> list[str]:
        """Return the column names, to recognise a format by. Empty on any failure."""
        query = "SELECT name FROM pragma_table_info(?)"
        try:
            return inspect(
                self.path, lambda opened: [name for (name,) in opened.execute(query, (self.name,))]
            )
        except (sqlite3.Error, UnicodeDecodeError, OSError):
            return []

    def _read(self, connection: sqlite3.Connection, where: str, values: Row) -> dict[str, bytes]:
        if not _has_table(connection, self.name):
            return {}
        image: dict[str, bytes] = {}
        total = 0
        for row in _select(connection, self.name, where, values):
            part = self.part(row)
            if part in image:  # A key can repeat where it is NULL. Such rows are shown, but never written.
                part += f"\0{len(image)}"
            image[part] = data = encode_row(row)
            total += len(data)
            if len(image) > limits.ENTRIES or total > limits.STORE_BYTES:
                limit = f"{limits.ENTRIES:,} rows or {limits.STORE_BYTES // limits.MIB} MiB"
                raise Unreadable(self.path, f"table {self.name} is over the limit of {limit}")
        return image

    def erase_traces(self) -> list[str]:
        """Rewrite the database so that no free page or log holds old text. Returns what could not be."""
        if not self.path.is_file():
            return []
        try:
            with closing(connect(self.path)) as connection:
                if compact(connection):
                    return []
        except sqlite3.Error:
            pass
        return [f"{self.path}: its free pages and log, because the database is in use"]


def _has_table(connection: sqlite3.Connection, name: str) -> bool:
    """Whether the table exists. A view does not count, since it cannot be written."""
    known = "SELECT 1 FROM sqlite_master WHERE type = 'table' AND name = ? COLLATE NOCASE"
    return bool(connection.execute(known, (name,)).fetchone())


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
    """Change each row from its first value to its second, all or none. False if one holds neither."""
    _check_writable(path)
    try:
        with closing(connect(path)) as connection, transaction(connection):
            connection.execute("PRAGMA secure_delete = ON")
            limit_time(connection)
            for table in {part.split("\0")[1] for part in changes}:
                if _has_table(connection, f"{table}_fts"):
                    allow_index_triggers(connection)
                if not _has_table(connection, table):
                    raise Refused(f"{path} has no table {table}; {_START_THE_OWNER}")
            if not all(_is_one_of(_current(connection, part), values) for part, values in changes.items()):
                return False
            for part, (before, after) in changes.items():
                _write(connection, part, before, after)
    except (sqlite3.Error, OverflowError) as error:
        raise Refused(f"{path}: cannot be written ({error})") from error
    return True


def _check_writable(path: str) -> None:
    real = os.path.realpath(path)
    if not os.path.isfile(real):
        raise Refused(f"{path} is not there; {_START_THE_OWNER}")
    # Check the mode bits too: os.access lets root write anything.
    for place, what in ((real, "file"), (os.path.dirname(real), "folder")):
        if not (os.access(place, os.W_OK) and os.stat(place).st_mode & 0o222):
            raise Refused(f"{path}: the {what} is read-only, so nothing was changed")


def _is_one_of(current: bytes | None, values: tuple[bytes | None, bytes | None]) -> bool:
    """Whether a row holds one of `values`, ignoring columns that the table filled in with defaults."""
    if current is None or current in values:
        return current in values
    row = json.loads(current)
    return any(row | json.loads(value) == row for value in values if value)


def _quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def _bound(row: Row) -> tuple[list[str], list[Any]]:
    """Return placeholders and values. Text that is not valid UTF-8 is bound as its original bytes."""
    marks, values = [], []
    for value in row.values():
        mark = "?"
        if isinstance(value, dict):
            value = bytes.fromhex(value["hex"])
        elif isinstance(value, str) and value.encode(errors="ignore").decode() != value:
            try:
                mark, value = "CAST(? AS TEXT)", value.encode("utf-8", "surrogateescape")
            except UnicodeEncodeError as error:
                raise Refused("the text holds a lone surrogate, which a database cannot store") from error
        marks.append(mark)
        values.append(value)
    return marks, values


def _equations(row: Row, operator: str, joint: str) -> tuple[str, list[Any]]:
    marks, values = _bound(row)
    pairs = (f"{_quoted(column)} {operator} {mark}" for column, mark in zip(row, marks, strict=True))
    return joint.join(pairs), values


def _select(connection: sqlite3.Connection, table: str, where: str, values: Row | list[Any]) -> Iterator[Row]:
    cursor = connection.execute(f"SELECT * FROM {_quoted(table)} WHERE {where}", values)
    columns = [column[0] for column in cursor.description]
    return (dict(zip(columns, found, strict=True)) for found in cursor)


def _current(connection: sqlite3.Connection, part: str) -> bytes | None:
    table, key = part.split("\0")[1:3]
    found = list(_select(connection, table, *_equations(json.loads(key), "IS", " AND ")))
    if len(found) > 1:
        raise Refused(f"{file_of(part)}: several rows of {table} share the key {key}")
    return encode_row(found[0]) if found else None


def _write(connection: sqlite3.Connection, part: str, before: bytes | None, after: bytes | None) -> None:
    name, key = part.split("\0")[1:3]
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
