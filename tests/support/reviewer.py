"""A person at the app: presses keys, waits until all is still, and reads the screen."""

import asyncio
import json
import time
from contextlib import asynccontextmanager

from textual import events

from memtui.core import Core
from memtui.ui.app import MemtuiApp
from memtui.ui.tabs import entries_of
from memtui.workspace.scope import Scope

_PATIENCE = 30


class Reviewer:
    def __init__(self, app, pilot):
        self.app, self.pilot, self.state = app, pilot, app.state

    def send(self, *keys):
        """Without waiting. A key is one character, or a name such as "ctrl+s"."""
        for key in keys:
            character = " " if key == "space" else key if len(key) == 1 else None
            self.app.post_message(events.Key("space" if key == " " else key, character))

    async def press(self, *keys):
        for key in keys:
            self.send(key)
            await self.idle()

    async def type(self, text):
        self.send(*("enter" if character == "\n" else character for character in text))
        await self.idle()

    async def paste(self, text):
        self.app.post_message(events.Paste(text))
        await self.idle()

    async def rewrite(self, text):
        """Replace all the text in the open editor."""
        await self.press("f7")
        await self.paste(text)

    async def click(self, words):
        y, line = next((y, line) for y, line in enumerate(self.lines) if words in line)
        await self.click_at(line.index(words), y)

    async def click_at(self, x, y):
        """As the terminal reports it. The pilot's own click takes a short cut."""
        for kind in (events.MouseDown, events.MouseUp):
            self.app.post_message(kind(None, x, y, 0, 0, 1, False, False, False, x, y))
        for _ in range(3):  # Down to the widget, up to the app, and on to what a dialog runs.
            await self.idle()

    async def go_to(self, words):
        """Move down from the top to the row whose entry holds `words`."""
        rows = enumerate(self.state.rows)
        (index,) = {at for at, row in rows for tracked in entries_of(row) if words in tracked.entry.text}
        await self.type("g" + "j" * index)

    async def keys_taken(self):
        taken = asyncio.Event()
        if self.app.call_later(taken.set):
            await self.until(lambda: taken.is_set() or not self.app.is_running, "the keys were not taken")

    async def idle(self):
        await self.keys_taken()
        while self.app.is_running:
            await self.until(lambda: not self._busy(), "the app stays busy")
            await self.pilot.pause(0)
            if not self._busy():
                break

    def _busy(self):
        return self.app.window.watcher.busy or self.app.window.preview.worker.busy

    async def until(self, condition, complaint):
        deadline = time.monotonic() + _PATIENCE
        while not condition():
            assert time.monotonic() < deadline, f"{complaint}:\n{self.screen}"
            await asyncio.sleep(0.002)

    async def sees(self, words):
        """Wait for what another process did to show."""
        await self.until(lambda: words in self.prose, f"{words!r} did not come")
        await self.idle()

    @property
    def lines(self):
        return [strip.text for strip in self.app.screen._compositor.render_strips()]

    @property
    def screen(self):
        return "\n".join(self.lines)

    @property
    def prose(self):
        return " ".join(self.screen.split())

    def _words_in(self, widget):
        """Without the frame, and with wrapped lines joined."""
        strips = self.app.main._compositor.render_strips()[widget.region.y : widget.region.bottom]
        text = " ".join(strip.crop(widget.region.x, widget.region.right).text for strip in strips)
        return " ".join(text.translate(dict.fromkeys(map(ord, "│─╭╮╰╯├┤"), " ")).split())

    @property
    def listing(self):
        return self._words_in(self.app.main.listing)

    @property
    def detail(self):
        return self._words_in(self.app.main.detail)

    @property
    def recall(self):
        return self._words_in(self.app.main.recall)

    @property
    def status(self):
        return self._words_in(self.app.main.status)

    @property
    def row(self):
        """The line of the list that the cursor is on."""
        region = self.app.main.listing.region
        lines = (line[region.x : region.right] for line in self.lines[region.y : region.bottom])
        (line,) = [line for line in lines if line.startswith("│▌")]
        return " ".join(line.strip("│▌").split())


@asynccontextmanager
async def reviewing(*paths, size=(150, 40), reveal=False, all_projects=False):
    """Fails the test if the app met a fault of its own."""
    with Core(Scope(tuple(map(str, paths)), all_projects, offline=True)) as core:
        app = MemtuiApp(core, reveal)
        async with app.run_test(size=size) as pilot:
            reviewer = Reviewer(app, pilot)
            await reviewer.idle()
            try:
                yield reviewer
            finally:
                if app.faults:
                    raise app.faults[0]
        assert app.faults == []


def saved(path):
    """The entries of an agent-memory file, by id."""
    return {entry["id"]: entry for entry in json.loads(path.read_text())["entries"]}


def texts(path):
    return [entry["text"] for entry in saved(path).values()]
