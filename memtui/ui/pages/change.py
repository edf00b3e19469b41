"""The page of one row of the inbox: what was lost, then each file's hunks, then advice."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from itertools import chain, groupby, islice

from memtui.ledger.states import TrackedEntry
from memtui.review.changes import InboxChange
from memtui.review.file_diff import FileDiff
from memtui.stores.entry_files import path_of
from memtui.text.plural import counted
from memtui.text.safe import one_line
from memtui.ui.hints import with_keys
from memtui.ui.lines import Line, excerpt, fit, marked, spread, wrap
from memtui.ui.pages.entry import advice_rows, quoted_flag, warnings
from memtui.ui.pages.hunks import HunkRows, PlacedFlag
from memtui.ui.pages.page import Page, PageRow, plain_rows
from memtui.ui.state import State
from memtui.ui.stops import Stop

_FLAGS_ON_TOP = 2
_MOST_CONTEXT = 6


def change_page(state: State, change: InboxChange, width: int, height: int) -> Page:
    """A flag that is not on the first screen is quoted above it too, since approving dismisses it."""
    colours = state.colours
    body = _body(state, change, width, height)
    first_screen = list(islice(body, height))
    in_view = {row.flag for row in first_screen[: height - 3 * _FLAGS_ON_TOP]}
    if len(first_screen) < height:
        in_view = {row.flag for row in first_screen}
    unseen = [
        (each, flag) for each in change.entries for flag in state.queues.flags(each) if flag not in in_view
    ]
    top = [
        PageRow(line)
        for tracked, flag in unseen[:_FLAGS_ON_TOP]
        for line in _at_most(wrap(quoted_flag(state, tracked, flag), width, 2), 3, width)
    ]
    top[:0] = _origin_rows(state, change, width)
    if more := len(unseen[_FLAGS_ON_TOP:]):
        top += plain_rows(
            [with_keys(state, f"! and {more:,} more: {{tab_2}} lists them", colours.bad)], width
        )
    watched = next((each for each in change.entries if each.pinned and each.state != "new"), None)
    if noted := watched or (change.entries[0] if change.status == "removed" else None):
        top += plain_rows(warnings(state, noted), width, 2)
    title: Line = [(excerpt(change.title, state.is_all_revealed(change.entries)), colours.strong)]
    closing = advice_rows(state, change.entries[0], width) if len(change.entries) == 1 else ()
    return Page(title, chain(top, first_screen, body, closing))


def _origin_rows(state: State, change: InboxChange, width: int) -> list[PageRow]:
    if not state.queues.findings.traces.files:
        return []
    from memtui.review.origins import origin_line

    key = with_keys(state, " · {origin}", state.colours.muted)
    said = origin_line(state.queues, change, width - 4)
    return [PageRow(fit([(said, state.colours.muted), *key], width))] if said else []


def _at_most(lines: list[Line], most: int, width: int) -> list[Line]:
    if len(lines) <= most:
        return lines
    return [*lines[: most - 1], fit([*lines[most - 1], (" " * width, None)], width)]


def _body(state: State, change: InboxChange, width: int, height: int) -> Iterator[PageRow]:
    context = min(max(height // (len(state.stops_of(change)) or 1) // 2 - 4, 2), _MOST_CONTEXT)
    lost = [stop for stop in state.stops_of(change) if stop.lost]
    yield from _lost_rows(state, change, lost, width)
    stop = len(lost)
    for number, file in enumerate(change.files):
        if number or lost or len(change.paths) > 1 or not file.hunks:
            yield from [PageRow([])] * bool(number or lost)
            yield PageRow(_file_heading(state, change, file, width))
        shown = file.shown_through(state.mask_for(change.entries))
        flags = [placed for tracked in change.entries for placed in _placed_flags(state, tracked, shown)]
        is_own = file.path in change.paths  # The other lines of an index belong to other rows.
        yield from HunkRows(state.colours, shown, width, stop, flags).rows(context * is_own)
        stop += len(file.hunks)


def _lost_rows(state: State, change: InboxChange, lost: Sequence[Stop], width: int) -> Iterator[PageRow]:
    colours, mask = state.colours, state.mask_for(change.entries)
    if not lost:
        if change.status == "consolidated":
            said = "✓ No sentence was lost: each is still here, in the same or in like words."
            yield from plain_rows([[(said, colours.good)]], width)
        return
    yield from plain_rows(
        [
            [
                (f"Lost: {counted(len(lost), 'sentence')} now found nowhere.", colours.bad + colours.strong),
                *with_keys(state, " {revert_hunk} restores one, {restore_lost} all.", colours.muted),
            ]
        ],
        width,
    )
    for file, stops in groupby(enumerate(lost), lambda numbered: numbered[1].file):
        before = mask("\n".join(file.before))  # Whole, since a secret may be known by the line above it.
        yield PageRow([(f"from {_name(file.old_path or file.path)}", colours.accent)])
        for number, stop in stops:
            assert stop.lost
            text = " ".join(
                before[stop.lost.passage.start : stop.lost.passage.end].replace("\n> ", " ").split()
            )
            for at, row in enumerate(wrap(marked(text, ()), width - 2)):
                yield PageRow([("  " if at else "- ", colours.bad + colours.strong), *row], number)


def _name(path: str) -> str:
    return excerpt(os.path.basename(path))


def _file_heading(state: State, change: InboxChange, file: FileDiff, width: int) -> Line:
    colours = state.colours
    said = f"renamed from {_name(file.old_path)}" if file.old_path else file.status
    if file.path not in change.paths and len(change.paths) < 3:
        said = "its line in the index"
    left: Line = [(_name(file.path), colours.strong), (f" · {one_line(said)} ", colours.muted)]
    return spread(left, line_counts(state, file.added, file.removed), width, "─", colours.frame)


def line_counts(state: State, added: int, removed: int) -> Line:
    counts = ((f" +{added:,}", state.colours.good, added), (f" -{removed:,}", state.colours.bad, removed))
    return [(text, style) for text, style, count in counts if count]


def _placed_flags(state: State, tracked: TrackedEntry, shown: FileDiff) -> Iterator[PlacedFlag]:
    entry = tracked.entry
    if path_of(state.open_store_of(tracked).store, entry) != shown.path:
        return
    for flag in state.queues.flags(tracked):
        line = (entry.line - 1 if shown.whole_file else 0) + entry.text.count("\n", 0, flag.start)
        if flag.field == "text" and flag.kind != "came-back" and 0 <= line < len(shown.after):
            words = state.mask_for([tracked])(entry.text)[flag.start : flag.end].partition("\n")[0]
            if words and words in shown.after[line]:
                yield PlacedFlag(line, flag, words)
