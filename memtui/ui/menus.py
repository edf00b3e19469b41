"""Help, the palette, the stores, themes and repairs."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from memtui.actions.action import Action
from memtui.actions.repair import Rebuild, Repair
from memtui.errors import Refused
from memtui.review.store_facts import facts_about
from memtui.settings import settings_path
from memtui.text.plural import counted
from memtui.text.safe import one_line
from memtui.ui.commands import COMMANDS, SECTIONS, Command
from memtui.ui.hints import hints
from memtui.ui.lines import Line, bar, excerpt
from memtui.ui.picker import Choice
from memtui.workspace.open_store import OpenStore

if TYPE_CHECKING:
    from memtui.ui.app import MemtuiApp

_KEY_WIDTH = 10
_LEGEND = "+ new   ~ changed   - gone   ! flagged\n◆ pinned   ● selected   × duplicates   ≠ conflict"


class Menus:
    def __init__(self, app: MemtuiApp) -> None:
        self._app, self._state = app, app.state

    def _offer(self, command: Command) -> Choice:
        state, colours = self._state, self._state.colours
        blocked = command.obstacle and command.obstacle(state)
        key = f"{state.keys.key_of(command.name):<{_KEY_WIDTH}}"
        line: Line = [
            (key, colours.muted if blocked else colours.key),
            (command.help, colours.muted if blocked else None),
        ]
        return Choice(line, partial(self._app.run_command, command.name), indent=_KEY_WIDTH)

    async def help(self) -> None:
        colours = self._state.colours
        here = [COMMANDS[hint.command] for hint in hints(self._state)[:5]]
        choices = []
        for title, commands in {"Here": here, **SECTIONS}.items():
            if listed := [command for command in commands if title == "Here" or command not in here]:
                choices += [Choice([(title, colours.accent)]), *map(self._offer, listed), Choice([])]
        choices.insert(len(here) + 2, Choice([(_LEGEND + "\n", colours.muted)]))
        await self._app.pick("Keys", choices[:-1], searchable=True)

    async def palette(self) -> None:
        await self._app.pick("Commands", list(map(self._offer, COMMANDS.values())), searchable=True)

    async def stores(self) -> None:
        state, colours = self._state, self._state.colours
        open_stores = list(state.queues.open_stores.values())
        facts = await self._app.acting.work(
            lambda: [
                facts_about(open_store, state.core.preview.standing_cost(open_store), state.core.text_tools)
                for open_store in open_stores
            ]
        )
        choices = []
        for open_store, listed in zip(open_stores, facts, strict=True):
            choices.append(
                Choice(
                    [
                        (one_line(open_store.store.label), colours.strong),
                        (f"  {self._app.short_path(open_store.store.path)}", colours.muted),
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
                    Choice([("  ", None), *meter, (lead + excerpt(fact.text, length=600), style)], indent=4)
                )
            choices.append(Choice([]))
        if problem := state.core.text_tools.vectors.problem:
            choices += [Choice([(f"No model: {one_line(problem)}", colours.warn)]), Choice([])]
        looked = dict.fromkeys(map(self._app.short_path, state.core.workspace.places.looked))
        choices.append(
            Choice([(f"Add or hide stores in {self._app.short_path(settings_path())}", colours.muted)])
        )
        choices += [Choice([("\nLooked in", colours.strong)])] if looked else []
        choices += [Choice([(f"  {path}", colours.muted)], indent=4) for path in looked]
        await self._app.pick(counted(len(open_stores), "store"), choices)

    async def fix(self) -> None:
        choices = [
            choice
            for open_store in self._state.queues.open_stores.values()
            for choice in self._remedies(open_store)
        ]
        if not choices:
            raise Refused("no store needs mending")
        await self._app.pick(
            "Mend a store", choices, "A file that cannot be read is kept beside the mended one."
        )

    def _remedies(self, open_store: OpenStore) -> list[Choice]:
        name = (f"{one_line(open_store.store.label)}: ", self._state.colours.strong)
        remedies: list[tuple[str, Action]] = (
            [(f"repair it: {one_line(open_store.repair)}", Repair(open_store))] if open_store.repair else []
        )
        if open_store.error or any(tracked.state == "removed" for tracked in open_store.entries):
            remedies.append(("put back the entries that you approved", Rebuild(open_store)))
        return [
            Choice([name, (words, None)], partial(self._app.acting.act, remedy), indent=2)
            for words, remedy in remedies
        ]

    async def theme(self) -> None:
        async def use(name: str) -> None:
            self._app.theme = name
            self._app.say(f'To keep it, put theme = "{name}" in {self._app.short_path(settings_path())}')

        names = sorted(self._app.available_themes, key=lambda name: (not name.startswith("memtui"), name))
        await self._app.pick(
            "Theme", [Choice([(name, None)], partial(use, name)) for name in names], searchable=True
        )

    async def quit(self) -> None:
        self._app.exit()
