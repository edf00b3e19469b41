"""The Textual app. It builds the window, chooses the theme, and passes on keys and clicks."""

from __future__ import annotations

import os
from functools import partial
from pathlib import Path

from textual import events, on
from textual.app import App

from memtui.core import Core
from memtui.detectors.mask import masked
from memtui.errors import Unreadable
from memtui.ledger import unsaved
from memtui.review.overview import opening_overview
from memtui.settings import settings_path
from memtui.text.safe import visible
from memtui.ui import colours
from memtui.ui.command_table import keymap_with
from memtui.ui.commands.route import take_click, take_input
from memtui.ui.screens.main import MainScreen
from memtui.ui.signals import end_on_signals
from memtui.ui.state import LeftText, State
from memtui.ui.widgets.canvas import Clicked
from memtui.ui.window import Window

_PACKAGE = Path(__file__).resolve().parents[1]
# Inside the package in a wheel, and beside it in a checkout.
_STYLES = _PACKAGE / "styles" if (_PACKAGE / "styles").is_dir() else _PACKAGE.parent / "styles"


class MemtuiApp(App[None], inherit_bindings=False):
    CSS_PATH = _STYLES / "app.tcss"
    ENABLE_COMMAND_PALETTE = False
    TITLE = "memtui"

    def __init__(self, core: Core, reveal: bool = False) -> None:
        keys = keymap_with(core.settings.keys)
        # Otherwise NO_COLOR turns the terminal's own colours into greys: black on black.
        super().__init__(ansi_color=True if "NO_COLOR" in os.environ else None)
        self._choose_theme(core.settings.theme)
        self.state = State(
            core, opening_overview(core.workspace, core.queues()), keys, self._colours(), reveal
        )
        self.state.list_rows()
        self.state.notices = core.workspace.take_notices()
        if left := unsaved.abandoned(self.state.queues.open_stores):
            self.state.left = (LeftText(*left),)
        self.window = Window(self, self.state)
        self.main, self.faults = self.window.main, self.window.faults

    def get_default_screen(self) -> MainScreen:
        return self.main

    def _choose_theme(self, chosen: str | None) -> None:
        self.register_theme(colours.DARK)
        self.register_theme(colours.LIGHT)
        term = os.environ.get("TERM", "")
        few_colours = self.no_color or not (
            os.environ.get("COLORTERM") or "256" in term or term.endswith(("direct", "kitty", "ghostty"))
        )
        name = colours.theme_name(chosen, os.environ, few_colours)
        if name not in self.available_themes:
            known = ", ".join(("dark", "light", "terminal", *self.available_themes))
            raise Unreadable(settings_path(), f"there is no theme {chosen!r}; it takes {known}")
        self.theme = self._styled_for = name
        self.stylesheet.set_variables(self.get_css_variables())

    def refresh_css(self, animate: bool = True) -> None:
        """Restyle only for a new theme. Textual would parse the style sheets twice at start-up."""
        if self.theme != self._styled_for:
            self._styled_for = self.theme
            super().refresh_css(animate)

    def _colours(self) -> colours.Colours:
        return colours.Colours.of(self.current_theme, self.theme_variables)

    def on_mount(self) -> None:
        self.window.attach_to_loop()
        if not self.is_headless:
            end_on_signals(partial(self.window.from_thread, self.exit))
        self.theme_changed_signal.subscribe(self, self._recolour)

    def on_ready(self) -> None:
        self.call_after_refresh(self.window.watcher.start)

    def on_unmount(self) -> None:
        self.window.preview.worker.stop()
        self.window.watcher.stop()

    def _recolour(self, _: object) -> None:
        if (chosen := self._colours()) != self.state.colours:
            self.state.colours = chosen
            for canvas in self.main.canvases:
                canvas.invalidate()

    def _fatal_error(self) -> None:
        """Print a masked traceback. Textual's own has the local variables, and so any secret in them."""
        import traceback

        from rich.text import Text

        self.panic(Text(visible(masked(traceback.format_exc()))))

    async def on_event(self, event: events.Event) -> None:
        """Take keys one after the other, so that typing ahead over a slow link is safe."""
        if isinstance(event, events.Key | events.Paste) and not event.is_forwarded:
            self.app_focus, self.state.touched, self.state.message = True, True, None
            await self.window.guarded(take_input(self.window, event))
        else:
            await super().on_event(event)

    @on(Clicked)
    async def _take_click(self, message: Clicked) -> None:
        message.stop()
        await take_click(self.window, message)
