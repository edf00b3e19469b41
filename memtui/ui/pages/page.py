"""A page of the detail pane, whose rows are wrapped only as far as somebody has looked."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import count, islice
from typing import NamedTuple

from memtui.model import Finding
from memtui.ui.lines import Line, wrap


class PageRow(NamedTuple):
    line: Line
    stop: int | None = None
    """The change that it is part of. The next-change key brings every such row into view."""
    flag: Finding | None = None
    """The flag that it explains."""


def plain_rows(paragraphs: Iterable[Line], width: int, hanging: int = 0) -> Iterator[PageRow]:
    return (PageRow(line) for paragraph in paragraphs for line in wrap(paragraph, width, hanging))


class Page:
    def __init__(self, title: Line, rows: Iterable[PageRow]) -> None:
        self.title = title
        self._made: list[PageRow] = []
        self._rest = iter(rows)

    def length_up_to(self, most: int) -> int:
        self._made += islice(self._rest, max(most - len(self._made), 0))
        return min(len(self._made), most)

    def rows(self, start: int, end: int) -> list[PageRow]:
        return self._made[start : self.length_up_to(end)]

    def stops_from(self, start: int) -> Iterator[tuple[int, int]]:
        """Yield the number and the stop of each changed row, from row `start` on."""
        for at in count(start):
            if self.length_up_to(at + 1) <= at:
                return
            if (stop := self._made[at].stop) is not None:
                yield at, stop

    def rows_of(self, stop: int, most: int | None = None) -> range:
        """Return the rows of one change, or the first `most` of them."""
        found: list[int] = []
        for at, other in self.stops_from(0):
            if other > stop or (most and len(found) >= most):
                break
            found += [at] * (other == stop)
        return range(found[0], found[-1] + 1) if found else range(0)
