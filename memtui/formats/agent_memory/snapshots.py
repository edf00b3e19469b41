"""A file as a snapshot: its entries, what can be done with them, and whether the owner can load it."""

from __future__ import annotations

from pathlib import Path

from memtui.disk import limits
from memtui.formats.agent_memory.changes import FILE_BYTES, Changes, restated
from memtui.formats.agent_memory.document import StoreFile, set_vector
from memtui.formats.agent_memory.edit import editable_fields, type_for
from memtui.formats.agent_memory.entries import ParsedEntries, read_entries
from memtui.formats.agent_memory.entry_spans import collector_paused
from memtui.formats.agent_memory.parsed import ParseCache, ParsedStore
from memtui.formats.agent_memory.schema import (
    DUPLICATE_COSINE,
    HASHING,
    NEWEST_FORMAT,
    TYPES,
    StoreHeader,
    is_memory,
)
from memtui.model import Add, Entry
from memtui.stores.base import Abilities, Gauge, Image, Snapshot


@collector_paused()
def snapshot_of(path: Path, image: Image, cache: ParseCache) -> Snapshot[ParsedStore]:
    data, earlier = image.get(str(path)), cache.reading
    document = (
        StoreFile.empty(path) if data is None else StoreFile.read(path, data, earlier and earlier.document)
    )
    reading = read_entries(path, document, earlier)
    header = document.header
    snapshot = Snapshot(image, reading.entries, _abilities(header), parsed=ParsedStore(reading, cache))
    if header.version > NEWEST_FORMAT:
        snapshot.read_only = f"format {header.version} is newer than this memtui knows; upgrade memtui"
    else:
        snapshot.owner_error, snapshot.repair = _owner_error(reading)
    if header.version == NEWEST_FORMAT:
        snapshot.gauges = [Gauge(len(document.items.body), FILE_BYTES, "bytes", "refuses the whole file")]
    if document.saved_as.encoding == "cp1252":
        snapshot.warnings = ["not UTF-8, so it was read as Windows-1252, as agent-memory writes on Windows"]
    cache.reading = reading
    cache.was_format_1 |= header.version == 1
    return snapshot


def _abilities(header: StoreHeader) -> Abilities:
    return Abilities(
        own_ids=True,
        types=TYPES,
        fields=editable_fields(header.has_revisions),
        supersede=header.has_revisions,
        ranks=True,
        decays=True,
        lasting_type="fact",
        revisions_advance=header.has_revisions,
    )


def _owner_error(reading: ParsedEntries) -> tuple[str | None, str | None]:
    """Why the owner cannot load the file, and the repair."""
    document = reading.document
    saved_as, strict = document.saved_as, document.header.has_revisions
    causes, repairs = [], []
    if saved_as.bom or (strict and not saved_as.is_plain_utf8):
        utf8 = saved_as.encoding == "utf-8"
        causes.append(
            "it starts with a byte order mark (BOM)" if utf8 else f"it is {saved_as.encoding}, not UTF-8"
        )
        repairs.append("save it as UTF-8 with no BOM")
    if reading.fatal:
        more = f" (and {len(reading.fatal) - 1} more)" if len(reading.fatal) > 1 else ""
        causes.append(reading.fatal[0] + more)
        repairs.append("mend the odd entries, keeping their text and moving bad values into their metadata")
    if strict and len(document.items.body) > FILE_BYTES:
        causes.append(f"it is over the cap of {FILE_BYTES // limits.MIB} MiB; delete some entries")
    return "; ".join(causes) or None, "; ".join(repairs) or None


def duplicate_of(parsed: ParsedStore, edit: Add) -> Entry | None:
    """Return the entry that this write duplicates by the owner's rules, as far as no model is needed."""
    document, entries = parsed.reading.document, parsed.reading.entries
    if document.header.has_revisions:
        row = restated(document, type_for(edit), edit.text)
    elif document.header.is_hashing:
        from memtui.formats.agent_memory.vectors import HashingEmbedder, Space

        embedder = HashingEmbedder(document.header.dim)
        vectors = parsed.vectors(Space(embedder.dim, True, HASHING))
        vectors.fill(embedder.embed)
        row = vectors.nearest(embedder.embed([edit.text])[0], DUPLICATE_COSINE, parsed.index.live)
    else:
        # MiniLM sees neither letter case nor white space.
        fold = str.lower if document.header.is_minilm else str
        words = fold(edit.text).split()
        row = next((row for row, entry in enumerate(entries) if fold(entry.text).split() == words), None)
    return None if row is None else entries[row]


def with_fresh_vectors(before: StoreFile, after: StoreFile, now: float) -> bytes:
    """Return the bytes of `after`, with the vector of each changed text replaced or removed."""
    changes = Changes(after, now)
    for index, (old, new) in enumerate(zip(before.records, after.records, strict=False)):
        if is_memory(old) and is_memory(new) and old["text"] != new["text"]:
            vector = changes.hashing_vector(new["text"]) if after.header.version > 1 else None
            set_vector(changes.revise(index, {}), vector)
    return changes.data()
