"""Turns memtui's edits into changes to a store file."""

from __future__ import annotations

import json
from collections.abc import Sequence
from copy import deepcopy
from functools import cached_property
from typing import Any

from memtui.errors import Refused
from memtui.formats.agent_memory.changes import Changes
from memtui.formats.agent_memory.document import StoreFile, set_vector
from memtui.formats.agent_memory.entries import RawEntry
from memtui.formats.agent_memory.entry_spans import id_of
from memtui.formats.agent_memory.faults import REVISED_KINDS
from memtui.formats.agent_memory.schema import TYPES, Record, revision_defaults
from memtui.model import Add, Delete, Edit, Entry, Restore, Supersede, Update


class StoreFileEditor:
    """Applies edits. `entries` has one entry for each record of `document`, in the same order."""

    def __init__(self, document: StoreFile, entries: list[Entry], now: float):
        self.changes = Changes(document, now)
        self.records = document.records
        self.header = document.header
        self.entries = entries
        self._restored_at: dict[str, int] = {}
        self._free_ids: set[str] = set()

    def apply(self, edits: Sequence[Edit]) -> bytes:
        deletes = [edit for edit in edits if isinstance(edit, Delete)]
        self.changes.removed = {self._index(edit.entry) for edit in deletes}
        self._keep_free_ids(edits)
        for edit in edits:
            match edit:
                case Add():
                    self._add(edit)
                case Update():
                    self._update(edit)
                case Supersede():
                    self._supersede(edit)
                case Restore(old, None):
                    self._bring_back(old)
                case Restore(old, Entry() as over):
                    self._put_over(old, self._index(over))
                case Delete():
                    pass
                case _:
                    raise Refused("agent-memory has no pins")
        self._redirect_links({id_of(edit.entry.place): edit.successor for edit in deletes if edit.successor})
        return self.changes.data()

    @cached_property
    def _indexes(self) -> dict[str, int]:
        return {entry.key: index for index, entry in enumerate(self.entries)}

    def _index(self, entry: Entry) -> int:
        return self._indexes[entry.key]

    def _keep_free_ids(self, edits: Sequence[Edit]) -> None:
        """Reserve the ids of restored entries, so that no new entry takes one."""
        self._free_ids = {
            id_of(RawEntry(*e.old.raw).record) for e in edits if isinstance(e, Restore) and e.over is None
        }
        if self._free_ids:
            self._free_ids -= {id_of(r) for i, r in enumerate(self.records) if i not in self.changes.removed}
            self.changes.ids |= self._free_ids

    def _add(self, edit: Add) -> None:
        text = _clean(edit.text)
        metadata = _metadata(edit.beside) if edit.beside else {}
        values = {"type": type_for(edit), "text": text, "metadata": metadata, "agent": edit.agent}
        self.changes.append(values, self.changes.hashing_vector(text))

    def _update(self, edit: Update) -> None:
        if edit.title:
            raise Refused("agent-memory's entries have no title: put it in the text")
        values: dict[str, Any] = {name: self._object(name, value) for name, value in edit.fields.items()}
        if edit.text is not None and edit.text != edit.entry.text:
            values["text"] = _clean(edit.text)
        if edit.type is not None:
            values["type"] = edit.type
        for other in edit.absorbs:
            if theirs := _metadata(other):
                values["metadata"] = _merged(values.get("metadata", _metadata(edit.entry)), theirs)
        self.changes.update(self._index(edit.entry), values, self.changes.hashing_vector(values.get("text")))

    def _object(self, name: str, text: str) -> Record:
        if name not in editable_fields(self.header.has_revisions):
            raise Refused(f"entries in this store have no field {name!r} that can be set")
        try:
            value = json.loads(text.strip() or "{}")
        except (ValueError, RecursionError):
            value = None
        if not isinstance(value, dict):
            raise Refused(f'the {name} must be a JSON object, such as {{"area": "billing"}}')
        return value

    def _supersede(self, edit: Supersede) -> None:
        if not self.header.has_revisions:
            raise Refused("before format 3 agent-memory cannot supersede: delete the old entry instead")
        if edit.entry.key == edit.by.key:
            raise Refused("an entry cannot supersede itself")
        for entry in (edit.entry, edit.by):
            if entry.superseded_by:
                raise Refused(f"{entry.id} is already superseded by {entry.superseded_by}")
            if not id_of(entry.place):
                raise Refused(f"{entry.id} has no id in the file: repair the store first")
        values = {"status": "superseded", "superseded_by": id_of(edit.by.place)}
        self.changes.revise(self._index(edit.entry), values)

    def _redirect_links(self, successors: dict[str, Entry]) -> None:
        settled = self.changes.removed | self.changes.replaced.keys()
        for index, entry in enumerate(self.entries if successors else ()):
            successor = successors.get(entry.superseded_by) if entry.superseded_by else None
            if successor and successor.key != entry.key and index not in settled:
                self.changes.revise(index, {"superseded_by": id_of(successor.place)})

    def _old_record(self, old: Entry) -> Any:
        if old.superseded_by and not self.header.has_revisions:
            raise Refused(
                f"{old.id} was superseded, and this store's format would serve it: add its text anew"
            )
        record = deepcopy(RawEntry(*old.raw).record)
        if type(record) is dict:
            if self.header.has_revisions and RawEntry(*old.raw).header.get("format", 1) < 3:
                record |= revision_defaults() | {"source": record.get("source", {})}
            set_vector(record, self.changes.hashing_vector(record.get("text")))
        return record

    def _bring_back(self, old: Entry) -> None:
        record = self._old_record(old)
        if own_id := id_of(record):
            if own_id not in self._free_ids:
                _rename(record, self.changes.fresh_id())
            self._free_ids.discard(own_id)
        self._restored_at[old.key] = index = self._old_place(old)
        self.changes.inserted.append((index, record))

    def _old_place(self, old: Entry) -> int:
        """Return where a restored entry goes: after its old neighbour, or else in order of creation."""
        previous = RawEntry(*old.raw).previous_key
        if not previous:
            return 0
        if previous in self._restored_at:
            return self._restored_at[previous]
        if previous in self._indexes:
            return self._indexes[previous] + 1
        index = len(self.entries)
        while index and old.created is not None and (self.entries[index - 1].created or 0.0) > old.created:
            index -= 1
        return index

    def _put_over(self, old: Entry, index: int) -> None:
        record, current = self._old_record(old), self.changes.document.whole_record(index)
        if type(record) is dict and type(current) is dict:
            if current.get("text") == record.get("text") and current.get("embedding"):
                record.setdefault("embedding", current["embedding"])
            if self.header.has_revisions:
                revised = self.changes.revise(index, {})
                record |= {key: revised[key] for key in ("history", "revision", "updated_by")}
                # The old text gets its old age back, so that an undo does not make a faded entry fresh.
                record["updated_at"] = record.get("updated_at") or record.get("created_at")
            if id_of(current):
                _rename(record, id_of(current))
            record |= {key: current[key] for key in current if key not in (*REVISED_KINDS, "embedding")}
        self.changes.replaced[index] = record


def editable_fields(has_revisions: bool) -> tuple[str, ...]:
    return ("metadata", "source") if has_revisions else ("metadata",)


def type_for(edit: Add) -> str:
    inherited = edit.beside.type if edit.beside and edit.beside.type in TYPES else TYPES[0]
    return edit.type or inherited


def _clean(text: str) -> str:
    if not text.strip():
        raise Refused("a memory needs some text; delete the entry to be rid of it")
    return text.replace("\r\n", "\n")


def _metadata(entry: Entry) -> Record:
    metadata = entry.place.get("metadata") if type(entry.place) is dict else None
    return metadata if isinstance(metadata, dict) else {}


def _merged(ours: Record, theirs: Record) -> Record:
    """Merge two entries' metadata. `ours` wins, except that lists such as tags are joined."""
    merged = dict(ours)
    for key, value in theirs.items():
        if isinstance(merged.setdefault(key, value), list) and isinstance(value, list):
            merged[key] = merged[key] + [item for item in value if item not in merged[key]]
    return merged


def _rename(record: Record, new_id: str) -> None:
    history = record.get("history")
    for state in (record, *(history if isinstance(history, list) else ())):
        if isinstance(state, dict):
            state["id"] = new_id
