"""Keeps the recall pane in step with the query, the cursor, the stores and the open editor."""

from __future__ import annotations

import asyncio
import time
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING

from memtui.errors import MemtuiError
from memtui.model import Edit
from memtui.recall.answers import Answer, Ask, Difference
from memtui.watcher import Latest

if TYPE_CHECKING:
    from memtui.ui.app import MemtuiApp

_AFTER_MOVING = 0.12
_AFTER_TYPING = 0.15
_LONGEST_WAIT = 3.0


class Previewing:
    def __init__(self, app: MemtuiApp) -> None:
        self._app, self._state = app, app.state
        self.worker = Latest("preview", app.fault_from_thread)
        self.pending: Callable[[], Mapping[str, Sequence[Edit]]] | None = None
        """The edits that saving the open editor would make."""
        self._asked: tuple[object, ...] = ()
        self._newest = 0

    def update(self) -> None:
        """Ask again if anything that the answer depends on has changed."""
        state = self._state
        ask, board, item, pending = state.question(), state.board, state.item, self.pending
        meaning = state.desk.meaning
        tools = meaning.exact_tokens, meaning.vectors.ready, meaning.vectors_held
        asked = (ask.query, ask, board, pending, tools)
        unexplained = item and ask.query and state.answer and not state.answer.explain(item)
        if not state.scene.complete or (
            asked == self._asked[:-1] and not (unexplained and item is not self._asked[-1])
        ):
            return
        just_moved = (
            self._asked[:1] == asked[:1] and self._asked[2:-1] == asked[2:] and item is not self._asked[-1]
        )
        self._asked = (*asked, item)
        self._newest = number = self._newest + 1

        def work() -> None:
            difference, objection = None, ""
            answer = state.desk.preview.answer(ask, board, item)
            try:
                difference = state.desk.preview.if_saved(ask, pending(), board) if pending else None
            except MemtuiError as refusal:
                objection = str(refusal).split(": ", 1)[-1] if str(refusal).startswith("/") else str(refusal)
            self._app.from_thread(self._arrived, number, ask, answer, difference, objection)

        self.worker.run(work, _AFTER_TYPING if pending else _AFTER_MOVING if just_moved else 0.0)

    async def caught_up(self) -> None:
        """For a key that acts on the answer to what has just been typed."""
        deadline = time.monotonic() + _LONGEST_WAIT
        while self._state.answered != self._state.question() and time.monotonic() < deadline:
            await asyncio.sleep(0.005)

    def _arrived(
        self, number: int, ask: Ask, answer: Answer, difference: Difference | None, objection: str
    ) -> None:
        """One worker answers in order, so an answer is never older than the one that it replaces."""
        state = self._state
        if self.pending is None:
            difference, objection = None, ""
        state.answer, state.answered, state.difference, state.objection = answer, ask, difference, objection
        self._app.main.recall.redraw()
        if number == self._newest:
            self._app.main.detail.redraw()
