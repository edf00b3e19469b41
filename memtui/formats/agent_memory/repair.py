"""Repairs a file that agent-memory cannot load, losing no memory."""

from __future__ import annotations

import json
from typing import Any

from memtui.disk.files import Decoded
from memtui.formats.agent_memory.changes import Changes
from memtui.formats.agent_memory.document import StoreFile, set_vector
from memtui.formats.agent_memory.entry_spans import id_of
from memtui.formats.agent_memory.faults import FIRST_KINDS, REVISED_KINDS, faults_of
from memtui.formats.agent_memory.hash_embedder import unpack
from memtui.formats.agent_memory.schema import HISTORY_LIMIT, TYPES, Record, revision_defaults, timestamp


def repaired(document: StoreFile, now: float) -> bytes:
    """Return the file as plain UTF-8, with each value that stops the owner moved into metadata."""
    changes = Changes(StoreFile(document.header, document.items, Decoded("")), now)
    header = document.header
    seen: set[str] = set()
    for index, item in enumerate(document.records):
        size = document.items.vector_sizes[index]
        repeated = header.has_revisions and id_of(item) in seen
        seen.add(id_of(item))
        vector = None if size is None else document.whole_record(index)["embedding"]
        bad_vector = (
            vector is not None and header.dim and (size != header.dim or not unpack(vector, header.dim))
        )
        if repeated or bad_vector or any(fault.fatal for fault in faults_of(item, size, header)):
            record = item if type(item) is dict else {"text": item}
            own_id = changes.fresh_id() if repeated or not id_of(record) else record["id"]
            mended = _mended(record, own_id, changes)
            if header.has_revisions:
                _mend_history(mended, changes)
            set_vector(mended, vector if not bad_vector and mended["text"] == record.get("text") else None)
            changes.replaced[index] = mended
    return changes.data()


def _mended(item: Record, own_id: str, changes: Changes) -> Record:
    strict = changes.header.has_revisions
    record: Record = json.loads(json.dumps(item), parse_constant=str if strict else None)
    defaults: Record = {"id": own_id, "type": TYPES[0], "text": "", "metadata": {}}
    defaults |= {"created_at": timestamp(changes.now), "agent": "", **(revision_defaults() if strict else {})}
    record = defaults | record
    if type(record["text"]) is not str:
        record["text"] = "" if record["text"] is None else json.dumps(record["text"], ensure_ascii=False)
    kinds = REVISED_KINDS if strict else FIRST_KINDS
    bad = {key for key, allowed in kinds.items() if type(record[key]) not in allowed}
    if strict:
        bad |= _out_of_range(record)
    aside: dict[str, Any] = {}
    for key in list(record):
        if key in bad:
            aside[f"original_{key}"], record[key] = record[key], defaults[key]
        elif changes.header.version == 1 and key not in kinds:
            aside[f"original_{key}"] = record.pop(key)
    record["metadata"] |= {key: value for key, value in aside.items() if value is not None}
    return record | {"id": own_id}


def _out_of_range(record: Record) -> set[str]:
    replaced = record["status"] == "superseded" and type(record["superseded_by"]) is str
    sound = {
        "type": record["type"] in TYPES,
        "status": replaced or record["status"] == "active",
        "revision": type(record["revision"]) is int and record["revision"] >= 1,
    }
    return {key for key, is_sound in sound.items() if not is_sound}


def _mend_history(record: Record, changes: Changes) -> None:
    states = [state if type(state) is dict else {"text": state} for state in record["history"]]
    states = [_mended(state, record["id"], changes) for state in states]
    for state in states:
        del state["history"]
    if overflow := states[:-HISTORY_LIMIT]:
        record["metadata"]["original_history"] = overflow
    record["history"] = states[-HISTORY_LIMIT:]
    record["revision"] = max([record["revision"], *(state["revision"] + 1 for state in states)])
