"""Turns edits into changes to gortex's records, for either file format to write."""

from __future__ import annotations

import json
import os
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from memtui.errors import Refused
from memtui.formats.gortex.records import (
    BLANK,
    CAP,
    KINDS,
    LISTS,
    SCOPE,
    ParsedMemories,
    Record,
    float32,
    lower,
)
from memtui.model import Add, Delete, Edit, Entry, Pin, Restore, Supersede, Update
from memtui.stores.base import Snapshot

_ANCHORS = ("symbol_ids", "file_paths")


@dataclass
class RecordChanges:
    changed: dict[Entry, Record] = field(default_factory=dict)
    """Only the columns that differ, so that the others keep their bytes."""
    removed: set[Entry] = field(default_factory=set)
    replaced: dict[Entry, Entry] = field(default_factory=dict)
    """The old version that takes each entry's place."""
    returned: list[tuple[Entry, Record]] = field(default_factory=list)
    """Restored entries, with a new id if theirs is taken."""
    added: list[Record] = field(default_factory=list)


def plan(
    snapshot: Snapshot[ParsedMemories], edits: Sequence[Edit], now: float, default_key: str | None
) -> RecordChanges:
    """Work out the changes for these edits. `default_key` is the repo key for a first memory, if known."""
    result, stamp = RecordChanges(), round(now * 1e6) * 1000
    wanted: dict[Entry, Record] = {}
    scope = _newest_scope(snapshot, default_key)
    for edit in edits:
        if isinstance(edit, Add):
            result.added.append(_new_record(edit, scope, stamp))
        elif isinstance(edit, Delete):
            result.removed.add(edit.entry)
        elif isinstance(edit, Restore):
            if edit.over:
                result.replaced[edit.over] = edit.old
        elif isinstance(edit, Supersede):
            _supersede(edit, wanted)
        else:
            values = {"pinned": int(edit.on)} if isinstance(edit, Pin) else _updated(edit)
            wanted.setdefault(edit.entry, {}).update(values)
    _hand_over_links(snapshot, edits, wanted)
    for entry, values in wanted.items():
        record = entry.place.record
        changes = {name: new for name, new in values.items() if (new or None) != (record[name] or None)}
        if changes:
            result.changed[entry] = {**changes, "updated_at": stamp}
    _bring_back(snapshot, edits, result)
    _check_cap(snapshot, result)
    return result


def _new_id() -> str:
    return "mem" + os.urandom(8).hex()


def _newest_scope(snapshot: Snapshot[ParsedMemories], default_key: str | None) -> Record | None:
    if snapshot.entries:
        newest: Record = max(snapshot.entries, key=lambda entry: entry.time or 0).place.record
        return newest
    return None if default_key is None else {**BLANK, "repo_key": default_key}


def _new_record(edit: Add, scope: Record | None, stamp: int) -> Record:
    record = {**BLANK, "kind": KINDS[0], "source": "manual", "confidence": 1.0, "importance": 3}
    if edit.beside and edit.beside.place:
        scope = edit.beside.place.record
        record |= {name: scope[name] for name in ("kind", "importance", *LISTS.values())}
    if scope is None:
        raise Refused("this database has no repo key to file a memory under; start gortex once, then add it")
    record |= {name: scope[name] for name in SCOPE}
    record |= {"id": _new_id(), "created_at": stamp, "updated_at": stamp, "body": _text(edit.text)}
    record |= {"title": _text(edit.title or ""), "author_agent": _text(edit.agent)}
    if edit.type and edit.type != record["kind"]:
        record["kind"] = _kind(edit.type)
    if not record["body"]:
        raise Refused("a new memory needs a text")
    return record


def _updated(edit: Update) -> Record:
    entry = edit.entry
    values: Record = {}
    if edit.text is not None and edit.text != entry.text:
        values["body"] = _text(edit.text)
    if edit.title is not None and edit.title != entry.title:
        values["title"] = _text(edit.title)
    if edit.type is not None and edit.type != entry.type:
        values["kind"] = _kind(edit.type)
    for name, text in edit.fields.items():
        if (name, text) not in entry.fields:
            values |= _field(name, _text(text))
    record = {**entry.place.record, **values}
    if edit.absorbs:
        for column in (*LISTS.values(), "auto_links"):
            theirs = [item for other in edit.absorbs for item in other.place.record[column]]
            values[column] = record[column] = list(dict.fromkeys((*record[column], *theirs)))
    if not any(record[column] for column in ("body", *_ANCHORS)):
        raise Refused("a gortex memory needs a text, a symbol or a file; delete it instead")
    return values


def _text(text: str) -> str:
    try:
        text.encode()
    except UnicodeEncodeError as error:
        raise Refused(f"U+{ord(text[error.start]):04X} is not a character that gortex can store") from error
    return text.replace("\r\n", "\n").strip()


def _kind(text: str) -> str:
    if (kind := text.strip().lower()) not in KINDS:
        raise Refused(f"gortex has no kind {text!r}; use one of {', '.join(KINDS)}")
    return kind


def _field(name: str, text: str) -> Record:
    if name in LISTS:
        items = _items(name, text)
        return {LISTS[name]: list(dict.fromkeys(map(lower, items) if name == "tags" else items))}
    if name == "importance":
        if text not in ("1", "2", "3", "4", "5"):
            raise Refused(f"importance is a whole number from 1 to 5, not {text!r}")
        return {name: int(text)}
    if name == "confidence":
        return {name: _confidence(text)}
    raise Refused(f"{name} cannot be set; gortex's fields are importance, confidence, {', '.join(LISTS)}")


def _confidence(text: str) -> float:
    try:
        if 0 <= (number := float(text)) <= 1:
            return float32(number)
    except ValueError:
        pass
    raise Refused(f"confidence is a number from 0 to 1, such as 0.8, not {text!r}")


def _items(name: str, text: str) -> list[str]:
    advice = f"give {name} with commas between them, or as a JSON list of texts"
    if not text.startswith(('["', "[]")):
        items = text.replace("\n", ",").split(",")
    else:
        try:
            items = json.loads(text)
        except (ValueError, RecursionError):
            raise Refused(advice) from None
        if not all(isinstance(item, str) for item in items):
            raise Refused(advice)
    return [_text(item) for item in items if item.strip()]


def _supersede(edit: Supersede, wanted: dict[Entry, Record]) -> None:
    old_id, by = edit.entry.place.record["id"], edit.by
    if by is edit.entry:
        raise Refused("a memory cannot supersede itself")
    if by.superseded_by == old_id:  # The edit reverses an existing link.
        wanted.setdefault(by, {})["superseded_by"] = ""
    elif by.superseded_by:
        raise Refused(f"gortex hides {by.id} too, as it is superseded; choose {by.superseded_by} instead")
    wanted.setdefault(edit.entry, {})["superseded_by"] = by.place.record["id"]


def _hand_over_links(
    snapshot: Snapshot[ParsedMemories], edits: Sequence[Edit], wanted: dict[Entry, Record]
) -> None:
    """Point the memories that a deleted one superseded at its successor."""
    successors = {
        (e.entry.born, e.entry.id): e.successor for e in edits if isinstance(e, Delete) and e.successor
    }
    for entry in snapshot.entries:
        if successor := successors.get((entry.born, entry.superseded_by or "")):
            link = "" if successor is entry else successor.place.record["id"]
            wanted.setdefault(entry, {}).setdefault("superseded_by", link)


def _bring_back(snapshot: Snapshot[ParsedMemories], edits: Sequence[Edit], result: RecordChanges) -> None:
    kept = (entry for entry in snapshot.entries if entry not in result.removed)
    taken = {(entry.born, entry.place.record["id"]) for entry in kept}
    for edit in edits:
        if isinstance(edit, Restore) and not edit.over:
            key = (edit.old.raw["key"], edit.old.raw["id"])
            result.returned.append((edit.old, {"id": _new_id()} if key in taken else {}))
            taken.add(key)


def _check_cap(snapshot: Snapshot[ParsedMemories], result: RecordChanges) -> None:
    growth = Counter(record["repo_key"] for record in result.added)
    growth.update(old.raw["key"] for old, _ in result.returned)
    growth.subtract(entry.born for entry in result.removed)
    held = Counter(entry.born for entry in snapshot.entries)
    if any(more > 0 and held[key] + more > CAP for key, more in growth.items()):
        raise Refused(f"gortex keeps {CAP:,} memories and would delete another for this; delete some first")
