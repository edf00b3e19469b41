"""All that there is to say about one entry."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from rich.style import Style

from memtui.detectors.decay import SWEEP_BELOW, half_life_of
from memtui.detectors.mask import masked, masked_field
from memtui.ledger.states import TrackedEntry
from memtui.model import Entry, Finding, short_id
from memtui.text.diff import word_diff
from memtui.text.plural import counted
from memtui.text.safe import one_line
from memtui.ui.hints import with_keys
from memtui.ui.lines import Line, Span, ago, bar, excerpt, joined, marked, wrap
from memtui.ui.state import SHOWN_CHARACTERS, State

_MOST_FLAGS = 8


def entry_title(state: State, tracked: TrackedEntry) -> Line:
    name: Line = [(one_line(short_id(tracked.id)), state.colours.strong)]
    return name + [(f" · {excerpt(tracked.entry.type)}", state.colours.muted)] * bool(tracked.entry.type)


def entry_lines(state: State, tracked: TrackedEntry, width: int) -> list[Line]:
    flags = state.queues.flags(tracked)
    lines = [line for flag in _flag_lines(state, tracked, flags) for line in wrap(flag, width, 2)]
    lines += [[]] if lines else []
    if title := _piece(state, tracked, "title", flags, state.colours.strong):
        lines += wrap(title, width)
    lines += [*wrap(_text(state, tracked, flags), width), []]
    for paragraphs in (_fields(state, tracked, flags), _remarks(state, tracked)):
        block = [line for paragraph in paragraphs for line in wrap(paragraph, width, 2)]
        lines += [*block, []] if block else []
    return lines + [line for paragraph in _figures(state, tracked) for line in wrap(paragraph, width)]


def changed_text(state: State, old: str, new: str, spans: Sequence[Span] = ()) -> Line:
    """Both are masked already. The brackets tell the story where there is no colour."""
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


def _flag_lines(state: State, tracked: TrackedEntry, flags: Sequence[Finding]) -> Iterator[Line]:
    colours = state.colours
    distinct = list({(flag.kind, flag.why, flag.field): flag for flag in flags}.values())
    for flag in distinct[:_MOST_FLAGS]:
        why = flag.why.removeprefix("came back: ")
        place = "" if flag.field == "text" else f" (in its {flag.field})"
        line: Line = [
            (f"! {flag.kind.replace('-', ' ')}: ", colours.bad + colours.strong),
            (excerpt(why + place), colours.bad),
        ]
        if flag.field == "text" and flag.start >= SHOWN_CHARACTERS and flag.kind != "secret":
            line.append((f" “{excerpt(tracked.entry.text[flag.start : flag.end])}”", colours.alarm))
        yield line
    if tracked.pinned and tracked.state in ("changed", "removed"):
        said = f"◆ You pinned this, and someone has {tracked.state} it. {{revert}} puts it back."
        yield with_keys(state, said, colours.warn)
    elif tracked.state == "removed":
        yield with_keys(
            state, "- Removed by someone else. {revert} brings it back, {approve} accepts that.", colours.warn
        )


def _text(state: State, tracked: TrackedEntry, flags: Sequence[Finding]) -> Line:
    colours, text = state.colours, state.shown(tracked, tracked.entry.text)
    spans = _spans(state, flags, "text")
    spans += [(note.start, note.end, colours.stress) for note in state.queues.stale_advice(tracked)]
    if tracked.before and tracked.before.text != tracked.entry.text:
        line = changed_text(state, state.shown(tracked, tracked.before.text), text, spans)
    else:
        line = marked(
            text, spans, colours.muted if tracked.state == "removed" else None, end=SHOWN_CHARACTERS
        )
    if (more := len(tracked.entry.text) - SHOWN_CHARACTERS) > 0:
        line += with_keys(
            state, f"\n… and {more:,} more characters: {{edit_outside}} opens it all", colours.warn
        )
    return line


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


def _remarks(state: State, tracked: TrackedEntry) -> Iterator[Line]:
    colours, open_store = state.colours, state.open_store_of(tracked)
    for note in state.queues.advice(tracked):
        yield [(f"· {excerpt(note.why)}", colours.muted if note.kind == "info" else colours.warn)]
    for group in state.queues.groups_of(tracked)[:3]:
        other = next(other for other in group.entries if other.ref != tracked.ref)
        words: Line = [(f" “{excerpt(other.entry.full_text, length=90)}” ", colours.muted)]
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
    when = ago(state.queues.now - entry.time) if entry.time else ""
    if origin := " · ".join(filter(None, (entry.agent and f"by {excerpt(entry.agent)}", when))):
        yield [(origin, colours.muted)]
    facts = [
        open_store.store.label,
        entry.where,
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
