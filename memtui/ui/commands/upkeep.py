"""The commands that apply the remedies of Fading."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from memtui.actions.fit import can_fit
from memtui.actions.sweep import Sweep, Tidy, sweep_bounds
from memtui.errors import Refused
from memtui.review.remedies import Deletion
from memtui.review.upkeep_row import Saving, UpkeepRow
from memtui.text.plural import counted
from memtui.ui.commands.act import act
from memtui.ui.commands.decide import seen_targets
from memtui.ui.commands.notes import show_fit
from memtui.ui.screens.picker import Option
from memtui.ui.tabs import can_be_swept
from memtui.ui.window import Window


async def tidy(ui: Window) -> None:
    state = ui.state
    seen_targets(ui)
    assert state.upkeep_row
    store = state.queues.open_stores[state.upkeep_row.store]
    if not (state.upkeep_row.tracked or state.selection) and can_fit(store) and not store.repair:
        return await show_fit(ui, store)
    selected = [row for row in state.overview.upkeep if row.tracked and row.tracked.ref in state.selection]
    await act(ui, Tidy(selected or [state.upkeep_row]))
    return None


async def sweep(ui: Window) -> None:
    """Offer the remedies by kind, for the rows listed in Fading or else for all of them."""
    state = ui.state
    listed = [row for row in state.rows if isinstance(row, UpkeepRow)] or state.overview.upkeep
    kinds: dict[str, list[UpkeepRow]] = {}
    for row in listed:
        if row.remedy and can_be_swept(row):
            reason = row.advice[0].kind.replace("-", " ")
            label = f"Delete ({reason})" if row.remedy == Deletion() else row.remedy.label.capitalize()
            kinds.setdefault(label, []).append(row)
    options = [_option(ui, label, rows) for label, rows in kinds.items()]
    if len(kinds) > 1:
        options.append(_option(ui, "All of these", [row for rows in kinds.values() for row in rows]))
    options += [
        Option(
            [(f"Below {below:.2f}: delete {counted(count, 'entry', 'entries')}", None)],
            partial(act, ui, Sweep(below)),
        )
        for below, count in sweep_bounds(state.queues).items()
        if any(advice.kind == "faded" for row in listed for advice in row.advice)
    ]
    if not options:
        raise Refused(
            "nothing to sweep: what is in Fading is pinned, or needs your own edit"
            if listed
            else "nothing is fading"
        )
    await ui.pick("Sweep", options, "Each is one step that undo takes back. Pins stay.")


def _option(ui: Window, label: str, rows: Sequence[UpkeepRow]) -> Option:
    saved = Saving(sum(row.saves.at_start for row in rows), sum(row.saves.on_demand for row in rows), False)
    figures = f"  saves tokens: {saved.label}" * bool(saved.label)
    line = [(f"{label}: {counted(len(rows), 'entry', 'entries')}", None), (figures, ui.state.colours.muted)]
    return Option(line, partial(act, ui, Tidy(rows)), indent=2)
