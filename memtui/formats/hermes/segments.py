"""Splits the file at its separators, and edits one segment without touching the others' bytes."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from memtui.disk.files import Decoded
from memtui.errors import Refused
from memtui.model import Add, Delete, Edit, Entry, Restore, Update, digest

MARK = "§"
SEPARATOR = f"\n{MARK}\n"
# Hermes reads with universal newlines, so each kind of line end will do.
_ANY_SEPARATOR = rf"(?:\r\n?|\n){MARK}(?:\r\n?|\n)"


@dataclass(eq=False, slots=True)
class Segment:
    gap: str
    """The text between the previous entry and this one, as found."""
    spelling: str
    text: str
    """With LF line ends."""


class SegmentedFile(NamedTuple):
    source: Decoded
    pieces: list[Segment]
    tail: str

    @property
    def texts(self) -> list[str]:
        return [piece.text for piece in self.pieces]


def with_line_feeds(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


def split(source: Decoded) -> SegmentedFile:
    pieces = []
    gap: list[str] = []
    for index, part in enumerate(re.split(f"({_ANY_SEPARATOR})", source.text)):
        if index % 2 or not (spelling := part.strip()):
            gap.append(part)
            continue
        start = len(part) - len(part.lstrip())
        pieces.append(Segment("".join(gap) + part[:start], spelling, with_line_feeds(spelling)))
        gap = [part[start + len(spelling) :]]
    return SegmentedFile(source, pieces, "".join(gap))


def used(texts: Iterable[str]) -> int:
    """The length that Hermes holds against its limit. Exact repeats count once."""
    return len(SEPARATOR.join(dict.fromkeys(texts)))


def has_stray_mark(text: str) -> bool:
    return MARK in text and any(line.strip() == MARK for line in text.split("\n"))


def survives_round_trip(layout: SegmentedFile) -> bool:
    return with_line_feeds(layout.source.text).strip() == SEPARATOR.join(layout.texts)


def normalised(layout: SegmentedFile) -> str:
    """Return the text with each line that holds only the mark turned into a clean separator."""
    groups: list[list[str]] = [[]]
    for line in with_line_feeds(layout.source.text).split("\n"):
        if line.strip() == MARK:
            groups.append([])
        else:
            groups[-1].append(line)
    texts = ("\n".join(group).strip() for group in groups)
    return SEPARATOR.join(filter(None, texts)).replace("\n", layout.source.newline)


def landmark(text: str) -> str:
    """Hash a text, so that an entry can record its neighbour without keeping the neighbour's text."""
    return digest(text)[:12]


def edited(layout: SegmentedFile, edits: Sequence[Edit]) -> SegmentedFile:
    """Return the segments after the edits. `joined` turns them into the file's text."""
    newline = layout.source.newline
    pieces: list[Segment | None] = list(layout.pieces)
    following: dict[int, list[Segment]] = {}
    returning, moving = [], []

    def piece(text: str, gap: str = "") -> Segment:
        return Segment(gap, text.replace("\n", newline), text)

    for edit in edits:
        if isinstance(edit, Delete):
            pieces[edit.entry.place] = None
        elif isinstance(edit, Update):
            if edit.title or edit.type or edit.fields:
                raise Refused("a Hermes entry is only text, with no title, type or fields")
            if edit.text is not None and edit.text != edit.entry.text:
                pieces[edit.entry.place] = piece(checked(edit.text), layout.pieces[edit.entry.place].gap)
        elif isinstance(edit, Add):
            after = len(pieces) if edit.beside is None or edit.beside.place is None else edit.beside.place
            following.setdefault(after, []).append(piece(checked(edit.text)))
        elif not isinstance(edit, Restore):
            raise Refused("Hermes has no pins or links, and loads every entry; edit or delete it instead")
        elif (room := _room(layout, edit.old)) and not (edit.over and room[0] < edit.over.place < room[1]):
            moving.append((edit.old.raw["turn"], room[0], edit.old.raw["text"]))
            if edit.over:
                pieces[edit.over.place] = None
        elif edit.over:
            pieces[edit.over.place] = piece(edit.old.raw["text"], layout.pieces[edit.over.place].gap)
        else:
            returning.append(edit.old.raw)
    for _, after, text in sorted(moving, reverse=True):
        following.setdefault(after, []).insert(0, piece(text))
    slots = enumerate([None, *pieces, None], -1)
    result = [new for at, old in slots for new in (old, *following.get(at, ())) if new]
    landmarks = [landmark(held.text) for held in result] if returning else []
    for raw in sorted(returning, key=lambda raw: raw["position"]):
        at = _old_place(landmarks, raw["position"], raw["after"])
        result.insert(at, piece(raw["text"]))
        landmarks.insert(at, landmark(raw["text"]))
    return layout._replace(pieces=result)


def _room(layout: SegmentedFile, old: Entry) -> tuple[int, int] | None:
    """Return the positions between which the approved order has an entry, if the file is as reviewed."""
    if not (bounds := old.raw.get("bounds")):
        return None
    for name, at in filter(None, bounds):
        if at >= len(layout.pieces) or landmark(layout.pieces[at].text) != name:
            return None
    before, after = bounds
    return before[1] if before else -1, after[1] if after else len(layout.pieces)


def _old_place(landmarks: list[str], position: int, after: str) -> int:
    if landmarks[position - 1 : position] != [after] and after in landmarks:
        return landmarks.index(after) + 1
    return position


def joined(before: SegmentedFile, after: SegmentedFile) -> str:
    if not after.pieces:
        return ""
    head = before.pieces[0].gap if before.pieces else ""
    separator = SEPARATOR.replace("\n", before.source.newline)
    parts = [head, after.pieces[0].spelling]
    for piece in after.pieces[1:]:
        parts += (piece.gap if MARK in piece.gap else separator, piece.spelling)
    return "".join((*parts, before.tail if before.pieces else ""))


def checked(text: str) -> str:
    text = with_line_feeds(text).strip()
    if not text:
        raise Refused("Hermes drops an empty entry; write some text, or delete the entry")
    if has_stray_mark(text):
        raise Refused(f"a line with only {MARK} would split the entry; reword it, or add two entries")
    return text
