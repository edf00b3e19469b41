"""The top-level blocks of a Markdown text."""

from __future__ import annotations

import re
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from memtui.disk.files import splice

TITLE_CHARS = 300
"""A longer heading is cut where it serves as a title, and is an entry of its own."""


class Block(NamedTuple):
    """Whole lines of a text, with the last one's line end. The entry's own part is `body:tail`."""

    kind: str
    """item, paragraph, table, fence, code, quote, html, comment, definition, front matter, heading, rule."""
    start: int
    end: int
    line: int
    """Where the body starts, counted from 1."""
    body: int
    tail: int
    heading: str = ""
    """The nearest heading; for a heading, itself."""
    level: int = 0
    """Of a heading."""

    def ignored(self) -> Block:
        return self._replace(kind="ignored")

    def led_by(self, comment: Block) -> Block:
        """This block, taking in an earlier one that belongs to it."""
        return self._replace(start=comment.start)

    def lines(self, text: str) -> list[Block]:
        """A block for each of its lines."""
        blocks: list[Block] = []
        start = self.body
        for number, line in enumerate(lines_of(text[self.body : self.end]), self.line):
            tail = start + len(line.rstrip("\r\n"))
            blocks.append(Block(self.kind, start, start + len(line), number, start, tail, self.heading))
            start += len(line)
        return blocks


def split(path: Path | str, text: str) -> list[Block]:
    """Only blank lines lie between the blocks. Raises `Unreadable` for a text past the limits."""
    if not text:
        return []
    from memtui.stores.markdown.scanner import scan

    return scan(path, text)


def without(text: str, blocks: Iterable[Block]) -> str:
    return splice(text, ((block.start, block.end, "") for block in blocks))


def lines_of(text: str) -> list[str]:
    """With their line ends. `str.splitlines` would also break at form feeds and U+2028."""
    return re.findall(r"[^\r\n]+(?:\r\n?|\n)?|\r\n?|\n", text)


def with_lf(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text
