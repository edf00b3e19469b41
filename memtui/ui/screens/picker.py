"""The one dialog: a list of choices that typing narrows. Help, the palette and every question use it."""

from __future__ import annotations

from collections.abc import Awaitable, Callable, Sequence
from typing import NamedTuple

from textual import events
from textual.app import ComposeResult
from textual.containers import Container
from textual.screen import ModalScreen
from textual.widgets import Input

from memtui.ui.keymap import key_name
from memtui.ui.lines import Line, fit, wrap
from memtui.ui.state import State
from memtui.ui.widgets.canvas import Canvas, highlighted, padded
from memtui.ui.widgets.line_input import line_input

_WIDEST = 84
_STEPS = {"down": 1, "up": -1, "tab": 1, "shift+tab": -1, "pagedown": 12, "pageup": -12}
_WAYS_OUT = ("escape", "ctrl+g", "ctrl+c")


class Option(NamedTuple):
    line: Line
    run: Callable[[], Awaitable[object]] | None = None
    """None: a line that is only read."""
    key: str = ""
    """Picks it at once, where there is no filter."""
    indent: int = 0


class _Sheet(Canvas):
    def __init__(self, state: State, picker: Picker) -> None:
        super().__init__(state)
        self._picker = picker
        self.top = 0
        self.follows_cursor = True
        self.choice_at: dict[int, int] = {}
        self.stray_key = ""

    def lines(self, width: int) -> list[tuple[int, Line]]:
        return [
            (index, line)
            for index, choice in enumerate(self._picker.shown)
            for line in wrap(choice.line, width - 5, choice.indent)
        ]

    def draw(self, width: int, height: int) -> list[Line]:
        picker, colours = self._picker, self.state.colours
        body = padded([[("› ", colours.key)]], width) if picker.field else []
        lines, page = self.lines(width), height - 2 - len(body)
        own = [at for at, (index, _) in enumerate(lines) if index == picker.cursor]
        if own and self.follows_cursor:
            self.top = max(min(self.top, own[0] - 1), own[-1] - page + 1)
        self.top = max(0, min(self.top, len(lines) - page))
        self.choice_at = {}
        for index, line in lines[self.top : self.top + page]:
            self.choice_at[len(body) + 1] = index
            chosen = index == picker.cursor
            line = fit([("▌ " if chosen else "  ", colours.key), *line], width - 2)
            body.append(highlighted(line, colours.cursor) if chosen else line)
        if not lines:
            body.append(fit([("  Nothing matches", colours.muted)], width - 2))
        keys = ("enter choose · " if picker.cursor is not None else "") + (
            "esc close" if picker.field else "esc or q close"
        )
        more = "↓ more · " if self.top + page < len(lines) else ""
        stray: Line = [(f"{self.stray_key} does nothing here · ", colours.warn)]
        return self.framed(
            body,
            (width, height),
            [(picker.heading, colours.strong)],
            foot=[*(stray if self.stray_key else ()), (more + keys, colours.muted)],
            active=True,
        )


class Picker(ModalScreen[None]):
    def __init__(
        self,
        state: State,
        heading: str,
        choices: Sequence[Option],
        searchable: bool = False,
        search_in: Sequence[Option] = (),
    ) -> None:
        """Typing searches the choices, or `search_in` if that is given."""
        super().__init__()
        self._searched = [choice for choice in search_in or choices if choice.run]
        self.heading = heading
        self._choices = self.shown = choices
        self.cursor = self._first()
        self.field = line_input(placeholder="type to search") if searchable else None
        self._sheet = _Sheet(state, self)
        self._box = Container(self._sheet, *([self.field] if self.field else []))

    def compose(self) -> ComposeResult:
        self.on_resize()
        yield self._box

    def on_resize(self) -> None:
        window = self.app.size
        self._box.styles.width = width = min(_WIDEST, window.width - 2)
        lines = sum(len(wrap(choice.line, width - 5, choice.indent)) for choice in self._choices)
        self._box.styles.height = min(lines + 2 + bool(self.field), window.height - 2)

    def _first(self) -> int | None:
        return next((at for at, choice in enumerate(self.shown) if choice.run), None)

    def narrow(self) -> None:
        words = self.field.value.casefold().split() if self.field else []
        texts = ((choice, "".join(text for text, _ in choice.line).casefold()) for choice in self._searched)
        found = [choice for choice, text in texts if all(word in text for word in words)]
        shown = found if words else self._choices
        if shown != self.shown:
            self.shown = shown
            self.cursor, self._sheet.top, self._sheet.follows_cursor = self._first(), 0, True
            self._sheet.redraw()

    def on_input_changed(self, event: Input.Changed) -> None:
        event.stop()
        self.narrow()

    async def take_key(self, key: str, character: str | None) -> bool:
        """False if the key is for the search field."""
        self.narrow()
        typed, self._sheet.stray_key = self.field and self.field.value, ""
        step = _STEPS.get(key) or (None if self.field else {"j": 1, "k": -1}.get(key))
        direct = next((choice for choice in self.shown if choice.key == key and not self.field), None)
        if direct or key == "enter":
            await self._pick(direct or (None if self.cursor is None else self.shown[self.cursor]))
        elif key in _WAYS_OUT or (key == "q" and not self.field) or (character == "?" and not typed):
            await self._pick(None)
        elif step:
            self._step(step)
        elif self.field:
            return False
        else:
            self._sheet.stray_key = key_name(key, character)
            self._sheet.redraw()
        return True

    def _step(self, step: int) -> None:
        """Move to another choice, or scroll where there is only text to read that way."""
        earlier = self.cursor
        if self.cursor is not None:
            runnable = [at for at, choice in enumerate(self.shown) if choice.run]
            self.cursor = runnable[max(0, min(runnable.index(self.cursor) + step, len(runnable) - 1))]
        self._sheet.follows_cursor = self.cursor != earlier
        if self.cursor == earlier:
            self._sheet.top += step
        self._sheet.redraw()

    async def _pick(self, choice: Option | None) -> None:
        if self.is_current:
            await self.app.pop_screen()
            if choice and choice.run:
                await choice.run()

    def on_click(self, event: events.Click) -> None:
        index = self._sheet.choice_at.get(event.screen_y - self._sheet.region.y)
        if event.widget is self:
            self.app.call_later(self._pick, None)
        elif index is not None and self.shown[index].run:
            self.app.call_later(self._pick, self.shown[index])

    def on_mouse_scroll_down(self) -> None:
        self._step(1)

    def on_mouse_scroll_up(self) -> None:
        self._step(-1)
