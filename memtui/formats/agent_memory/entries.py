"""Turns a store file's records into entries."""

from __future__ import annotations

import json
from datetime import datetime
from operator import itemgetter
from pathlib import Path
from typing import Any, NamedTuple

from memtui.disk import limits
from memtui.formats.agent_memory.document import StoreFile
from memtui.formats.agent_memory.entry_spans import id_of
from memtui.formats.agent_memory.faults import FIRST_KINDS, REVISED_KINDS, Fault, faults_of
from memtui.formats.agent_memory.schema import (
    HALF_LIVES,
    TYPES,
    Record,
    StoreHeader,
    is_superseded,
    revision_defaults,
    seconds,
)
from memtui.model import Advice, Entry
from memtui.stores import jsondoc

_CANONICAL = json.JSONEncoder(ensure_ascii=False, sort_keys=True)
_first_values, _revised_values = itemgetter(*FIRST_KINDS), itemgetter(*revision_defaults())
_UNREVISED = tuple(revision_defaults().values())


class RawEntry(NamedTuple):
    """Names the parts of `Entry.raw`, which the ledger stores as a list in this order."""

    record: Any
    previous_key: str
    header: Any


class ParsedEntries(NamedTuple):
    document: StoreFile
    entries: list[Entry]
    """One for each record, in order."""
    fatal: list[str]
    """The faults that stop agent-memory from loading the file."""


def read_entries(path: Path, document: StoreFile, earlier: ParsedEntries | None) -> ParsedEntries:
    header = document.header
    known: dict[int, Entry] = {}
    if earlier and earlier.document.header.members == header.members:
        known = {id(entry.place): entry for entry in earlier.entries if not entry.advice}
    entries: list[Entry] = []
    fatal: list[str] = []
    seen: set[str] = set()
    previous = ""
    for record, vector_size in zip(document.records, document.items.vector_sizes, strict=True):
        entry = known.get(id(record))
        if entry is None or RawEntry(*entry.raw).previous_key != previous or entry.id in seen:
            entry = _plain_entry(record, header) if vector_size == header.dim or vector_size is None else None
            if entry is None or entry.id in seen:
                jsondoc.check_nesting(path, record)
                faults = faults_of(record, vector_size, header) + _id_faults(id_of(record), seen, header)
                entry = _any_entry(record, header, faults)
                if not entry.id or entry.id in seen:
                    # The snapshot will rename repeated ids, so it cannot share entries with an earlier one.
                    known = {}
                name = entry.id or f"entry {len(entries) + 1}"
                fatal += [f"{name}: {fault.why}" for fault in faults if fault.fatal]
            entry.place, entry.raw = record, [record, previous, header.members]
        seen.add(entry.id)
        entries.append(entry)
        previous = entry.key
    return ParsedEntries(document, entries, fatal)


def _id_faults(own_id: str, seen: set[str], header: StoreHeader) -> list[Fault]:
    if not own_id:
        return [Fault("it has no usable id", False)]
    return [Fault("an earlier entry has the same id", header.has_revisions)] if own_id in seen else []


def _plain_entry(record: Any, header: StoreHeader) -> Entry | None:
    """The fast path, for a record exactly as agent-memory first writes it. None for any other."""
    try:
        own_id, kind, text, metadata, born, agent = _first_values(record)
        if header.has_revisions and (
            _revised_values(record) != _UNREVISED or type(record["revision"]) is not int
        ):
            return None
        created = datetime.fromisoformat(born)
        if not text.isascii():
            text.encode()
    except (AttributeError, KeyError, TypeError, ValueError):
        return None
    if len(record) != len(REVISED_KINDS if header.has_revisions else FIRST_KINDS) or "\r" in text:
        return None
    if not (own_id and type(own_id) is type(agent) is str and type(metadata) is dict):
        return None
    if kind not in TYPES or not created.tzinfo:
        return None
    fields: tuple[tuple[str, str], ...] = ()
    if metadata:
        if (shown := _shallow_json(metadata)) is None:
            return None
        fields = (("metadata", shown),)
    half_life = HALF_LIVES.get(kind) if header.version > 1 else None
    return Entry(
        text, own_id, kind, None, agent, fields, False, None, born, created.timestamp(), None, half_life
    )


def _shallow_json(value: Record) -> str | None:
    """Return the value as JSON, or None if it needs the full checks."""
    try:
        shown = _CANONICAL.encode(value)
    except RecursionError:
        return None
    doubtful = (
        shown.count("{") + shown.count("[") >= limits.NESTING - 1 or "NaN" in shown or "Infinity" in shown
    )
    return None if doubtful else shown


def _any_entry(item: Any, header: StoreHeader, faults: list[Fault]) -> Entry:
    record = item if type(item) is dict else {"text": item}
    kind = _as_text(record.get("type"))
    updated = record.get("updated_at") if header.has_revisions else None
    return Entry(
        _as_text(record.get("text")).replace("\r\n", "\n"),
        id_of(record),
        kind,
        agent=_as_text(record.get("agent")),
        fields=tuple((key, _as_text(record[key])) for key in ("metadata", "source") if record.get(key)),
        superseded_by=_as_text(record.get("superseded_by")) or "?" if is_superseded(record, header) else None,
        born=_as_text(record.get("created_at")),
        created=seconds(record.get("created_at")),
        updated=seconds(updated),
        half_life=HALF_LIVES.get(kind) if header.version > 1 and (not updated or seconds(updated)) else None,
        advice=tuple(Advice("odd", fault.why) for fault in faults),
    )


def _as_text(value: Any) -> str:
    if value is None:
        return ""
    return value if type(value) is str else _CANONICAL.encode(value)
