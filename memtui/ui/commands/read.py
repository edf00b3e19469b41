"""The keys of the full-screen reader."""

from __future__ import annotations

from memtui.errors import Refused
from memtui.ui.reader_place import ReaderPlace
from memtui.ui.window import Window


async def read(ui: Window) -> None:
    """Open the reader at the current change, or at the words of the filter."""
    state, stop = ui.state, ui.state.current_stop
    if not (tracked := state.tracked):
        raise Refused("there is no entry here")
    place = ReaderPlace.of(state.queues, tracked, stop.file.path if stop else None)
    if stop and place.path:
        place.line = stop.hunk.new_start
    state.reading, state.sought = [place], ""
    if state.filter:
        ui.main.redraw()
        for state.sought in (state.filter.strip(), *state.filter.split(), ""):  # noqa: B020
            if ui.main.reader.find(0):
                break


async def close(ui: Window) -> None:
    ui.state.reading = []


async def back(ui: Window) -> None:
    ui.state.reading.pop()


async def scroll(ui: Window, rows: int) -> None:
    ui.main.reader.scroll_by(rows)


async def turn_page(ui: Window, pages: int) -> None:
    ui.main.reader.scroll_by(pages * max(ui.main.reader.page - 2, 1))


async def go_to_end(ui: Window, is_last: bool) -> None:
    ui.main.reader.go_to_end(is_last)


async def switch_source(ui: Window) -> None:
    ui.state.shows_source = not ui.state.shows_source
    for place in ui.state.reading:
        place.top = place.link = None


async def find_again(ui: Window, step: int) -> None:
    if not ui.main.reader.find(step):
        raise Refused(
            "it is not in this note" if ui.state.sought else ui.state.keys.fill("search first: {find}")
        )


async def choose_link(ui: Window, step: int) -> None:
    if not ui.main.reader.choose_link(step):
        raise Refused("this note has no links")


async def follow_link(ui: Window) -> None:
    state, link = ui.state, ui.main.reader.link
    if link is None:
        return await choose_link(ui, 1)
    place = state.reading[-1].linked(state.queues, link.target, link.is_name)
    if place is None:
        raise Refused(f"{link.target} is not a note in any open store")
    state.reading.append(place)
    return None
