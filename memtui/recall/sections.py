"""Cuts a long text into sections, and joins chosen ones into an excerpt that keeps their meaning."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from memtui.text.passages import Passage, passages

_GAP = "…"
_SECTION_CHARACTERS = 200
_CODE_CHARACTERS = 600
_GOVERNOR_CHARACTERS = 600
_SHORT_LEAD_IN = 100
_NO_WORDS = re.compile(r"(?:```\w*+|\W){0,400}+")
_MARKER = re.compile(r"[ \t>]*(?:(?:[-*+]|\d{1,9}[.)]|#{1,6})[ \t]+)?")
# Such a sentence can overturn the one before it: "Never run it in production."
_REFERS_BACK = re.compile(
    r"\W*(?:it|this|that|these|but|however|except|unless|never|do not|don't)\b", re.IGNORECASE
)
_LABEL = re.compile(r"\*\*[^*\n]{1,80}\*\*:?|[^:：\n]{1,80}[:：](?=\W)")


class SectionSpan(NamedTuple):
    start: int
    end: int


class Section(NamedTuple):
    """A few sentences that belong together."""

    span: SectionSpan
    governors: tuple[SectionSpan, ...]
    """The headings, lead-ins, parent items and table header without which it could mean the opposite."""


@dataclass
class _Block:
    """A heading, a paragraph, a list item, a table row, or lines of code up to a blank line."""

    start: int
    indent: int
    passages: list[Passage]

    @property
    def kind(self) -> str:
        return self.passages[0].kind

    @property
    def span(self) -> SectionSpan:
        return SectionSpan(self.start, self.passages[-1].end)


def sections_of(text: str) -> list[Section]:
    """Return the sections in order. Short neighbours under the same governors are one section."""
    sections: list[Section] = []
    for block, governors in _governed(_blocks(text), text):
        for piece in _pieces(block, governors, text):
            last = sections[-1] if sections else None
            if last and _belong_together(last, piece, text):
                sections[-1] = Section(SectionSpan(last.span.start, piece.span.end), last.governors)
            else:
                sections.append(piece)
    return sections


def excerpt(text: str, sections: Sequence[Section]) -> str:
    """Return the sections with their governors, word for word and in order. "…" marks a gap."""
    spans = {
        SectionSpan(start, min(end, start + _GOVERNOR_CHARACTERS))
        for each in sections
        for start, end in each.governors
    }
    joined: list[SectionSpan] = []
    for span in sorted(spans | {section.span for section in sections}):
        if joined and (span.start <= joined[-1].end or _NO_WORDS.fullmatch(text, joined[-1].end, span.start)):
            joined[-1] = SectionSpan(joined[-1].start, max(joined[-1].end, span.end))
        else:
            joined.append(span)
    shown = f" {_GAP}\n".join(text[start:end] for start, end in joined)
    return re.sub(r"\n\s*\n", "\n", shown + "\n```" * (shown.count("```") % 2))


def _blocks(text: str) -> Iterator[_Block]:
    block: _Block | None = None
    for passage in passages(text):
        since = block.span.end if block else 0
        gap = text[since : passage.start]
        opening = gap.rpartition("\n")[2]
        wraps = (
            passage.kind in ("prose", "item", "code") and gap.count("\n") == 1 and not opening.strip(" \t>")
        )
        if block and passage.kind == block.kind and ("\n" not in gap or wraps):
            block.passages.append(passage)
            continue
        if block:
            yield block
        start = passage.start - len(opening) if _MARKER.fullmatch(opening) else passage.start
        block = _Block(start, len(opening.expandtabs(4)) - len(opening.expandtabs(4).lstrip()), [passage])
    if block:
        yield block


def _governed(blocks: Iterable[_Block], text: str) -> Iterator[tuple[_Block, tuple[SectionSpan, ...]]]:
    """Yield each block but the headings, with what governs it."""
    headings: list[_Block] = []
    parents: list[_Block] = []
    lead_in: tuple[SectionSpan, ...] = ()
    table_header: tuple[SectionSpan, ...] = ()
    previous: _Block | None = None
    for block in blocks:
        parents = [parent for parent in parents if parent.indent < block.indent]
        if block.kind == "heading":
            headings = [*headings[: len(block.passages[0].headings)], block]
            parents, lead_in = [], ()
        elif previous and previous.kind == "prose" and not parents:
            lead_in = _lead_in_of(previous, block, text)
        elif block.kind == "prose" and not parents:
            lead_in = ()
        table_header = table_header if block.kind == "row" else ()
        if block.kind != "heading":
            above = [span for parent in parents for span in _ends_of(parent)]
            if previous and previous.kind == "item" and block.kind == "code":
                above += _ends_of(previous)
            yield block, (*(heading.span for heading in headings), *lead_in, *above, *table_header)
        if block.kind == "row":
            table_header = table_header or (block.span,)
        parents += [block] * (block.kind == "item")
        previous = block


def _lead_in_of(paragraph: _Block, block: _Block, text: str) -> tuple[SectionSpan, ...]:
    """Return the words by which a paragraph introduces the block after it."""
    last, whole = paragraph.passages[-1], paragraph.span
    announces = last.text.rstrip("*_ ").endswith((":", "："))
    is_label = whole.end - whole.start <= _SHORT_LEAD_IN and (
        block.kind != "prose" or last.text.endswith("**")
    )
    if is_label:
        return (whole,)
    return (SectionSpan(last.start, last.end),) if announces or block.kind == "code" else ()


def _ends_of(item: _Block) -> list[SectionSpan]:
    """Return a parent item's first sentence, and its last if that announces what follows."""
    first, last = item.passages[0], item.passages[-1]
    announces = last is not first and last.text.rstrip("*_ ").endswith((":", "："))
    return [SectionSpan(item.start, first.end), *([SectionSpan(last.start, last.end)] * announces)]


def _pieces(block: _Block, governors: tuple[SectionSpan, ...], text: str) -> Iterator[Section]:
    """Cut a long block between sentences. Its opening label, or a code comment, governs the later pieces."""
    first = block.passages[0]
    label = _LABEL.match(first.text)
    opening = (SectionSpan(block.start, first.start + label.end()),) if label else ()
    if block.kind == "code":
        opening = (SectionSpan(block.start, first.end),)
    most = _CODE_CHARACTERS if block.kind == "code" else _SECTION_CHARACTERS
    start, end = block.start, first.end
    for passage in block.passages[1:]:
        room = 2 * most if _REFERS_BACK.match(passage.text) else most
        if passage.end - start > room and not _announces(text, end):
            yield Section(SectionSpan(start, end), governors + opening * (start > block.start))
            start = passage.start
        end = passage.end
    yield Section(SectionSpan(start, end), governors + opening * (start > block.start))


def _belong_together(last: Section, piece: Section, text: str) -> bool:
    # What governs the piece must govern the section too, or lie within it.
    outside = tuple(span for span in piece.governors if span.start < last.span.start)
    under_new_heading = any(span.start >= last.span.end for span in piece.governors)
    if outside != last.governors or under_new_heading:
        return False
    return piece.span.end - last.span.start <= _SECTION_CHARACTERS or _announces(text, last.span.end)


def _announces(text: str, end: int) -> bool:
    return text[max(end - 4, 0) : end].rstrip("*_ ").endswith((":", "："))
