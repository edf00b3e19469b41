"""The few keys that matter here and now, and sentences with keys in them."""

from __future__ import annotations

import re
from typing import NamedTuple

from rich.style import Style

from memtui.ledger.journal import PastAction
from memtui.ui.command_table import COMMANDS
from memtui.ui.lines import Line
from memtui.ui.state import State
from memtui.ui.tabs import ALL, INBOX, can_be_swept


class Hint(NamedTuple):
    key: str
    label: str
    command: str = ""


_WHILE_TYPING = {
    "filter": (Hint("enter", "keep filter"), Hint("↑↓", "move"), Hint("esc", "clear")),
    "recall": (
        Hint("enter", "go to entry"),
        Hint("tab", "back"),
        Hint("ctrl+t", "rules"),
        Hint("pgup/dn", "budget"),
        Hint("ctrl+n", "date"),
    ),
    "editor": (
        Hint("ctrl+s", "save"),
        Hint("esc/ctrl+g", "cancel"),
        Hint("ctrl+o", "$EDITOR"),
        Hint("tab", "next field"),
    ),
}


def with_keys(state: State, template: str, style: Style | None = None) -> Line:
    """One of memtui's own sentences, with `{command}` shown as its key. Never given memory text."""
    parts = re.split(r"\{(\w+)\}", template)
    return [
        (state.keys.key_of(part), state.colours.key) if at % 2 else (part, style)
        for at, part in enumerate(parts)
    ]


def hints(state: State) -> list[Hint]:
    """The most useful first: the footer drops from the end."""
    if state.mode == "filter" and state.reading:
        return [Hint("enter", "keep search"), Hint("esc", "clear")]
    if state.mode != "list":
        return list(_WHILE_TYPING[state.mode])
    named = (wanted.partition(":") for wanted in _wanted(state))
    return [Hint(state.keys.key_of(name), label or COMMANDS[name].label, name) for name, _, label in named]


def _wanted(state: State) -> list[str]:
    tracked, group = state.tracked, state.group
    if state.reading:
        searching = ["next_match", "previous_match"] if state.sought else []
        link = ["follow_link"] if state.reading[-1].link else []
        way_out = "reader_back" if len(state.reading) > 1 else "close_reader"
        source = "source:rendered" if state.shows_source else "source"
        return [way_out, *link, *searching, "reader_page_down", "find", "next_link", source, "edit"]
    if state.selection and state.upkeep_row:
        return ["tidy", "dismiss", "delete", "pin", "clear:unselect"]
    if state.selection:
        return ["approve", "merge", "delete", "pin", "clear:unselect", "supersede", "move", "retype"]
    if waiting := state.proposal:
        amend = ["amend"] if waiting.proposal.text is not None else []
        return [*([] if waiting.outdated else ["accept", *amend]), "reject", "next_change:next", "undo"]
    if isinstance(state.row, PastAction):
        if state.row.kind == "final":
            return ["undo", "redo", "filter", "quit"]
        return ["undo", "redo", "open:take this back", "revert:restore", "filter", "quit"]
    if group and group.why:
        keep = "keep:keep the newer" if state.member else "keep:keep the older"
        return [keep, "next_member:other side", "dismiss:no conflict", "edit", "undo", "recall"]
    if group and group.is_overlap:
        return ["merge", "next_member:which stays", "dismiss:keep both", "undo", "recall"]
    if group and group.repeats_file:
        return ["keep:keep this one", "next_member", "dismiss:keep both", "edit", "undo", "recall"]
    if group:
        return ["merge", "keep:keep this one", "next_member", "dismiss:not duplicates", "undo", "recall"]
    if row := state.upkeep_row:
        remedy = [f"tidy:{row.remedy.label}"] if row.remedy else []
        bulk = ["sweep"] if any(map(can_be_swept, state.rows)) else []
        rest = ["dismiss", "open", "edit", "delete", "pin", "retype"] if tracked else ["stores"]
        return [*remedy, *bulk, *rest, "undo", "filter"]
    if tracked is None:
        return [
            *(["clear:clear filter"] if state.filter else []),
            *(["all_projects"] if state.overview.elsewhere else []),
            "new",
            "recall",
            "undo",
            "next_tab",
            "stores",
            "quit",
        ]
    if (stop := state.current_stop) and not state.queues.flags(tracked):
        if stop.lost:
            return ["next_change:next", "revert_hunk:restore it", "restore_lost", "approve", "revert", "undo"]
        back = (
            ["revert_hunk", "revert:revert file"]
            if len(state.stops) > 1 and stop.file.status != "new"
            else ["revert"]
        )
        return ["next_change:next", "approve", *back, "open", "edit", "undo", "approve_project", "delete"]
    if tracked.state == "removed":
        return ["approve:accept removal", "revert:bring back", "undo", "recall", "filter", "quit"]
    flags = {finding.kind for finding in state.queues.flags(tracked)}
    if "secret" in flags:
        return ["redact", "reveal", "delete", "dismiss", "edit", "approve", "undo", "recall"]
    if flags and state.stops:
        # Where the flagged words were put into an honest note, taking them out again is the remedy.
        remedy = ["revert_hunk", "delete"] if tracked.before else ["delete"]
        return [*remedy, "dismiss", "next_change:next", "edit", "approve", "open", "undo"]
    if flags:
        return [
            "delete",
            "dismiss",
            "edit",
            *(["revert"] if tracked.before else []),
            "approve",
            "undo",
            "recall",
        ]
    pin = "pin:unpin" if tracked.pinned else "pin"
    if state.view is ALL:
        return [
            "open",
            "edit",
            *(["split", "promote"] if tracked.entry.description and len(tracked.entry.text) > 2000 else []),
            "new",
            pin,
            "delete",
            "filter",
            "sort",
            "undo",
            "recall",
            "supersede",
            "move",
            "select",
        ]
    second = "revert" if tracked.before else "approve_all" if state.view is INBOX else "select"
    return [
        "approve",
        second,
        "edit",
        "delete",
        "undo",
        "recall",
        pin,
        "supersede",
        "merge",
        "filter",
        "select",
    ]
