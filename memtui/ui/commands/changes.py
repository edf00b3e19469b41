"""The keys that go from change to change in the inbox."""

from __future__ import annotations

from memtui.ui.window import Window


async def next_change(ui: Window) -> None:
    state = ui.state
    if ui.main.detail.next_change():
        return
    if state.cursor + 1 < len(state.rows):
        state.move_to(state.cursor + 1)
    else:
        ui.say("That was the last change")


async def previous_change(ui: Window) -> None:
    state = ui.state
    if not ui.main.detail.previous_change() and state.cursor:
        state.move_to(state.cursor - 1)
        state.stop, state.stop_is_sought = max(len(state.stops) - 1, 0), True
