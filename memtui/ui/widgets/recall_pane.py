"""The preview: what the agent will be told, and what was left out."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from textual import events

from memtui.agents.start.agents import AGENTS
from memtui.recall.answers import Answer, AnswerRow, Difference
from memtui.review.store_facts import cost_change
from memtui.text.plural import counted
from memtui.text.safe import one_line
from memtui.ui.hints import with_keys
from memtui.ui.lines import Line, bar, excerpt, fit, joined, spread, width_of, wrap
from memtui.ui.start_rows import FileRow, file_rows
from memtui.ui.state import State
from memtui.ui.widgets.canvas import Canvas, Clicked, highlighted, padded

DATES = {0: "", 7: "in a week", 30: "in a month"}
_MOST_ROWS = 400


class HitClicked(Clicked):
    def __init__(self, index: int) -> None:
        super().__init__()
        self.index = index


def rows_of(state: State) -> Sequence[AnswerRow | FileRow]:
    answer = state.difference.answer if state.difference else state.answer
    if answer is None:
        return []
    if answer.files or answer.passed_over:
        return file_rows(answer, _project_of_start(state), state.core.workspace.places.home)[:_MOST_ROWS]
    leaving = [row._replace(why="drops out") for row in state.difference.leaving] if state.difference else []
    gone = {row.tracked.ref for row in leaving}
    rest = [row for row in answer.left_out[:_MOST_ROWS] if row.tracked.ref not in gone]
    return [*answer.hits[:_MOST_ROWS], *leaving, *rest]


def _project_of_start(state: State) -> Path:
    return (state.answered and state.answered.folder) or state.core.workspace.places.project


def effect_of_saving(difference: Difference) -> str:
    freed = difference.tokens_freed
    tokens = f"{counted(abs(freed), 'token')} {'freed' if freed > 0 else 'more'}"
    moves = ((len(difference.entering), "in"), (len(difference.leaving), "out"))
    effects = [*(f"{count} {way}" for count, way in moves if count), *([tokens] if freed else [])]
    return f" If saved: {', '.join(effects) or 'no change here'}"


class RecallPane(Canvas):
    """Its first inner line is the query. While that is typed, an input lies over it."""

    def __init__(self, state: State) -> None:
        super().__init__(state, "answer")
        self._top = 0
        self._row_at: dict[int, int] = {}

    def inputs(self) -> tuple[object, ...]:
        state = self.state
        asked = (state.question, state.days_ahead, state.mode, state.hit, len(state.revealed))
        return state.queues, state.answer, state.difference, state.objection, asked

    def draw(self, width: int, height: int) -> list[Line]:
        state, colours = self.state, self.state.colours
        answer = state.difference.answer if state.difference else state.answer
        body = padded([self._query_line(width - 4)], width)
        if answer is None:
            return self.framed(body, (width, height), [("Recall", colours.strong)])
        rows, page = rows_of(state), height - 3
        state.hit = max(0, min(state.hit, len(rows) - 1))
        roomy = page > 12 and len(rows) * 3 <= page + 1 and not answer.files
        per_row = 3 if roomy else 1
        page = (page + per_row - 1) // per_row
        self._top = max(0, min(self._top, state.hit), state.hit - page + 1) if state.mode == "recall" else 0
        self._row_at = {}
        digits = max([3, *(len(str(row.tokens or 0)) for row in rows)])
        for index in range(self._top, min(self._top + page, len(rows))):
            row = rows[index]
            for line in (
                [self._file_line(row, index, width - 2)]
                if isinstance(row, FileRow)
                else self._hit_lines(row, index, width - 2, roomy, digits)
            ):
                self._row_at[len(body) + 1] = index
                body.append(line)
        if not rows:
            nothing = (
                "Nothing would be recalled for that."
                if state.question.query
                else "A run starts with nothing from here."
            )
            body += padded([[(nothing, colours.muted)]], width)
        foot = self._foot(answer, len(rows) - self._top - page, width - 8)
        return self.framed(
            body,
            (width, height),
            self._title(answer, width),
            self._meter(answer, width),
            foot,
            state.mode == "recall",
        )

    def _query_line(self, width: int) -> Line:
        state, colours = self.state, self.state.colours
        if state.objection:
            return [(f"✗ {excerpt(state.objection)}", colours.bad)]
        query: Line = [("› ", colours.key), (one_line(state.question.query), None)]
        if difference := state.difference:
            change = effect_of_saving(difference)
            return spread(
                query if state.question.query else [("› the start of a run", colours.muted)],
                [(change, colours.accent)],
                width,
            )
        if state.question.query or state.mode == "recall":
            return query
        if state.question.agent:
            hint = "what it is given, in order. {agent} next agent, {recall} move through the list"
            return [("› ", colours.key), *with_keys(state, hint, colours.muted)]
        return [
            ("› ", colours.key),
            *with_keys(state, "the start of a run. Press {recall} to ask a question.", colours.muted),
        ]

    def _title(self, answer: Answer, width: int) -> Line:
        state, colours = self.state, self.state.colours
        whose = "memtui's rules" + ", reviewed only" * state.question.reviewed_only
        if (
            answer.rules == "owner"
            and answer.stores
            and (open_store := state.queues.open_stores.get(answer.stores[0].store))
        ):
            store = open_store.store
            whose = (
                f"{store.label}, by its own rules"
                if width >= 100 and len(state.queues.open_stores) > 1
                else f"{store.owner}'s rules"
            )
        if state.question.agent:
            project = _project_of_start(state)
            place = "~" if project == state.core.workspace.places.home else project.name
            whose = f"{state.agent_name}'s start" + f" in {place}" * (state.question.agent in AGENTS)
        title: Line = [("Recall", colours.strong)]
        title += [(f" {DATES[state.days_ahead]}", colours.warn)] if state.days_ahead else []
        return [*title, (f" · {one_line(whose)}", colours.muted)]

    def _meter(self, answer: Answer, width: int) -> Line:
        state, colours = self.state, self.state.colours
        about = "" if state.core.text_tools.exact_tokens else "~"
        if answer.budget is None:
            return [(f"{about}{answer.tokens:,} tok", None), (", no budget" * (width >= 70), colours.muted)]
        share = answer.tokens / answer.budget if answer.budget else 0.0
        meter = bar(
            share, 14 if width >= 100 else 6, colours.warn if share > 0.9 else colours.good, colours.frame
        )
        return [*meter, (f" {about}{answer.tokens:,} / {answer.budget:,} tok", None)]

    def _foot(self, answer: Answer, hidden: int, width: int) -> Line:
        state, colours = self.state, self.state.colours
        parts: list[Line] = [
            [(f"approximate: {one_line(reason)}", colours.warn)] for reason in answer.inexact
        ]
        if (
            answer.rules == "owner"
            and answer.stores
            and state.answered
            and not state.question.agent
            and not (state.question.query or state.difference or state.days_ahead or state.question.budget)
        ):
            open_store = state.queues.open_stores.get(answer.stores[0].store)
            if change := cost_change(
                answer.tokens,
                open_store.costs_at_last_review.get(state.core.text_tools.tokens.name)
                if open_store
                else None,
            ):
                parts.append([(f"{change} tok since the last review", colours.muted)])
        parts += [[(one_line(remark), colours.muted)] for remark in answer.remarks]
        more: Line = [(f"{' · ' * bool(parts)}↓ {hidden:,} more", colours.muted)] if hidden > 0 else []
        line = joined(parts, (" · ", colours.muted))
        room = width - width_of(more)
        return [*(fit(line, room) if width_of(line) > room else line), *more]

    def _file_line(self, row: FileRow, index: int, width: int) -> Line:
        state, colours = self.state, self.state.colours
        is_cursor, is_loaded = state.mode == "recall" and index == state.hit, row.tokens is not None
        open_entries = [each for each in row.entries if each.store in state.queues.open_stores]
        flagged = sum(bool(state.queues.flags(each)) for each in open_entries)
        unreviewed = sum(each.state != "reviewed" for each in open_entries)
        if row.why:
            note = (
                excerpt(f"cut: {row.why}" if is_loaded else row.why),
                colours.warn if is_loaded else colours.muted,
            )
        elif flagged:
            note = (f"! {flagged:,} flagged", colours.bad)
        else:
            note = (f"{unreviewed:,} unreviewed" * bool(unreviewed), colours.muted)
        cost = f"{row.tokens:>6,} tok  " if is_loaded else "not loaded  "
        name = (excerpt(row.name), None if is_loaded else colours.muted)
        left: Line = [("▌" if is_cursor else " ", colours.key), (cost, colours.muted), name]
        aside: Line = [("  ", None), note, (" ", None)]
        room = max(width - width_of(left), width // 3)
        line = spread(left, fit(aside, room) if width_of(aside) > room else aside, width)
        return highlighted(line, colours.cursor) if is_cursor else line

    def _hit_lines(self, row: AnswerRow, index: int, width: int, roomy: bool, digits: int) -> list[Line]:
        state, colours = self.state, self.state.colours
        tracked, dim = row.tracked, colours.muted if row.why else None
        entering = state.difference and any(other is row for other in state.difference.entering)
        is_cursor = state.mode == "recall" and index == state.hit
        sign = ("▌", colours.key) if is_cursor else ("+", colours.good) if entering else (" ", None)
        score = "" if row.score is None else f"{row.score:.2f} "
        figures: Line = [sign, (score, dim or colours.key), (f"{row.tokens:>{digits}} tok ", colours.muted)]
        notes: list[Line] = [[(f"decay {row.decay:.2f}", colours.muted)]] if row.decay < 0.995 else []
        if row.why:
            notes.append(
                [
                    (
                        one_line(
                            f"left out: {row.why}" if width > 70 and row.why != "drops out" else row.why
                        ),
                        colours.warn,
                    )
                ]
            )
        elif tracked.store in state.queues.open_stores and state.queues.flags(tracked):
            notes.append([("! flagged", colours.bad)])
        elif row.unreviewed:
            notes.append([("unreviewed", colours.muted)])
        aside = [(" ", None), *joined(notes, (" · ", colours.muted)), (" ", None)]
        text: Line = [("◆ ", colours.accent)] if tracked.pinned else []
        text.append((excerpt(row.shown_text(state.is_revealed(tracked)), reveal=True), dim))
        if roomy:
            wrapped = wrap(text, width - 3)
            second = wrapped[1] + [(" …", dim)] * (len(wrapped) > 2) if len(wrapped) > 1 else []
            lines = [
                spread(figures, aside, width),
                *(fit([("  ", None), *part], width) for part in (wrapped[0], second)),
            ]
        else:
            if width_of(aside) > width // 2:
                aside = fit(aside, width // 2)
            lines = [spread([*figures, (" ", None), *text], aside, width)]
        return [highlighted(line, colours.cursor) for line in lines] if is_cursor else lines

    def on_click(self, event: events.Click) -> None:
        self.post_message(HitClicked(self._row_at.get(event.y, -1)))
