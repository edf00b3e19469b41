"""The help and the palette."""

from __future__ import annotations

from collections.abc import Iterable
from functools import partial

from memtui.ui.command_table import COMMANDS, EVERY_MORNING, SECTIONS, Command
from memtui.ui.hints import hints
from memtui.ui.lines import Line
from memtui.ui.screens.picker import Option
from memtui.ui.tabs import INBOX
from memtui.ui.window import Window

_KEY_WIDTH = 12
_GROUPS = {
    "Review": "Approve in bulk, take back one change, see who wrote it",
    "Change": "Merge, pin, supersede, move, split and tidy",
    "Secrets": "Reveal, redact and purge",
    "Recall": "Choose the agent, the rules, the budget and the date",
    "Move about": "Rows, tabs, selection and search",
    "Reader": "Scroll, search and follow links",
    "memtui": "Projects, stores, themes and quitting",
}
_LEGEND = """\
+ new  ~ changed  - gone  » renamed  ≡ consolidated  ! flagged
? proposal  ◆ pinned  ● selected  × duplicates  ≈ overlap  ≠ conflict"""


def _offer(ui: Window, command: Command) -> Option:
    state, colours = ui.state, ui.state.colours
    blocked = command.obstacle and command.obstacle(state)
    key = f"{state.keys.key_of(command.name):<{_KEY_WIDTH}}"
    line: Line = [
        (key, colours.muted if blocked else colours.key),
        (command.help, colours.muted if blocked else None),
    ]
    return Option(line, partial(ui.run_command, command.name), indent=_KEY_WIDTH)


def _listed(ui: Window, commands: Iterable[Command]) -> list[Command]:
    """The reader and the list each offer their own commands."""
    if ui.state.reading:
        return [command for command in commands if command.applies(ui.state)]
    return [command for command in commands if command not in SECTIONS["Reader"]]


async def _show_commands(ui: Window, title: str, commands: Iterable[Command]) -> None:
    await ui.pick(title, [_offer(ui, command) for command in _listed(ui, commands)], searchable=True)


async def show_help(ui: Window) -> None:
    """One screen: the few keys that are needed most, and a row for each group of the rest."""
    state, colours = ui.state, ui.state.colours
    if state.view is INBOX and not (state.reading or state.proposal or state.selection):
        lead, names = "Every morning", list(EVERY_MORNING)
    else:
        lead, names = "Here", [hint.command for hint in hints(state)[: len(EVERY_MORNING)]]
    choices = [Option([(lead, colours.accent)]), *(_offer(ui, COMMANDS[name]) for name in names)]
    choices += [Option([]), Option([("More keys", colours.accent)])]
    for title, commands in SECTIONS.items():
        if listed := _listed(ui, commands):
            line: Line = [(f"{title:<{_KEY_WIDTH}}", colours.strong), (_GROUPS[title], colours.muted)]
            choices.append(Option(line, partial(_show_commands, ui, title, listed), indent=_KEY_WIDTH))
    choices += [Option([]), Option([(_LEGEND, colours.muted)])]
    everything = [_offer(ui, command) for command in _listed(ui, COMMANDS.values())]
    await ui.pick("Keys", choices, searchable=True, search_in=everything)


async def palette(ui: Window) -> None:
    await _show_commands(ui, "Commands", COMMANDS.values())
