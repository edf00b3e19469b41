"""MEMORY.md: which of its lines link to which notes, and how much of it is loaded."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from itertools import groupby, zip_longest
from pathlib import Path
from typing import NamedTuple

from memtui.disk.files import utf16_length
from memtui.formats.claude_code.discovery import SUBAGENT_FOLDERS
from memtui.formats.claude_code.links import NoteLink, file_links, plain_label
from memtui.model import Entry
from memtui.stores.markdown import MarkdownBlock, MarkdownFile, without
from memtui.stores.markdown.load_limit import fitting

MOST_LINES = 200
MOST_UNITS = 25_000
NOT_LOADED = ("front matter", "comment")
INVISIBLE = re.compile("[\r\x1b\u00ad\u200b\u200e\u200f\u202a-\u202e\u2066-\u2069\U000e0000-\U000e007f]")
"""The characters that Claude Code drops from the index as it sends it."""
_NO_POINTERS = (*NOT_LOADED, "fence", "heading")
_SHARED_OPENING = 300
"""Text before a line's first link, if longer than this, belongs to that link alone."""
_BETWEEN = " \t\n,;·•|/&"
_OPENER = re.compile(r"[ \t]*+(?:[-*+][ \t]|[0-9]{1,9}[.)][ \t]|\|)")
_DASH = re.compile(r"[*_]{0,2}[ \t]*+(?:[—–:：|→]++|-++(?=\s))?[ \t]*+")


class Pointer(NamedTuple):
    """One note's part of an index line: its link, and the text up to the next note's link."""

    line: Entry
    link: NoteLink
    hook_start: int
    end: int
    opening: str
    """What stands before the line's first link."""
    shared: bool

    @property
    def label(self) -> str:
        return plain_label(self.link.label)

    @property
    def hook(self) -> str:
        return self.line.text[self.hook_start : self.end]

    @property
    def movable(self) -> bool:
        """Whether the line can be moved unchanged: it links to this note only, and is not nested."""
        return not self.shared and self.line.place.body == self.line.place.start


def lines_alone(pointers: Iterable[Pointer]) -> dict[Pointer, str]:
    """Return a note's index lines without the parts of other notes, keyed by each line's first pointer."""
    lines = {}
    for line, on_line in groupby(pointers, key=lambda pointer: pointer.line):
        own = list(on_line)
        shares = ", ".join(line.text[pointer.link.start : pointer.end] for pointer in own)
        lines[own[0]] = own[0].opening + shares if own[0].shared else line.text
    return lines


class LoadedIndex(NamedTuple):
    text: str
    lines: int
    units: int
    """The size of the whole index, as the limits count it."""
    cut_at: int
    """The position in the file from which nothing is loaded."""
    limit: str | None
    lines_lost: int


class IndexFile:
    def __init__(self, root: Path, name: str, data: bytes | None, notes: Iterable[str], by_claude: bool):
        """Without `by_claude`, another agent reads the index, and nothing of it is hidden or cut."""
        self.root = str(root)
        self.document = MarkdownFile(root / name, data, adjust=self._adjust)
        self._files = {file.casefold(): file for file in notes} | {file: file for file in notes}
        self.pointers: dict[str, list[Pointer]] = {}
        self.on_line: dict[Entry, list[Pointer]] = {}
        self.missing: dict[Entry, list[NoteLink]] = {}
        """By line, its links to files that are not there."""
        for line in self.document.entries:
            if line.place.kind not in _NO_POINTERS:
                self._read_line(line)
        self.hidden_kinds = NOT_LOADED if by_claude and root.parent.name not in SUBAGENT_FOLDERS else ()
        """The blocks that are not sent. A subagent gets its index as it is written."""
        self.loaded = loaded = _loaded(self.document, self.hidden_kinds)
        if not by_claude:
            text = self.document.text
            self.loaded = loaded._replace(text=text.strip(), cut_at=len(text), limit=None, lines_lost=0)

    def note_at(self, file: str) -> str | None:
        return self._files.get(file) or self._files.get(file.casefold())

    def _read_line(self, line: Entry) -> None:
        links = []
        for link in file_links(line.text, self.root):
            if file := self.note_at(link.key):
                links.append(link._replace(key=file))
            else:
                self.missing.setdefault(line, []).append(link)
        opening = line.text[: links[0].start] if links else ""
        shared = len({link.key for link in links}) > 1
        for link, following in zip_longest(links, links[1:]):
            words = line.text[link.end : following.start if following else None].rstrip(_BETWEEN)
            end = link.end + len(words.removesuffix(" and") if following else words)
            dash = _DASH.match(line.text, link.end, end)
            pointer = Pointer(line, link, dash.end() if dash else end, end, opening, shared)
            self.pointers.setdefault(link.key, []).append(pointer)
            self.on_line.setdefault(line, []).append(pointer)
            opening = opening if len(opening) <= _SHARED_OPENING else ""

    def _adjust(self, text: str, blocks: list[MarkdownBlock]) -> Iterator[MarkdownBlock]:
        for block in blocks:
            first_end = text.find("\n", block.body, block.tail)
            if block.kind in _NO_POINTERS or first_end < 0 or text.find("](", block.body, block.tail) < 0:
                yield block
            else:
                yield from self._rows(text, block)

    def _rows(self, text: str, block: MarkdownBlock) -> list[MarkdownBlock]:
        """Split a table, nested list or run of links so that each note has lines of its own."""
        rows: list[MarkdownBlock] = []
        depth: int | None = None  # The indent of the current row, if it links to a note.
        before = ""
        for row in block.lines(text):
            words = text[row.start : row.tail]
            if not words.strip():
                continue
            indent, opens = len(words) - len(words.lstrip()), bool(_OPENER.match(words))
            links = file_links(words, self.root)
            leads = bool(links) and not words[: links[0].start].strip(" \xa0\t*>-")
            mid_sentence = depth is None and (before[-1:].isalnum() or before.endswith(","))
            is_sibling = opens and depth is not None and indent <= depth
            if not rows or is_sibling or (links and opens) or (leads and not mid_sentence):
                rows.append(_as_own_block(row, indent, opens) if rows else row)
                depth = indent if links else None
            else:
                rows[-1] = rows[-1]._replace(end=row.end, tail=row.tail)
            before = words
        return rows


def _as_own_block(row: MarkdownBlock, indent: int, opens: bool) -> MarkdownBlock:
    """Make a row a block of its own. A bullet's indent stays outside its text, or it would read as code."""
    return row._replace(body=row.start + indent) if opens else row._replace(kind="paragraph")


def _loaded(document: MarkdownFile, hidden_kinds: tuple[str, ...]) -> LoadedIndex:
    hidden = [block for block in document.blocks if block.kind in hidden_kinds]
    shown = without(document.text, hidden)
    whole = shown.strip()
    lines = whole.split("\n") if whole else []
    text = "\n".join(lines[:MOST_LINES])
    limit = f"{MOST_LINES}-line" if len(lines) > MOST_LINES else None
    if utf16_length(text) > MOST_UNITS:
        room = fitting(text, MOST_UNITS, "utf-16-le")
        line_end = text.rfind("\n", 0, room + 1)
        text, limit = text[: line_end if line_end > 0 else room], "25 KB"
    cut_at = len(shown) - len(shown.lstrip()) + len(text) if limit else len(document.text)
    for block in hidden:
        cut_at += block.end - block.start if block.start < cut_at else 0
    lost = sum(1 for line in whole[len(text) :].split("\n") if line.strip())
    return LoadedIndex(text, len(lines), utf16_length(whole), cut_at, limit, lost)
