"""The list. Only the rows in view are drawn, so its size costs nothing."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

from textual import events

from memtui.review.changes import InboxChange
from memtui.review.proposals import OpenProposal
from memtui.text.safe import one_line
from memtui.ui.lines import Line, Piece, spread
from memtui.ui.pages.empty import empty_list
from memtui.ui.pages.rows import row_line
from memtui.ui.state import State
from memtui.ui.tabs import ALL, INBOX, Row, entries_of
from memtui.ui.widgets.canvas import Canvas, Clicked, highlighted, padded

_ROWS_OF_CONTEXT = 3


class RowClicked(Clicked):
    def __init__(self, index: int) -> None:
        super().__init__()
        self.index = index


class _Heading(NamedTuple):
    """Stands above the changes of one project."""

    project: str
    agents: str
    rows: range


class ListPane(Canvas):
    def __init__(self, state: State) -> None:
        super().__init__(state, "list")
        self._top = 0
        self._drawn: dict[int, tuple[Row, Line]] = {}
        self._drawn_for: tuple[object, ...] = ()
        self._grouped: tuple[Sequence[Row], list[_Heading]] = ((), [])
        self._row_at: dict[int, int] = {}

    @property
    def page(self) -> int:
        return max(self.place.height - 2 + self.is_open_below, 1)

    @property
    def _headings(self) -> list[_Heading]:
        if self._grouped[0] is not self.state.rows:
            self._grouped = self.state.rows, _headings_of(self.state)
        return self._grouped[1]

    @property
    def line_count(self) -> int:
        """A single heading is in the frame, and takes no line."""
        return len(self.state.rows) + (len(self._headings) if len(self._headings) > 1 else 0)

    def draw(self, width: int, height: int) -> list[Line]:
        state, colours, page = self.state, self.state.colours, self.page
        title: Line = [(state.view.name, colours.strong)]
        if state.view is ALL:
            title.append((f" · {state.order}", colours.muted))
        if state.filter:
            title.append((f" · /{one_line(state.filter)}", colours.warn))
        corner: Line = [(f"{len(state.selection):,} selected", colours.accent)] if state.selection else []
        if hidden := len(state.selection.keys() & state.filtered_out):
            corner.append((f", {hidden:,} not shown", colours.warn))
        self._row_at = {}
        if not state.rows:
            body = padded(empty_list(state, width - 4, page), width)
            return self.framed(body, (width, height), title, corner, active=state.mode == "list")
        shown = self._in_view(page)
        own = next((heading for heading in self._headings if state.cursor in heading.rows), None)
        if own and own not in shown:
            title += [
                (" · ", colours.muted),
                (own.project, colours.accent),
                (own.agents, colours.muted),
            ]
        elif not own and (projects := _projects_at_cursor(state)):
            title += [(" · ", colours.muted), (projects, colours.accent)]
        wanted_for = (id(state.overview), state.view, colours, width, len(state.revealed), state.filter)
        if len(self._drawn) > 500 or wanted_for != self._drawn_for[1:]:
            self._drawn, self._drawn_for = {}, (state.overview, *wanted_for)
        self._row_at = {y: line for y, line in enumerate(shown, 1) if isinstance(line, int)}
        body = [
            self._line(line, width - 4) if isinstance(line, int) else self._heading_line(line, width - 2)
            for line in shown
        ]
        foot: Line = [(f"{state.cursor + 1:,} of {len(state.rows):,}", colours.muted)]
        if self.is_open_below:
            corner = corner or foot
        return self.framed(body, (width, height), title, corner, foot, state.mode in ("list", "filter"))

    def _in_view(self, page: int) -> Sequence[int | _Heading]:
        """Return the headings and the numbers of the rows on the page that holds the cursor."""
        lines: Sequence[int | _Heading] = range(len(self.state.rows))
        if len(self._headings) > 1:
            lines = [line for heading in self._headings for line in (heading, *heading.rows)]
        cursor = lines.index(self.state.cursor)
        # A page at a time: scrolling by one row would repaint the whole list at every key.
        context = min(_ROWS_OF_CONTEXT, page // 3)
        if cursor >= self._top + page:
            self._top = cursor - context
        elif cursor < self._top:
            self._top = cursor + context - page + 1
        self._top = max(0, min(self._top, len(lines) - page))
        return lines[self._top : self._top + page]

    def _heading_line(self, heading: _Heading, width: int) -> Line:
        colours = self.state.colours
        name: Line = [
            (f" {heading.project}", colours.accent + colours.strong),
            (f"{heading.agents} ", colours.muted),
        ]
        return spread(name, [(f" {len(heading.rows):,} ", colours.muted)], width, "─", colours.frame)

    def _line(self, index: int, width: int) -> Line:
        state, row = self.state, self.state.rows[index]
        if self._drawn.get(index, (None,))[0] is not row:
            self._drawn[index] = row, row_line(state, row, width)
        selected = bool(state.selection) and any(each.ref in state.selection for each in entries_of(row))
        gutter: Piece = ("●", state.colours.accent) if selected else (" ", None)
        if index != state.cursor:
            return [(" ", None), gutter, *self._drawn[index][1]]
        return highlighted([("▌", state.colours.key), gutter, *self._drawn[index][1]], state.colours.cursor)

    def on_click(self, event: events.Click) -> None:
        if event.y in self._row_at:
            self.post_message(RowClicked(self._row_at[event.y]))

    def on_mouse_scroll_down(self) -> None:
        self.post_message(RowClicked(self.state.cursor + 1))

    def on_mouse_scroll_up(self) -> None:
        self.post_message(RowClicked(self.state.cursor - 1))


def _projects_at_cursor(state: State) -> str:
    """Return the projects that the row under the cursor is in, where several are open."""
    open_stores = state.queues.open_stores
    if len({each.project for each in open_stores.values()} - {None}) < 2:
        return ""
    rows = state.group.entries if state.group else filter(None, [state.upkeep_row or state.tracked])
    projects = dict.fromkeys(open_stores[row.store].project for row in rows)
    return one_line(", ".join(project.name if project else "your own" for project in projects))


def _headings_of(state: State) -> list[_Heading]:
    headings: list[_Heading] = []
    changes = (
        (row for row in state.rows if isinstance(row, InboxChange | OpenProposal))
        if state.view is INBOX
        else ()
    )
    for project, group in groupby(changes, lambda change: change.project):
        stores, start = [change.store for change in group], headings[-1].rows.stop if headings else 0
        opened = (state.queues.open_stores[store].store for store in stores)
        # An instruction file has no one owner, and its row names it.
        agents = dict.fromkeys(store.owner for store in opened if not store.follows_branches)
        name = one_line(project.name) if project else "your own"
        headings.append(
            _Heading(
                name, f" · {one_line(', '.join(agents))}" * bool(agents), range(start, start + len(stores))
            )
        )
    return headings
