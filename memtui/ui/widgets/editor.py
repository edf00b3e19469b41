"""The inline editor: the text, and a line for each other part that the store lets a person set."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from textual import events
from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical
from textual.content import Content
from textual.suggester import SuggestFromList
from textual.widgets import Input, Label, TextArea

from memtui.text.safe import one_line
from memtui.ui.widgets.line_input import line_input


class InlineEditor(Vertical):
    def __init__(
        self, heading: str, text: str, values: Mapping[str, str], types: Sequence[str], line: int | None
    ) -> None:
        """The cursor starts on `line`, or else at the end."""
        super().__init__(id="editor")
        self._line = line
        self.border_title = Content(one_line(heading))
        self.area = TextArea(text, compact=True, highlight_cursor_line=False)
        self.area.cursor_blink = False
        self._fields = {name: line_input(value) for name, value in values.items()}
        if field := self._fields.get("type"):
            field.suggester = SuggestFromList(types)
            field.placeholder = ", ".join(types)

    def compose(self) -> ComposeResult:
        yield self.area
        for name, field in self._fields.items():
            yield Horizontal(Label(Content(one_line(name))), field)

    def on_mount(self) -> None:
        if self._line is None:
            self.area.move_cursor(self.area.document.end)
        else:
            self.area.move_cursor((max(0, min(self._line, self.area.document.line_count - 1)), 0))
            self.call_after_refresh(self.area.scroll_cursor_visible, center=True)

    def on_click(self, event: events.Click) -> None:
        if isinstance(event.widget, Label) and event.widget.parent:
            event.widget.parent.query_one(Input).focus()

    @property
    def values(self) -> dict[str, str]:
        return {name: field.value for name, field in self._fields.items()}
