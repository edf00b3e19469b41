"""The commands that rearrange long notes and their index."""

from __future__ import annotations

from functools import partial
from pathlib import Path

from memtui.actions.fit import FitStore, can_fit, fit_preview
from memtui.actions.promote import PromoteNotes, promotion_targets
from memtui.actions.split import SplitNote, headings_to_split
from memtui.errors import Refused
from memtui.text.safe import one_line
from memtui.ui.commands.act import act, nothing, work
from memtui.ui.commands.decide import seen_targets
from memtui.ui.lines import excerpt
from memtui.ui.names import quoted
from memtui.ui.screens.picker import Option
from memtui.ui.window import Window
from memtui.workspace.open_store import OpenStore


async def split(ui: Window) -> None:
    tracked = seen_targets(ui)[0]
    headings = await work(ui, partial(headings_to_split, ui.state.open_store_of(tracked), tracked))
    if not headings:
        raise Refused("this is no note or index with headings to split at")
    options = [
        Option([(excerpt(each), None)], partial(act, ui, SplitNote(tracked, [each]))) for each in headings
    ]
    if len(headings) > 1:
        every = partial(act, ui, SplitNote(tracked, headings))
        options.append(Option([(f"Each of the {len(headings):,}", ui.state.colours.accent)], every))
    intro = "The section becomes a note of its own, with a line in the index."
    await ui.pick("Split off a section", options, intro)


async def fit(ui: Window) -> None:
    """Offer to fit the store under the cursor, or else the first that is over its limit."""
    state, stores = ui.state, ui.state.queues.open_stores
    own = state.upkeep_row or state.tracked
    near = [*([stores[own.store]] if own else []), *stores.values()]
    if not near:
        raise Refused("no store is open")
    await show_fit(ui, next(filter(can_fit, near), near[0]))


async def show_fit(ui: Window, open_store: OpenStore) -> None:
    plan, colours = await work(ui, partial(fit_preview, open_store)), ui.state.colours
    if not plan.is_needed:
        raise Refused(plan.summary)
    options = [
        Option([("y ", colours.key), ("Fit it", None)], partial(act, ui, FitStore(open_store)), "y"),
        Option([("n ", colours.key), ("Leave it", None)], nothing, "n"),
        Option([]),
        *(
            Option([("  " * line.startswith(" ") + excerpt(line, length=400), None)], indent=4)
            for line in plan.lines
        ),
    ]
    await ui.pick("Fit under the load limit", options, plan.summary)


async def promote(ui: Window) -> None:
    state, entries = ui.state, seen_targets(ui)
    paths = promotion_targets(state.queues.open_stores.values(), entries[0])
    if not paths:
        raise Refused(state.keys.fill("only a note can be promoted; {move} takes any entry to another store"))

    async def promote_to(path: Path) -> None:
        to = await work(ui, partial(state.core.workspace.open_store_at, str(path)))
        await act(ui, PromoteNotes(entries, to))

    options = [
        Option(
            [
                (one_line(ui.short_path(path)), None),
                ("  a new file" * (not path.exists()), state.colours.muted),
            ],
            partial(promote_to, path),
        )
        for path in paths
    ]
    await ui.pick(
        f"Promote {quoted(entries)} to", options, "It becomes a section that the agent gets in every run."
    )
