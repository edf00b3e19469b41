"""Building screen lines from pieces of text. Untrusted text enters only through `excerpt` and `marked`."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from itertools import pairwise

from rich.cells import cell_len, chop_cells, set_cell_size
from rich.style import Style

from memtui.analysis.masking import masked
from memtui.visible import one_line, visible

Piece = tuple[str, Style | None]
Line = list[Piece]
Span = tuple[int, int, Style]

_WORD_OR_BREAK = re.compile(r"\n| +|[^ \n]+")
_AGES = ((31_557_600, "y"), (2_629_800, "mo"), (86_400, "d"), (3600, "h"), (60, "min"))


def width_of(line: Iterable[Piece]) -> int:
    return sum(cell_len(text) for text, _ in line)


def fit(line: Sequence[Piece], width: int, fill: str = " ", fill_style: Style | None = None) -> Line:
    """Exactly `width` cells: cut with an ellipsis, or filled."""
    room = width - width_of(line)
    if room >= 0:
        return [*line, (fill * room, fill_style)]
    kept: Line = []
    for text, style in line if width > 0 else ():
        size = cell_len(text)
        if size >= width:
            return [*kept, (set_cell_size(text, width - 1) + "…", style)]
        kept.append((text, style))
        width -= size
    return kept


def spread(
    left: Sequence[Piece], right: Sequence[Piece], width: int, fill: str = " ", style: Style | None = None
) -> Line:
    """`left` gives way to `right`."""
    if width_of(right) > width:
        return fit(left or right, width, fill, style)
    return [*fit(left, width - width_of(right), fill, style), *right]


def joined(parts: Iterable[Sequence[Piece]], between: Piece) -> Line:
    line: Line = []
    for part in parts:
        line += [between, *part] if line else part
    return line


def excerpt(text: str, reveal: bool = False, length: int = 240) -> str:
    """The start of an untrusted text, on one line."""
    return one_line((text if reveal else masked(text)).lstrip()[:length])


def marked(
    text: str, spans: Iterable[Span], base: Style | None = None, start: int = 0, end: int | None = None
) -> Line:
    """A stretch of text that is already masked, made visible, with the spans styled."""
    end = len(text) if end is None else min(end, len(text))
    spans = [span for span in spans if span[0] < end and span[1] > start]
    cuts = sorted({start, end, *(min(max(at, start), end) for span in spans for at in span[:2])})
    line: Line = []
    for left, right in pairwise(cuts):
        style = next((style for first, last, style in spans if first <= left and right <= last), base)
        line.append((visible(text[left:right]).replace("\t", "    "), style))
    return line


def wrap(pieces: Iterable[Piece], width: int, hanging: int = 0) -> list[Line]:
    """Break at spaces and line ends. Lines after the first are indented by `hanging`."""
    width = max(width, hanging + 2)
    lines: list[Line] = [[]]
    used = 0

    def add(text: str, style: Style | None) -> None:
        line = lines[-1]
        if line and line[-1][1] is style:
            line[-1] = (line[-1][0] + text, style)
        else:
            line.append((text, style))

    for text, style in pieces:
        for word in _WORD_OR_BREAK.findall(text):
            size = cell_len(word)
            if word[0] == " " and used + size > width:
                used = width
                continue
            for part in [word] if size <= width - hanging else chop_cells(word, width - hanging):
                size = size if part is word else cell_len(part)
                if part == "\n" or used + size > width:
                    lines.append([(" " * hanging, None)])
                    used = hanging
                if part != "\n":
                    add(part, style)
                    used += size
    return lines


def bar(share: float, cells: int, full: Style, empty: Style) -> Line:
    filled = min(cells, max(round(share * cells), int(share > 0.02)))
    return [("█" * filled, full), ("░" * (cells - filled), empty)]


def age(seconds: float) -> str:
    return next((f"{int(seconds // unit)} {name}" for unit, name in _AGES if seconds >= unit), "now")


def ago(seconds: float) -> str:
    return "just now" if seconds < 60 else f"{age(seconds)} ago"
