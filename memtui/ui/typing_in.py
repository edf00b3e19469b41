"""The two one-line inputs, the filter and the recall query, and the controls of the preview."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from textual.widgets import Input

from memtui.actions.watch import ForgetQuery, SaveQuery
from memtui.errors import Refused
from memtui.ledger.states import TrackedEntry
from memtui.recall.answers import Question
from memtui.ui.lines import excerpt
from memtui.ui.main_screen import line_input
from memtui.ui.picker import Choice
from memtui.ui.recall_pane import DATES, rows_of
from memtui.ui.state import Mode
from memtui.ui.views import key_of

if TYPE_CHECKING:
    from memtui.ui.app import MemtuiApp

_BUDGETS = (
    0,
    25,
    50,
    75,
    100,
    150,
    200,
    250,
    300,
    350,
    400,
    500,
    600,
    800,
    1000,
    1500,
    2000,
    3000,
    5000,
    8000,
    16_000,
    32_000,
)
_WHILE_ASKING = {"ctrl+t": "rules", "pageup": "more_budget", "pagedown": "less_budget", "ctrl+n": "later"}
_WAYS_OUT = ("escape", "ctrl+g", "ctrl+c")


class TypingIn:
    def __init__(self, app: MemtuiApp) -> None:
        self._app, self._state = app, app.state
        self._field: Input | None = None

    async def filter(self) -> None:
        self._field = line_input(
            self._state.filter, "filter", "filter by words, type, author, store or state"
        )
        await self._app.main.mount(self._field, before=self._app.main.status)
        self._enter("filter")

    async def recall(self) -> None:
        self._field = line_input(self._state.question.query, "query", "what would the agent ask?")
        await self._app.main.recall_box.mount(self._field)
        self._enter("recall")

    def _enter(self, mode: Mode) -> None:
        assert self._field
        self._state.mode = mode
        self._app.main.set_class(mode == "filter", "filtering")
        self._app.main.set_focus(self._field)
        self._field.cursor_position = len(self._field.value)

    async def leave(self) -> None:
        field, self._field = self._field, None
        if field:
            self._state.mode = "list"
            self._app.main.set_focus(None)
            with self._app.batch_update():
                self._app.main.remove_class("filtering")
                await self._app.main.take_out(field)

    def typed(self) -> None:
        if self._field:
            (self.set_filter if self._state.mode == "filter" else self.set_query)(self._field.value)

    def set_filter(self, words: str) -> None:
        state = self._state
        if words != state.filter:
            held = [key_of(state.row)] if state.row else []
            state.filter, state.cursor = words, 0
            state.list_rows(*held)

    def set_query(self, query: str) -> None:
        if query.strip() != self._state.question.query:
            self._state.question, self._state.hit = replace(self._state.question, query=query.strip()), 0

    async def take_key(self, key: str) -> bool:
        state = self._state
        step = {"down": 1, "up": -1}.get(key)
        if state.mode == "recall" and key in _WHILE_ASKING:
            await self._app.run_command(_WHILE_ASKING[key])
        elif step and state.mode == "recall":
            state.hit += step
        elif step:
            state.move_to(state.cursor + step)
        elif key == "enter" and state.mode == "recall":
            await self._app.previewing.caught_up()
            await self.go_to_hit(state.hit)
        elif key in ("enter", "tab", "shift+tab", *_WAYS_OUT):
            if state.mode == "filter" and key in _WAYS_OUT:
                self.set_filter("")
            await self.leave()
        else:
            return False
        return True

    async def go_to_hit(self, index: int) -> None:
        rows = rows_of(self._state)
        await self.leave()
        if index < len(rows) and (tracked := self._state.queues.current(rows[index].tracked)):
            self._state.go_to(tracked)

    async def rules(self) -> None:
        question = self._state.question
        self._state.question = replace(
            question, rules="memtui" if question.rules == "owner" else "owner", reviewed_only=False
        )

    async def reviewed_only(self) -> None:
        question = self._state.question
        self._state.question = replace(question, rules="memtui", reviewed_only=not question.reviewed_only)

    def _budget(self) -> int:
        state = self._state
        if state.question.budget is not None:
            return state.question.budget
        return (state.answer.budget or state.answer.tokens) if state.answer else 300

    async def more_budget(self) -> None:
        now = self._budget()
        self._state.question = replace(
            self._state.question, budget=next((step for step in _BUDGETS if step > now), now)
        )

    async def less_budget(self) -> None:
        now = self._budget()
        self._state.question = replace(
            self._state.question, budget=max((step for step in _BUDGETS if step < now), default=0)
        )

    async def own_budget(self) -> None:
        self._state.question = replace(self._state.question, budget=None)

    async def later(self) -> None:
        days = list(DATES)
        self._state.days_ahead = days[(days.index(self._state.days_ahead) + 1) % len(days)]

    async def watch(self) -> None:
        state, question = self._state, self._state.question
        await self._app.acting.act(SaveQuery(question.query, question.rules, question.budget, state.targets))

    async def saved_queries(self) -> None:
        state, colours = self._state, self._state.colours
        failing = {alert.query for alert in state.overview.alerts}
        choices = []
        for question, entries in state.core.preview.saved_queries(state.queues):
            mark = ("✗ ", colours.bad) if question.query in failing else ("✓ ", colours.good)
            forget = partial(self._app.acting.act, ForgetQuery(question.query))
            choices.append(
                Choice([mark, (excerpt(question.query), None)], partial(self._ask_saved, question, entries))
            )
            choices.append(Choice([("    forget this query", colours.muted)], forget))
        if not choices:
            raise Refused(
                state.keys.fill(
                    "none saved yet: ask with {recall}, go to the entry that must answer, press {watch}"
                )
            )
        await self._app.pick("Saved queries", choices)

    async def _ask_saved(self, question: Question, entries: list[TrackedEntry]) -> None:
        self._state.question = replace(question, store=None)
        if entries:
            self._state.go_to(entries[0])
