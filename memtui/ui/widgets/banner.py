"""The lines under the tabs, for what needs the person's attention and belongs to no row."""

from __future__ import annotations

from collections.abc import Iterator

from memtui.review.newly_found import newly_found_line
from memtui.review.store_facts import troubles_of
from memtui.ui.hints import with_keys
from memtui.ui.lines import Line, excerpt, wrap
from memtui.ui.names import quoted, store_name
from memtui.ui.state import State
from memtui.ui.widgets.canvas import GrowingBar


class Banner(GrowingBar):
    def inputs(self) -> tuple[object, ...]:
        state = self.state
        return state.overview, tuple(state.notices), state.left, state.mode, bool(state.reading)

    def draw(self, width: int, height: int) -> list[Line]:
        colours = self.state.colours
        return [
            line
            for banner in (() if self.state.reading else _banners(self.state))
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
    # Lesser troubles are in Fading too, and take no line from changed files or from many projects.
    tells_all = not state.core.workspace.is_wide and not any(change.paths for change in state.queues.changes)
    troubled = [
        (open_store, trouble)
        for open_store in open_stores
        if open_store.error or open_store.snapshot.owner_error or tells_all
        if not (open_store.project_is_gone and state.overview.stranded)
        for trouble in troubles_of(open_store)
    ]
    troubled.sort(key=lambda pair: not (pair[0].error or pair[0].repair))
    for open_store, trouble in troubled[:1]:
        offer = "  {fix} mends it" if open_store.error or open_store.repair else "  {stores} tells more"
        if any(gauge.used > gauge.limit for gauge in open_store.snapshot.gauges):
            offer = "  {fit} fits it"
        more = f" (and {len(troubled) - 1} more)" if len(troubled) > 1 else ""
        tone = colours.bad if open_store.error or open_store.snapshot.owner_error else colours.warn
        name = store_name(state, open_store.store)
        yield [(excerpt(f"{name}: {trouble}{more}"), tone), *with_keys(state, offer)]
    for stranded in state.overview.stranded[:1]:
        said = f"{stranded.old.name} is gone from its folder, so no agent is given its memory."
        offer = "  {fix} moves it to " if stranded.likely else "  {fix} tells more"
        new = [(excerpt(stranded.likely.name), None)] if stranded.likely else []
        yield [(excerpt(said), colours.warn), *with_keys(state, offer), *new]
    for why in state.overview.unread[:1]:
        yield [(excerpt(why), colours.bad), *with_keys(state, "  {stores} tells more")]
    for alert in state.overview.alerts[:1]:
        said = f"“{alert.query}” does not get {quoted([alert.tracked])}: {alert.why}"
        yield [(excerpt(said), colours.warn), *with_keys(state, "  {saved_queries} shows it")]
    if not state.overview.history and any(open_store.never_reviewed for open_store in open_stores):
        yield with_keys(state, "First look: all is new. Review it, or {start_from_now} to start from now.")
    elif found := newly_found_line(state.queues):
        yield with_keys(state, f"{found} {{start_from_now}} starts those from now.")
