"""The index of titles that OpenChamber sends with a session's first prompt."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from memtui.disk.files import utf16_length
from memtui.formats.openchamber import rules
from memtui.formats.openchamber.records import Kept
from memtui.model import Entry
from memtui.stores.served import Hit, LeftOut, Served, Tools

LIMIT = 8000
ADVICE = 620
"""The approximate length of the fixed advice that precedes the index."""
_UNSURE = 100
_HEADINGS = {"user": "### About the user", "project": "### About this project"}


class IndexLine(NamedTuple):
    position: int
    """The record's position in the file."""
    text: str
    end: int
    """Where the line ends within its section, in UTF-16 units."""


class IndexSection(NamedTuple):
    """One scope's part of the index."""

    text: str
    lines: list[IndexLine]

    @property
    def length(self) -> int:
        """The section's length, including the blank line that separates it from the next."""
        return self.lines[-1].end + 2 if self.lines else 0


def section(scope: str, kept: Sequence[Kept]) -> IndexSection:
    lines = []
    end = len(_HEADINGS[scope]) + 1
    for item in sorted(kept, key=lambda item: item.created):
        if not item.tripped_by:
            line = f"- [{item.type}] {item.title}"
            end += 1 + utf16_length(line)
            lines.append(IndexLine(item.position, line, end))
    text = "\n".join([_HEADINGS[scope], "", *(line for _, line, _ in lines)]) if lines else ""
    return IndexSection(text, lines)


def serve_section(own: IndexSection, entries: Sequence[Entry], before: int, tools: Tools) -> Served:
    """Return what the agent gets of a section. `before` is the length of the global section before it."""
    room = LIMIT - ADVICE - before
    hits = [Hit(entries[at], line, tools.count(line)) for at, line, end in own.lines if end <= room]
    listed = {position for position, _, _ in own.lines}
    left_out = [
        LeftOut(entries[at], f"past the index's {LIMIT:,} characters")
        for at, _, end in own.lines
        if end > room
    ]
    for entry in entries:
        if entry.place not in listed:
            withheld = any(note.kind == "withheld" for note in entry.advice)
            left_out.append(LeftOut(entry, "withheld by its filter" if withheld else "dropped on reading"))
    text = own.text if len(hits) == len(own.lines) else rules.cut(own.text, room) + "…"
    near_the_cut = own.length > room - _UNSURE
    return Served(
        hits,
        left_out,
        text,
        tools.count(text),
        inexact="the cut falls about here: the advice and pinned notes before it vary"
        if near_the_cut
        else None,
        remark=f"titles only; a session's pinned notes, global and project titles share {LIMIT:,} characters",
    )
