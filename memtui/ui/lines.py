"""Building screen lines from pieces of text. Untrusted text enters only through `excerpt` and `marked`."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import pairwise

from rich.cells import cell_len, chop_cells, set_cell_size
from rich.style import Style

from memtui.detectors.mask import masked
from memtui.text.safe import one_line, visible

Piece = tuple[str, Style | None]
Line = list[Piece]
Span = tuple[int, int, Style]

MASKING_MARGIN = 4000
"""How far past what is shown a secret is looked for, so that a huge text costs no more than a long one."""

_WORD_OR_BREAK = re.compile(r"\n| +|[^ \n]+")
_AGES = ((31_557_600, "y"), (2_629_800, "mo"), (86_400, "d"), (3600, "h"), (60, "min"))


_cells = lru_cache(maxsize=4096)(cell_len)


def width_of(line: Iterable[Piece]) -> int:
    return sum([_cells(text) for text, _ in line])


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
    start = text.lstrip()[: length + MASKING_MARGIN]
    return one_line((start if reveal else masked(start))[:length]) + "…" * (len(start.rstrip()) > length)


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
    for word in _words(pieces, width - hanging):
        first, size = word[0][0][0], width_of(word)
        if first == " " and used + size > width:
            used = width
            continue
        if first == "\n" or used + size > width:
            lines.append([(" " * hanging, None)])
            used = hanging
        line = lines[-1]
        for text, style in () if first == "\n" else word:
            if line and line[-1][1] is style:
                text = line.pop()[0] + text
            line.append((text, style))
        used += size
    return lines


def _words(pieces: Iterable[Piece], longest: int) -> Iterator[Line]:
    """Words, runs of spaces and line ends. A word may change style midway, and is cut if it fits no line."""
    word: Line = []
    size = 0
    for text, style in pieces:
        for token in _WORD_OR_BREAK.findall(text):
            if token[0] in " \n":
                yield from ([word, [(token, style)]] if word else [[(token, style)]])
                word, size = [], 0
                continue
            for part in [token] if len(token) * 2 <= longest else chop_cells(token, longest):
                if word and size + cell_len(part) > longest:
                    yield word
                    word, size = [], 0
                if part:
                    word.append((part, style))
                    size += cell_len(part)
    if word:
        yield word


def bar(share: float, cells: int, full: Style, empty: Style) -> Line:
    filled = min(cells, max(round(share * cells), int(share > 0.02)))
    return [("█" * filled, full), ("░" * (cells - filled), empty)]


def age(seconds: float) -> str:
    return next((f"{int(seconds // unit)} {name}" for unit, name in _AGES if seconds >= unit), "now")


def ago(seconds: float) -> str:
    return "just now" if seconds < 60 else f"{age(seconds)} ago"
