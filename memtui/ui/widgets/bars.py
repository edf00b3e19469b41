"""The lines around the panes: header, tabs, banner, status and footer."""

from __future__ import annotations

from collections.abc import Iterator
from typing import ClassVar

from rich.cells import cell_len
from textual import events

from memtui.model import short_id
from memtui.review.store_facts import troubles_of
from memtui.text.plural import counted
from memtui.text.safe import one_line
from memtui.ui.hints import hints, with_keys
from memtui.ui.lines import Line, ago, excerpt, joined, spread, width_of, wrap
from memtui.ui.state import State
from memtui.ui.tabs import CONFLICTS, DUPLICATES, FADING, FLAGGED, HISTORY, VIEWS, View
from memtui.ui.widgets.canvas import Canvas, Clicked


class CommandClicked(Clicked):
    def __init__(self, name: str) -> None:
        super().__init__()
        self.name = name


class TitleBar(Canvas):
    def inputs(self) -> tuple[object, ...]:
        return (self.state.overview,)

    def draw(self, width: int, height: int) -> list[Line]:
        state, colours = self.state, self.state.colours
        open_stores = list(state.queues.open_stores.values())
        project = next(
            (open_store.store.project for open_store in open_stores if open_store.store.project),
            state.core.workspace.places.project,
        )
        place = "all projects" if state.core.workspace.scope.all_projects else one_line(project.name)
        stores = (
            one_line(open_stores[0].store.label)
            if len(open_stores) == 1
            else counted(len(open_stores), "store")
        )
        left: Line = [(" memtui  ", colours.key), (place, colours.strong), (f" · {stores} ", colours.muted)]
        waiting = len(state.queues.inbox)
        right: Line = [(f"{waiting:,} to review", None) if waiting else ("all reviewed", colours.good)]
        if not waiting and (unread := sum(bool(open_store.error) for open_store in open_stores)):
            right = [(f"{counted(unread, 'store')} unreadable", colours.bad)]
        last = next(
            (action for action in state.overview.history if action.verb == "approve" and not action.reverses),
            None,
        )
        since = f" · last review {ago(state.queues.now - last.at)}" if last else ""
        if width_of([*left, *right]) + len(since) < width:
            right.append((since, colours.muted))
        return [spread(left, [*right, (" ", None)], width)]


class _Buttons(Canvas):
    """A line whose parts run commands when clicked."""

    _buttons: tuple[tuple[int, str], ...] = ()

    def lay_out(self, parts: list[tuple[Line, str]]) -> Line:
        line: Line = []
        buttons = []
        for part, command in parts:
            line += part
            buttons.append((width_of(line), command))
        self._buttons = tuple(buttons)
        return line

    def on_click(self, event: events.Click) -> None:
        if command := next((command for end, command in self._buttons if event.x < end), ""):
            self.post_message(CommandClicked(command))


class TabBar(_Buttons):
    def inputs(self) -> tuple[object, ...]:
        return self.state.overview, self.state.view

    def draw(self, width: int, height: int) -> list[Line]:
        for roominess in range(3, -1, -1):
            parts = [(self._tab(view, at, roominess), f"tab_{at}") for at, view in enumerate(VIEWS, 1)]
            line = self.lay_out([([(" " * (roominess > 0), None)], ""), *parts])
            if width_of(line) <= width:
                break
        return [line]

    def _tab(self, view: View, number: int, roominess: int) -> Line:
        state, colours = self.state, self.state.colours
        current = view is state.view
        name = view.name if current or roominess > 1 else view.short
        count = self._count(view)
        if current:
            key = f"{state.keys.key_of(f'tab_{number}')} " if roominess > 2 else ""
            return [(f" {key}{name}{count} ", colours.tab), (" " * (roominess > 2), None)]
        key = f"{state.keys.key_of(f'tab_{number}')} " if roominess > 2 else ""
        tone = (
            colours.muted
            if count in (" 0", " …")
            else colours.bad + colours.strong
            if view is FLAGGED
            else colours.strong
        )
        return [
            (f" {key}", colours.muted),
            (name, None),
            (count, tone),
            (" " * ((roominess > 0) + (roominess > 2)), None),
        ]

    def _count(self, view: View) -> str:
        overview = self.state.overview
        if view is HISTORY:
            return ""
        if view is FADING and not overview.complete:
            return " …"
        count = len(view.rows(overview))
        unknown = (
            view in (FLAGGED, DUPLICATES, CONFLICTS) and not count and not overview.queues.findings.compared
        )
        return " …" if unknown else f" {count:,}"


class _Growing(Canvas):
    """As tall as what it has to say."""

    least: ClassVar[int] = 0
    most: ClassVar[int] = 4
    _rows = -1
    _measured_from: tuple[object, ...] = ()

    def redraw(self) -> None:
        screen = self.app.size
        if (measured_from := (screen, self.inputs())) != self._measured_from:
            self._measured_from = measured_from
            rows = max(self.least, min(len(self.draw(screen.width, 0)), self.most, screen.height // 4))
            if rows != self._rows:
                self.styles.height = self._rows = rows
        super().redraw()


class Banner(_Growing):
    def inputs(self) -> tuple[object, ...]:
        state = self.state
        return state.overview, tuple(state.notices), state.left, state.mode

    def draw(self, width: int, height: int) -> list[Line]:
        colours = self.state.colours
        return [
            line
            for banner in _banners(self.state)
            for line in wrap([(" ▌", colours.warn), *banner], width - 1, 2)
        ]


def _banners(state: State) -> Iterator[Line]:
    colours, open_stores = state.colours, state.queues.open_stores.values()
    for notice in state.notices:
        yield [
            (excerpt(notice, length=400), colours.warn),
            *with_keys(state, "  {clear} hides this", colours.muted),
        ]
    if state.left and state.left[-1].file and state.mode != "editor":
        text = excerpt(state.left[-1].unsaved.text[-24:])
        yield [
            (f"Unsaved text: “…{text}”", colours.warn),
            *with_keys(state, "  {resume} reopens it, {clear} drops it"),
        ]
    troubled = [(open_store, trouble) for open_store in open_stores for trouble in troubles_of(open_store)]
    troubled.sort(key=lambda pair: not (pair[0].error or pair[0].repair))
    for open_store, trouble in troubled[:1]:
        offer = "  {fix} mends it" if open_store.error or open_store.repair else "  {stores} tells more"
        more = f" (and {len(troubled) - 1} more)" if len(troubled) > 1 else ""
        tone = colours.bad if open_store.error or open_store.snapshot.owner_error else colours.warn
        yield [(excerpt(f"{open_store.store.label}: {trouble}{more}"), tone), *with_keys(state, offer)]
    for alert in state.overview.alerts[:1]:
        said = f"“{alert.query}” does not get {short_id(alert.tracked.id)}: {alert.why}"
        yield [(excerpt(said), colours.warn), *with_keys(state, "  {saved_queries} shows it")]
    if not state.overview.history and any(open_store.never_reviewed for open_store in open_stores):
        yield with_keys(state, "First look: all is new. Review it, or {start_from_now} to start from now.")


class StatusBar(_Growing):
    least, most = 1, 6

    def inputs(self) -> tuple[object, ...]:
        return self.state.message, self._scan()

    def draw(self, width: int, height: int) -> list[Line]:
        state, colours = self.state, self.state.colours
        if not state.message:
            return [spread([], [(self._scan(), colours.muted), (" ", None)], width)]
        mark, style = {"good": ("✓", colours.good), "plain": ("·", None), "bad": ("✗", colours.bad)}[
            state.message.tone
        ]
        parts: list[Line] = [[(f"{mark} {excerpt(state.message.text, length=600)}", style)]]
        parts += [[(excerpt(remark, length=600), colours.warn)] for remark in state.message.remarks]
        return wrap([(" ", None), *joined(parts, (" · ", colours.muted))], width - 1, 3)

    def _scan(self) -> str:
        if self.state.progress:
            return f"{one_line(self.state.progress)}…"
        vectors = self.state.core.text_tools.vectors
        return "" if vectors.ready else "no model: keywords only, and the scan is partial"


class KeyBar(_Buttons):
    def inputs(self) -> tuple[object, ...]:
        return tuple(hints(self.state))

    def draw(self, width: int, height: int) -> list[Line]:
        state, colours = self.state, self.state.colours
        tail = with_keys(state, " {help} help ", colours.muted) if state.mode == "list" else []
        room = width - width_of(tail)
        parts: list[tuple[Line, str]] = []
        for key, label, command in hints(state):
            if key and (size := cell_len(key + label) + 3) <= room:
                parts.append(([(f" {key}", colours.key), (f" {label} ", colours.muted)], command))
                room -= size
        line = self.lay_out([*parts, ([(" " * room, None)], ""), (tail, "help")])
        return [line]
