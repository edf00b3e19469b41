"""The page of one entry: its flags, its text, and what else there is to say of it."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import islice, pairwise

from rich.style import Style

from memtui.detectors.decay import SWEEP_BELOW, half_life_of
from memtui.detectors.mask import masked, masked_field
from memtui.ledger.states import TrackedEntry
from memtui.model import Advice, Entry, Finding, short_id
from memtui.review.file_diff import FileDiff, hunks_between
from memtui.review.flags import quote_of
from memtui.text.diff import word_diff
from memtui.text.plural import counted
from memtui.text.safe import one_line
from memtui.ui.hints import with_keys
from memtui.ui.lines import Line, Span, ago, bar, excerpt, fit, joined, marked, wrap
from memtui.ui.names import store_name, words_of_entry
from memtui.ui.pages.hunks import HunkRows, flag_line, source_spans, wrap_item
from memtui.ui.pages.page import Page, PageRow, plain_rows
from memtui.ui.pages.word_marks import is_continued, unindented
from memtui.ui.state import SHOWN_CHARACTERS, State

_MOST_FLAGS = 8
_MOST_MATCHES = 4
_SHORT = 400
"""A longer text may not fit the pane, so what is said of it comes first and quotes it."""
_QUOTED = 200
_AGES = {
    "owner": "dated {}",
    "git": "committed {}",
    "file": "file written {}",
    "first seen": "first seen {}",
}
_STATES = {"new": "New", "changed": "Changed", "removed": "Removed", "reviewed": "Approved"}


def entry_page(
    state: State, tracked: TrackedEntry, width: int, lead: Sequence[Line] = (), told: Sequence[Advice] = ()
) -> Page:
    """`lead` stands at the top, and has already given the advice in `told`."""
    colours, entry = state.colours, tracked.entry
    name = excerpt(entry.description or entry.where, state.is_revealed(tracked))
    title: Line = [(name or _STATES[tracked.state], colours.strong)]
    title += [(f" · {excerpt(entry.type)}", colours.muted)] * bool(entry.type)
    return Page(title, _entry_rows(state, tracked, width, lead, told))


def _entry_rows(
    state: State, tracked: TrackedEntry, width: int, lead: Sequence[Line], told: Sequence[Advice]
) -> Iterator[PageRow]:
    is_long = len(tracked.entry.text) > _SHORT
    colours, flags = state.colours, state.queues.flags(tracked)
    distinct = list({(flag.kind, flag.why, flag.field): flag for flag in flags}.values())[:_MOST_FLAGS]
    top = [quoted_flag(state, tracked, flag) if is_long else flag_line(colours, flag) for flag in distinct]
    top += [*warnings(state, tracked), *lead]
    if is_long:
        top += islice(matching_lines(state, tracked, width), _MOST_MATCHES)
    yield from plain_rows([*top, []] if top else [], width, 2)
    stop = None if tracked.state == "reviewed" else 0
    yield from (PageRow(line, stop) for part in _place(state, tracked) for line in wrap(part, width))
    title = _piece(state, tracked, "title", flags, colours.strong)
    # A note's title is a slug, and a bullet's its heading. Either is shown only where it is at issue.
    if title and (len(title) > 1 or not (tracked.entry.description or tracked.entry.context)):
        yield from (PageRow(line, stop) for line in wrap(title, width))
    if is_long and tracked.before and tracked.before.text != tracked.entry.text:
        old, new = tracked.before.text.split("\n"), tracked.entry.text.split("\n")
        file = FileDiff(tracked.store, "", "changed", old, new, hunks_between(old, new))
        shown = file.shown_through(state.mask_for([tracked]))
        for row in HunkRows(colours, shown, width, 0).rows():
            yield row if row.stop is None else row._replace(stop=0)
    else:
        yield from (
            PageRow(line, stop) for part in _text(state, tracked, flags) for line in wrap_item(part, width)
        )
    if fields := list(_fields(state, tracked, flags)):
        yield from (PageRow(line, stop) for field in ([], *fields) for line in wrap(field, width, 2))
    yield from advice_rows(state, tracked, width, told)
    yield from plain_rows([[], *_figures(state, tracked)], width)


def _place(state: State, tracked: TrackedEntry) -> Iterator[Line]:
    """Yield the headings and lead-in that govern the entry, and how its place has changed."""
    mask, old = state.mask_for([tracked]), tracked.before or tracked.entry
    then, now = (mask(" › ".join(entry.context)) for entry in (old, tracked.entry))
    if then != now:
        yield changed_text(state, then, now)
    elif now and not tracked.entry.description:
        yield marked(now, (), state.colours.accent)
    if old.step != tracked.entry.step:
        yield [("~ its place among the steps has changed", state.colours.warn)]


def advice_rows(
    state: State, tracked: TrackedEntry, width: int, told: Sequence[Advice] = ()
) -> Iterator[PageRow]:
    if remarks := list(_remarks(state, tracked, told)):
        yield from plain_rows([[], *remarks], width, 2)


def age_of(state: State, tracked: TrackedEntry) -> str:
    """Return how old the entry is, and who says so."""
    age = state.core.workspace.ages.of(tracked)
    return _AGES[age.source].format(ago(state.queues.now - age.time)) if age else ""


def matching_lines(state: State, tracked: TrackedEntry, width: int) -> Iterator[Line]:
    """Yield the lines that hold words of the filter, best first, each cut so that its match is in view."""
    words = state.filter.split()
    if not words:
        return
    text = tracked.entry.text
    # The words side by side are what the person most likely means.
    sought = (
        re.compile("|".join(map(re.escape, each)), re.IGNORECASE) for each in ([" ".join(words)], words)
    )
    if (pattern := next((each for each in sought if each.search(text)), None)) is None:
        return
    lines = filter(pattern.search, state.mask_for([tracked])(text).split("\n"))
    for line in sorted(lines, key=lambda line: -sum(word.casefold() in line.casefold() for word in words)):
        spans = [(*match.span(), state.colours.found) for match in pattern.finditer(line.strip())]
        start = 0 if not spans or spans[0][1] < width * 3 // 4 else max(spans[0][0] - width // 4, 0)
        cut = marked(line.strip(), spans, None, start, start + width + 1)
        yield fit([("…" * bool(start), state.colours.muted), *cut], width)


def _quote(state: State, tracked: TrackedEntry, start: int, end: int, style: Style) -> Line:
    """Return the sentence that holds these words, on a line of its own, with the words marked."""
    from memtui.text.passages import passages

    text = state.mask_for([tracked])(tracked.entry.text)
    if not text[start:end].strip():
        return []
    base = max(start - _QUOTED, 0)
    near = passages(text[base : end + _QUOTED])
    touched = [each for each in near if base + each.start < end and base + each.end > start]
    first = max(min([start, *(base + each.start for each in touched)]), start - _QUOTED // 3)
    last = min(max([end, *(base + each.end for each in touched)]), first + _QUOTED)
    if is_cut_before := first > 0 and not text[first - 1].isspace():
        first = text.find(" ", first, start) + 1 or first
    if is_cut_after := last < len(text) and not text[last].isspace():
        last = max(text.rfind(" ", min(end, last), last), 0) or last
    words = marked(text, [(start, end, style)], None, first, last)
    return [
        ("\n“" + "…" * is_cut_before, None),
        *((re.sub(r"\s+", " ", part), own) for part, own in words),
        ("…" * is_cut_after + "”", None),
    ]


def advice_line(state: State, tracked: TrackedEntry | None, advice: Advice) -> Line:
    colours = state.colours
    line: Line = [
        (f"· {excerpt(advice.why)}", colours.muted if advice.kind in ("info", "stock") else colours.warn)
    ]
    if tracked and len(tracked.entry.text) > _SHORT:
        line += _quote(state, tracked, advice.start, advice.end, colours.stress)
    return line


def quoted_flag(state: State, tracked: TrackedEntry, flag: Finding) -> Line:
    line = flag_line(state.colours, flag)
    if flag.field == "text" and flag.kind != "came-back":
        line += _quote(state, tracked, flag.start, flag.end, state.colours.alarm)
    elif flag.field != "text" and (quote := quote_of(flag, tracked.entry, state.is_revealed(tracked))):
        line.append((f"\n“{excerpt(quote, True, _QUOTED)}”", None))
    return line


def changed_text(state: State, old: str, new: str, spans: Sequence[Span] = ()) -> Line:
    """Mark the changed words of two masked texts. The brackets tell them where there is no colour."""
    colours = state.colours
    old, new = old[:SHOWN_CHARACTERS], new[:SHOWN_CHARACTERS]
    line: Line = []
    for kind, start, end in word_diff(old, new):
        if kind == "same":
            line += marked(new, spans, None, start, end)
        elif kind == "removed":
            line += [("[-", colours.bad), *marked(old, (), colours.removed, start, end), ("-]", colours.bad)]
        else:
            line += [
                ("{+", colours.good),
                *marked(new, spans, colours.added, start, end),
                ("+}", colours.good),
            ]
    return line


def decay_bar(state: State, score: float, cells: int) -> Line:
    colours = state.colours
    return bar(score, cells, colours.bad if score < SWEEP_BELOW else colours.warn, colours.frame)


def _spans(state: State, flags: Sequence[Finding], field: str) -> list[Span]:
    whole = [flag for flag in flags if flag.field == field and flag.kind != "came-back"]
    return [(flag.start, flag.end, state.colours.alarm) for flag in whole[:200]]


def warnings(state: State, tracked: TrackedEntry) -> Iterator[Line]:
    colours = state.colours
    if tracked.pinned and tracked.state in ("changed", "removed"):
        said = f"◆ You pinned this, and someone has {tracked.state} it. {{revert}} puts it back."
        yield with_keys(state, said, colours.warn)
    elif tracked.state == "removed":
        yield with_keys(
            state, "- Removed by someone else. {revert} brings it back, {approve} accepts that.", colours.warn
        )


def _text(state: State, tracked: TrackedEntry, flags: Sequence[Finding]) -> Iterator[Line]:
    """Yield the text line by line, so that a long one costs only what is read of it."""
    colours, mask = state.colours, state.mask_for([tracked])
    text, spans = state.shown(tracked, tracked.entry.text), _spans(state, flags, "text")
    spans += [(note.start, note.end, colours.stress) for note in state.queues.stale_advice(tracked)]
    if tracked.before and tracked.before.text != tracked.entry.text:
        yield changed_text(state, state.shown(tracked, tracked.before.text), text, spans)
        return
    if len(text) < len(tracked.entry.text):
        text = mask(tracked.entry.text)
    base, start, in_code = colours.muted if tracked.state == "removed" else None, 0, False
    paragraph: Line = []
    for line, following in pairwise([*text.split("\n"), ""]):
        end, in_code = start + len(line), in_code ^ line.lstrip().startswith("```")
        own = [(start + first, start + last, style) for first, last, style in source_spans(colours, line)]
        for cut in range(end - len(unindented(line)) if paragraph else start, end, SHOWN_CHARACTERS):
            if cut - start >= SHOWN_CHARACTERS:
                yield paragraph
                paragraph = []
            paragraph += marked(text, [*spans, *own], base, cut, min(cut + SHOWN_CHARACTERS, end))
        if is_continued(line, following) and not in_code:
            paragraph.append((" ", None))
        else:
            yield paragraph
            paragraph = []
        start = end + 1


def _values(entry: Entry) -> dict[str, str]:
    own = {"superseded by": entry.superseded_by or "", "owner's pin": "on" if entry.pinned else ""}
    return {"title": entry.title or "", "type": entry.type, "agent": entry.agent, **own, **dict(entry.fields)}


def _piece(
    state: State, tracked: TrackedEntry, name: str, flags: Sequence[Finding], style: Style | None = None
) -> Line:
    """A part other than the text, with what changed in it and what was flagged."""

    def shown(entry: Entry) -> str:
        value = _values(entry).get(name, "")
        return (
            value
            if state.is_revealed(tracked)
            else masked(value)
            if name == "title"
            else masked_field(name, value)
        )

    new, spans = shown(tracked.entry), _spans(state, flags, name)
    if tracked.before and _values(tracked.before).get(name, "") != _values(tracked.entry).get(name, ""):
        return changed_text(state, shown(tracked.before), new, spans)
    return marked(new, spans, style, end=SHOWN_CHARACTERS)


def _fields(state: State, tracked: TrackedEntry, flags: Sequence[Finding]) -> Iterator[Line]:
    now = _values(tracked.entry)
    then = _values(tracked.before) if tracked.before else now
    for name in then | now:
        in_frame = name in ("type", "agent") and then[name] == now[name] and not _spans(state, flags, name)
        if name != "title" and not in_frame and (value := _piece(state, tracked, name, flags)):
            yield [(f"{excerpt(name)}: ", state.colours.muted), *value]


def _remarks(state: State, tracked: TrackedEntry, told: Sequence[Advice]) -> Iterator[Line]:
    colours, open_store = state.colours, state.open_store_of(tracked)
    yield from (
        advice_line(state, tracked, each) for each in state.queues.advice(tracked) if each not in told
    )
    for group in state.queues.groups_of(tracked)[:3]:
        other = next(other for other in group.entries if other.ref != tracked.ref)
        words: Line = [(f" “{words_of_entry(other.entry, 90)}” ", colours.muted)]
        if group.why:
            yield [
                ("≠ conflicts with", colours.warn),
                *words,
                *with_keys(state, "{tab_4} compares", colours.muted),
            ]
        else:
            said = f"× said {len(group.entries):,} times; also"
            yield [(said, colours.accent), *words, *with_keys(state, "{merge} merges", colours.muted)]
    for alert in state.overview.alerts:
        if alert.tracked.ref == tracked.ref:
            yield [(excerpt(f"· does not answer “{alert.query}”: {alert.why}"), colours.warn)]
    if tracked.pinned and tracked.state != "removed":
        yield [("◆ pinned", colours.accent), (f": {open_store.abilities.pin_effect}", colours.muted)]
    if open_store.read_only:
        yield [(f"· read-only: {excerpt(open_store.read_only, length=400)}", colours.muted)]


def _figures(state: State, tracked: TrackedEntry) -> Iterator[Line]:
    colours, entry, open_store, text_tools = (
        state.colours,
        tracked.entry,
        state.open_store_of(tracked),
        state.core.text_tools,
    )
    tokens = ("" if text_tools.exact_tokens else "~") + counted(text_tools.count(entry.text), "token")
    when = age_of(state, tracked)
    if origin := " · ".join(filter(None, (entry.agent and f"by {excerpt(entry.agent)}", when))):
        yield [(origin, colours.muted)]
    facts = [
        store_name(state, open_store.store),
        entry.where or short_id(tracked.id),
        tokens,
        "" if state.queues.is_scanned(tracked) else "not scanned yet",
    ]
    yield joined(([(one_line(fact), colours.muted)] for fact in facts if fact), (" · ", colours.muted))
    half_life = half_life_of(entry, open_store.abilities.decays)
    score = state.queues.decay(tracked)
    if half_life and (entry.half_life or score < 0.9):
        whose = "" if entry.half_life else " (memtui's default; the agent applies none)"
        figures = f" decay {score:.2f} · half-life {half_life:g} d{whose}"
        yield [*decay_bar(state, score, 8), (figures, colours.muted)]
    answer = state.answer if state.answered == state.current_question() and not state.difference else None
    if answer and (fate := answer.explain(tracked)):
        occasion = (
            f"“{excerpt(state.question.query, length=30)}”"
            if state.question.query
            else "At the start of a run"
        )
        yield [(f"{occasion} → {one_line(fate)}", colours.muted)]
