"""The stores, themes and repairs."""

from __future__ import annotations

from functools import partial

from memtui.actions.action import Action
from memtui.actions.fit import can_fit
from memtui.actions.relink import Relink
from memtui.actions.repair import Rebuild, Repair
from memtui.errors import Refused
from memtui.review.store_facts import facts_about, troubles_of
from memtui.settings import settings_path
from memtui.text.plural import counted
from memtui.text.safe import one_line
from memtui.ui.commands.act import act, work
from memtui.ui.commands.notes import show_fit
from memtui.ui.lines import Line, bar, excerpt
from memtui.ui.names import store_name
from memtui.ui.screens.picker import Option
from memtui.ui.window import Window
from memtui.workspace.open_store import OpenStore
from memtui.workspace.stranded import Stranded


async def stores(ui: Window) -> None:
    """List the store under the cursor first, then those in trouble."""
    state, colours = ui.state, ui.state.colours
    here = state.upkeep_row or state.tracked
    open_stores = sorted(
        state.queues.open_stores.values(),
        key=lambda each: (not here or each.identity != here.store, not troubles_of(each)),
    )
    facts = await work(
        ui,
        lambda: [
            [
                *facts_about(open_store, state.core.preview.standing_cost(open_store), state.core.text_tools),
                *state.core.preview.readership().facts(open_store),
            ]
            for open_store in open_stores
        ],
    )
    choices = [
        Option([(f"! {excerpt(why, length=600)}\n", colours.bad)], indent=2) for why in state.overview.unread
    ]
    for open_store, listed in zip(open_stores, facts, strict=True):
        choices.append(
            Option(
                [
                    (store_name(state, open_store.store), colours.strong),
                    (f"  {ui.short_path(open_store.store.path)}", colours.muted),
                ],
                indent=2,
            )
        )
        for fact in listed:
            style = colours.warn if fact.is_warning else None
            meter = (
                bar(fact.gauge.used / max(fact.gauge.limit, 1), 10, style or colours.good, colours.frame)
                if fact.gauge
                else []
            )
            lead = " " if meter else "! " * fact.is_warning
            choices.append(
                Option([("  ", None), *meter, (lead + excerpt(fact.text, length=600), style)], indent=4)
            )
        choices.append(Option([]))
    if problem := state.core.text_tools.vectors.problem:
        choices += [Option([(f"No model: {one_line(problem)}", colours.warn)]), Option([])]
    choices.append(Option([(f"Add or hide stores in {ui.short_path(settings_path())}", colours.muted)]))
    choices.append(Option([("`memtui stores --verbose` lists where memtui looked", colours.muted)]))
    await ui.pick("Stores", choices)


async def all_projects(ui: Window) -> None:
    workspace = ui.state.core.workspace
    if workspace.is_wide:
        raise Refused("every project is open already")
    await work(ui, workspace.widen)
    if not workspace.is_wide:
        raise Refused("memtui was started on named stores; start it with no path to see every project")
    ui.say("Opening every project")


async def fix(ui: Window) -> None:
    strong = ui.state.colours.strong
    choices = [
        choice for open_store in ui.state.queues.open_stores.values() for choice in _remedies(ui, open_store)
    ]
    intro = "A file that cannot be read is kept beside the mended one." if choices else None
    choices += [_relinking(ui, stranded) for stranded in ui.state.overview.stranded]
    choices += [
        Option(
            [(f"{store_name(ui.state, each.store)}: ", strong), ("fit it under its limit", None)],
            partial(show_fit, ui, each),
        )
        for each in ui.state.queues.open_stores.values()
        if can_fit(each)
    ]
    if not choices:
        raise Refused("no store needs mending")
    await ui.pick("Mend a store", choices, intro)


def _relinking(ui: Window, stranded: Stranded) -> Option:
    if stranded.likely is None:
        return Option([(one_line(str(stranded)), None)], indent=2)
    move = f"move its {counted(stranded.entries, 'memory', 'memories')} to {ui.short_path(stranded.likely)}"
    line: Line = [(f"{ui.short_path(stranded.old)} is gone: ", ui.state.colours.strong), (move, None)]
    return Option(line, partial(act, ui, Relink(stranded.old, stranded.likely)), indent=2)


def _remedies(ui: Window, open_store: OpenStore) -> list[Option]:
    name = (f"{store_name(ui.state, open_store.store)}: ", ui.state.colours.strong)
    remedies: list[tuple[str, Action]] = (
        [(f"repair it: {one_line(open_store.repair)}", Repair(open_store))] if open_store.repair else []
    )
    if open_store.error or any(tracked.state == "removed" for tracked in open_store.entries):
        remedies.append(("put back the entries that you approved", Rebuild(open_store)))
    return [Option([name, (words, None)], partial(act, ui, remedy), indent=2) for words, remedy in remedies]


async def theme(ui: Window) -> None:
    async def use(name: str) -> None:
        ui.app.theme = name
        ui.say(f'To keep it, put theme = "{name}" in {ui.short_path(settings_path())}')

    names = sorted(ui.app.available_themes, key=lambda name: (not name.startswith("memtui"), name))
    await ui.pick("Theme", [Option([(name, None)], partial(use, name)) for name in names], searchable=True)


async def quit_app(ui: Window) -> None:
    ui.app.exit()
