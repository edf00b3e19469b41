"""The title, the tabs and the keys."""

from __future__ import annotations

from rich.cells import cell_len
from textual import events

from memtui.text.plural import counted
from memtui.text.safe import one_line
from memtui.ui.hints import hints, with_keys
from memtui.ui.lines import Line, ago, joined, spread, width_of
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
        # A new memory that was never saved leaves its store open, but not made.
        open_stores = [
            each
            for each in state.queues.open_stores.values()
            if each.entries or each.error or each.snapshot.image
        ]
        projects = dict.fromkeys(filter(None, (open_store.project for open_store in open_stores)))
        place = one_line(next(iter(projects), state.core.workspace.places.project).name)
        if state.core.workspace.is_wide or len(projects) > 1:
            place = counted(len(projects) + state.overview.unopened, "project")
        stores = (
            one_line(open_stores[0].store.label)
            if len(open_stores) == 1
            else counted(len(open_stores), "store")
        )
        left: Line = [(" memtui  ", colours.key), (place, colours.strong), (f" · {stores} ", colours.muted)]
        right = _waiting(state)
        if width_of([*left, *right]) >= width:
            left = left[:2]
        last = next(
            (action for action in state.overview.history if action.verb == "approve" and not action.reverses),
            None,
        )
        since = f" · last review {ago(state.queues.now - last.at)}" if last else ""
        if width_of([*left, *right]) + len(since) + 3 < width:
            right.append((since, colours.muted))
        return [spread(left, [*right, (" ", None)], width)]


def _waiting(state: State) -> Line:
    """Return how much waits. It says "all reviewed" only when that is true of every project."""
    colours, overview, waiting = state.colours, state.overview, len(state.overview.inbox)
    more = "+" if overview.unopened or overview.is_partial else ""
    parts: list[Line] = [[(f"{waiting:,}{more} to review", None)]] if waiting else []
    if (entries := len(overview.queues.inbox)) > waiting > 0:  # As `memtui summary` counts them.
        parts[0].append((f" ({entries:,} entries)", colours.muted))
    if overview.unreadable:
        parts.append([(f"{counted(overview.unreadable, 'store')} unreadable", colours.bad)])
    if elsewhere := overview.elsewhere:
        said = f"{elsewhere.to_review:,} elsewhere" if elsewhere.to_review else str(elsewhere)
        parts.append([(said, colours.warn), *with_keys(state, " {all_projects}")])
    if not parts:
        return [("all reviewed", colours.good) if overview.is_all_counted else ("looking…", colours.muted)]
    return joined(parts, (" · ", colours.muted))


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
        for roominess in range(4, -1, -1):
            parts = [(self._tab(view, at, roominess), f"tab_{at}") for at, view in enumerate(VIEWS, 1)]
            line = self.lay_out([([(" " * (roominess > 0), None)], ""), *parts])
            if width_of(line) <= width:
                break
        return [line]

    def _tab(self, view: View, number: int, roominess: int) -> Line:
        state, colours = self.state, self.state.colours
        current = view is state.view
        name = view.name if current or roominess > 1 else view.short
        key = f"{state.keys.key_of(f'tab_{number}')} " if roominess > 3 else ""
        count, gap = self._count(view), " " * (roominess > 3)
        if current:
            return [(f" {key}{name}{count} ", colours.tab), (gap, None)]
        tone = colours.bad + colours.strong if view is FLAGGED else colours.strong
        return [
            (f" {key}", colours.muted),
            (name, None),
            (count, colours.muted if count in (" 0", " …") else tone),
            (gap + " " * (roominess not in (0, 2)), None),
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
        return " …" if unknown else f" {count:,}{'+' * overview.is_partial}"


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
