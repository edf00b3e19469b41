"""The main screen, and how its panes share the window."""

from __future__ import annotations

from textual.app import ComposeResult
from textual.containers import Container
from textual.screen import Screen
from textual.widget import Widget

from memtui.ui.state import State
from memtui.ui.widgets.bars import Banner, KeyBar, StatusBar, TabBar, TitleBar
from memtui.ui.widgets.canvas import Canvas
from memtui.ui.widgets.detail_pane import DetailPane
from memtui.ui.widgets.list_pane import ListPane
from memtui.ui.widgets.recall_pane import RecallPane

_SIDE_BY_SIDE, _THREE_COLUMNS = 76, 170


class _Box(Container):
    BLANK = True  # Its children cover it, so it need not be rendered for every frame.


class MainScreen(Screen[None]):
    AUTO_FOCUS = ""

    def __init__(self, state: State) -> None:
        super().__init__(id="_default")
        self.listing, self.detail, self.recall = ListPane(state), DetailPane(state), RecallPane(state)
        self.body = _Box(self.listing, self.detail, id="body")
        self.recall_box = _Box(self.recall, id="recall")
        self._above: tuple[Canvas, ...] = (TitleBar(state), TabBar(state), Banner(state))
        self.status, self.footer = StatusBar(state), KeyBar(state)
        self.canvases = (*self._above, self.listing, self.detail, self.recall, self.status, self.footer)

    def compose(self) -> ComposeResult:
        self._arrange_for(self.app.size.width)
        self.redraw()
        yield from self._above
        yield _Box(self.body, self.recall_box, id="panes")
        yield self.status
        yield self.footer

    def on_resize(self) -> None:
        self._arrange_for(self.size.width)
        self.redraw()

    def _arrange_for(self, width: int) -> None:
        self.set_class(width < _SIDE_BY_SIDE, "narrow")
        self.set_class(width >= _THREE_COLUMNS, "wide")

    async def take_out(self, widget: Widget) -> None:
        """Laid out again at once: a dialog that opened next would draw the dead widget behind it."""
        await widget.remove()
        self._refresh_layout()

    def redraw(self) -> None:
        state = self.listing.state
        self.body.set_class(state.group is not None and state.mode != "editor", "groups")
        self.body.set_class(not (state.rows or state.filter) and state.mode != "editor", "empty")
        for canvas in self.canvases:
            canvas.redraw()
