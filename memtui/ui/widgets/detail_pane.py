"""The pane beside the list: the row under the cursor, in full."""

from __future__ import annotations

from memtui.ledger.journal import PastAction
from memtui.ledger.states import TrackedEntry
from memtui.review.groups import Group
from memtui.text.plural import counted
from memtui.ui.hints import with_keys
from memtui.ui.lines import Line
from memtui.ui.state import State
from memtui.ui.widgets.canvas import Canvas, padded
from memtui.ui.widgets.entry_detail import entry_lines, entry_title
from memtui.ui.widgets.group_detail import action_lines, group_lines


class DetailPane(Canvas):
    def __init__(self, state: State) -> None:
        super().__init__(state, "detail")
        self.held: TrackedEntry | Group | None = None
        """Shown in place of the cursor's row, beside an open editor."""
        self._content: tuple[Line, list[Line]] = ([], [])
        self._content_for: tuple[object, ...] = ()

    def draw(self, width: int, height: int) -> list[Line]:
        state, page = self.state, height - 2
        row = self.held or state.row
        member = state.member if state.group and not self.held else None
        wanted_for = (row, member, width, state.overview, state.answer, state.colours, len(state.revealed))
        if list(map(id, wanted_for)) != list(map(id, self._content_for)):
            self._content, self._content_for = self._describe(row, member, width - 4), wanted_for
        title, lines = self._content
        state.detail_scroll = top = max(0, min(state.detail_scroll, len(lines) - page))
        foot: Line = []
        if (below := len(lines) - top - page) > 0:
            key = "pgdn" if self.held else "{read_on}"
            foot = with_keys(state, f"↓ {counted(below, 'more line')}: {key}", state.colours.warn)
        elif top:
            foot = with_keys(state, "↑ pgup" if self.held else "↑ {read_back}", state.colours.muted)
        return self.framed(padded(lines[top : top + page], width), (width, height), title, foot=foot)

    def _describe(
        self, row: TrackedEntry | Group | PastAction | None, member: int | None, width: int
    ) -> tuple[Line, list[Line]]:
        state, strong = self.state, self.state.colours.strong
        if isinstance(row, TrackedEntry):
            return entry_title(state, row), entry_lines(state, row, width)
        if isinstance(row, Group):
            title = "Conflict" if row.why else f"{len(row.entries):,} entries say the same"
            return [("To merge" if self.held else title, strong)], group_lines(state, row, width, member)
        if isinstance(row, PastAction):
            return [(f"Action {row.number}", strong)], action_lines(state, row, width)
        return [], []

    def scroll_by(self, lines: int) -> None:
        self.state.detail_scroll += lines
        self.redraw()

    def on_mouse_scroll_down(self) -> None:
        self.scroll_by(2)

    def on_mouse_scroll_up(self) -> None:
        self.scroll_by(-2)
