"""Handing a key to the focused text field, and waiting until it has been taken."""

from __future__ import annotations

from textual import events
from textual.app import App
from textual.widgets import Input, TextArea

from memtui.ui.placeholders import without_unseen


async def pass_to_field(app: App[None], event: events.Key | events.Paste) -> None:
    """Textual would let a typed letter overtake an earlier Backspace, which has further to travel."""
    field = app.focused
    if not isinstance(field, Input | TextArea):
        app.screen.focus_next()
    elif isinstance(event, events.Paste):
        text = event.text.replace("\r\n", "\n").replace("\r", "\n")
        _insert(field, without_unseen(text if isinstance(field, TextArea) else " ".join(text.split())))
    elif event.is_printable and event.character and not event.key.startswith("alt+"):
        _insert(field, event.character)
    elif event.key == "enter":
        _insert(field, "\n") if isinstance(field, TextArea) else app.screen.focus_next()
    elif event.key in ("tab", "shift+tab"):
        app.screen.focus_next() if event.key == "tab" else app.screen.focus_previous()
    elif (bound := app.screen.active_bindings.get(event.key)) and bound.node is field:
        await app.run_action(bound.binding.action, field)


def _insert(field: Input | TextArea, text: str) -> None:
    if isinstance(field, TextArea):
        field.move_cursor(field.replace(text, *field.selection, maintain_selection_offset=False).end_location)
    else:
        field.replace(text, *field.selection)
