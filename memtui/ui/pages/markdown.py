"""Markdown as blocks of styled text, for the reader.

A Markdown library hides comments, tags and link targets, and decodes entities. A reviewer must see all
that the agent reads, so only the marks of headings, lists, quotes, code and emphasis are taken out.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import zip_longest
from typing import NamedTuple

from rich.cells import cell_len
from rich.style import Style

from memtui.stores.entry_files import front_matter_lines
from memtui.ui.colours import Colours
from memtui.ui.lines import Piece, Span
from memtui.ui.pages.hunks import source_spans
from memtui.ui.pages.word_marks import is_continued, unindented

_LINK = r"\[\[(?P<name>[^\[\]\n]{1,300})\]\]|\[(?P<label>[^\[\]\n]{0,400})\]\((?P<target>[^()\n]{1,600})\)"
_LINKS = re.compile(_LINK)
_INLINE = re.compile(
    rf"`(?P<code>[^`\n]+)`|{_LINK}|(?<![\w/*])\*\*(?P<bold>[^\s*/][^\n]{{0,600}}?)(?<![\s/])\*\*"
    r"|(?<!\S)\*(?P<italic>[^\W\d][^*\n]{0,300}[^\s*/])\*(?![\w*/])"
)
_HEADING = re.compile(r" {0,3}(#{1,6})\s+(\S.*)")
_ITEM = re.compile(r"(\s{0,24})(?:([-*+]) |(\d{1,9}[.)]) |(>) ?)?")
_TABLE_RULE = re.compile(r"[\s|:]*-[\s|:-]*")
_LONGEST_STYLED = 20_000
_ITALIC, _UNDERLINED = Style(italic=True), Style(underline=True)


class ReaderLink(NamedTuple):
    start: int
    end: int
    target: str
    is_name: bool
    """Written `[[name]]`."""


@dataclass
class ReaderBlock:
    """A paragraph, list item, heading, table row or line of code."""

    lines: range
    """Its place in the source."""
    prefix: Piece = ("", None)
    text: str = ""
    spans: list[Span] = field(default_factory=list)
    links: list[ReaderLink] = field(default_factory=list)

    def add(self, text: str, style: Style | None = None) -> ReaderBlock:
        if style:
            self.spans.append((len(self.text), len(self.text) + len(text), style))
        self.text += text
        return self


def source_blocks(colours: Colours, lines: Sequence[str]) -> list[ReaderBlock]:
    return [
        ReaderBlock(
            range(at, at + 1),
            (f"{at + 1:>{len(str(len(lines)))}}  ", colours.frame),
            line,
            source_spans(colours, line),
            [
                ReaderLink(*match.span(), match["name"] or match["target"], bool(match["name"]))
                for match in _LINKS.finditer(line[:_LONGEST_STYLED])
            ],
        )
        for at, line in enumerate(lines)
    ]


def rendered_blocks(colours: Colours, lines: Sequence[str], width: int) -> Iterator[ReaderBlock]:
    at = front_matter_lines(lines)
    yield from (ReaderBlock(range(n, n + 1)).add(lines[n], colours.muted) for n in range(at))
    fence = ""
    while at < len(lines):
        line, end = lines[at], at + 1
        bare, block = line.strip(), ReaderBlock(range(at, end))
        if fence or bare.startswith(("```", "~~~")):
            is_edge = not fence or bare.startswith(fence)
            block.prefix = ("│ ", colours.frame)
            yield block.add(bare.lstrip("`~"), colours.muted) if is_edge else block.add(line, colours.accent)
            fence = ("" if fence else bare[:3]) if is_edge else fence
        elif bare.startswith("|"):
            while end < len(lines) and lines[end].lstrip().startswith("|"):
                end += 1
            yield from _table(colours, lines, range(at, end), width)
        elif heading := _HEADING.fullmatch(line):
            level = len(heading[1])
            style = colours.key + _UNDERLINED if level == 1 else colours.key if level == 2 else colours.strong
            yield _with_inline(colours, block, heading[2], style)
        elif bare in ("---", "***", "___"):
            yield block.add("─" * width, colours.frame)
        else:
            while end < len(lines) and is_continued(lines[end - 1], lines[end]):
                end += 1
            yield _paragraph(colours, lines, range(at, end))
        at = end


def _paragraph(colours: Colours, lines: Sequence[str], within: range) -> ReaderBlock:
    first, *rest = lines[within.start : within.stop]
    item = _ITEM.match(first)
    assert item
    indent, bullet, number, quote = item.groups()
    mark = "• " if bullet else f"{number} " if number else "│ " if quote else ""
    text = " ".join([first[item.end() :], *(unindented(line).rstrip() for line in rest)])
    lead = " " * len(indent.expandtabs(4))
    return _with_inline(colours, ReaderBlock(within, (lead + mark, colours.muted)), text, None)


def _with_inline(colours: Colours, block: ReaderBlock, text: str, base: Style | None) -> ReaderBlock:
    def plus(style: Style) -> Style:
        return base + style if base else style

    done = 0
    for match in _INLINE.finditer(text[:_LONGEST_STYLED]):
        block.add(text[done : match.start()], base)
        start, done, link = len(block.text), match.end(), plus(colours.link)
        if match["code"]:
            block.add(match["code"], plus(colours.accent))
        elif match["bold"] or match["italic"]:
            style = plus(colours.strong if match["bold"] else _ITALIC)
            _with_inline(colours, block, match["bold"] or match["italic"], style)
        elif match["name"]:
            block.add(match[0], link).links.append(ReaderLink(start, len(block.text), match["name"], True))
        else:
            block.add(match["label"], link).add(f" ({match['target']})", colours.muted)
            block.links.append(ReaderLink(start, len(block.text), match["target"], False))
    return block.add(text[done:], base)


def _table(colours: Colours, lines: Sequence[str], within: range, width: int) -> Iterator[ReaderBlock]:
    """Line the columns up if they fit. If not, each row flows like a paragraph."""
    rows = {
        at: [cell.strip() for cell in re.split(r"(?<!\\)\|", lines[at].strip().strip("|"))]
        for at in within
        if not _TABLE_RULE.fullmatch(lines[at])
    }

    def size(cell: str) -> int:
        return cell_len(_with_inline(colours, ReaderBlock(within), cell, None).text)

    widths = [max(map(size, column)) for column in zip_longest(*rows.values(), fillvalue="")]
    fits = sum(widths) + 3 * (len(widths) - 1) <= width
    for at in within:
        block = ReaderBlock(range(at, at + 1), ("" if fits else "▪ ", colours.muted))
        if at not in rows:
            rule = "─┼─".join("─" * each for each in widths) if fits else "─" * width
            yield ReaderBlock(block.lines).add(rule, colours.frame)
            continue
        for column, cell in enumerate(rows[at]):
            block.add(" │ " * bool(column), colours.frame)
            _with_inline(colours, block, cell, colours.strong if at == within.start else None)
            block.add(" " * (widths[column] - size(cell)) * fits)
        yield block
