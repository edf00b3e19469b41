"""Moving about, selecting and copying: the commands that write nothing."""

from __future__ import annotations

import asyncio
import os

from memtui.detectors.mask import masked
from memtui.errors import Refused
from memtui.recall.answers import Question
from memtui.text.safe import visible
from memtui.ui.tabs import ALL, ORDERS, VIEWS, entries_of
from memtui.ui.window import Window


def _by(ui: Window, rows: int) -> None:
    ui.state.move_to(ui.state.cursor + rows)


async def down(ui: Window) -> None:
    _by(ui, 1)


async def up(ui: Window) -> None:
    _by(ui, -1)


async def page_down(ui: Window) -> None:
    _by(ui, ui.main.listing.page)


async def page_up(ui: Window) -> None:
    _by(ui, -ui.main.listing.page)


async def first(ui: Window) -> None:
    ui.state.move_to(0)


async def last(ui: Window) -> None:
    ui.state.move_to(len(ui.state.rows))


async def next_member(ui: Window) -> None:
    ui.state.choose_member(1)


async def previous_member(ui: Window) -> None:
    ui.state.choose_member(-1)


async def read_on(ui: Window) -> None:
    ui.main.detail.scroll_by(max(ui.main.detail.place.height - 4, 1))


async def read_back(ui: Window) -> None:
    ui.main.detail.scroll_by(-max(ui.main.detail.place.height - 4, 1))


async def tab(ui: Window, number: int) -> None:
    ui.state.switch(VIEWS[(number - 1) % len(VIEWS)])


async def next_tab(ui: Window) -> None:
    await tab(ui, VIEWS.index(ui.state.view) + 2)


async def previous_tab(ui: Window) -> None:
    await tab(ui, VIEWS.index(ui.state.view))


async def select(ui: Window) -> None:
    state = ui.state
    if not (entries := {tracked.ref: tracked for tracked in entries_of(state.row)}):
        raise Refused("only single entries can be selected")
    if entries.keys() <= state.selection.keys():
        state.selection = {ref: each for ref, each in state.selection.items() if ref not in entries}
    else:
        state.selection = {**state.selection, **entries}
    _by(ui, 1)


async def select_all(ui: Window) -> None:
    state = ui.state
    state.selection = (
        {} if state.selection else {each.ref: each for row in state.rows for each in entries_of(row)}
    )


async def sort(ui: Window) -> None:
    state, names = ui.state, list(ORDERS)
    if state.view is not ALL:
        state.switch(ALL)
    state.order = names[(names.index(state.order) + 1) % len(names)]
    state.cursor = 0
    state.list_rows()


async def clear(ui: Window) -> None:
    # Imported late, or the first key of all would wait for the actions to load.
    from memtui.ui.commands.search import set_filter, set_query

    state = ui.state
    if state.selection:
        state.selection.clear()
    elif state.filter:
        set_filter(ui, "")
    elif state.notices:
        state.notices.clear()
    elif state.question.query:
        set_query(ui, "")
    elif state.is_asking:
        state.question, state.days_ahead = Question(), 0
    else:
        state.discard_latest_unsaved_edit()


async def reveal(ui: Window) -> None:
    entries = ui.state.whole_targets
    ui.state.revealed ^= {tracked.entry.fingerprint for tracked in entries}
    ui.say(f"Any secrets in it are {'shown' if ui.state.is_all_revealed(entries) else 'masked'}")


def _copy_on_a_mac(text: str) -> bool:
    """Terminal.app ignores OSC 52. Over SSH, pbcopy would reach the wrong machine's clipboard."""
    import subprocess

    if "SSH_CONNECTION" in os.environ:
        return False
    environment = {**os.environ, "LC_ALL": "en_US.UTF-8"}
    try:
        subprocess.run(
            ["pbcopy"],
            input=text.encode(errors="replace"),
            env=environment,
            capture_output=True,
            timeout=2,
            check=True,
        )
    except (OSError, subprocess.SubprocessError):
        return False
    return True


async def copy(ui: Window) -> None:
    """By OSC 52, which crosses SSH. Whether the terminal takes it cannot be known."""
    state = ui.state
    texts = [
        tracked.entry.text if state.is_revealed(tracked) else masked(tracked.entry.text)
        for tracked in state.targets
    ]
    ui.app.copy_to_clipboard(text := visible("\n\n".join(texts)))
    if await asyncio.to_thread(_copy_on_a_mac, text):
        ui.say("Copied to the clipboard", "good")
        return
    in_tmux = ["tmux passes it on after `set -s set-clipboard on`"] if "TMUX" in os.environ else []
    ui.say("Sent to the terminal's clipboard", "good", in_tmux)
