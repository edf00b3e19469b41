"""Changes to the records of a store file, made as agent-memory makes them."""

from __future__ import annotations

import json
import re
from collections.abc import Mapping
from functools import cached_property
from typing import Any

from memtui.disk import limits
from memtui.errors import Refused
from memtui.formats.agent_memory.document import StoreFile, set_vector
from memtui.formats.agent_memory.entry_spans import id_of
from memtui.formats.agent_memory.faults import has_lone_surrogate
from memtui.formats.agent_memory.hash_embedder import hashing_vector, pack
from memtui.formats.agent_memory.schema import (
    HISTORY_LIMIT,
    TYPES,
    Record,
    is_memory,
    is_superseded,
    revision_defaults,
    timestamp,
)

# Format 3's caps.
FILE_BYTES = 128 * limits.MIB
_CHARACTERS = {"text": 20_000, "agent": 200}
_JSON_BYTES = 16_384

_REVISER = "memtui"


class Changes:
    """Collects changes by record index, then builds the new file."""

    def __init__(self, document: StoreFile, now: float):
        self.document = document
        self.header = document.header
        self.now = now
        self.replaced: dict[int, Any] = {}
        self.removed: set[int] = set()
        self.inserted: list[tuple[int, Any]] = []

    def data(self) -> bytes:
        data = self.document.spliced(self.replaced, self.removed, self.inserted)
        if self.header.has_revisions and len(data) > max(FILE_BYTES, len(self.document.items.body)):
            raise Refused(f"the store would pass agent-memory's cap of {FILE_BYTES // limits.MIB} MiB")
        return data

    @cached_property
    def ids(self) -> set[str]:
        return set(map(id_of, self.document.records))

    @cached_property
    def _highest_number(self) -> int:
        return max(map(int, re.findall(r"(?m)^mem_([0-9]{1,18})$", "\n".join(self.ids))), default=0)

    def fresh_id(self) -> str:
        if self.header.has_revisions:
            from uuid import uuid4

            return f"mem_{uuid4().hex}"
        while (fresh := f"mem_{self._highest_number + 1:04d}") in self.ids:
            self._highest_number += 1
        self.ids.add(fresh)
        return fresh

    def hashing_vector(self, text: Any) -> str | None:
        """Return the text's vector if the store uses hashing, the one kind quick enough under the lock."""
        wanted = self.header.is_hashing and isinstance(text, str)
        return pack(hashing_vector(text, self.header.dim)) if wanted else None

    def append(self, values: Mapping[str, Any], vector: str | None, own_id: str | None = None) -> Record:
        """Add a record. `values` has its type, text, metadata and agent."""
        self.check(values)
        record = {
            "id": own_id or self.fresh_id(),
            **{key: values[key] for key in ("type", "text", "metadata")},
        }
        record |= {"created_at": timestamp(self.now), "agent": values["agent"]}
        if self.header.has_revisions:
            record |= revision_defaults()
        set_vector(record, vector)
        self.inserted.append((len(self.document.records), record))
        return record

    def update(self, index: int, values: Mapping[str, Any], vector: str | None) -> None:
        """Change a record. `vector` is the new text's. Values that it already has change nothing."""
        record = self.document.records[index]
        if type(record) is not dict:
            raise Refused("this entry is not a JSON object: repair the store or delete the entry")
        if is_superseded(record, self.header):
            raise Refused(f"{id_of(record)} is superseded: edit {record.get('superseded_by')} instead")
        if values := {key: value for key, value in values.items() if record.get(key) != value}:
            self.check(values, record)
            revised = self.revise(index, values)
            if "text" in values:
                set_vector(revised, vector)

    def revise(self, index: int, values: Mapping[str, Any]) -> Record:
        """Set a record's values. In format 3 this raises its revision, so that no agent overwrites them."""
        record: Record = self.replaced.get(index) or self.document.whole_record(index)
        if self.header.has_revisions and index not in self.replaced:
            state = {key: value for key, value in record.items() if key not in ("history", "embedding")}
            history, revision = record.get("history", []), record.get("revision", 1)
            if type(history) is not list or type(revision) is not int:
                raise Refused(f"{id_of(record)} has a damaged history or revision: repair the store first")
            # A damaged state stays out of the history, where it would still stop agent-memory from loading.
            sound = is_memory(state) and state["type"] in TYPES
            record["history"] = [*history, state][-HISTORY_LIMIT:] if sound else history
            record |= {"revision": revision + 1, "updated_at": timestamp(self.now), "updated_by": _REVISER}
        record.update(values)
        self.replaced[index] = record
        return record

    def check(self, values: Mapping[str, Any], before: Mapping[str, Any] | None = None) -> None:
        """Refuse input that agent-memory would refuse. A value already over a cap may shrink."""
        if "type" in values and values["type"] not in TYPES:
            raise Refused(f"agent-memory has no type {values['type']!r}; choose from {', '.join(TYPES)}")
        if has_lone_surrogate(json.dumps(values, ensure_ascii=False)):
            raise Refused("the text holds half of a character (a lone surrogate); take it out")
        if not self.header.has_revisions:
            return
        if not values.get("text", "unchanged").strip():
            raise Refused("a memory needs some text")
        for key, value in values.items():
            cap = _CHARACTERS.get(key, _JSON_BYTES)
            if _size(value) > max(cap, _size((before or {}).get(key))):
                unit = "characters" if key in _CHARACTERS else "bytes"
                raise Refused(f"the {key} has {_size(value):,} {unit}; agent-memory's cap is {cap:,}")


def _size(value: Any) -> int:
    if isinstance(value, str):
        return len(value)
    return len(json.dumps(value, ensure_ascii=False).encode(errors="replace"))


def restated(document: StoreFile, kind: str, text: str) -> int | None:
    """Find format 3's duplicate: an active entry of this type, with no source and the same words."""
    words = text.split()
    for index, record in enumerate(document.records):
        alike = is_memory(record) and record["type"] == kind and not record.get("source")
        if alike and not is_superseded(record, document.header) and record["text"].split() == words:
            return index
    return None
