"""What a command works with: the state, the screen, the threads, and ways to speak to the person."""

from __future__ import annotations

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from contextvars import copy_context
from functools import partial
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Literal, NamedTuple

from textual.app import App, SuspendNotSupported

from memtui.errors import MemtuiError, Refused
from memtui.review.overview import Overview
from memtui.text.safe import one_line
from memtui.ui.command_table import COMMANDS
from memtui.ui.names import refusal_in_words
from memtui.ui.preview import LivePreview
from memtui.ui.screens.main import MainScreen
from memtui.ui.screens.picker import Option, Picker
from memtui.ui.state import Message, State
from memtui.watcher import Watcher

if TYPE_CHECKING:
    from textual.widgets import Input

    from memtui.ui.editor_text import EditorText
    from memtui.ui.widgets.editor import InlineEditor


class OpenEditor(NamedTuple):
    draft: EditorText
    widget: InlineEditor


class Window:
    def __init__(self, app: App[None], state: State) -> None:
        self.app, self.state = app, state
        self.main = MainScreen(state)
        self.faults: list[Exception] = []
        self.preview = LivePreview(state, self.from_thread, self.fault_from_thread, self._show_answer)
        self.watcher = Watcher(
            state.core,
            partial(self.from_thread, self._show),
            partial(self.from_thread, self._progress),
            self.fault_from_thread,
        )
        self.field: Input | None = None
        """The filter or the recall query, while it is typed."""
        self.editor: OpenEditor | None = None
        self.saving = False
        self._opened = asyncio.Event()

    def attach_to_loop(self) -> None:
        self._event_loop, self._context_of_app = asyncio.get_running_loop(), copy_context()

    async def wait_for_all_entries(self) -> None:
        """A key such as "approve all" must not act on the part of a store that the first frame has."""
        if self.state.overview.is_partial:
            self.watcher.start()  # A key typed ahead can come before the first frame.
            await self._opened.wait()

    async def run_command(self, name: str) -> None:
        command = COMMANDS[name]
        if command.obstacle and (reason := command.obstacle(self.state)):
            raise Refused(reason)
        await resolve_name(command.handler)(self, *command.arguments)

    def _show_answer(self, is_newest: bool) -> None:
        self.main.recall.redraw()
        self.main.status.redraw()
        if is_newest:
            self.main.detail.redraw()

    def sync(self) -> None:
        """Bring the screen and the preview up to date with the state."""
        self.preview.update()
        self.main.redraw()

    def from_thread(self, callback: Callable[..., None], *arguments: object) -> None:
        """Run `callback` on the event loop. The app's own queue would wait while a key's action runs."""
        with suppress(RuntimeError):  # The loop has closed: the app is gone.
            self._event_loop.call_soon_threadsafe(
                self._if_running, callback, arguments, context=self._context_of_app
            )

    def _if_running(self, callback: Callable[..., None], arguments: tuple[object, ...]) -> None:
        if self.app.is_running and self.main.is_attached:
            try:
                callback(*arguments)
            except Exception as fault:
                self._fault(fault)

    def fault_from_thread(self, fault: Exception) -> None:
        self.from_thread(self._fault, fault)

    def _fault(self, fault: Exception) -> None:
        """Show an error in the status bar. Raising it could cost the person an open editor."""
        self._opened.set()  # No key may wait for an overview that is not coming.
        if not isinstance(fault, MemtuiError | OSError):
            self.faults.append(fault)
            fault = MemtuiError(f"memtui has a fault here: {type(fault).__name__}: {fault}")
        said = str(fault).replace(f"{Path.home()}/", "~/")
        self.say(refusal_in_words(self.state, said) if isinstance(fault, Refused) else said, "bad")

    def _show(self, overview: Overview, by_person: bool) -> None:
        self._opened.set()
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
        self.main.redraw()

    def short_path(self, path: Path) -> str:
        for root, name in ((self.state.core.workspace.places.cwd, "."), (Path.home(), "~")):
            if path.is_relative_to(root) and root.parent != root:
                return one_line(f"{name}/{path.relative_to(root)}")
        return one_line(str(path))

    async def guarded(self, work: Awaitable[object]) -> None:
        try:
            await work
        except Exception as fault:
            self._fault(fault)
        self.sync()

    async def pick(
        self,
        heading: str,
        choices: Sequence[Option],
        intro: str | None = None,
        searchable: bool = False,
        search_in: Sequence[Option] = (),
    ) -> None:
        if isinstance(self.app.screen, Picker):  # Two clicks that came together would open two.
            return
        lead = [Option([(one_line(intro) + "\n", None)])] if intro else []
        picker = Picker(
            self.state, heading, self._guard([*lead, *choices]), searchable, self._guard(search_in)
        )
        await self.app.push_screen(picker)
        picker.set_focus(picker.field)

    def _guard(self, choices: Sequence[Option]) -> list[Option]:
        return [
            choice._replace(run=partial(self._run_choice, choice.run)) if choice.run else choice
            for choice in choices
        ]

    async def _run_choice(self, run: Callable[[], Awaitable[object]]) -> None:
        await self.guarded(run())

    def run_outside(self, program: Callable[[], str | None]) -> str | None:
        """Hand the terminal to another program."""
        try:
            with self.app.suspend():
                return program()
        except SuspendNotSupported:  # There is no terminal to hand over.
            return program()
