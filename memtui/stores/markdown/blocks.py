"""The top-level blocks of a Markdown text."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from memtui.disk.files import splice
from memtui.stores.markdown.lines import lines_of

TITLE_CHARS = 300
"""A longer heading is cut where it serves as a title, and is an entry of its own."""


class MarkdownBlock(NamedTuple):
    """A top-level block, as offsets into a text: `start:end` is whole lines, `body:tail` the entry's part."""

    kind: str
    """item, paragraph, table, fence, code, quote, html, comment, definition, front matter, heading, rule."""
    start: int
    end: int
    line: int
    """The line at which the body starts, counted from 1."""
    body: int
    tail: int
    heading: str = ""
    """The nearest heading; for a heading, itself."""
    level: int = 0
    """A heading's level. 0 for any other block."""

    def ignored(self) -> MarkdownBlock:
        return self._replace(kind="ignored")

    def led_by(self, comment: MarkdownBlock) -> MarkdownBlock:
        """Return this block extended backwards over a comment that belongs to it."""
        return self._replace(start=comment.start)

    def lines(self, text: str) -> list[MarkdownBlock]:
        """Split it into one block for each line."""
        blocks: list[MarkdownBlock] = []
        start = self.body
        for number, line in enumerate(lines_of(text[self.body : self.end]), self.line):
            tail = start + len(line.rstrip("\r\n"))
            blocks.append(
                MarkdownBlock(self.kind, start, start + len(line), number, start, tail, self.heading)
            )
            start += len(line)
        return blocks


def without(text: str, blocks: Iterable[MarkdownBlock]) -> str:
    return splice(text, ((block.start, block.end, "") for block in blocks))
