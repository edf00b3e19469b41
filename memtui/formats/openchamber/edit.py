"""Edits to the list of records, within OpenChamber's caps."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count
from typing import Any

from memtui.disk.files import utf16_length
from memtui.errors import Refused
from memtui.formats.openchamber import rules
from memtui.formats.openchamber.records import RecordsFile, kept_by_owner, moment, string, valid_positions
from memtui.model import Add, Delete, Edit, Restore, Update
from memtui.stores import jsondoc


@dataclass(eq=False)
class _Slot:
    record: Any
    origin: int | None = None
    """Its position in the file, if it was there."""


def edited(document: RecordsFile, edits: Sequence[Edit], capacity: int, now: float) -> str:
    """The file's text after the edits."""
    gone = {edit.entry.place for edit in edits if isinstance(edit, Delete)}
    draft = _Draft(document, gone, capacity, int(now * 1000))
    restores = [edit for edit in edits if isinstance(edit, Restore)]
    for restore in sorted(restores, key=lambda edit: edit.old.raw["position"]):
        draft.restore(restore)
    for edit in edits:
        if isinstance(edit, Update):
            draft.update(edit)
        elif isinstance(edit, Add):
            draft.add(edit)
        elif not isinstance(edit, Delete | Restore):
            raise Refused("OpenChamber has no pins or links; edit or delete the entry instead")
    held = len(valid_positions(draft.records))
    if held > max(capacity, len(valid_positions(document.records))):
        raise Refused(f"not saved: this store is full at {capacity} entries; delete or merge some first")
    return _render(document, draft.slots, gone)


def _render(document: RecordsFile, slots: list[_Slot], gone: set[int]) -> str:
    replace, insert, following = {}, [], 0
    for slot in slots:
        if slot.origin is None:
            insert.append((following, slot.record))
        else:
            following = slot.origin + 1
            if slot.record is not document.records[slot.origin]:
                replace[slot.origin] = slot.record
    return jsondoc.edit_array(document.source, "entries", replace, list(gone), insert)


class _Draft:
    def __init__(self, document: RecordsFile, gone: set[int], capacity: int, now: int):
        self.at = {i: _Slot(record, i) for i, record in enumerate(document.records) if i not in gone}
        self.slots = list(self.at.values())
        self.ids = {string(slot.record, "id") for slot in self.slots}
        self.capacity = capacity
        self.now = now

    @property
    def records(self) -> list[Any]:
        return [slot.record for slot in self.slots]

    def update(self, edit: Update) -> None:
        if edit.fields:
            raise Refused("only the title, text and type of an OpenChamber entry can be changed")
        slot, entry = self.at[edit.entry.place], edit.entry
        changes = {} if edit.type is None else {"type": _checked_type(edit.type)}
        if edit.text is not None and edit.text != entry.text:
            changes["body"] = _checked("text", edit.text, rules.BODY_UNITS, entry.text)
            # Agents are told the titles alone, so one that was cut from the old text must follow it.
            if entry.title == _title_from(entry.text):
                changes["title"] = self._unique(_title_from(changes["body"]), slot)
        if edit.title is not None and edit.title != entry.title:
            title = changes["title"] = _checked("title", edit.title, rules.TITLE_UNITS, entry.title or "")
            if title.lower() in self._titles(besides=slot):
                raise Refused(f'another entry is titled "{title}", and agents read by title; pick another')
        record = slot.record if isinstance(slot.record, dict) else {"body": entry.text}
        if any(record.get(key) != value for key, value in changes.items()):
            # Complete a faulty record, or OpenChamber's next write would drop it, edit and all.
            record = {**record, "id": entry.id, **changes}
            if not rules.trim(string(record, "title")) and rules.trim(string(record, "body")):
                record["title"] = self._unique(_title_from(record["body"]), slot)
            self._rewrite(slot, record)

    def add(self, edit: Add) -> None:
        body = _checked("text", edit.text, rules.BODY_UNITS)
        title = _checked("title", edit.title, rules.TITLE_UNITS) if edit.title else _title_from(body)
        kind = edit.type or (edit.beside.type if edit.beside else None)
        typed = {"type": _checked_type(kind)} if kind else {}
        # A title that memtui made must not cause two texts that only start alike to replace each other.
        by_title = bool(edit.title) or title == body
        slot = self._restated(title, body, by_title) if edit.owner_rules else None
        content = {"title": self._unique(title, slot), "body": body}
        if slot:
            self._rewrite(slot, {**slot.record, **content, **typed})
        else:
            dates = {"createdAt": self.now, "updatedAt": self.now}
            record = {"id": _new_id(), **content, "type": rules.TYPES[0], **typed, **dates}
            self.slots.insert(0, _Slot(_with_flag(record)))

    def restore(self, edit: Restore) -> None:
        record = edit.old.raw["record"]
        if edit.over:
            slot = self.at[edit.over.place]
            if string(record, "id"):
                record = {**record, "id": string(slot.record, "id") or record["id"]}
                record["updatedAt"] = self._after(slot.record)
            slot.record = record
            return
        if string(record, "id") and record["id"] in self.ids:
            record = {**record, "id": _new_id()}
        self.ids.add(string(record, "id"))
        self.slots.insert(edit.old.raw["position"], _Slot(record))

    def _restated(self, title: str, body: str, by_title: bool) -> _Slot | None:
        kept = kept_by_owner(self.records, self.capacity)
        found = next(
            (i for i, item in enumerate(kept) if by_title and item.title.lower() == title.lower()), None
        )
        if found is None:
            found = rules.restated(title, body, [(item.title, item.body) for item in kept])
        return None if found is None else self.slots[kept[found].position]

    def _rewrite(self, slot: _Slot, record: dict[str, Any]) -> None:
        slot.record = _with_flag({**record, "updatedAt": self._after(slot.record)})

    def _after(self, record: Any) -> int:
        """Return an update time later than the record's: only then do running sessions get the new index."""
        return max(self.now, int(moment(record, "updatedAt") or 0) + 1)

    def _titles(self, besides: _Slot | None) -> set[str]:
        titles = (string(slot.record, "title") for slot in self.slots if slot is not besides)
        return {rules.cut(rules.trim(title), rules.TITLE_UNITS).lower() for title in titles}

    def _unique(self, title: str, owner: _Slot | None) -> str:
        taken = self._titles(besides=owner)
        if title.lower() not in taken:
            return title
        numbered = (_shorten(title, rules.TITLE_UNITS - len(f" ({n})")) + f" ({n})" for n in count(2))
        return next(candidate for candidate in numbered if candidate.lower() not in taken)


def _checked(what: str, text: str, cap: int, former: str = "") -> str:
    text = rules.trim(text.replace("\r\n", "\n"))
    if not text:
        raise Refused(f"OpenChamber drops an entry with no {what}; write one, or delete the entry")
    length = utf16_length(text)
    if length > cap and length >= utf16_length(former):
        raise Refused(f"the {what} has {length:,} characters (an emoji is 2); OpenChamber's cap is {cap:,}")
    return text


def _checked_type(kind: str) -> str:
    if kind not in rules.TYPES:
        raise Refused(f'OpenChamber has no type "{kind}"; use one of {", ".join(rules.TYPES)}')
    return kind


def _title_from(body: str) -> str:
    return _shorten(rules.trim(body).partition("\n")[0], rules.TITLE_UNITS)


def _shorten(text: str, units: int) -> str:
    """Cut between words where there are any, and never within a character."""
    short = text[:units]
    while utf16_length(short) > units:
        short = short[:-1]
    if short != text and text[len(short)] != " " and " " in short:
        short = short.rpartition(" ")[0]
    return rules.trim(short)


def _with_flag(record: dict[str, Any]) -> dict[str, Any]:
    if rules.tripped_by(string(record, "title"), rules.cut(string(record, "body"), rules.BODY_UNITS)):
        return {**record, "flagged": True}
    return {key: value for key, value in record.items() if key != "flagged"}


def _new_id() -> str:
    from uuid import uuid4

    return str(uuid4())
