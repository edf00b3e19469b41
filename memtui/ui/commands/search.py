"""The filter and the recall query, and the controls of the preview."""

from __future__ import annotations

from dataclasses import replace
from functools import partial

from memtui.actions.watch import ForgetQuery, SaveQuery
from memtui.errors import Refused
from memtui.ledger.states import TrackedEntry
from memtui.recall.answers import Question
from memtui.ui.commands.act import act, work
from memtui.ui.lines import excerpt
from memtui.ui.screens.picker import Option
from memtui.ui.state import Mode
from memtui.ui.tabs import key_of
from memtui.ui.widgets.line_input import line_input
from memtui.ui.widgets.recall_pane import DATES, rows_of
from memtui.ui.window import Window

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


async def filter_rows(ui: Window) -> None:
    ui.field = line_input(
        ui.state.filter, "filter", "search all text, or filter by type, author, store or state"
    )
    await ui.main.mount(ui.field, before=ui.main.status)
    _enter(ui, "filter")


async def find(ui: Window) -> None:
    ui.field = line_input("", "filter", "search this note")
    await ui.main.mount(ui.field, before=ui.main.status)
    _enter(ui, "filter")


async def recall(ui: Window) -> None:
    ui.field = line_input(ui.state.question.query, "query", "what would the agent ask?")
    await ui.main.recall_box.mount(ui.field)
    _enter(ui, "recall")


def _enter(ui: Window, mode: Mode) -> None:
    assert ui.field
    ui.state.mode = mode
    ui.main.redraw()
    ui.main.set_class(mode == "filter", "filtering")
    ui.main.set_focus(ui.field)
    ui.field.cursor_position = len(ui.field.value)


async def leave(ui: Window) -> None:
    field, ui.field = ui.field, None
    if field:
        ui.state.mode = "list"
        ui.main.set_focus(None)
        with ui.app.batch_update():
            ui.main.remove_class("filtering")
            await ui.main.take_out(field)


def typed(ui: Window) -> None:
    if ui.field:
        (set_filter if ui.state.mode == "filter" else set_query)(ui, ui.field.value)


def set_filter(ui: Window, words: str) -> None:
    state = ui.state
    if state.reading:
        state.sought = words
        ui.main.reader.find(0)
    elif words != state.filter:
        held = [key_of(state.row)] if state.row else []
        state.filter, state.cursor = words, 0
        state.list_rows(*held)


def set_query(ui: Window, query: str) -> None:
    if query.strip() != ui.state.question.query:
        ui.state.question, ui.state.hit = (
            replace(ui.state.question, query=query.strip(), boot=False, agent=None),
            0,
        )


async def take_key(ui: Window, key: str) -> bool:
    state = ui.state
    step = {"down": 1, "up": -1}.get(key)
    if state.mode == "recall" and key in _WHILE_ASKING:
        await ui.run_command(_WHILE_ASKING[key])
    elif step and state.mode == "recall":
        state.hit += step
    elif step and state.reading:
        ui.main.reader.find(step)
    elif step:
        state.move_to(state.cursor + step)
    elif key == "enter" and state.mode == "recall":
        await ui.preview.caught_up()
        await go_to_hit(ui, state.hit)
    elif key in ("enter", "tab", "shift+tab", *_WAYS_OUT):
        if state.mode == "filter" and key in _WAYS_OUT:
            set_filter(ui, "")
        await leave(ui)
    else:
        return False
    return True


async def go_to_hit(ui: Window, index: int) -> None:
    rows = rows_of(ui.state)
    await leave(ui)
    shown = rows[index].tracked if index < len(rows) else None
    if shown and (tracked := ui.state.queues.current(shown)):
        ui.state.go_to(tracked)


async def rules(ui: Window) -> None:
    question = ui.state.question
    ui.state.question = replace(
        question, rules="memtui" if question.rules == "owner" else "owner", reviewed_only=False, agent=None
    )


async def next_agent(ui: Window) -> None:
    """Go through the agents on this machine, and then back to the store under the cursor."""
    state, agents = ui.state, await work(ui, ui.state.core.preview.agents)
    if not agents:
        raise Refused("no agent was found on this machine")
    ids = [agent.id for agent in agents]
    at = ids.index(state.question.agent) + 1 if state.question.agent in ids else 0
    state.question, state.hit = Question(boot=True, agent=ids[at]) if agents[at:] else Question(), 0
    state.agent_name = agents[at].name if agents[at:] else ""


async def reviewed_only(ui: Window) -> None:
    question = ui.state.question
    ui.state.question = replace(
        question, rules="memtui", agent=None, reviewed_only=not question.reviewed_only
    )


def _budget(ui: Window) -> int:
    state = ui.state
    if state.question.budget is not None:
        return state.question.budget
    return (state.answer.budget or state.answer.tokens) if state.answer else 300


async def more_budget(ui: Window) -> None:
    now = _budget(ui)
    ui.state.question = replace(
        ui.state.question, budget=next((step for step in _BUDGETS if step > now), now)
    )


async def less_budget(ui: Window) -> None:
    now = _budget(ui)
    ui.state.question = replace(
        ui.state.question, budget=max((step for step in _BUDGETS if step < now), default=0)
    )


async def own_budget(ui: Window) -> None:
    ui.state.question = replace(ui.state.question, budget=None)


async def later(ui: Window) -> None:
    days = list(DATES)
    ui.state.days_ahead = days[(days.index(ui.state.days_ahead) + 1) % len(days)]


async def watch(ui: Window) -> None:
    state, question = ui.state, ui.state.question
    await act(ui, SaveQuery(question.query, question.rules, question.budget, state.targets))


async def saved_queries(ui: Window) -> None:
    state, colours = ui.state, ui.state.colours
    failing = {alert.query for alert in state.overview.alerts}
    choices = []
    for question, entries in state.core.preview.saved_queries(state.queues):
        mark = ("✗ ", colours.bad) if question.query in failing else ("✓ ", colours.good)
        forget = partial(act, ui, ForgetQuery(question.query))
        choices.append(
            Option([mark, (excerpt(question.query), None)], partial(_ask_saved, ui, question, entries))
        )
        choices.append(Option([("    forget this query", colours.muted)], forget))
    if not choices:
        raise Refused(
            state.keys.fill(
                "none saved yet: ask with {recall}, go to the entry that must answer, press {watch}"
            )
        )
    await ui.pick("Saved queries", choices)


async def _ask_saved(ui: Window, question: Question, entries: list[TrackedEntry]) -> None:
    ui.state.question = replace(question, store=None)
    if entries:
        ui.state.go_to(entries[0])
