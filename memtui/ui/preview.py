"""Keeps the recall pane in step with the query, the cursor, the stores and the open editor."""

from __future__ import annotations

import asyncio
import time
from collections.abc import Callable
from typing import TYPE_CHECKING

from memtui.errors import MemtuiError
from memtui.recall.answers import Answer, Difference, Question
from memtui.ui.state import State
from memtui.watcher import LatestJob

if TYPE_CHECKING:
    from memtui.actions.action import Action

_AFTER_MOVING = 0.12
_AFTER_TYPING = 0.15
_LONGEST_WAIT = 3.0


class LivePreview:
    def __init__(
        self,
        state: State,
        from_thread: Callable[..., None],
        on_fault: Callable[[Exception], None],
        on_answer: Callable[[bool], None],
    ) -> None:
        """`on_answer` is told whether the answer is to the newest question."""
        self._state, self._from_thread, self._on_answer = state, from_thread, on_answer
        self.worker = LatestJob("preview", on_fault)
        self.pending: Action | None = None
        """The action that saving the open editor would be."""
        self._asked: tuple[object, ...] = ()
        self._newest = 0

    def update(self) -> None:
        """Ask again if anything that the answer depends on has changed."""
        state = self._state
        question, queues, tracked, pending = (
            state.current_question(),
            state.queues,
            state.tracked,
            self.pending,
        )
        text_tools = state.core.text_tools
        tools = text_tools.exact_tokens, text_tools.vectors.ready, text_tools.vectors_held
        asked = (question.query, question, queues, pending, tools)
        unexplained = tracked and question.query and state.answer and not state.answer.explain(tracked)
        if not state.overview.complete or (
            asked == self._asked[:-1] and not (unexplained and tracked is not self._asked[-1])
        ):
            return
        just_moved = (
            self._asked[:1] == asked[:1] and self._asked[2:-1] == asked[2:] and tracked is not self._asked[-1]
        )
        self._asked = (*asked, tracked)
        self._newest = number = self._newest + 1

        def work() -> None:
            difference, objection = None, ""
            answer = state.core.preview.answer(question, queues, tracked)
            try:
                if pending:
                    plan = state.core.runner.try_out(pending, queues)
                    difference = state.core.preview.if_saved(question, plan, queues)
            except MemtuiError as refusal:
                objection = str(refusal).split(": ", 1)[-1] if str(refusal).startswith("/") else str(refusal)
            self._from_thread(self._arrived, number, question, answer, difference, objection)

        self.worker.run(work, _AFTER_TYPING if pending else _AFTER_MOVING if just_moved else 0.0)

    async def caught_up(self) -> None:
        """Wait for the answer to what has just been typed."""
        deadline = time.monotonic() + _LONGEST_WAIT
        while self._state.answered != self._state.current_question() and time.monotonic() < deadline:
            await asyncio.sleep(0.005)

    def _arrived(
        self, number: int, question: Question, answer: Answer, difference: Difference | None, objection: str
    ) -> None:
        """Take an answer. One worker answers in order, so it is never older than the last."""
        state = self._state
        if self.pending is None:
            difference, objection = None, ""
        state.answer, state.answered, state.difference, state.objection = (
            answer,
            question,
            difference,
            objection,
        )
        self._on_answer(number == self._newest)
