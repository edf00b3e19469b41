"""A gortex memory, whichever file holds it, and how it is shown as an entry."""

from __future__ import annotations

import json
import math
import struct
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import Any, Literal, NamedTuple

from memtui.model import Advice, Entry
from memtui.stores.base import Abilities, Gauge, Image, Snapshot

CAP = 10_000
NANOSECONDS = 10**9
KINDS = ("reference", "invariant", "constraint", "convention", "gotcha", "decision", "incident")
LISTS = {"tags": "tags", "symbols": "symbol_ids", "files": "file_paths"}
"""The column behind each list that a person can edit."""
SCOPE = ("repo_key", "workspace_id", "project_id", "repo_prefix")

ABILITIES = Abilities(
    own_ids=True,
    titles=True,
    types=KINDS,
    fields=("importance", "confidence", *LISTS),
    pin="native",
    pin_effect="never evicted and always eligible, but it gains only 0.4 and can miss the top 10",
    supersede=True,
    ranks=True,
)

Record = dict[str, Any]
"""Well-typed values by column name. Lists are lists, and times are Unix nanoseconds (0: never)."""


class Column(NamedTuple):
    name: str
    gob_name: str
    holds: Literal["text", "texts", "time", "count", "integer", "real", "flag"]


COLUMNS = (
    Column("id", "ID", "text"),
    Column("created_at", "Timestamp", "time"),
    Column("updated_at", "UpdatedAt", "time"),
    Column("last_accessed", "LastAccessed", "time"),
    Column("access_count", "AccessCount", "count"),
    Column("body", "Body", "text"),
    Column("title", "Title", "text"),
    Column("kind", "Kind", "text"),
    Column("source", "Source", "text"),
    Column("confidence", "Confidence", "real"),
    Column("importance", "Importance", "integer"),
    Column("author_agent", "AuthorAgent", "text"),
    Column("symbol_ids", "SymbolIDs", "texts"),
    Column("file_paths", "FilePaths", "texts"),
    Column("auto_links", "AutoLinks", "texts"),
    Column("tags", "Tags", "texts"),
    Column("workspace_id", "WorkspaceID", "text"),
    Column("project_id", "ProjectID", "text"),
    Column("repo_prefix", "RepoPrefix", "text"),
    Column("pinned", "Pinned", "flag"),
    Column("superseded_by", "SupersededBy", "text"),
)
_ZEROS = {"text": "", "texts": (), "real": 0.0}
BLANK: Record = {"repo_key": "", **{column.name: _ZEROS.get(column.holds, 0) for column in COLUMNS}}


class StoredMemory(NamedTuple):
    """What `Entry.place` holds."""

    record: Record
    at: Any
    """The row's part, or the position in the gob file."""
    fatal: Sequence[str] = ()
    """The columns whose values stop gortex from loading. `record` has defaults in their place."""
    odd: Sequence[str] = ()


@dataclass
class ParsedMemories:
    """What `Snapshot.parsed` holds."""

    source: Any
    """The gob stream, or the repo keys that gortex has started with, newest first."""
    live: list[Entry] = field(default_factory=list)
    """The entries that gortex loads."""

    @cached_property
    def searched(self) -> list[str]:
        return [lower(f"{entry.title or ''}\n{entry.text}") for entry in self.live]

    @cached_property
    def anchors(self) -> set[str]:
        columns = ("symbol_ids", "file_paths", "auto_links")
        return {anchor for entry in self.live for name in columns for anchor in entry.place.record[name]}


def lower(text: str) -> str:
    """Go's lower case, which maps each letter by itself."""
    return text.replace("İ", "i").replace("Σ", "σ").lower()


def float32(number: float) -> float:
    try:
        return float(struct.unpack("f", struct.pack("f", number))[0])
    except OverflowError:
        return math.copysign(math.inf, number)


@lru_cache(maxsize=256)
def spell_confidence(number: float) -> str:
    """The shortest decimal that is the same float32."""
    spellings = (f"{float32(number):.{digits}g}" for digits in range(1, 10))
    return next((text for text in spellings if float32(float(text)) == float32(number)), "nan")


def spell_list(items: Sequence[str]) -> str:
    """Join a list with commas, or write it as JSON where commas would be ambiguous."""
    for item in items:
        if not item or "," in item or item[0] == "[" or item != item.strip():
            return json.dumps(items, ensure_ascii=False)
    return ", ".join(items)


def scope_name(record: Record) -> str:
    names = dict.fromkeys(filter(None, (record["workspace_id"], record["project_id"], record["repo_prefix"])))
    return "/".join(names) or "no workspace"


def to_entry(memory: StoredMemory, raw: Any) -> Entry:
    record = memory.record
    fields = [
        ("importance", str(record["importance"])),
        ("confidence", spell_confidence(record["confidence"])),
        ("tags", spell_list(record["tags"])),
        ("symbols", spell_list(record["symbol_ids"])),
        ("files", spell_list(record["file_paths"])),
    ]
    others = (
        ("links", spell_list(record["auto_links"])),
        ("source", record["source"]),
        ("workspace", record["workspace_id"]),
        ("project", record["project_id"]),
        ("repo", record["repo_prefix"]),
    )
    key = record["repo_key"]
    return Entry(
        record["body"].replace("\r\n", "\n"),
        record["id"],
        record["kind"],
        record["title"] or None,
        record["author_agent"],
        (*fields, *[other for other in others if other[1]]),
        bool(record["pinned"]),
        record["superseded_by"] or None,
        born=key,  # One id can stand under two repo keys.
        created=record["created_at"] / NANOSECONDS or None,
        updated=record["updated_at"] / NANOSECONDS or None,
        where=f"{scope_name(record)} ({key})" if key else scope_name(record),
        advice=_advice(memory),
        raw=raw,
        place=memory,
    )


def _advice(memory: StoredMemory) -> tuple[Advice, ...]:
    notes = [Advice("odd", f"its {name} is not a value that gortex can load") for name in memory.fatal]
    if memory.odd:
        notes += (Advice("odd", why) for why in memory.odd)
    if not memory.record["confidence"]:
        notes.append(Advice("info", "gortex counts a confidence of 0 as 1"))
    return tuple(notes)


def to_snapshot(image: Image, entries: list[Entry], source: Any) -> Snapshot[ParsedMemories]:
    """Build the snapshot, checking each repo key as a whole: its cap, its links, and whether it loads."""
    by_key: dict[str, list[Entry]] = {}
    for entry in entries:
        by_key.setdefault(entry.born, []).append(entry)
    loaded, gauges = ParsedMemories(source), []
    for key, group in by_key.items():
        _mark_evictions(group)
        _mark_dangling(group)
        unit = f"memories under {key}" if len(by_key) > 1 else "memories"
        gauges.append(Gauge(len(group), CAP, unit, "gortex deletes the oldest unpinned, unimportant first"))
        if not any(entry.place.fatal for entry in group):
            loaded.live += group
    gauges.sort(reverse=True)
    snapshot = Snapshot(image, entries, ABILITIES, gauges, parsed=loaded)
    if broken := next((entry for entry in entries if entry.place.fatal), None):
        lost = f"no memory under the repo key {broken.born}" if broken.born else "no memory from this file"
        snapshot.owner_error = f"{broken.id} has a bad {broken.place.fatal[0]}, so gortex loads {lost}"
        snapshot.repair = "replace each such value with its default"
    return snapshot


def _mark_evictions(group: list[Entry]) -> None:
    def order(entry: Entry) -> tuple[bool, int, str]:
        record = entry.place.record
        return record["importance"] > 2, record["created_at"], record["id"]

    # Being next to be deleted matters only near the cap.
    kind = "evicted-next" if len(group) >= CAP * 0.9 else "info"
    why = f"the next that gortex deletes when it has over {CAP:,} memories (it has {len(group):,})"
    unpinned = sorted((entry for entry in group if not entry.pinned), key=order)
    for entry in unpinned[: max(1, len(group) + 1 - CAP)]:
        entry.advice += (Advice(kind, why),)


def _mark_dangling(group: list[Entry]) -> None:
    ids = {entry.id for entry in group}
    for entry in group:
        if entry.superseded_by and entry.superseded_by not in ids:
            why = f"still hidden, though its successor {entry.superseded_by} is not here"
            entry.advice += (Advice("dangling", why),)
