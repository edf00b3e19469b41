"""The page of a row of Fading: why it is listed, the remedy and what that saves, then the entry."""

from __future__ import annotations

from collections.abc import Iterator

from memtui.review.remedies import Rewrite
from memtui.review.upkeep_row import UpkeepRow
from memtui.text.safe import one_line
from memtui.ui.hints import with_keys
from memtui.ui.lines import Line, excerpt
from memtui.ui.names import store_name
from memtui.ui.pages.entry import advice_line, entry_page
from memtui.ui.pages.page import Page, plain_rows
from memtui.ui.state import State


def upkeep_page(state: State, row: UpkeepRow, width: int) -> Page:
    colours = state.colours
    lead = [advice_line(state, row.tracked, advice) for advice in row.advice]
    lead += _remedy(state, row)
    if row.tracked:
        return entry_page(state, row.tracked, width, lead, told=row.advice)
    title: Line = [(store_name(state, state.queues.open_stores[row.store].store), colours.strong)]
    return Page(title, plain_rows(lead, width, 2))


def _remedy(state: State, row: UpkeepRow) -> Iterator[Line]:
    colours = state.colours
    if row.remedy is None:
        ways = "{edit} edits it, {dismiss} dismisses this." if row.tracked else "{stores} tells more."
        yield with_keys(state, f"→ {ways}", colours.muted)
        return
    saves = f" · saves tokens: {row.saves.label}" * bool(row.saves.label)
    yield [
        *with_keys(state, "→ {tidy} ", colours.good),
        (row.remedy.label, colours.good),
        (saves, colours.muted),
    ]
    for name, value in row.remedy.fields.items() if isinstance(row.remedy, Rewrite) else ():
        yield [(f"  new {one_line(name)}: ", colours.muted), (excerpt(value), None)]
