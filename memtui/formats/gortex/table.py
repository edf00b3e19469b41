"""Memories as rows of `sidecar.sqlite`."""

from __future__ import annotations

import json
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from memtui.disk.database import Row, Table, encode_row, replacer, scrub_value, text_of
from memtui.formats.gortex import edit
from memtui.formats.gortex.records import (
    BLANK,
    COLUMNS,
    ParsedMemories,
    Record,
    StoredMemory,
    to_entry,
    to_snapshot,
)
from memtui.model import Edit, Entry
from memtui.stores.base import Image, Snapshot

_TYPES = {name: {tuple: str}.get(type(zero), type(zero)) for name, zero in BLANK.items()}
_LISTS = tuple(column.name for column in COLUMNS if column.holds == "texts")
_DEFAULTS: Record = {**BLANK, "importance": 3, "confidence": 1.0, **dict.fromkeys(_LISTS, "[]")}
_GO_ESCAPES = {ord(character): f"\\u{ord(character):04x}" for character in "<>&\u2028\u2029"}


def memories(path: Path) -> Table:
    return Table(path, "memories", ("repo_key", "id"))


def _marks(path: Path) -> Table:
    """The table in which gortex records each repo key at start, even before the key has a memory."""
    return Table(path, "migration_marks", ("repo_key", "kind"))


def is_gortex(path: Path) -> bool:
    return {"repo_key", "body", "symbol_ids"} <= set(memories(path).columns())


def read(path: Path) -> Image:
    return memories(path).read() | _marks(path).read()


def parse(path: Path, image: Image) -> Snapshot[ParsedMemories]:
    entries, missing = [], set[str]()
    for part, row in memories(path).rows(image):
        memory = _memory(part, row)
        if memory.fatal:
            missing |= BLANK.keys() - row.keys()
        entries.append(
            to_entry(memory, {"key": memory.record["repo_key"], "id": memory.record["id"], "row": row})
        )
    entries.sort(key=lambda entry: (entry.born, entry.created or 0, entry.id))
    marks = [row for _, row in _marks(path).rows(image) if row.get("kind") == "memories"]
    marks.sort(key=lambda row: -row["done_at"] if isinstance(row.get("done_at"), int) else 0)
    snapshot = to_snapshot(image, entries, [text_of(row.get("repo_key")) for row in marks])
    if missing:
        snapshot.read_only = f"its table has no column {min(missing)}, so it is of an unknown gortex version"
        snapshot.owner_error = snapshot.repair = None
    return snapshot


def _memory(part: str, row: Row) -> StoredMemory:
    record, fatal, odd = dict(row), [], []
    for name, expected in _TYPES.items():
        if type(value := row.get(name)) is not expected:
            record[name] = _converted(value, expected)
            if record[name] is None:
                fatal.append(name)
                record[name] = _stand_in(name, value)
    for name in _LISTS:
        if (items := _items(record[name])) is None:
            odd.append(f"its {name} is not a JSON list of texts")
        record[name] = [record[name]] if items is None else list(items)
    return StoredMemory(record, part, fatal, odd)


def record_of(row: Row) -> Record:
    return _memory("", row).record


def _converted(value: Any, expected: type) -> Any:
    """What Go's `Scan` makes of a value of another type. None if it fails."""
    if value is None:
        return None
    if expected is str:
        return text_of(value)
    try:
        number = expected(text_of(value).removesuffix(".0"))
    except ValueError:
        return None
    return number if abs(number) < 2**63 else None


def _stand_in(name: str, value: Any) -> Any:
    if name == "pinned":
        return int(text_of(value).lower() in ("true", "yes"))
    return _DEFAULTS[name]


def _items(text: str) -> Sequence[str] | None:
    if text in ("[]", "", "null"):
        return ()
    try:
        items = json.loads(text)
    except (ValueError, RecursionError):
        return None
    return items if isinstance(items, list) and all(isinstance(item, str) for item in items) else None


def _stored(values: Record) -> Row:
    """The values as gortex writes them."""
    lists = {name: values[name] for name in _LISTS if name in values}
    return values | {
        name: json.dumps(items, ensure_ascii=False, separators=(",", ":")).translate(_GO_ESCAPES)
        for name, items in lists.items()
    }


def apply(
    path: Path, snapshot: Snapshot[ParsedMemories], edits: Sequence[Edit], now: float, unites_links: bool
) -> Image:
    plan = edit.plan(snapshot, edits, now, next(iter(snapshot.parsed.source), None))
    image, table = dict(snapshot.image), memories(path)
    for entry, values in plan.changed.items():
        if not unites_links:  # The daemon lets nobody set them.
            values.pop("auto_links", None)
        image[entry.place.at] = encode_row(entry.raw["row"] | _stored(values))
    for entry, old in plan.replaced.items():
        key = {column: entry.raw["row"][column] for column in table.key_columns}
        image[entry.place.at] = encode_row(entry.raw["row"] | old.raw["row"] | key)
    for entry in plan.removed:
        del image[entry.place.at]
    rows = [old.raw["row"] | values for old, values in plan.returned] + list(map(_stored, plan.added))
    return image | {table.part(row): encode_row(row) for row in rows}


def repair(path: Path, image: Image) -> Image:
    mended = dict(image)
    for part, row in memories(path).rows(image):
        if fatal := _memory(part, row).fatal:
            mended[part] = encode_row(
                row | {name: _stand_in(name, row[name]) for name in fatal if name in row}
            )
    return mended


def scrub(path: Path, snapshot: Snapshot[ParsedMemories], replacements: Mapping[str, str]) -> Image:
    image, table = dict(snapshot.image), memories(path)
    replace = replacer(replacements)
    for entry in snapshot.entries:
        if (row := _scrubbed(entry, replace)) != entry.raw["row"]:
            del image[entry.place.at]
            image[table.part(row)] = encode_row(row)
    return image


def _scrubbed(entry: Entry, replace: Callable[[bytes], bytes]) -> Row:
    row = {name: scrub_value(value, replace) for name, value in entry.raw["row"].items()}
    for name in _LISTS:  # Go's JSON has escapes of its own, so look at the items themselves.
        items = list(_items(text_of(row.get(name))) or ())
        if (clean := [scrub_value(item, replace) for item in items]) != items:
            row |= _stored({name: clean})
    return row
