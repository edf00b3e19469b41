"""Duplicates and conflicts side by side, and what an action in the history did."""

from __future__ import annotations

import time
from itertools import zip_longest

from memtui.detectors import pairs
from memtui.detectors.mask import masked
from memtui.ledger.journal import PastAction
from memtui.ledger.states import TrackedEntry
from memtui.model import short_id
from memtui.review.groups import Group
from memtui.text.plural import counted
from memtui.text.safe import one_line
from memtui.ui.hints import with_keys
from memtui.ui.lines import Line, Span, excerpt, fit, marked, width_of, wrap
from memtui.ui.names import store_name, summary_in_words
from memtui.ui.pages.entry import age_of, changed_text
from memtui.ui.pages.page import Page, PageRow
from memtui.ui.state import SHOWN_CHARACTERS, State

_COLUMN = 21
_FOLLOWING = 90
_CARDS = 6
_COMPARED = 20
_LARGEST_RECORD = 2_000_000
_CHANGES_SHOWN = 30


def group_page(state: State, group: Group, width: int, chosen: int | None) -> Page:
    """`chosen` is the entry that would be kept. It is None beside the editor of a merge."""
    title = "Conflict" if group.why else group.summary.capitalize()
    rows = map(PageRow, _group_lines(state, group, width, chosen))
    return Page([("To merge" if chosen is None else title, state.colours.strong)], rows)


def action_page(state: State, action: PastAction, width: int) -> Page:
    title: Line = [(f"Action {action.number}", state.colours.strong)]
    return Page(title, map(PageRow, _action_lines(state, action, width)))


def _group_lines(state: State, group: Group, width: int, chosen: int | None) -> list[Line]:
    colours, entries = state.colours, group.entries
    if group.why:
        intro: Line = [(f"≠ {excerpt(group.why)}", colours.warn)]
    elif group.is_overlap or group.repeats_file:
        said = (
            "Each has something of its own, so they are best merged."
            if group.is_overlap
            else "The agent is given the file anyway."
        )
        intro = [(said, None)]
    else:
        intro = []
        if chosen is not None:  # Beside the editor, the preview counts what the merged text frees.
            going = [tracked for at, tracked in enumerate(entries[:2000]) if at != chosen]
            freed = sum(state.core.text_tools.count(tracked.entry.text) for tracked in going)
            intro.append((f"Keeping only this one frees about {counted(freed, 'token')}. ", None))
        if any(_differences(state, group, at) for at in range(min(len(entries), _CARDS))):
            intro.append(("Marked: what the others lack.", colours.muted))
    columns = max(1, min(len(entries), (width + 3) // (_COLUMN + 3), 3))
    each = (width - 3 * (columns - 1)) // columns
    first = (chosen or 0) // _CARDS * _CARDS
    shown = range(first, min(first + _CARDS, len(entries)))
    cards = [_card(state, group, at, each, at == chosen) for at in shown]
    lines = wrap(intro, width)
    for start in range(0, len(cards), columns):
        lines.append([])
        for parts in zip_longest(*cards[start : start + columns], fillvalue=[]):
            lines.append(
                [piece for part in parts for piece in (*fit(part, each), (" │ ", colours.frame))][:-1]
            )
    if rest := len(entries) - len(shown):
        lines += [
            [],
            with_keys(state, f"and {rest:,} more: {{next_member}} goes through them", colours.muted),
        ]
    return lines


def _card(state: State, group: Group, at: int, width: int, is_chosen: bool) -> list[Line]:
    colours, tracked = state.colours, group.entries[at]
    name = ("older", "newer")[at] if group.why else excerpt(tracked.entry.where or short_id(tracked.id))
    if group.why and None in (other.entry.time for other in group.entries):
        name += ", at a guess"
    head: Line = [(f"● {name}", colours.key) if is_chosen else (f"○ {name}", colours.muted)]
    marks: Line = [(" ← keep", colours.key)] if is_chosen and not group.is_overlap else []
    marks += [(" ◆", colours.accent)] if tracked.pinned else []
    marks += [(" ! flagged", colours.bad)] if state.queues.flags(tracked) else []
    head = [*fit(head, max(min(width_of(head), width - width_of(marks)), 1)), *marks]
    place = f"{excerpt(tracked.entry.where)}\n" if group.why and tracked.entry.where else ""
    when = f"\n{age}" if (age := age_of(state, tracked)) else ""
    source: Line = [(place + store_name(state, state.open_store_of(tracked).store) + when, colours.muted)]
    about = excerpt(tracked.entry.description or " › ".join(tracked.entry.context))
    heading = [fit([(about, colours.strong)], width)] * bool(about)
    if group.sentences:
        return [head, *heading, *wrap(_sentence(state, group, at), width), *wrap(source, width)]
    text = marked(state.shown(tracked, tracked.entry.full_text), _differences(state, group, at))
    return [head, *heading, *wrap(text, width), *wrap(source, width)]


def _sentence(state: State, group: Group, at: int) -> Line:
    """Return one side's sentence, with the words at odds marked and a little of what follows it dimmed."""
    tracked, (start, end), muted = group.entries[at], group.sentences[at], state.colours.muted
    text = state.mask_for([tracked])(tracked.entry.full_text).replace("\n", " ")
    rest = text[end : end + _FOLLOWING].rstrip()
    is_cut = len(text.rstrip()) > end + len(rest)
    return [
        ("… " * bool(start), muted),
        *marked(text, _differences(state, group, at), None, start, end),
        *marked(rest.rpartition(" ")[0] if is_cut else rest, (), muted),
        (" …" * is_cut, muted),
    ]


def _differences(state: State, group: Group, at: int) -> list[Span]:
    tracked: TrackedEntry = group.entries[at]
    others = [other.entry.full_text for other in group.entries[:_COMPARED] if other is not tracked]
    spans = group.spans[at] if group.spans else pairs.unique_spans(tracked.entry.full_text, others)
    return [(start, end, state.colours.stress) for start, end in spans[:200]]


def _action_lines(state: State, action: PastAction, width: int) -> list[Line]:
    colours, journal = state.colours, state.core.workspace.journal
    summary = summary_in_words(state, action)
    when = time.strftime("%a %-d %b %Y, %H:%M", time.localtime(action.at))
    standing = (
        "taken back" if action.state == "reversed" else "cannot be undone" if action.kind == "final" else ""
    )
    paragraphs: list[Line] = [
        [(one_line(summary[:1].upper() + summary[1:]), colours.strong)],
        [(" · ".join(filter(None, (when, standing))), colours.muted)],
    ]
    if journal.size(action) < _LARGEST_RECORD:
        record = journal.record(action)
        for part in record.stores:
            paragraphs += [[], [(store_name(state, part.store), colours.muted)]]
            for old, new, _ in part.changes[:_CHANGES_SHOWN]:
                before, after = (masked(entry.full_text) if entry else "" for entry in (old, new))
                if old and new:
                    verb = "superseded: " if new.superseded_by and not old.superseded_by else ""
                    paragraphs.append([(f"~ {verb}", colours.warn), *changed_text(state, before, after)])
                else:
                    sign = ("+ ", colours.good) if new else ("- ", colours.bad)
                    paragraphs.append([sign, *marked(before or after, (), end=SHOWN_CHARACTERS)])
            if (rest := len(part.changes) - _CHANGES_SHOWN) > 0:
                paragraphs.append([(f"and {rest:,} more", colours.muted)])
        if not record.stores:
            texts = [f"· {excerpt(entry.full_text)}" for entry in record.marked_entries()[:_CHANGES_SHOWN]]
            paragraphs.append([("\n" + "\n".join(texts), None)])
    return [line for paragraph in paragraphs for line in wrap(paragraph, width, 2 * (len(paragraph) > 1))]
