"""Sends each key or click to the dialog, the text field or the command that it is for.

The handlers are imported late: with the actions and the text area they would delay the first frame.
"""

from __future__ import annotations

from textual import events

from memtui.ui.command_table import COMMANDS
from memtui.ui.keymap import key_name
from memtui.ui.screens.picker import Picker
from memtui.ui.widgets.bars import CommandClicked
from memtui.ui.widgets.canvas import Clicked
from memtui.ui.widgets.list_pane import RowClicked
from memtui.ui.widgets.recall_pane import HitClicked
from memtui.ui.window import Window


async def take_input(ui: Window, event: events.Key | events.Paste) -> None:
    await ui.wait_for_all_entries()
    key, character = (event.key, event.character) if isinstance(event, events.Key) else ("", None)
    mode, screen = ui.state.mode, ui.app.screen
    if key.startswith("alt+") and character and (isinstance(screen, Picker) or mode in ("filter", "recall")):
        key, character = "escape", None  # Escape, with the next key hard on its heels.
    if key == "ctrl+q":
        ui.app.exit()
    elif key == "ctrl+z" and mode != "editor" and "suspend" in ui.state.keys.commands_for(key, None):
        await ui.run_command("suspend")
    elif isinstance(screen, Picker):
        if not await screen.take_key(key, character):
            await _pass_to_field(ui, event)
    elif mode == "list":
        await _run_key(ui, key, character)
    elif mode == "editor":
        from memtui.ui.commands import edit

        if not await edit.take_key(ui, key):
            await _pass_to_field(ui, event)
            edit.typed(ui)
    else:
        from memtui.ui.commands import search

        if not await search.take_key(ui, key):
            await _pass_to_field(ui, event)
            search.typed(ui)


async def _run_key(ui: Window, key: str, character: str | None) -> None:
    keys = ui.state.keys
    if key.startswith("alt+") and not keys.commands_for(key, None):
        # Escape and a key in quick succession arrive as one key with alt, and stand for both.
        await _run_key(ui, "escape", None)
        key, ui.state.message = key.removeprefix("alt+"), None
    named = [COMMANDS[name] for name in keys.commands_for(key, character)]
    if command := next((each for each in named if each.applies(ui.state)), None):
        before = ui.state.position()
        await ui.run_command(command.name)
        if ui.state.position() == before and ui.app.screen is ui.main:
            ui.say(command.if_no_effect)
    elif named and ui.state.reading:
        ui.say(keys.fill("that key works in the list: {close_reader} closes the reader"))
    elif key:
        ui.say(f"{key_name(key, character)} does nothing here: {keys.key_of('help')} lists the keys")
    else:
        ui.say(keys.fill("there is no field to paste into: {new} writes a new memory"))


async def _pass_to_field(ui: Window, event: events.Key | events.Paste) -> None:
    from memtui.ui.widgets.field_keys import pass_to_field

    await pass_to_field(ui.app, event)


async def take_click(ui: Window, click: Clicked) -> None:
    if ui.state.mode != "editor":
        ui.state.touched, ui.state.message = True, None
        await ui.guarded(_follow_click(ui, click))


async def _follow_click(ui: Window, click: Clicked) -> None:
    from memtui.ui.commands import search

    await ui.wait_for_all_entries()
    await search.leave(ui)
    if isinstance(click, CommandClicked):
        await ui.run_command(click.name)
    elif isinstance(click, RowClicked):
        ui.state.move_to(click.index)
    elif isinstance(click, HitClicked):
        await (search.recall(ui) if click.index < 0 else search.go_to_hit(ui, click.index))
