"""The main screen: the bars, and between them the panes."""

from __future__ import annotations

from textual.app import ComposeResult
from textual.containers import Container
from textual.geometry import Region
from textual.screen import Screen
from textual.widget import Widget

from memtui.ui.screens.arrangement import Arrangement, arrange
from memtui.ui.state import State
from memtui.ui.widgets.banner import Banner
from memtui.ui.widgets.bars import KeyBar, TabBar, TitleBar
from memtui.ui.widgets.detail_pane import DetailPane
from memtui.ui.widgets.list_pane import ListPane
from memtui.ui.widgets.reader_pane import ReaderPane
from memtui.ui.widgets.recall_pane import RecallPane
from memtui.ui.widgets.status_bar import StatusBar


class _Box(Container):
    BLANK = True  # Its children cover it, so it need not be rendered for every frame.


class MainScreen(Screen[None]):
    AUTO_FOCUS = ""

    def __init__(self, state: State) -> None:
        super().__init__(id="_default")
        self._state = state
        self.listing, self.detail, self.recall = ListPane(state), DetailPane(state), RecallPane(state)
        self.reader = ReaderPane(state)
        self.recall_box, self.editor_box = _Box(self.recall, id="recall"), _Box(id="editor-box")
        self._title, self._tabs, self._banner = TitleBar(state), TabBar(state), Banner(state)
        self.status, self.footer = StatusBar(state), KeyBar(state)
        self.canvases = (
            *(self._title, self._tabs, self._banner),
            *(self.listing, self.detail, self.recall, self.reader),
            *(self.status, self.footer),
        )
        self._arranged: Arrangement | None = None

    def compose(self) -> ComposeResult:
        self.redraw()
        yield from (self._title, self._tabs, self._banner)
        yield _Box(self.listing, self.detail, self.recall_box, self.editor_box, self.reader, id="panes")
        yield from (self.status, self.footer)

    def on_resize(self) -> None:
        self.redraw()

    async def take_out(self, widget: Widget) -> None:
        """Remove a widget and lay out at once, or a dialog that opened next would draw it behind itself."""
        await widget.remove()
        self._refresh_layout()

    def redraw(self) -> None:
        self._arrange()
        for canvas in self.canvases:
            canvas.redraw()

    def _arrange(self) -> None:
        state, window = self._state, self.app.size
        has_bars = not state.reading or state.mode == "editor"
        self._title.display = self._tabs.display = has_bars
        status_rows = 1 if state.mode == "filter" else self.status.measure()
        height = window.height - 2 * has_bars - self._banner.measure() - status_rows - 1
        whole = Region(0, 0, window.width, max(height, 0))
        panes = arrange(state, whole, self.listing.line_count, self.detail.held is not None)
        if panes == self._arranged:
            return
        self._arranged = panes
        self.status.shows_budget = not (panes.recall or panes.reader)
        self.listing.is_open_below = self.detail.is_open_above = bool(
            panes.listing and panes.detail and panes.listing.bottom == panes.detail.y
        )
        self.listing.place, self.detail.place, self.reader.place = panes.listing, panes.detail, panes.reader
        for widget, region in (
            (self.listing, panes.listing),
            (self.detail, panes.detail),
            (self.recall_box, panes.recall),
            (self.editor_box, panes.editor),
            (self.reader, panes.reader),
        ):
            widget.display = bool(region)
            widget.styles.offset = region.offset
            widget.styles.width, widget.styles.height = region.size
