"""The pane that shows the row under the cursor in full, and moves from change to change in it."""

from __future__ import annotations

import os

from memtui.ledger.states import TrackedEntry
from memtui.review.changes import InboxChange
from memtui.review.groups import Group
from memtui.review.proposals import OpenProposal
from memtui.review.upkeep_row import UpkeepRow
from memtui.ui.hints import with_keys
from memtui.ui.lines import Line, excerpt, fit, joined
from memtui.ui.pages.change import change_page
from memtui.ui.pages.entry import age_of, entry_page
from memtui.ui.pages.group import action_page, group_page
from memtui.ui.pages.page import Page
from memtui.ui.pages.proposal import proposal_page
from memtui.ui.state import State
from memtui.ui.tabs import Row
from memtui.ui.widgets.canvas import Canvas

_ROWS_ABOVE = 3


class DetailPane(Canvas):
    def __init__(self, state: State) -> None:
        super().__init__(state, "detail")
        self.held: TrackedEntry | Group | None = None
        """Shown in place of the cursor's row, beside an open editor."""
        self._page = Page([], ())
        self._page_for: tuple[object, ...] = ()

    @property
    def _height(self) -> int:
        return max(self.place.height - 2, 1)

    @property
    def page(self) -> Page:
        state = self.state
        row = self.held or state.row
        member = state.member if state.group and not self.held else None
        # The preview's answer comes often, and only a single entry's page tells of it.
        answer = None if state.stops else state.answer
        wanted_for = (row, state.overview, answer, state.colours)
        plain = (member, self.place.size, len(state.revealed), state.filter)
        if (key := (*map(id, wanted_for), *plain)) != self._page_for[1:]:
            self._page, self._page_for = self._make_page(row, member), (wanted_for, *key)
        return self._page

    def _make_page(self, row: Row | None, member: int | None) -> Page:
        state, width = self.state, max(self.place.width - 4, 8)
        if isinstance(row, InboxChange):
            if row.paths:
                return change_page(state, row, width, self._height)
            return entry_page(state, row.entries[0], width)
        if isinstance(row, TrackedEntry):
            return entry_page(state, row, width)
        if isinstance(row, OpenProposal):
            return proposal_page(state, row, width)
        if isinstance(row, UpkeepRow):
            from memtui.ui.pages.upkeep import upkeep_page  # The remedies would delay the first frame.

            return upkeep_page(state, row, width)
        if isinstance(row, Group):
            return group_page(state, row, width, member)
        return action_page(state, row, width) if row else Page([], ())

    def draw(self, width: int, height: int) -> list[Line]:
        state, colours, page, rows = self.state, self.state.colours, self.page, height - 2
        if state.stop_is_sought:
            state.stop_is_sought = False
            self._bring_into_view()
        state.detail_scroll = top = max(0, page.length_up_to(max(state.detail_scroll, 0) + rows) - rows)
        stops = () if self.held else state.stops
        current = state.stop if len(stops) > 1 else -1
        body = [
            fit([("▌", colours.key) if row.stop == current else (" ", None), *row.line], width - 2)
            for row in page.rows(top, top + rows)
        ]
        foot: Line = []
        if page.length_up_to(top + rows + 1) > top + rows:
            foot = with_keys(state, "↓ more: pgdn" if self.held else "↓ more: {read_on}", colours.warn)
        elif top:
            foot = with_keys(state, "↑ pgup" if self.held else "↑ {read_back}", colours.muted)
        corner: Line = [(self._position(), colours.muted)] if len(stops) > 1 else []
        return self.framed(body, (width, height), page.title, corner, foot, caption=self._caption())

    def _position(self) -> str:
        state = self.state
        lost = sum(stop.lost is not None for stop in state.stops)
        if state.stop < lost:
            return f"lost {state.stop + 1:,} of {lost:,}"
        return f"change {state.stop - lost + 1:,} of {len(state.stops) - lost:,}"

    def _caption(self) -> Line:
        """Return the file and line of the current change, its state and its age."""
        state, stop = self.state, self.state.current_stop
        if self.held or not stop or not state.tracked:
            return []
        line = f":{stop.hunk.new_start + 1}" if stop.file.status in ("changed", "renamed") else ""
        facts = (
            excerpt(os.path.basename(stop.file.path)) + line,
            stop.file.status,
            age_of(state, state.tracked),
        )
        return joined(([(fact, state.colours.muted)] for fact in facts if fact), (" · ", state.colours.muted))

    def next_change(self) -> bool:
        """Show more of this change, or else the next. Return False at the end of the page."""
        state, bottom = self.state, self.state.detail_scroll + self._height
        below, stop = next(self.page.stops_from(bottom), (0, -1))
        if stop == state.stop:
            state.detail_scroll = below - min(2, self._height // 4)
        elif state.stop + 1 < len(state.stops):
            state.stop += 1
            self._bring_into_view()
        else:
            return False
        return True

    def previous_change(self) -> bool:
        state = self.state
        rows = self.page.rows_of(state.stop, 1)
        if rows and rows.start < state.detail_scroll:
            state.detail_scroll = max(
                rows.start - self._margin, state.detail_scroll - max(self._height - 2, 1)
            )
        elif state.stop:
            state.stop -= 1
            self._bring_into_view()
        else:
            return False
        return True

    @property
    def _margin(self) -> int:
        return min(_ROWS_ABOVE, self._height // 4)

    def _bring_into_view(self) -> None:
        state = self.state
        rows = self.page.rows_of(state.stop, self._height + 1)
        if rows and (rows.start < state.detail_scroll or rows.stop > state.detail_scroll + self._height):
            spare = self._height - len(rows)
            above = min(spare, self._margin) if spare >= 0 else self._margin
            state.detail_scroll = (
                max(rows.start - above, 0) if state.stop or rows.start > self._height // 2 else 0
            )

    def scroll_by(self, lines: int) -> None:
        """Scroll. If the current change leaves the view, the nearest one in view takes its place."""
        state, height = self.state, self._height
        state.detail_scroll = top = max(
            0, self.page.length_up_to(max(state.detail_scroll + lines, 0) + height) - height
        )
        in_view = [row.stop for row in self.page.rows(top, top + height) if row.stop is not None]
        if in_view and not self.held:
            state.stop = min(max(state.stop, in_view[0]), in_view[-1])
        self.redraw()

    def on_mouse_scroll_down(self) -> None:
        self.scroll_by(2)

    def on_mouse_scroll_up(self) -> None:
        self.scroll_by(-2)
