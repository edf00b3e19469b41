"""The commands that change only what is on screen."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING

from memtui.detectors.mask import masked
from memtui.errors import Refused
from memtui.ledger.states import TrackedEntry
from memtui.text.safe import visible
from memtui.ui.views import ALL, ORDERS, VIEWS, key_of

if TYPE_CHECKING:
    from memtui.ui.app import MemtuiApp


class Browsing:
    def __init__(self, app: MemtuiApp) -> None:
        self._app, self._state = app, app.state

    def _by(self, rows: int) -> None:
        self._state.move_to(self._state.cursor + rows)

    async def down(self) -> None:
        self._by(1)

    async def up(self) -> None:
        self._by(-1)

    async def page_down(self) -> None:
        self._by(self._app.main.listing.page)

    async def page_up(self) -> None:
        self._by(-self._app.main.listing.page)

    async def first(self) -> None:
        self._state.move_to(0)

    async def last(self) -> None:
        self._state.move_to(len(self._state.rows))

    async def next_member(self) -> None:
        self._state.choose_member(1)

    async def previous_member(self) -> None:
        self._state.choose_member(-1)

    async def read_on(self) -> None:
        self._state.detail_scroll += max(self._app.main.detail.size.height - 4, 1)

    async def read_back(self) -> None:
        self._state.detail_scroll -= max(self._app.main.detail.size.height - 4, 1)

    async def tab(self, number: int) -> None:
        self._state.switch(VIEWS[(number - 1) % len(VIEWS)])

    async def next_tab(self) -> None:
        await self.tab(VIEWS.index(self._state.view) + 2)

    async def previous_tab(self) -> None:
        await self.tab(VIEWS.index(self._state.view))

    async def select(self) -> None:
        state = self._state
        if not isinstance(state.row, TrackedEntry):
            raise Refused("only single entries can be selected")
        if state.selection.pop(key_of(state.row), None) is None:
            state.selection[key_of(state.row)] = state.row
        self._by(1)

    async def select_all(self) -> None:
        state = self._state
        state.selection = (
            {}
            if state.selection
            else {key_of(row): row for row in state.rows if isinstance(row, TrackedEntry)}
        )

    async def sort(self) -> None:
        state, names = self._state, list(ORDERS)
        if state.view is not ALL:
            state.switch(ALL)
        state.order = names[(names.index(state.order) + 1) % len(names)]
        state.cursor = 0
        state.list_rows()

    async def clear(self) -> None:
        state = self._state
        if state.selection:
            state.selection.clear()
        elif state.filter:
            self._app.typing.set_filter("")
        elif state.notices:
            state.notices.clear()
        elif state.question.query:
            self._app.typing.set_query("")
        else:
            self._app.discard_latest_unsaved_edit()

    async def reveal(self) -> None:
        self._state.revealed ^= {tracked.entry.fingerprint for tracked in self._state.targets}

    async def copy(self) -> None:
        """By OSC 52, which crosses SSH. Whether the terminal takes it cannot be known."""
        state = self._state
        texts = [
            tracked.entry.text if state.is_revealed(tracked) else masked(tracked.entry.text)
            for tracked in state.targets
        ]
        self._app.copy_to_clipboard(visible("\n\n".join(texts)))
        in_tmux = ["tmux passes it on after `set -s set-clipboard on`"] if "TMUX" in os.environ else []
        self._app.say("Sent to the terminal's clipboard", "good", in_tmux)
