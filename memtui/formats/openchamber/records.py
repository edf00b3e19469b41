"""The file's records, as OpenChamber's own read cleans them and as entries."""

from __future__ import annotations

import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from memtui.disk import limits
from memtui.disk.files import Decoded, decode, utf16_length
from memtui.errors import Unreadable
from memtui.formats.openchamber import rules
from memtui.model import Advice, Entry
from memtui.stores import jsondoc

EMPTY = b'{\n  "version": 1,\n  "entries": []\n}'
_KNOWN_KEYS = {"id", "title", "body", "type", "createdAt", "updatedAt", "flagged", "sessionId"}
_YEAR_9999_MS = 253_370_764_800_000


class Kept(NamedTuple):
    """A record that survives the owner's read, with the values that the owner then has."""

    position: int
    title: str
    body: str
    type: str
    created: float
    updated: float
    tripped_by: str | None


class RecordsFile(NamedTuple):
    source: Decoded
    version: Any
    records: list[Any]
    kept: list[Kept]
    """Most recently updated first, as the owner holds them."""


def read_document(path: Path, data: bytes, capacity: int) -> RecordsFile:
    source = decode(path, data)
    top = jsondoc.load(path, source.text)
    jsondoc.check_nesting(path, top)
    if not isinstance(top, dict):
        raise Unreadable(path, 'is not a JSON object with "entries"')
    if "NaN" in source.text or "Infinity" in source.text:
        constants: list[str] = []
        json.loads(source.text, parse_constant=constants.append)
        if constants:
            raise Unreadable(path, f"holds {constants[0]}, which is not valid JSON")
    if "entries" not in top:
        source = source._replace(text=jsondoc.dump({**top, "entries": []}))
    records = top.get("entries", [])
    if not isinstance(records, list):
        raise Unreadable(path, '"entries" is not a list; OpenChamber\'s next save would write over it')
    limits.check_capped(path, len(records))
    return RecordsFile(source, top.get("version"), records, kept_by_owner(records, capacity))


def string(record: Any, key: str) -> str:
    value = record.get(key) if isinstance(record, dict) else None
    return value if isinstance(value, str) else ""


def moment(record: Any, key: str) -> float | None:
    """A usable date, in milliseconds."""
    value = record.get(key) if isinstance(record, dict) else None
    if isinstance(value, bool) or not isinstance(value, int | float):
        return None
    return value if 0 <= value < _YEAR_9999_MS else None


def _lacking(record: Any) -> str | None:
    return next((key for key in ("id", "title", "body") if not rules.trim(string(record, key))), None)


def valid_positions(records: Sequence[Any]) -> list[int]:
    """Return the positions of the valid records. Of those that share an id, only the first counts."""
    first: dict[str, int] = {}
    for position, record in enumerate(records):
        if not _lacking(record):
            first.setdefault(record["id"], position)
    return list(first.values())


def kept_by_owner(records: Sequence[Any], capacity: int) -> list[Kept]:
    kept = [_clean(position, records[position]) for position in valid_positions(records)[:capacity]]
    return sorted(kept, key=lambda item: -item.updated)


def _clean(position: int, record: dict[str, Any]) -> Kept:
    title = rules.cut(rules.trim(record["title"]), rules.TITLE_UNITS)
    body = rules.cut(rules.trim(record["body"]), rules.BODY_UNITS)
    created, updated = moment(record, "createdAt"), moment(record, "updatedAt")
    if created is None:  # OpenChamber uses the current time, which sorts after every real date.
        created = _YEAR_9999_MS
    updated = created if updated is None else updated
    return Kept(position, title, body, _type(record), created, updated, rules.tripped_by(title, body))


def _type(record: Any) -> str:
    kind = string(record, "type")
    return kind if kind in rules.TYPES else rules.TYPES[0]


def entries_of(document: RecordsFile, capacity: int) -> list[Entry]:
    entries = [_entry(position, record) for position, record in enumerate(document.records)]
    valid = set(valid_positions(document.records))
    kept = {item.position for item in document.kept}
    for entry, record in zip(entries, document.records, strict=True):
        if entry.place in kept:
            entry.advice = tuple(_cleaning_advice(record))
        elif entry.place in valid:
            why = f"past the cap of {capacity} entries: OpenChamber ignores it, and its next write drops it"
            entry.advice = (Advice("evicted-next", why),)
        else:
            fault = f"it has no {key}" if (key := _lacking(record)) else "its id is taken"
            entry.advice = (Advice("odd", f"{fault}: OpenChamber ignores it, and its next write drops it"),)
    titles: set[str] = set()
    for item in document.kept:
        entry = entries[item.position]
        if item.tripped_by:
            entry.advice += (_withheld(entry, item.tripped_by),)
        if item.title.lower() in titles:
            entry.advice += (
                Advice("info", "a newer entry has this title, so a read by title gets that one"),
            )
        titles.add(item.title.lower())
    return entries


def _withheld(entry: Entry, words: str) -> Advice:
    start = entry.text.find(words)
    span = (start, start + len(words)) if start >= 0 else (0, 0)
    return Advice("withheld", f'OpenChamber\'s filter keeps it out of the index, for "{words}"', *span)


def _entry(position: int, record: Any) -> Entry:
    body = record.get("body") if isinstance(record, dict) else record
    text = body if isinstance(body, str) else "" if body is None else jsondoc.dump(body, None)
    created, updated = moment(record, "createdAt"), moment(record, "updatedAt")
    session = string(record, "sessionId")
    return Entry(
        text.replace("\r\n", "\n"),
        id=string(record, "id"),
        type=_type(record),
        title=string(record, "title") or None,
        fields=(("session", session),) if session else (),
        created=None if created is None else created / 1000,
        updated=None if updated is None else updated / 1000,
        where=f"entries[{position}]",
        raw={"record": record, "position": position},
        place=position,
    )


def _cleaning_advice(record: dict[str, Any]) -> Iterator[Advice]:
    for key, cap in (("title", rules.TITLE_UNITS), ("body", rules.BODY_UNITS)):
        if utf16_length(rules.trim(record[key])) > cap:
            why = f"OpenChamber cuts the {key} at {cap:,} characters, and its next write drops the rest"
            span = (len(rules.cut(record[key], cap)), len(record[key].replace("\r\n", "\n")))
            yield Advice("cut", why, *(span if key == "body" and span[0] < span[1] else (0, 0)))
    if record.get("type") not in rules.TYPES:
        yield Advice("odd", 'its type is not one that OpenChamber knows, so it counts as "fact"')
    for key in ("createdAt", "updatedAt"):
        if moment(record, key) is None:
            yield Advice("odd", f"its {key} is not a date")
    if unknown := record.keys() - _KNOWN_KEYS:
        yield Advice("info", f"OpenChamber's next write drops its unknown keys ({len(unknown)})")
