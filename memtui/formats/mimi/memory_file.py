"""MEMORY.md's blocks as entries, and edits to them within the 200-line cap."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import date
from pathlib import Path
from typing import Any, NamedTuple

from memtui.disk import limits
from memtui.disk.files import decode
from memtui.errors import Refused
from memtui.formats.mimi.blocks import LABELS, ComponentBlock, new_block, spans_of
from memtui.formats.mimi.names import clean_text, day, name_for
from memtui.model import Add, Advice, Delete, Edit, Entry, Pin, Restore, Update, digest
from memtui.stores.markdown.lines import lines_of, with_lf

NAME = "MEMORY.md"
TYPE = "component"
MOST_LINES = 200
_NEXT_WRITE = 6
"""The lines that a block with every label and no detail takes, with the blank one before it."""


class Slot(NamedTuple):
    gap: str
    """The line ends between it and the block before."""
    block: ComponentBlock


def _hash(block: ComponentBlock) -> str:
    return digest(with_lf(block.source))[:8]


class MemoryFile:
    def __init__(self, path: Path, data: bytes | None):
        self.path = path
        self.decoded = decode(path, data or b"")
        self.text, self.newline = self.decoded.text, self.decoded.newline
        limits.check_capped(path, self.text.count("\n## ") + self.text.count("\r## "))
        self.lines = len(lines_of(self.text))
        self.slots: list[Slot] = []
        done = 0
        for start, end in spans_of(self.text):
            self.slots.append(Slot(self.text[done:start], ComponentBlock(self.text[start:end])))
            done = end
        self.ending = self.text[done:] if self.slots else self.newline
        self._hashes = ["", *(_hash(slot.block) for slot in self.slots), ""]
        self.entries: list[Entry] = []
        line = 1
        for position, (gap, block) in enumerate(self.slots):
            line += with_lf(gap).count("\n")
            self.entries.append(self._entry(position, line))
            line += with_lf(block.source).count("\n")

    def _entry(self, position: int, line: int) -> Entry:
        gap, block = self.slots[position]
        advice = []
        if line <= self.lines + _NEXT_WRITE - MOST_LINES:
            advice.append(
                Advice("evicted-next", f"mimi keeps the last {MOST_LINES} lines; its next write cuts here")
            )
        if not block.heading:
            advice.append(Advice("info", "no heading: it may be the end of a block whose top was cut off"))
        elif not block.date:
            advice.append(
                Advice("overwritten", "the heading has no date, so mimi's next write to it replaces it")
            )
        raw = {"file": NAME, "source": block.source, "gap": gap[:20], "at": position}
        return Entry(
            block.text,
            type=TYPE,
            title=block.name or None,
            fields=tuple((label, value) for label in LABELS[1:] if (value := block.value(label))),
            created=day(block.date),
            where=f"{NAME}:{line}",
            file=str(self.path),
            line=line + with_lf(block.source[: block.text_start]).count("\n"),
            advice=tuple(advice),
            raw=raw | {"previous": self._hashes[position], "next": self._hashes[position + 2]},
            place=position,
        )

    def apply(self, edits: Sequence[Edit], now: float) -> bytes:
        kept = dict(enumerate(self.slots))
        appended: list[ComponentBlock] = []
        returning: list[dict[str, Any]] = []
        for edit in edits:
            if isinstance(edit, Add):
                appended.append(self._new(edit, now))
            elif isinstance(edit, Delete):
                del kept[edit.entry.place]
            elif isinstance(edit, Update):
                slot = kept[edit.entry.place]
                kept[edit.entry.place] = slot._replace(block=self._updated(slot.block, edit))
            elif isinstance(edit, Restore) and edit.over:
                kept[edit.over.place] = kept[edit.over.place]._replace(block=self._remembered(edit.old.raw))
            elif isinstance(edit, Restore):
                returning.append(edit.old.raw)
            elif not isinstance(edit, Pin):
                raise Refused("mimi has no mark for a superseded block; delete the old one instead")
            elif edit.on:
                appended.append(kept.pop(edit.entry.place).block)
        slots = list(kept.values())
        hashes = ["", *(_hash(slot.block) for slot in slots), ""]
        for raw in returning:
            block = self._remembered(raw)
            earliest = 1 if slots and not slots[0].block.heading else 0
            position = max(_old_position(hashes, raw), earliest) if block.heading else 0
            slots.insert(position, Slot(raw["gap"], block))
            hashes.insert(position + 1, _hash(block))
        return self.decoded.encode(self._written(slots + [Slot("", block) for block in appended]))

    def _new(self, edit: Add, now: float) -> ComponentBlock:
        text = clean_text(edit.text)
        name = " ".join((edit.title or "").split()) or (edit.beside and edit.beside.title) or name_for(text)
        return new_block(name, date.fromtimestamp(now).isoformat(), text, self.newline)

    def _remembered(self, raw: dict[str, Any]) -> ComponentBlock:
        source: str = raw["source"]
        return ComponentBlock(
            source if self.newline in source else with_lf(source).replace("\n", self.newline)
        )

    def _updated(self, block: ComponentBlock, edit: Update) -> ComponentBlock:
        if unknown := sorted(edit.fields.keys() - LABELS[1:]):
            raise Refused(f"a block has no {unknown[0]}; it has {', '.join(LABELS[1:])}")
        if edit.title not in (None, block.name):
            block = block.with_name(" ".join((edit.title or "").split()))
        for label in LABELS[1:]:
            value = edit.fields.get(label, block.value(label))
            absorbed = [words for other in edit.absorbs if (words := dict(other.fields).get(label))]
            if absorbed and block.heading:
                joint = "; " if label == "change" else ", "
                parts = [part for words in (value, *absorbed) for part in words.split(joint) if part]
                value = joint.join(dict.fromkeys(parts))
            block = block.with_label(label, with_lf(value).replace("\n", " ").strip(" \t"), self.newline)
        return block if edit.text is None else block.with_text(clean_text(edit.text), self.newline)

    def _written(self, slots: list[Slot]) -> str:
        if not slots:
            return ""
        if not all(block.heading for _, block in slots[1:]):
            raise Refused("lines with no heading can stand only at the top; add them as a new block instead")
        lead = self.slots[0].gap if self.slots else ""
        first_block = self.slots[0].block if self.slots else None
        rest = [
            (gap if gap.endswith(("\n", "\r")) and block is not first_block else self.newline * 2)
            + block.source
            for gap, block in slots[1:]
        ]
        text = "".join((lead, slots[0].block.source, *rest, self.ending))
        if (lines := len(lines_of(text))) > max(MOST_LINES, self.lines):
            raise Refused(
                f"not saved: {NAME} would have {lines} lines, and mimi cuts all but the last {MOST_LINES}. "
                "Merge or delete some blocks first"
            )
        return text


def _old_position(hashes: list[str], raw: dict[str, Any]) -> int:
    """After the block that it followed, or before the one that followed it, or at its old count."""
    if raw["previous"] in hashes:
        return hashes.index(raw["previous"])
    if raw["next"] and raw["next"] in hashes:
        return hashes.index(raw["next"]) - 1
    return min(int(raw["at"]), len(hashes) - 2)
