"""The app: routes keys and clicks to commands, and keeps the screen in step."""

from __future__ import annotations

import asyncio
import os
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from contextvars import copy_context
from functools import cached_property, partial
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from textual import events
from textual.app import App, SuspendNotSupported
from textual.message import Message as TextualMessage

from memtui.core import Core
from memtui.detectors.mask import masked
from memtui.errors import MemtuiError, Refused, Unreadable
from memtui.ledger import unsaved
from memtui.review.overview import Overview, opening_overview
from memtui.settings import settings_path
from memtui.text.safe import one_line, visible
from memtui.ui import colours
from memtui.ui.chrome import CommandClicked
from memtui.ui.commands import COMMANDS, Keymap
from memtui.ui.ending import end_on_signals
from memtui.ui.list_pane import RowClicked
from memtui.ui.main_screen import MainScreen
from memtui.ui.picker import Choice, Picker
from memtui.ui.previewing import Previewing
from memtui.ui.recall_pane import HitClicked
from memtui.ui.state import LeftText, Message, State
from memtui.ui.typing_in import TypingIn
from memtui.watcher import Watcher

if TYPE_CHECKING:
    from memtui.ui.acting import Acting
    from memtui.ui.editing import Editing


_PACKAGE = Path(__file__).resolve().parents[1]
# Inside the package in a wheel, and beside it in a checkout.
_STYLES = _PACKAGE / "styles" if (_PACKAGE / "styles").is_dir() else _PACKAGE.parent / "styles"


class MemtuiApp(App[None], inherit_bindings=False):
    CSS_PATH = _STYLES / "app.tcss"
    ENABLE_COMMAND_PALETTE = False
    TITLE = "memtui"

    def __init__(self, core: Core, reveal: bool = False) -> None:
        keys = Keymap(core.settings.keys)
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
        self.faults: list[Exception] = []
        self.main = MainScreen(self.state)
        self.previewing, self.typing = Previewing(self), TypingIn(self)
        self.background = Watcher(
            core,
            partial(self.from_thread, self._show),
            partial(self.from_thread, self._progress),
            self.fault_from_thread,
        )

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
        """Textual would parse every style sheet a second time before the first frame."""
        if self.theme != self._styled_for:
            self._styled_for = self.theme
            super().refresh_css(animate)

    def _colours(self) -> colours.Colours:
        return colours.Colours.of(self.current_theme, self.theme_variables)

    def on_mount(self) -> None:
        self._event_loop, self._context_of_app = asyncio.get_running_loop(), copy_context()
        if not self.is_headless:
            end_on_signals(partial(self.from_thread, self.exit))
        self.theme_changed_signal.subscribe(self, self._recolour)

    def on_ready(self) -> None:
        self.call_after_refresh(self.background.start)

    def on_unmount(self) -> None:
        self.previewing.worker.stop()
        self.background.stop()

    def _recolour(self, _: object) -> None:
        if (chosen := self._colours()) != self.state.colours:
            self.state.colours = chosen
            for canvas in self.main.canvases:
                canvas.invalidate()

    def sync(self) -> None:
        """Bring the screen and the preview up to date with the state."""
        self.previewing.update()
        self.main.redraw()

    def from_thread(self, callback: Callable[..., None], *arguments: object) -> None:
        """Not by way of the app's message queue, which waits while a key's action runs."""
        with suppress(RuntimeError):  # The loop has closed: the app is gone.
            self._event_loop.call_soon_threadsafe(
                self._if_running, callback, arguments, context=self._context_of_app
            )

    def _if_running(self, callback: Callable[..., None], arguments: tuple[object, ...]) -> None:
        if self.is_running and self.main.is_attached:
            try:
                callback(*arguments)
            except Exception as fault:
                self._fault(fault)

    def fault_from_thread(self, fault: Exception) -> None:
        self.from_thread(self._fault, fault)

    def _fault(self, fault: Exception) -> None:
        """A fault of memtui's own must not cost the person an open editor, so it is told and not raised."""
        if not isinstance(fault, MemtuiError | OSError):
            self.faults.append(fault)
            fault = MemtuiError(f"memtui has a fault here: {type(fault).__name__}: {fault}")
        self.say(str(fault).replace(f"{Path.home()}/", "~/"), "bad")

    def _fatal_error(self) -> None:
        """Textual's own report prints local variables, and with them any secret in a memory."""
        import traceback

        from rich.text import Text

        self.panic(Text(visible(masked(traceback.format_exc()))))

    def _show(self, overview: Overview, by_person: bool) -> None:
        self.state.show(overview, by_person)
        self.state.notices += self.state.core.workspace.take_notices()
        self.sync()

    def _progress(self, step: str) -> None:
        self.state.progress = step
        self.main.status.redraw()

    def say(
        self, text: str, tone: Literal["good", "plain", "bad"] = "plain", remarks: Sequence[str] = ()
    ) -> None:
        self.state.message = Message(text[:1].upper() + text[1:] if tone == "good" else text, tone, remarks)
        self.main.status.redraw()

    def short_path(self, path: Path) -> str:
        for root, name in ((self.state.core.workspace.places.cwd, "."), (Path.home(), "~")):
            if path.is_relative_to(root) and root.parent != root:
                return one_line(f"{name}/{path.relative_to(root)}")
        return one_line(str(path))

    async def on_event(self, event: events.Event) -> None:
        """Keys are dealt with here, one after the other, so that typing ahead over a slow link is safe."""
        if isinstance(event, events.Key | events.Paste) and not event.is_forwarded:
            self.app_focus, self.state.touched, self.state.message = True, True, None
            await self._guarded(self._take_input(event))
        else:
            await super().on_event(event)

    async def _guarded(self, work: Awaitable[object]) -> None:
        try:
            await work
        except Exception as fault:
            self._fault(fault)
        self.sync()

    async def _take_input(self, event: events.Key | events.Paste) -> None:
        key, character = (event.key, event.character) if isinstance(event, events.Key) else ("", None)
        mode, in_dialog = self.state.mode, isinstance(self.screen, Picker)
        if key.startswith("alt+") and character and (in_dialog or mode in ("filter", "recall")):
            key, character = "escape", None  # Escape, with the next key hard on its heels.
        if key == "ctrl+q":
            self.exit()
        elif isinstance(self.screen, Picker):
            if not await self.screen.take_key(key, character):
                await self._pass_to_field(event)
        elif mode == "list":
            for command in self.state.keys.commands_for(key, character):
                await self.run_command(command.name)
        elif not await (self.editing if mode == "editor" else self.typing).take_key(key):
            await self._pass_to_field(event)
            (self.editing if mode == "editor" else self.typing).typed()

    async def _pass_to_field(self, event: events.Key | events.Paste) -> None:
        from memtui.ui.keys import pass_to_field  # With TextArea, too slow for the first frame.

        await pass_to_field(self, event)

    @cached_property
    def acting(self) -> Acting:
        from memtui.ui.acting import Acting

        return Acting(self)

    @cached_property
    def editing(self) -> Editing:
        from memtui.ui.editing import Editing

        return Editing(self)

    async def run_command(self, name: str) -> None:
        command = COMMANDS[name]
        if command.obstacle and (reason := command.obstacle(self.state)):
            raise Refused(reason)
        if name.startswith("tab_"):
            return await self._handler("tab")(int(name[-1]))
        await self._handler(name)()
        return None

    def _handler(self, name: str) -> Callable[..., Awaitable[None]]:
        """The method of that name. Each group of commands is imported when first needed."""
        groups: tuple[Callable[[], Any], ...] = (
            lambda: import_module("memtui.ui.browsing").Browsing(self),
            lambda: self.typing,
            lambda: import_module("memtui.ui.menus").Menus(self),
            lambda: import_module("memtui.ui.deciding").Deciding(self),
            lambda: self.editing,
        )
        handler: Callable[..., Awaitable[None]] = next(
            filter(None, (getattr(group(), name, None) for group in groups))
        )
        return handler

    async def pick(
        self, heading: str, choices: Sequence[Choice], intro: str | None = None, searchable: bool = False
    ) -> None:
        guarded = [
            choice._replace(run=partial(self._run_choice, choice.run)) if choice.run else choice
            for choice in choices
        ]
        lead = [Choice([(one_line(intro) + "\n", None)])] if intro else []
        picker = Picker(self.state, heading, [*lead, *guarded], searchable)
        await self.push_screen(picker)
        picker.set_focus(picker.field)

    async def _run_choice(self, run: Callable[[], Awaitable[object]]) -> None:
        await self._guarded(run())

    def run_outside(self, program: Callable[[], str | None]) -> str | None:
        """Hand the terminal to another program."""
        try:
            with self.suspend():
                return program()
        except SuspendNotSupported:  # There is no terminal to hand over.
            return program()

    def discard_latest_unsaved_edit(self) -> None:
        """The newest."""
        if self.state.left and (file := self.state.left[-1].file):
            unsaved.discard_unsaved(file)
        self.state.left = self.state.left[:-1]

    async def on_command_clicked(self, message: CommandClicked) -> None:
        await self._clicked(message, partial(self.run_command, message.name))

    async def on_row_clicked(self, message: RowClicked) -> None:
        async def go() -> None:
            self.state.move_to(message.index)

        await self._clicked(message, go)

    async def on_hit_clicked(self, message: HitClicked) -> None:
        await self._clicked(
            message,
            self.typing.recall if message.index < 0 else partial(self.typing.go_to_hit, message.index),
        )

    async def _clicked(self, message: TextualMessage, run: Callable[[], Awaitable[None]]) -> None:
        message.stop()
        if self.state.mode != "editor":
            self.state.touched, self.state.message = True, None
            await self.typing.leave()
            await self._guarded(run())
