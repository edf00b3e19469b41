"""One record for each command. The keys, the footer, the help and the palette all come from here."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, NamedTuple

from memtui.errors import Unreadable
from memtui.ledger.journal import PastAction
from memtui.settings import settings_path
from memtui.ui.views import VIEWS

if TYPE_CHECKING:
    from memtui.ui.state import State

Obstacle = Callable[["State"], str | None]


def _no_entry(state: State) -> str | None:
    return None if state.targets else "there is no entry here"


def _no_living_entry(state: State) -> str | None:
    if any(tracked.state == "removed" for tracked in state.targets):
        return state.keys.fill(
            "it is no longer in the store: {revert} brings it back, {approve} accepts that"
        )
    return _no_entry(state)


def _no_group(state: State) -> str | None:
    return None if state.group else "that works on a row of Duplicates or Conflicts"


def _nothing_to_revert(state: State) -> str | None:
    return None if isinstance(state.row, PastAction) else _no_entry(state)


def _no_left_text(state: State) -> str | None:
    return None if state.left else "you have left no text unsaved"


def _no_query(state: State) -> str | None:
    return None if state.question.query else state.keys.fill("type a query first: {recall}")


class Command(NamedTuple):
    name: str
    keys: str
    """Separated by spaces. The first is the one shown."""
    label: str
    help: str
    obstacle: Obstacle | None = None
    """Gives the reason why it cannot be used just now."""


SECTIONS: dict[str, tuple[Command, ...]] = {
    "Review": (
        Command("approve", "a", "approve", "Approve, and move on", _no_entry),
        Command("approve_all", "A", "approve all", "Approve all in this list that are not flagged"),
        Command("dismiss", "x", "dismiss", "Dismiss a false alarm, until the text changes", _no_entry),
        Command(
            "revert", "R", "revert", "Revert to what was approved; in History, restore", _nothing_to_revert
        ),
        Command("undo", "u", "undo", "Undo your last action"),
        Command("redo", "U", "redo", "Redo what you undid"),
        Command("start_from_now", "F", "start from now", "Start from now: approve what is already there"),
    ),
    "Change": (
        Command("edit", "e", "edit", "Edit the entry", _no_living_entry),
        Command("edit_outside", "E", "$EDITOR", "Edit it in $EDITOR", _no_living_entry),
        Command("new", "n", "new", "Write a new memory"),
        Command("merge", "m", "merge", "Merge the selection, or a set of duplicates", _no_living_entry),
        Command("keep", "c", "keep", "Keep the chosen one of a set, and retire the rest", _no_group),
        Command("pin", "p", "pin", "Pin or unpin", _no_living_entry),
        Command("supersede", "s", "supersede", "Supersede by a new text or another entry", _no_living_entry),
        Command("retype", "T", "type", "Change the type", _no_living_entry),
        Command("move", "M", "move", "Move to another store", _no_living_entry),
        Command("delete", "d", "delete", "Delete; History keeps it", _no_entry),
        Command("sweep", "W", "sweep", "Sweep away unpinned entries that have faded"),
        Command("resume", "z", "resume", "Reopen the text that you left unsaved", _no_left_text),
    ),
    "Secrets": (
        Command("reveal", "v", "reveal", "Reveal or mask the entry's secrets", _no_entry),
        Command("redact", "X", "redact", "Redact secrets in every copy; cannot be undone", _no_entry),
        Command("purge", "D", "purge", "Purge: delete and erase every copy; asks first", _no_entry),
    ),
    "Recall": (
        Command("recall", "r", "recall", "Ask what the agent would recall"),
        Command("rules", "t", "rules", "Switch between the owner's rules and memtui's"),
        Command("more_budget", "+ =", "budget", "Raise the token budget"),
        Command("less_budget", "-", "budget", "Lower the token budget"),
        Command("own_budget", "0", "budget", "Go back to the rules' own budget"),
        Command("later", "]", "date", "Recall in a week, in a month, today"),
        Command("reviewed_only", "V", "reviewed only", "Under memtui's rules, serve reviewed text only"),
        Command("watch", "w", "watch", "Save the query: this entry must answer it", _no_query),
        Command("saved_queries", "Q", "saved queries", "Ask or forget a saved query"),
    ),
    "Move about": (
        Command("down", "j down", "down", "Next row"),
        Command("up", "k up", "up", "Previous row"),
        Command("page_down", "pagedown ctrl+f", "page down", "A page down"),
        Command("page_up", "pageup ctrl+u", "page up", "A page up"),
        Command("first", "g home", "first", "First row"),
        Command("last", "G end", "last", "Last row"),
        Command("next_member", "l right", "choose", "Choose the next entry of a set", _no_group),
        Command("previous_member", "h left", "choose", "Choose the previous entry of a set", _no_group),
        Command("read_on", "J", "more", "Scroll the detail down"),
        Command("read_back", "K", "back", "Scroll the detail up"),
        Command("open", "enter", "open", "Edit the entry, merge the set, or take back the action"),
        Command("select", "space", "select", "Select, for an action on several", _no_entry),
        Command("select_all", "*", "select all", "Select all in this list, or none"),
        Command("filter", "/", "filter", "Filter by words, type, author, store or state"),
        Command("sort", "o", "sort", "Change the order of All"),
        Command("clear", "escape backspace", "clear", "Clear the selection, the filter or the query"),
        Command("next_tab", "tab", "next tab", "Next tab"),
        Command("previous_tab", "shift+tab", "previous tab", "Previous tab"),
        *(Command(f"tab_{at}", str(at), view.name, f"Go to {view.name}") for at, view in enumerate(VIEWS, 1)),
    ),
    "memtui": (
        Command("stores", "S", "stores", "Stores: how full, what they cost, where memtui looked"),
        Command("fix", "f", "fix", "Repair or restore a damaged store"),
        Command("copy", "y", "copy", "Copy the entry's text", _no_entry),
        Command("theme", "C", "theme", "Choose a theme"),
        Command("help", "?", "help", "All commands and their keys"),
        Command("palette", "ctrl+p :", "commands", "Find a command by name"),
        Command("quit", "q ctrl+q ctrl+c", "quit", "Quit; this approves nothing"),
    ),
}
COMMANDS = {command.name: command for section in SECTIONS.values() for command in section}

_SHOWN_AS = {"escape": "esc", "pagedown": "pgdn", "pageup": "pgup"}
_KEY = re.compile(
    r"\S|((ctrl|alt|shift)\+)*(\w|f\d\d?|space|enter|tab|escape|backspace|delete|insert|home|end|page(up|down)|up|down|left|right)"
)


class Keymap:
    """The default keys, with those from the settings in their place."""

    def __init__(self, chosen: Mapping[str, str]) -> None:
        for name, keys in chosen.items():
            if name not in COMMANDS:
                raise Unreadable(
                    settings_path(), f"[keys] has no command {name!r}; it takes {', '.join(COMMANDS)}"
                )
            if odd := [key for key in keys.split() if not _KEY.fullmatch(key)]:
                raise Unreadable(
                    settings_path(), f"[keys] {name}: {odd[0]!r} is no key; write it like x, X or ctrl+x"
                )
        defaults = {name: command.keys for name, command in COMMANDS.items() if name not in chosen}
        self._commands = {
            key: COMMANDS[name] for name, keys in (defaults | dict(chosen)).items() for key in keys.split()
        }
        self._shown = dict.fromkeys(COMMANDS, "")
        for key, command in reversed(self._commands.items()):
            self._shown[command.name] = _SHOWN_AS.get(key, key)

    def commands_for(self, key: str, character: str | None) -> list[Command]:
        """Escape and a key in quick succession arrive as one key with alt, and stand for both."""
        if key.startswith("alt+") and key not in self._commands:
            return self.commands_for("escape", None) + self.commands_for(key.removeprefix("alt+"), character)
        command = self._commands.get(key) or self._commands.get(character or "")
        return [command] if command else []

    def key_of(self, name: str) -> str:
        return self._shown[name]

    def fill(self, template: str) -> str:
        return template.format_map(self._shown)
