"""Memories as the entries of `memories.gob.gz`."""

from __future__ import annotations

import gzip
import io
import math
import struct
import zlib
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from memtui.disk import limits
from memtui.disk.database import replacer
from memtui.errors import Refused, Unreadable
from memtui.formats.gortex import edit, gob
from memtui.formats.gortex.gob import Stream, Type
from memtui.formats.gortex.records import (
    BLANK,
    COLUMNS,
    NANOSECONDS,
    ParsedMemories,
    Record,
    StoredMemory,
    float32,
    to_entry,
    to_snapshot,
)
from memtui.model import Edit, Entry, digest
from memtui.stores.base import Image, Snapshot

Fields = dict[str, Any]
"""One entry as the gob stream has it."""

_STORE, _ENTRY, _TIME, _TEXTS, _ENTRIES = range(65, 70)
_TYPE_IDS = {
    "text": gob.STRING,
    "count": gob.UINT,
    "integer": gob.INT,
    "real": gob.FLOAT,
    "flag": gob.BOOL,
    "time": _TIME,
    "texts": _TEXTS,
}
_OWN_TYPES = {
    _STORE: (
        "MemoryStore",
        Type("struct", (("Version", gob.STRING), ("RepoPath", gob.STRING), ("Entries", _ENTRIES))),
    ),
    _ENTRIES: ("[]persistence.MemoryEntry", Type("list", element=_ENTRY)),
    _ENTRY: ("MemoryEntry", Type("struct", tuple((c.gob_name, _TYPE_IDS[c.holds]) for c in COLUMNS))),
    _TIME: ("Time", Type("opaque")),
    _TEXTS: ("[]string", Type("list", element=gob.STRING)),
}
_BY_GOB_NAME = {column.gob_name: column for column in COLUMNS}
_TIMES = tuple(column for column in COLUMNS if column.holds == "time")
_TIME_LAYOUT = struct.Struct(">Bqih")
_YEAR_1_TO_1970 = 62_135_596_800
_UTC = -1


def is_gortex(start: bytes) -> bool:
    try:
        return b"\x0bMemoryStore" in zlib.decompressobj(wbits=31).decompress(start, 64)
    except zlib.error:
        return False


def _load(path: Path, image: Image) -> Stream:
    if str(path) not in image:
        types = {number: defined for number, (_, defined) in _OWN_TYPES.items()}
        return Stream(gob.define(_OWN_TYPES), types, _STORE, {})
    try:
        with gzip.GzipFile(fileobj=io.BytesIO(image[str(path)])) as file:
            data = file.read(limits.UNPACKED_BYTES + 1)
    except (OSError, EOFError, zlib.error) as error:
        raise Unreadable(path, f"is not a whole gzip file ({error})") from error
    if len(data) > limits.UNPACKED_BYTES:
        raise Unreadable(path, f"unpacks to more than the limit of {limits.UNPACKED_BYTES // limits.MIB} MiB")
    try:
        stream = gob.decode(data)
        _check_types(stream)
    except gob.GobError as error:
        raise Unreadable(path, f"cannot be read as gortex's gob data: {error}") from error
    limits.check_capped(path, len(stream.value.get("Entries", ())))
    return stream


def _pack(path: Path, data: bytes) -> Image:
    return {str(path): gzip.compress(data, compresslevel=6, mtime=0)}


def _entry_fields(stream: Stream) -> dict[str, int]:
    listed = stream.types.get(dict(stream.types[stream.root].fields).get("Entries", 0))
    entry = stream.types.get(listed.element) if listed and listed.kind == "list" else None
    return dict(entry.fields) if entry else {}


def _check_types(stream: Stream) -> None:
    fields = _entry_fields(stream)
    if not {"ID", "Body"} <= fields.keys():
        raise gob.GobError("it has no Entries with an ID and a Body")
    for found, struct_id in ((fields, _ENTRY), (dict(stream.types[stream.root].fields), _STORE)):
        for name, own in _OWN_TYPES[struct_id][1].fields:
            if name in found and own != _ENTRIES:
                expected = _OWN_TYPES[own][1] if own in _OWN_TYPES else own
                if stream.types.get(found[name], found[name]) != expected:
                    raise gob.GobError(f"the field {name} is not of the type that gortex gives it")


def _layout(stream: Stream) -> str:
    return digest(stream.definitions.hex())[:12]


def parse(path: Path, image: Image) -> Snapshot[ParsedMemories]:
    stream = _load(path, image)
    entries, layout = [], _layout(stream)
    for at, fields in enumerate(stream.value.get("Entries", ())):
        raw = {"key": "", "id": fields.get("ID", ""), "at": at, "layout": layout, "gob": fields}
        entries.append(to_entry(_memory(at, fields), raw))
    snapshot = to_snapshot(image, entries, stream)
    if path.suffix == ".bak":
        snapshot.read_only = "gortex has moved these memories to sidecar.sqlite; open that instead"
        snapshot.parsed.live = []
    return snapshot


def _memory(at: int, fields: Fields) -> StoredMemory:
    record, fatal = dict(BLANK), []
    for name, value in fields.items():
        if column := _BY_GOB_NAME.get(name):
            record[column.name] = value
    for column in _TIMES:
        if column.gob_name in fields:
            moment = _read_time(bytes.fromhex(fields[column.gob_name]))
            record[column.name] = moment or 0
            if moment is None:
                fatal.append(column.gob_name)
    if math.isfinite(record["confidence"]) and math.isinf(float32(record["confidence"])):
        fatal.append("Confidence")
        record["confidence"] = 0.0
    return StoredMemory(record, at, fatal)


def _read_time(data: bytes) -> int | None:
    if (data[:1], len(data)) not in ((b"\x01", 15), (b"\x02", 16)):
        return None
    _, seconds, nanoseconds, _ = _TIME_LAYOUT.unpack_from(data)
    # Year 1 is Go's "never", and no calendar shows a year past 9999.
    if not 0 < seconds < 9998 * 365 * 86_400:
        return 0
    return int((seconds - _YEAR_1_TO_1970) * NANOSECONDS + nanoseconds)


def _spell_time(moment: int) -> str:
    seconds, nanoseconds = divmod(moment, NANOSECONDS)
    return _TIME_LAYOUT.pack(1, seconds + _YEAR_1_TO_1970, nanoseconds, _UTC).hex()


def _with(fields: Fields, values: Record) -> Fields:
    """Return `fields` with these values set. As in Go, a zero or empty field is left out."""
    fields = dict(fields)
    for name, gob_name, holds in COLUMNS:
        if values.get(name):
            fields[gob_name] = _spell_time(values[name]) if holds == "time" else values[name]
        elif name in values:
            fields.pop(gob_name, None)
    return fields


def apply(path: Path, snapshot: Snapshot[ParsedMemories], edits: Sequence[Edit], now: float) -> Image:
    plan = edit.plan(snapshot, edits, now, "")
    stream: Stream = snapshot.parsed.source
    layout = _layout(stream)

    def revived(old: Entry) -> Fields:
        """Return a restored entry's fields, keeping unknown ones only if this file defines them alike."""
        same = old.raw["layout"] == layout
        return {name: value for name, value in old.raw["gob"].items() if same or name in _BY_GOB_NAME}

    items = []
    for entry in snapshot.entries:
        if entry in plan.replaced:
            items.append(_with(revived(plan.replaced[entry]), {"id": entry.raw["id"]}))
        elif entry not in plan.removed:
            fields = entry.raw["gob"]
            items.append(_with(fields, plan.changed[entry]) if entry in plan.changed else fields)
    for old, values in sorted(plan.returned, key=lambda returned: returned[0].raw["at"]):
        items.insert(old.raw["at"], _with(revived(old), values))
    items += (_with({}, record) for record in plan.added)
    if undefined := set().union(*items) - _entry_fields(stream).keys():
        raise Refused(f"{path}: the gortex that wrote this file had no field {min(undefined)}")
    return _pack(path, gob.encode(_holding(stream, items)))


def _holding(stream: Stream, items: list[Fields]) -> Stream:
    others = {name: value for name, value in stream.value.items() if name != "Entries"}
    return stream._replace(value={**others, "Entries": items} if items else others)


def repair(path: Path, image: Image) -> Image:
    stream = _load(path, image)
    items = []
    for at, fields in enumerate(stream.value.get("Entries", ())):
        fatal = _memory(at, fields).fatal
        items.append({name: value for name, value in fields.items() if name not in fatal})
    return _pack(path, gob.encode(_holding(stream, items)))


def scrub(path: Path, snapshot: Snapshot[ParsedMemories], replacements: Mapping[str, str]) -> Image:
    stream: Stream = snapshot.parsed.source
    clean = gob.encode(stream, replacer(replacements))
    return snapshot.image if clean == gob.encode(stream) else _pack(path, clean)
