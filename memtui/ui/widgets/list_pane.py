"""The list. Only the rows in view are drawn, so its size costs nothing."""

from __future__ import annotations

from rich.style import Style
from textual import events

from memtui.ledger.journal import PastAction
from memtui.ledger.states import TrackedEntry
from memtui.review.groups import Group
from memtui.text.safe import one_line
from memtui.ui.hints import with_keys
from memtui.ui.lines import Line, Piece, age, excerpt, fit, spread, width_of, wrap
from memtui.ui.state import State
from memtui.ui.summary import review_summary
from memtui.ui.tabs import ALL, CONFLICTS, DUPLICATES, FADING, FLAGGED, INBOX, Row, key_of
from memtui.ui.widgets.canvas import Canvas, Clicked, highlighted, padded
from memtui.ui.widgets.entry_detail import decay_bar

_NOTED = {
    "cut": "cut",
    "withheld": "held",
    "odd": "odd",
    "orphan": "orph",
    "dangling": "link",
    "evicted-next": "next",
}
_ROWS_OF_CONTEXT = 3
_ROOM_FOR_AGE, _ROOM_FOR_STORE = 50, 76


class RowClicked(Clicked):
    def __init__(self, index: int) -> None:
        super().__init__()
        self.index = index


class ListPane(Canvas):
    def __init__(self, state: State) -> None:
        super().__init__(state, "list")
        self._top = 0
        self._drawn: dict[int, tuple[Row, Line]] = {}
        self._drawn_for: tuple[object, ...] = ()

    @property
    def page(self) -> int:
        return max(self.size.height - 2, 1)

    def draw(self, width: int, height: int) -> list[Line]:
        state, colours, page = self.state, self.state.colours, max(height - 2, 1)
        title: Line = [(state.view.name, colours.strong)]
        if state.view is ALL:
            title.append((f" · {state.order}", colours.muted))
        if state.filter:
            title.append((f" · /{one_line(state.filter)}", colours.warn))
        corner: Line = [(f"{len(state.selection):,} selected", colours.accent)] if state.selection else []
        if hidden := len(state.selection.keys() & state.filtered_out):
            corner.append((f", {hidden:,} not shown", colours.warn))
        if not state.rows:
            body = self._empty(width, page)
            return self.framed(body, (width, height), title, corner, active=state.mode == "list")
        # A page at a time: scrolling by one row would repaint the whole list at every key.
        context = min(_ROWS_OF_CONTEXT, page // 3)
        if state.cursor >= self._top + page:
            self._top = state.cursor - context
        elif state.cursor < self._top:
            self._top = state.cursor + context - page + 1
        self._top = max(0, min(self._top, len(state.rows) - page))
        wanted_for = (state.overview, state.view, colours, width, len(state.revealed))
        if len(self._drawn) > 500 or any(
            a is not b and a != b for a, b in zip(wanted_for, self._drawn_for or (None,), strict=False)
        ):
            self._drawn, self._drawn_for = {}, wanted_for
        body = [
            self._line(index, width - 4) for index in range(self._top, min(self._top + page, len(state.rows)))
        ]
        foot: Line = [(f"{state.cursor + 1:,} of {len(state.rows):,}", colours.muted)]
        return self.framed(body, (width, height), title, corner, foot, state.mode in ("list", "filter"))

    def _line(self, index: int, width: int) -> Line:
        state, row = self.state, self.state.rows[index]
        if self._drawn.get(index, (None,))[0] is not row:
            self._drawn[index] = row, _row_line(state, row, width)
        selected = bool(state.selection) and key_of(row) in state.selection
        gutter: Piece = ("●", state.colours.accent) if selected else (" ", None)
        if index != state.cursor:
            return [(" ", None), gutter, *self._drawn[index][1]]
        return highlighted([("▌", state.colours.key), gutter, *self._drawn[index][1]], state.colours.cursor)

    def _empty(self, width: int, page: int) -> list[Line]:
        state, colours = self.state, self.state.colours
        view = ALL if state.view is INBOX and not state.queues.entries and not state.outcomes else state.view
        headline, advice, style = view.empty, view.advice, colours.strong
        if state.filter:
            headline, advice = "Nothing matches", "{clear} clears the filter."
        elif view in (FLAGGED, DUPLICATES, CONFLICTS) and not state.queues.findings.compared:
            headline, advice = "Still looking…", "You can go on reviewing meanwhile."
        elif view is INBOX and any(open_store.error for open_store in state.queues.open_stores.values()):
            headline, advice = "A store cannot be read", "{stores} tells why, and {fix} offers to mend it."
        elif view is INBOX:
            headline, style = (
                f"✓ {'Review done' if state.outcomes else headline}",
                colours.good + colours.strong,
            )
        paragraphs: list[Line] = [[(headline, style)]]
        if view is INBOX and (done := review_summary(state)):
            counts = done.split(" · ")
            paragraphs += [[(" · ".join(counts[at : at + 2]), None)] for at in range(0, len(counts), 2)]
        paragraphs += [[], with_keys(state, advice, colours.muted)]
        lines = [line for paragraph in paragraphs for line in wrap(paragraph, min(width - 6, 48))]
        centred = [[(" " * ((width - 4 - width_of(line)) // 2), None), *line] for line in lines]
        return padded([*[[]] * max((page - len(lines)) // 2, 0), *centred], width)

    def on_click(self, event: events.Click) -> None:
        if 0 < event.y <= self.page and self._top + event.y <= len(self.state.rows):
            self.post_message(RowClicked(self._top + event.y - 1))

    def on_mouse_scroll_down(self) -> None:
        self.post_message(RowClicked(self.state.cursor + 1))

    def on_mouse_scroll_up(self) -> None:
        self.post_message(RowClicked(self.state.cursor - 1))


def _row_line(state: State, row: Row, width: int) -> Line:
    colours = state.colours
    if isinstance(row, PastAction):
        style = colours.muted + Style(strike=True) if row.state == "reversed" else None
        when = f" {age(state.queues.now - row.at):>6} "
        mark = "↶ " if row.state == "reversed" else "  "
        return spread([(mark, colours.muted), (one_line(row.summary), style)], [(when, colours.muted)], width)
    if isinstance(row, Group):
        tag: Piece = ("≠  ", colours.warn) if row.why else (f"×{len(row.entries):<2}", colours.accent)
        return [*fit([tag, (f" {headline_of(state, row.entries[-1])}", None)], width - 1), (" ", None)]
    left = _fading_bar(state, row) if state.view is FADING else [_tag(state, row)]
    dim = row.state == "removed" or row.entry.superseded_by
    left += [("◆ ", colours.accent)] if row.pinned else []
    left.append((headline_of(state, row), colours.muted if dim else None))
    aside = ""
    if width >= _ROOM_FOR_STORE and len(state.queues.open_stores) > 1:
        aside = "  " + "".join(
            text for text, _ in fit([(one_line(state.open_store_of(row).store.label), None)], 22)
        )
    if width >= _ROOM_FOR_AGE:
        aside += f" {age(state.queues.now - row.entry.time) if row.entry.time else '':>6}"
    return spread(left, [(aside + " ", colours.muted)], width)


def headline_of(state: State, tracked: TrackedEntry) -> str:
    entry, reveal = tracked.entry, state.is_revealed(tracked)
    text = excerpt(entry.text, reveal)
    about = entry.subject or (
        entry.title if state.open_store_of(tracked).abilities.titles or not text else ""
    )
    about = excerpt(about or "", reveal)
    return f"{about}: {text}" if about and text and not text.startswith(about.rstrip("…")) else text or about


def _tag(state: State, tracked: TrackedEntry) -> Piece:
    """Each state has a sign and a word, so that none is told by colour alone."""
    colours = state.colours
    word = {"new": "new", "changed": "chg", "removed": "gone", "reviewed": ""}[tracked.state]
    if state.queues.flags(tracked):
        return f"! {word or 'flag':<5}", colours.bad + colours.strong
    if word:
        sign, style = {"new": ("+", colours.good), "chg": ("~", colours.warn), "gone": ("-", colours.bad)}[
            word
        ]
        return f"{sign} {word:<5}", style
    noted = (_NOTED[note.kind] for note in tracked.entry.advice if note.kind in _NOTED)
    word = "old" if tracked.entry.superseded_by else next(noted, "")
    return (f"· {word:<5}", colours.muted) if word else (" " * 7, None)


def _fading_bar(state: State, tracked: TrackedEntry) -> Line:
    colours, score = state.colours, state.queues.decay(tracked)
    if state.queues.stale_advice(tracked):
        return [("outdated    ", colours.warn)]
    return [*decay_bar(state, score, 6), (f" {score:.2f} ", colours.muted)]
