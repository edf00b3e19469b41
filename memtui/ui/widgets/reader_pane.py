"""The full-screen reader. Only the blocks in view are wrapped, so a note's length costs nothing."""

from __future__ import annotations

import os
import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import cached_property
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple

from rich.cells import cell_len

from memtui.review.changes import changes_in
from memtui.ui.lines import Line, Span, excerpt, fit, marked, wrap
from memtui.ui.names import words_of_entry
from memtui.ui.pages.entry import age_of
from memtui.ui.reader_place import LinkNumber, ReaderPlace
from memtui.ui.state import State
from memtui.ui.widgets.canvas import Canvas

if TYPE_CHECKING:
    from memtui.ui.pages.markdown import ReaderBlock, ReaderLink

_WIDEST = 110
_ROWS_ABOVE = 3


class _Row(NamedTuple):
    block: int
    row: int


class _Text:
    """One reading of a file, masked and cut into blocks."""

    def __init__(self, state: State, place: ReaderPlace, width: int) -> None:
        from memtui.ui.pages.markdown import rendered_blocks, source_blocks

        self.entries = place.entries(state.queues)
        self.lines = state.mask_for(self.entries)("\n".join(place.lines(state.queues))).split("\n")
        self.blocks: list[ReaderBlock] = (
            source_blocks(state.colours, self.lines)
            if state.shows_source
            else list(rendered_blocks(state.colours, self.lines, width))
        )
        self._open_store, self._path = state.queues.open_stores.get(place.ref.store), place.path

    @cached_property
    def changed(self) -> set[int]:
        """The lines that wait for review, unless that is all of them."""
        file = self._open_store and changes_in(self._open_store).diff.files.get(self._path or "")
        hunks = file.hunks if file and file.status != "new" else ()
        return {hunk.new_start + at for hunk in hunks for at in range(len(hunk.added))}


class ReaderPane(Canvas):
    def __init__(self, state: State) -> None:
        super().__init__(state, "reader")
        self._made: tuple[tuple[object, ...], _Text] | None = None
        self._found: int | None = None

    @property
    def _at(self) -> ReaderPlace:
        return self.state.reading[-1]

    @property
    def page(self) -> int:
        return max(self.place.height - 2, 1)

    @property
    def _width(self) -> int:
        return max(min(self.place.width - 4, _WIDEST), 8)

    @property
    def text(self) -> _Text:
        state, at = self.state, self._at
        source = (state.queues.open_stores.get(at.ref.store), at.path or at.ref, len(state.revealed))
        # The scan may find, in another entry, a secret that this one repeats.
        key = (*source, len(state.queues.findings.flags), state.shows_source, state.colours, self._width)
        if not self._made or self._made[0] != key:
            self._made = key, _Text(state, at, self._width)
        return self._made[1]

    def _wrapped(self, number: int) -> list[Line]:
        block, colours = self.text.blocks[number], self.state.colours
        spans: list[Span] = [(*span, colours.found) for span in self._matches(block)]
        if self._at.link and self._at.link.block == number and (link := self.link):
            spans.append((link.start, link.end, colours.tab))
        indent = min(cell_len(block.prefix[0]), self._width // 2)
        rows = wrap(marked(block.text, [*spans, *block.spans]), self._width - indent)
        lead = block.prefix if "│" in block.prefix[0] else (" " * indent, None)
        return [[lead if at else block.prefix, *row] for at, row in enumerate(rows)]

    def _matches(self, block: ReaderBlock) -> list[tuple[int, int]]:
        sought = self.state.sought
        return [match.span() for match in re.finditer(re.escape(sought), block.text, re.I)] if sought else []

    def _onward(self, start: _Row) -> Iterator[tuple[_Row, Line]]:
        for number in range(start.block, len(self.text.blocks)):
            skipped = start.row if number == start.block else 0
            for row, line in enumerate(self._wrapped(number)[skipped:], skipped):
                yield _Row(number, row), line

    def _above(self, start: _Row, rows: int) -> _Row:
        block, row = start.block, start.row - rows
        while row < 0 and block:
            block -= 1
            row += len(self._wrapped(block))
        return _Row(block, max(row, 0))

    def _top(self) -> _Row:
        """Return the first row in view. The screen is kept full at the end of the text."""
        at, blocks = self._at, self.text.blocks
        if at.top is None:
            block = bisect_right(blocks, at.line, key=lambda block: block.lines.start) - 1
            top = self._above(_Row(max(block, 0), 0), _ROWS_ABOVE)
        else:  # The text, or the width, may have changed since.
            block, row = at.top
            is_past_end = block >= len(blocks)
            top = (
                _Row(len(blocks), 0) if is_past_end else _Row(block, min(row, len(self._wrapped(block)) - 1))
            )
        at.top = top = self._above(top, self.page - len(list(islice(self._onward(top), self.page))))
        return top

    def _in_view(self) -> list[tuple[_Row, Line]]:
        return list(islice(self._onward(self._top()), self.page))

    def draw(self, width: int, height: int) -> list[Line]:
        state, colours = self.state, self.state.colours
        if not state.reading:
            return []
        text, rows = self.text, self._in_view()
        margin = " " * max((width - 4 - self._width) // 2, 0)
        body = []
        for place, line in rows:
            is_changed = not text.changed.isdisjoint(text.blocks[place.block].lines)
            body.append(fit([(margin, None), ("▌" if is_changed else " ", colours.good), *line], width - 2))
        tracked, name = self._at.tracked(state.queues), excerpt(os.path.basename(self._at.path or ""))
        title = words_of_entry(tracked.entry) if tracked and len(text.entries) == 1 else name
        facts = (name, tracked and age_of(state, tracked), "▌ not reviewed" * bool(text.changed))
        caption: Line = [(" · ".join(filter(None, facts)), colours.muted)]
        share = text.blocks[rows[-1][0].block].lines.stop * 100 // len(text.lines)
        corner: Line = [("source" if state.shows_source else "rendered", colours.muted)]
        foot = [*self._search_count(), (f"{share}%", colours.muted)]
        return self.framed(body, (width, height), [(title, colours.strong)], corner, foot, True, caption)

    def _matching_blocks(self) -> list[int]:
        return [number for number, block in enumerate(self.text.blocks) if self._matches(block)]

    def _search_count(self) -> Line:
        if not self.state.sought:
            return []
        found = self._matching_blocks()
        place = f"{found.index(self._found) + 1} of " if self._found in found else ""
        said = f"{place}{len(found):,}" if found else "not found"
        return [(f"/{excerpt(self.state.sought, True, 20)}: {said} · ", self.state.colours.warn)]

    def scroll_by(self, rows: int) -> None:
        top = self._top()
        if rows < 0:
            self._go(self._above(top, -rows))
        else:
            self._go([place for place, _ in islice(self._onward(top), rows + 1)][-1])

    def go_to_end(self, is_last: bool) -> None:
        self._go(_Row(len(self.text.blocks) if is_last else 0, 0))

    def _go(self, top: _Row) -> None:
        at = self._at
        at.top, self._found = top, None
        at.line = self.text.blocks[self._top().block].lines.start
        if at.link and at.link.block not in {place.block for place, _ in self._in_view()}:
            at.link = None

    def _bring_into_view(self, block: int, offset: int) -> None:
        """Scroll to a character of a block, unless it is in view."""
        text = self.text.blocks[block]
        indent = min(cell_len(text.prefix[0]), self._width // 2)
        wanted = _Row(block, len(wrap(marked(text.text, (), end=offset + 1), self._width - indent)) - 1)
        if wanted not in [place for place, _ in self._in_view()[:-1]]:
            self._at.top = self._above(wanted, min(_ROWS_ABOVE, self.page // 3))
        self._at.line = text.lines.start

    def find(self, step: int) -> bool:
        """Go to the next match, the previous, or with 0 the nearest. The search goes round the end."""
        if not (found := self._matching_blocks()):
            return False
        start = self._top().block if self._found is None else self._found + step
        if step < 0:
            block = next((number for number in reversed(found) if number <= start), found[-1])
        else:
            block = next((number for number in found if number >= start), found[0])
        self._bring_into_view(block, self._matches(self.text.blocks[block])[0][0])
        self._found = block
        return True

    @property
    def link(self) -> ReaderLink | None:
        chosen, blocks = self._at.link, self.text.blocks
        links = blocks[chosen.block].links if chosen and chosen.block < len(blocks) else []
        return links[chosen.number] if chosen and chosen.number < len(links) else None

    def choose_link(self, step: int) -> bool:
        at, blocks = self._at, self.text.blocks
        links = [
            LinkNumber(number, n) for number, block in enumerate(blocks) for n in range(len(block.links))
        ]
        if not links:
            return False
        if at.link in links:
            at.link = chosen = links[(links.index(at.link) + step) % len(links)]
        else:
            top = self._top().block
            at.link = chosen = next((link for link in links if link.block >= top), links[0])
        self._bring_into_view(chosen.block, blocks[chosen.block].links[chosen.number].start)
        return True

    def on_mouse_scroll_down(self) -> None:
        self.scroll_by(2)
        self.redraw()

    def on_mouse_scroll_up(self) -> None:
        self.scroll_by(-2)
        self.redraw()
