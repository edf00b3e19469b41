"""A one-line text field."""

from __future__ import annotations

from textual.widgets import Input


def line_input(value: str = "", id: str | None = None, placeholder: str = "") -> Input:
    field = Input(value, placeholder, id=id, compact=True, select_on_focus=False)
    field.cursor_blink = False  # A blinking cursor writes to the terminal for ever.
    return field
