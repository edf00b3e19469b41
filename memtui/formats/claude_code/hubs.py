"""Hub indexes: notes that list other notes, so that the agent reaches those from MEMORY.md in steps."""

from __future__ import annotations

import re
from collections.abc import Callable, Container, Iterable, Mapping
from typing import NamedTuple

from memtui.disk.files import splice
from memtui.formats.claude_code.links import NoteLink
from memtui.formats.claude_code.note import Note

_BEFORE_LINK = re.compile(r"[ \t]*+(?:[-*+][ \t]++|[0-9]{1,9}[.)][ \t]++|\|[ \t]*+)[*_]{0,2}")
_AROUND_HOOK = " \t*_—–:：|→-"


class HubLine(NamedTuple):
    """A bullet or table row of a note that opens with a link to a file."""

    hub: Note
    link: NoteLink
    start: int
    end: int
    """Offsets into the hub's body, with the line end."""
    is_whole: bool
    """It has no other link and no nested lines, so it is about that file only."""

    @property
    def hook(self) -> str:
        return self.hub.body[self.link.end : self.end].strip(_AROUND_HOOK + "\n") if self.is_whole else ""


def listed_in(note: Note) -> list[HubLine]:
    body, lines = note.body, []
    links = [link for link in note.links if link.target]
    for link, following in zip(links, [*links[1:], None], strict=False):
        start = body.rfind("\n", 0, link.start) + 1
        if _BEFORE_LINK.fullmatch(body, start, link.start):
            end = body.find("\n", link.end) + 1 or len(body)
            is_whole = not (following and following.start < end) and _indent(body, end) <= _indent(
                body, start
            )
            lines.append(HubLine(note, link, start, end, is_whole))
    return lines


def _indent(body: str, start: int) -> int:
    opening = body[start : start + 80]
    return len(opening) - len(opening.lstrip(" \t"))


class Hubs:
    """What the notes of a folder list, for the notes that the index leads to."""

    def __init__(
        self, notes: Mapping[str, Note], indexed: Iterable[str], note_at: Callable[[str], str | None]
    ) -> None:
        self.lines: dict[str, list[HubLine]] = {}
        """By the file that they list."""
        self.dangling: dict[str, list[NoteLink]] = {}
        """By hub, its lines' links to files that are not there."""
        reached = list(indexed)
        seen = set(reached)
        for hub in reached:
            for line in listed_in(notes[hub]) if notes[hub].links else ():
                if not (file := note_at(line.link.key)):
                    self.dangling.setdefault(hub, []).append(line.link)
                elif file != hub:
                    self.lines.setdefault(file, []).append(line)
                    if file not in seen:
                        seen.add(file)
                        reached.append(file)


def is_hub(note: Note) -> bool:
    """Whether half or more of its lines, headings aside, list other files."""
    lines = [line for line in note.body.split("\n") if line.strip(" \t|:-") and not line.startswith("#")]
    return 2 * len(listed_in(note)) >= len(lines)


def without_lines(note: Note, files: Container[str]) -> str:
    """Return a note's body without the lines that only list these files."""
    doomed = (line for line in listed_in(note) if line.is_whole and line.link.key in files)
    return splice(note.body, ((line.start, line.end, "") for line in doomed)).strip("\n")
