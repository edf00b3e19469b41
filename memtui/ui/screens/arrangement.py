"""Where each pane stands, for a window's size and what the person is doing."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from textual.geometry import NULL_REGION, Region

from memtui.review.changes import InboxChange
from memtui.ui.state import State
from memtui.ui.tabs import INBOX, Row, entries_of
from memtui.ui.widgets.recall_pane import rows_of

_SAMPLED, _SHORT_TEXT = 50, 400
_SIDE_BY_SIDE = 116
_LIST_BY_EDITOR = 100
_ROOM_FOR_RECALL = 34
_RECALL_BESIDE = 28
_THREE_COLUMNS = 196
_RECALL_FRAME = 3


class Arrangement(NamedTuple):
    """A pane with an empty region is hidden."""

    listing: Region = NULL_REGION
    detail: Region = NULL_REGION
    recall: Region = NULL_REGION
    editor: Region = NULL_REGION
    reader: Region = NULL_REGION


def arrange(state: State, whole: Region, list_lines: int, is_comparing: bool) -> Arrangement:
    """On a small screen the list is a few rows above the detail, which gets the whole width."""
    if state.mode != "editor" and state.reading:
        return Arrangement(reader=whole)
    rest, recall = whole, NULL_REGION
    has_room = whole.height >= (_RECALL_BESIDE if whole.width >= _SIDE_BY_SIDE else _ROOM_FOR_RECALL)
    # Unasked, the preview takes its room from the list, and the note keeps the whole height.
    under_list = whole.width >= _SIDE_BY_SIDE and state.view is INBOX and bool(state.rows)
    under_list = under_list and not state.is_asking and state.mode != "editor"
    if whole.width >= _THREE_COLUMNS:
        rest, recall = whole.split_vertical(whole.width * 72 // 100)
    elif state.is_asking or (has_room and not under_list):
        share = whole.height * 2 // 5 if state.is_asking else whole.height // 4
        share = min(max(share, 5), 14)
        if state.question.agent and state.mode != "editor":
            share = max(share, min(len(rows_of(state)) + _RECALL_FRAME, whole.height * 3 // 5))
        rest, recall = whole.split_horizontal(max(whole.height - share, 0))
    if state.mode == "editor":
        if not is_comparing and rest.width >= _LIST_BY_EDITOR:
            listing, editor = rest.split_vertical(rest.width * 38 // 100)
            return Arrangement(listing=listing, editor=editor, recall=recall)
        if not is_comparing:
            return Arrangement(editor=rest, recall=recall)
        if rest.width >= _SIDE_BY_SIDE:
            detail, editor = rest.split_vertical(rest.width // 2)
        else:
            detail, editor = rest.split_horizontal(rest.height // 2)
        return Arrangement(detail=detail, editor=editor, recall=recall)
    if not (state.rows or state.filter):
        return Arrangement(listing=rest, recall=recall)
    if rest.width >= _SIDE_BY_SIDE:
        percent = 30 if state.group else 38 if state.view is INBOX else 46
        listing, detail = rest.split_vertical(rest.width * percent // 100)
        if has_room and not recall:
            listing, recall = listing.split_horizontal(listing.height - min(whole.height // 4, 14))
    else:
        share = (
            2
            if state.upkeep_row or _are_short(state.rows)
            else 4
            if state.view is INBOX or state.group
            else 3
        )
        most = max(rest.height // share, 3)
        listing, detail = rest.split_horizontal(min(list_lines + 1 if state.rows else most, most))
    return Arrangement(listing, detail, recall)


def _are_short(rows: Sequence[Row]) -> bool:
    """Whether the rows are one-line facts, whose detail needs little room."""
    return all(
        len(entries := entries_of(row)) == 1
        and len(entries[0].entry.text) <= _SHORT_TEXT
        and not (isinstance(row, InboxChange) and row.paths)
        for row in rows[:_SAMPLED]
    )
