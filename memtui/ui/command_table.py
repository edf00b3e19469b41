"""One record for each command. The keys, the footer, the help and the palette all come from here."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import NamedTuple

from memtui.ledger.journal import PastAction
from memtui.ui.keymap import Keymap
from memtui.ui.state import State
from memtui.ui.tabs import VIEWS

Obstacle = Callable[[State], str | None]


def _no_entry(state: State) -> str | None:
    return None if state.targets else "there is no entry here"


def _no_marked_entry(state: State) -> str | None:
    """A changed heading can be in no entry, and a key must not act on another in its place."""
    stop = state.current_stop
    if stop and stop.hunk.is_between_entries and not (state.selection or state.reading):
        return state.keys.fill("this change is in no entry: {revert_hunk} reverts it, {next_change} goes on")
    return _no_entry(state)


def _no_living_entry(state: State) -> str | None:
    if any(tracked.state == "removed" for tracked in state.targets):
        return state.keys.fill(
            "it is no longer in the store: {revert} brings it back, {approve} accepts that"
        )
    return _no_marked_entry(state)


def _no_group(state: State) -> str | None:
    return None if state.group else "that works on a row of Duplicates or Conflicts"


def _nothing_to_revert(state: State) -> str | None:
    return None if isinstance(state.row, PastAction) else _no_entry(state)


def _no_left_text(state: State) -> str | None:
    return None if state.left else "you have left no text unsaved"


def _no_query(state: State) -> str | None:
    return None if state.question.query else state.keys.fill("type a query first: {recall}")


def _no_hunk(state: State) -> str | None:
    return None if state.change else "that works on a change in the inbox"


def _nothing_lost(state: State) -> str | None:
    return None if any(stop.lost for stop in state.stops) else "this change lost no sentence"


def _no_remedy(state: State) -> str | None:
    return None if state.upkeep_row else "that works on a row of Fading"


def _in_fading(state: State) -> bool:
    return not state.reading and state.upkeep_row is not None


def _no_proposal(state: State) -> str | None:
    return None if state.proposal else "that works on a proposal in the inbox"


def _on_proposal(state: State) -> bool:
    return not state.reading and not state.selection and state.proposal is not None


def _in_list(state: State) -> bool:
    return not state.reading


def _outside_sets(state: State) -> bool:
    return not state.reading and not state.group


def _in_reader(state: State) -> bool:
    return bool(state.reading)


def _anywhere(state: State) -> bool:
    return True


class Command(NamedTuple):
    name: str
    keys: str
    """Separated by spaces. The first is the one shown."""
    label: str
    help: str
    handler: str
    """As `module:name`, so that it is imported on first use and not before the first frame."""
    obstacle: Obstacle | None = None
    """Gives the reason why it cannot be used just now."""
    arguments: tuple[object, ...] = ()
    """For the handler, after the window."""
    applies: Callable[[State], bool] = _in_list
    """Where its keys are its own. Elsewhere they may be another command's."""
    if_no_effect: str = "that changes nothing here"


_AT_TOP, _AT_END = "this is the top", "this is the end"
EVERY_MORNING = ("next_change", "approve", "revert", "edit", "delete", "undo", "recall")

# fmt: off
SECTIONS: dict[str, tuple[Command, ...]] = {
    "Review": (
        Command("next_change", "right l .", "next change", "Next change, on into the next file",
                "memtui.ui.commands.changes:next_change", applies=_outside_sets),
        Command("previous_change", "left h ,", "previous", "Previous change",
                "memtui.ui.commands.changes:previous_change", applies=_outside_sets,
                if_no_effect="this is the first change"),
        Command("accept", "a", "accept", "Accept the proposal",
                "memtui.ui.commands.proposals:accept", _no_proposal, applies=_on_proposal),
        Command("amend", "e", "amend", "Edit the proposal's text, and accept that",
                "memtui.ui.commands.edit:amend", _no_proposal, applies=_on_proposal),
        Command("reject", "x d", "reject", "Reject the proposal",
                "memtui.ui.commands.proposals:reject", _no_proposal, applies=_on_proposal),
        Command("approve", "a", "approve", "Approve this file or entry, and move on",
                "memtui.ui.commands.decide:approve", _no_entry),
        Command("approve_all", "A", "approve all", "Approve all in this list that are not flagged",
                "memtui.ui.commands.decide:approve_all"),
        Command("approve_project", "P", "approve project", "Approve all in this project that are not flagged",
                "memtui.ui.commands.decide:approve_project", _no_entry),
        Command("dismiss", "x", "dismiss", "Dismiss a false alarm, for as long as its sentence stands",
                "memtui.ui.commands.decide:dismiss", _no_entry),
        Command("revert", "R", "revert", "Revert to what was approved; in History, restore",
                "memtui.ui.commands.decide:revert", _nothing_to_revert),
        Command("revert_hunk", "b", "revert change", "Take back this one change, or restore a lost sentence",
                "memtui.ui.commands.decide:revert_hunk", _no_hunk),
        Command("restore_lost", "B", "restore all", "Restore every sentence that this change lost",
                "memtui.ui.commands.decide:restore_lost", _nothing_lost),
        Command("origin", "i", "origin", "Where it came from: the conversation round the write",
                "memtui.ui.commands.runs:show_origin", _no_entry),
        Command("runs", "I", "runs", "The inbox by run; revert all that one run wrote",
                "memtui.ui.commands.runs:show_runs"),
        Command("undo", "u", "undo", "Undo your last action",
                "memtui.ui.commands.decide:undo", applies=_anywhere),
        Command("redo", "U", "redo", "Redo what you undid",
                "memtui.ui.commands.decide:redo", applies=_anywhere),
        Command("start_from_now", "F", "start from now", "Start from now: approve what is already there",
                "memtui.ui.commands.decide:start_from_now"),
    ),
    "Change": (
        Command("edit", "e", "edit", "Edit the entry",
                "memtui.ui.commands.edit:edit", _no_living_entry, applies=_anywhere),
        Command("edit_outside", "E", "$EDITOR", "Edit it in $EDITOR",
                "memtui.ui.commands.edit:edit_outside", _no_living_entry, applies=_anywhere),
        Command("new", "n", "new", "Write a new memory",
                "memtui.ui.commands.edit:new"),
        Command("merge", "m", "merge", "Merge the selection, or a set of duplicates",
                "memtui.ui.commands.edit:merge", _no_living_entry),
        Command("keep", "c", "keep", "Keep the chosen one of a set, and retire the rest",
                "memtui.ui.commands.decide:keep", _no_group),
        Command("pin", "p", "pin", "Pin or unpin",
                "memtui.ui.commands.decide:pin", _no_living_entry),
        Command("supersede", "s", "supersede", "Supersede by a new text or another entry",
                "memtui.ui.commands.edit:supersede", _no_living_entry),
        Command("retype", "T", "type", "Change the type",
                "memtui.ui.commands.decide:retype", _no_living_entry),
        Command("move", "M", "move", "Move to another store",
                "memtui.ui.commands.decide:move", _no_living_entry),
        Command("split", "H", "split", "Split a note, or the index, at a heading",
                "memtui.ui.commands.notes:split", _no_living_entry, applies=_anywhere),
        Command("promote", "^", "promote", "Promote the note to CLAUDE.md or AGENTS.md",
                "memtui.ui.commands.notes:promote", _no_living_entry),
        Command("fit", "L", "fit", "Fit the index under its load limit; shows the plan first",
                "memtui.ui.commands.notes:fit"),
        Command("delete", "d", "delete", "Delete; History keeps it",
                "memtui.ui.commands.decide:delete", _no_marked_entry),
        Command("tidy", "f", "mend", "In Fading, apply the remedy of the row or the selection",
                "memtui.ui.commands.upkeep:tidy", _no_remedy, applies=_in_fading),
        Command("sweep", "W", "sweep", "Sweep: apply the remedies of Fading in bulk",
                "memtui.ui.commands.upkeep:sweep"),
        Command("resume", "z", "resume", "Reopen the text that you left unsaved",
                "memtui.ui.commands.edit:resume", _no_left_text),
    ),
    "Secrets": (
        Command("reveal", "v", "reveal", "Reveal or mask the entry's secrets",
                "memtui.ui.commands.navigate:reveal", _no_entry, applies=_anywhere),
        Command("redact", "X", "redact", "Redact secrets in every copy; cannot be undone",
                "memtui.ui.commands.decide:redact", _no_entry),
        Command("purge", "D", "purge", "Purge: delete and erase every copy; asks first",
                "memtui.ui.commands.decide:purge", _no_marked_entry),
    ),
    "Recall": (
        Command("recall", "r", "recall", "Ask what the agent would recall",
                "memtui.ui.commands.search:recall"),
        Command("rules", "t", "rules", "Switch between the owner's rules and memtui's",
                "memtui.ui.commands.search:rules"),
        Command("agent", "Y", "agent", "Preview the files that the next agent starts with",
                "memtui.ui.commands.search:next_agent"),
        Command("more_budget", "+ =", "budget", "Raise the token budget",
                "memtui.ui.commands.search:more_budget"),
        Command("less_budget", "-", "budget", "Lower the token budget",
                "memtui.ui.commands.search:less_budget"),
        Command("own_budget", "0", "budget", "Go back to the rules' own budget",
                "memtui.ui.commands.search:own_budget", if_no_effect="this is the rules' own budget"),
        Command("later", "]", "date", "Recall in a week, in a month, today",
                "memtui.ui.commands.search:later"),
        Command("reviewed_only", "V", "reviewed only", "Under memtui's rules, serve reviewed text only",
                "memtui.ui.commands.search:reviewed_only"),
        Command("watch", "w", "watch", "Save the query: this entry must answer it",
                "memtui.ui.commands.search:watch", _no_query),
        Command("saved_queries", "Q", "saved queries", "Ask or forget a saved query",
                "memtui.ui.commands.search:saved_queries"),
    ),
    "Move about": (
        Command("down", "j down", "down", "Next row",
                "memtui.ui.commands.navigate:down", if_no_effect=_AT_END),
        Command("up", "k up", "up", "Previous row",
                "memtui.ui.commands.navigate:up", if_no_effect=_AT_TOP),
        Command("page_down", "pagedown ctrl+f", "page down", "A page down",
                "memtui.ui.commands.navigate:page_down", if_no_effect=_AT_END),
        Command("page_up", "pageup ctrl+u", "page up", "A page up",
                "memtui.ui.commands.navigate:page_up", if_no_effect=_AT_TOP),
        Command("first", "g home", "first", "First row",
                "memtui.ui.commands.navigate:first", if_no_effect=_AT_TOP),
        Command("last", "G end", "last", "Last row",
                "memtui.ui.commands.navigate:last", if_no_effect=_AT_END),
        Command("next_member", "l right", "choose", "Choose the next entry of a set",
                "memtui.ui.commands.navigate:next_member", _no_group),
        Command("previous_member", "h left", "choose", "Choose the previous entry of a set",
                "memtui.ui.commands.navigate:previous_member", _no_group),
        Command("read_on", "J", "more", "Scroll the detail down",
                "memtui.ui.commands.navigate:read_on", if_no_effect=_AT_END),
        Command("read_back", "K", "back", "Scroll the detail up",
                "memtui.ui.commands.navigate:read_back", if_no_effect=_AT_TOP),
        Command("open", "enter", "read", "Read it full screen, merge the set, or take back the action",
                "memtui.ui.commands.decide:open_row", if_no_effect="there is nothing to open"),
        Command("select", "space", "select", "Select, for an action on several",
                "memtui.ui.commands.navigate:select", _no_entry),
        Command("select_all", "*", "select all", "Select all in this list, or none",
                "memtui.ui.commands.navigate:select_all", if_no_effect="there is nothing to select"),
        Command("filter", "/", "filter", "Search all text, or filter by type, author, store or state",
                "memtui.ui.commands.search:filter_rows"),
        Command("sort", "o", "sort", "Change the order of All",
                "memtui.ui.commands.navigate:sort"),
        Command("clear", "escape backspace", "clear", "Clear the selection, the filter or the query",
                "memtui.ui.commands.navigate:clear", if_no_effect="there is nothing to clear"),
        Command("next_tab", "tab", "next tab", "Next tab",
                "memtui.ui.commands.navigate:next_tab"),
        Command("previous_tab", "shift+tab", "previous tab", "Previous tab",
                "memtui.ui.commands.navigate:previous_tab"),
        *(Command(f"tab_{at}", str(at), view.name, f"Go to {view.name}",
                "memtui.ui.commands.navigate:tab", arguments=(at,), if_no_effect="you are in that tab")
          for at, view in enumerate(VIEWS, 1)),
    ),
    "Reader": (
        Command("reader_down", "j down", "down", "Scroll down",
                "memtui.ui.commands.read:scroll", arguments=(1,), applies=_in_reader, if_no_effect=_AT_END),
        Command("reader_up", "k up", "up", "Scroll up",
                "memtui.ui.commands.read:scroll", arguments=(-1,), applies=_in_reader, if_no_effect=_AT_TOP),
        Command("reader_page_down", "space pagedown ctrl+f J", "page", "A page down",
                "memtui.ui.commands.read:turn_page", arguments=(1,), applies=_in_reader,
                if_no_effect=_AT_END),
        Command("reader_page_up", "b pageup ctrl+u K", "page up", "A page up",
                "memtui.ui.commands.read:turn_page", arguments=(-1,), applies=_in_reader,
                if_no_effect=_AT_TOP),
        Command("reader_top", "g home", "top", "To the top",
                "memtui.ui.commands.read:go_to_end", arguments=(False,), applies=_in_reader,
                if_no_effect=_AT_TOP),
        Command("reader_end", "G end", "end", "To the end",
                "memtui.ui.commands.read:go_to_end", arguments=(True,), applies=_in_reader,
                if_no_effect=_AT_END),
        Command("find", "/", "search", "Search this note",
                "memtui.ui.commands.search:find", applies=_in_reader),
        Command("next_match", "n", "next match", "Next match",
                "memtui.ui.commands.read:find_again", arguments=(1,), applies=_in_reader,
                if_no_effect="this is the only match"),
        Command("previous_match", "N", "previous", "Previous match",
                "memtui.ui.commands.read:find_again", arguments=(-1,), applies=_in_reader,
                if_no_effect="this is the only match"),
        Command("next_link", "tab", "links", "Choose the next link",
                "memtui.ui.commands.read:choose_link", arguments=(1,), applies=_in_reader,
                if_no_effect="this is the only link"),
        Command("previous_link", "shift+tab", "previous link", "Choose the previous link",
                "memtui.ui.commands.read:choose_link", arguments=(-1,), applies=_in_reader,
                if_no_effect="this is the only link"),
        Command("follow_link", "enter right l", "follow", "Follow the chosen link",
                "memtui.ui.commands.read:follow_link", applies=_in_reader),
        Command("reader_back", "left h backspace", "back", "Back along the links, and then to the list",
                "memtui.ui.commands.read:back", applies=_in_reader),
        Command("source", "s", "source", "Switch between rendered Markdown and its source",
                "memtui.ui.commands.read:switch_source", applies=_in_reader),
        Command("close_reader", "q escape", "close", "Close the reader",
                "memtui.ui.commands.read:close", applies=_in_reader),
    ),
    "memtui": (
        Command("all_projects", "O", "all projects", "Open every project on this machine",
                "memtui.ui.commands.menus:all_projects"),
        Command("stores", "S", "stores", "Stores: who reads each, how full, what it costs",
                "memtui.ui.commands.menus:stores"),
        Command("fix", "f", "fix", "Repair a store, or relink the memory of a moved project",
                "memtui.ui.commands.menus:fix"),
        Command("copy", "y", "copy", "Copy the entry's text",
                "memtui.ui.commands.navigate:copy", _no_entry, applies=_anywhere),
        Command("theme", "C", "theme", "Choose a theme",
                "memtui.ui.commands.menus:theme", applies=_anywhere),
        Command("help", "?", "help", "All commands and their keys",
                "memtui.ui.commands.help:show_help", applies=_anywhere),
        Command("palette", "ctrl+p :", "commands", "Find a command by name",
                "memtui.ui.commands.help:palette", applies=_anywhere),
        Command("suspend", "ctrl+z", "suspend", "Go back to the shell; fg returns here",
                "memtui.ui.commands.suspend:suspend", applies=_anywhere),
        Command("quit", "q ctrl+q ctrl+c", "quit", "Quit; this approves nothing",
                "memtui.ui.commands.menus:quit_app", applies=_anywhere),
    ),
}
# fmt: on
COMMANDS = {command.name: command for section in SECTIONS.values() for command in section}


def keymap_with(chosen: Mapping[str, str]) -> Keymap:
    """Return the keys, with those chosen in the settings. The reader keeps its own."""
    defaults = {name: command.keys for name, command in COMMANDS.items()}
    return Keymap(defaults, chosen, {command.name for command in SECTIONS["Reader"]})
