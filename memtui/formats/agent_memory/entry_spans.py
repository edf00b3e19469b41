"""Finds each entry's bytes in one pass over the file, skipping those that the last pass parsed.

The bytes are read as Latin-1, so that every offset is a byte offset and one emoji does not quadruple the
memory. A value that holds other than ASCII is read again as UTF-8. Bad JSON raises `BAD_JSON`.
"""

from __future__ import annotations

import gc
import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from memtui.disk import limits
from memtui.errors import Unreadable
from memtui.formats.agent_memory.hash_embedder import stored_size
from memtui.stores import jsondoc
from memtui.stores.jsondoc import Array, skip_space

BAD_JSON = (ValueError, StopIteration, RecursionError)
VECTOR_KEY = b' "embedding": "'

_DECODER = json.JSONDecoder()
_COMMA = re.compile(r"[ \t\r\n]*,[ \t\r\n]*")
# Brackets are counted only from this size on: counting is slow, and a smaller file cannot fill memory.
_COUNTED_FROM = 24 * limits.MIB


class EntrySpans(NamedTuple):
    """The `entries` array."""

    body: bytes
    """The whole file, as UTF-8 with no BOM."""
    array: Array
    records: list[Any]
    """The records without their vectors, which stay in `body`. Snapshots share them, so never change one."""
    vector_sizes: list[int | None]


@contextmanager
def collector_paused() -> Iterator[None]:
    """Pause the garbage collector, which would take 40% of the parsing time and find no cycles."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


@collector_paused()
def scan(path: Path, body: bytes, earlier: EntrySpans | None) -> tuple[dict[str, Any], EntrySpans | None]:
    """Return the file's top-level members other than `entries`, and the spans of `entries`."""
    text = body.decode("latin-1")
    if len(text) > _COUNTED_FROM:
        jsondoc.check_size(path, text)
    members: dict[str, Any] = {}
    items = None
    position = _past(text, 0, "{")
    while True:
        name, end = _value(text, body, position)
        if not isinstance(name, str):
            raise ValueError("a key must be a string")
        position = _past(text, end, ":")
        if name == "entries" and text.startswith("[", position):
            items = _scan_items(path, text, body, position, earlier)
            end = items.array.closing + 1
        else:
            members[name], end = _value(text, body, position)
            items = None if name == "entries" else items
        if not (comma := _COMMA.match(text, end)):
            break
        position = comma.end()
    if _past(text, end, "}") != len(text):
        raise ValueError("text after the document")
    return members, items


def _past(text: str, position: int, mark: str) -> int:
    position = skip_space(text, position)
    if not text.startswith(mark, position):
        raise ValueError(f"expected {mark}")
    return skip_space(text, position + 1)


def _value(text: str, body: bytes, start: int) -> tuple[Any, int]:
    value, end = _DECODER.raw_decode(text, start)
    source = body[start:end]
    return value if source.isascii() else _DECODER.raw_decode(source.decode())[0], end


def _scan_items(path: Path, text: str, body: bytes, opening: int, earlier: EntrySpans | None) -> EntrySpans:
    records: list[Any] = []
    sizes: list[int | None] = []
    starts: list[int] = []
    ends: list[int] = []
    reuse = _Reuse(earlier) if earlier and earlier.records else None
    position = end = skip_space(text, opening + 1)
    has_items, is_ascii = not text.startswith("]", position), text.isascii()
    # This loop takes most of the time of opening a store, so it avoids calls where it can.
    read_value, match_comma = _DECODER.scan_once, _COMMA.match  # type: ignore[attr-defined]
    while has_items and len(records) <= limits.ENTRIES:
        if reuse and (run := reuse.run_at(body, position)):
            old = reuse.earlier
            shift = position - old.array.starts[run.start]
            records += old.records[run]
            sizes += old.vector_sizes[run]
            starts += [start + shift for start in old.array.starts[run]]
            ends += [stop + shift for stop in old.array.ends[run]]
            end = ends[-1]
        else:
            record, end = read_value(text, position)
            source = b"" if is_ascii else body[position:end]
            vector = record.pop("embedding", None) if type(record) is dict else None
            if not source.isascii():
                record = _read_as_utf8(source, vector)
            records.append(record)
            sizes.append(None if vector is None else stored_size(vector))
            starts.append(position)
            ends.append(end)
            if reuse:
                reuse.resume_after(record)
        if not (comma := match_comma(text, end)):
            break
        position = comma.end()
    if len(records) > limits.ENTRIES:
        raise Unreadable(path, f"has more than the limit of {limits.ENTRIES:,} entries")
    _past(text, end, "]")
    return EntrySpans(body, Array.at(text, opening, skip_space(text, end), starts, ends), records, sizes)


def _read_as_utf8(source: bytes, vector: Any) -> Any:
    """Read an item again, less its vector. That is most of its bytes, so it is skipped if it comes last."""
    quote = source.rfind(b'"')
    is_last = type(vector) is str and vector.isascii() and source[quote + 1 :].strip() == b"}"
    if is_last and source.endswith(VECTOR_KEY + vector.encode(), 0, quote):
        source = source[: quote - len(vector)] + source[quote:]
    record = _DECODER.raw_decode(source.decode())[0]
    if type(record) is dict:
        record.pop("embedding", None)
    return record


class _Reuse:
    """Finds runs of entries whose bytes are unchanged. Ids only suggest where to compare."""

    def __init__(self, earlier: EntrySpans):
        self.earlier = earlier
        self._view = memoryview(earlier.body)
        self._next = 0
        self._indexes: dict[str, int] | None = None

    def run_at(self, body: bytes, position: int) -> slice | None:
        starts, ends = self.earlier.array.starts, self.earlier.array.ends
        first = stop = self._next
        step = 1
        while step and stop < len(starts):
            last = min(stop + step, len(starts)) - 1
            since = ends[stop - 1] if stop > first else starts[first]
            same = body.startswith(self._view[since : ends[last]], position + since - starts[first])
            # Only a closing brace shows that the value ends there: 12 also starts 123.
            if same and type(self.earlier.records[last]) is dict:
                stop, step = last + 1, step * 2
            else:
                step //= 2
        self._next = stop
        return slice(first, stop) if stop > first else None

    def resume_after(self, record: Any) -> None:
        if self._next == len(self.earlier.records):
            return
        if self._indexes is None:
            self._indexes = {id_of(old): index for index, old in enumerate(self.earlier.records)}
        self._next = self._indexes.get(id_of(record), self._next - 1) + 1


def id_of(record: Any) -> str:
    """An item's id, or "" if it has none that is text."""
    value = record.get("id") if type(record) is dict else None
    return value if type(value) is str else ""
