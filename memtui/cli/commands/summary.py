"""`memtui summary`: one line for a prompt. It runs no detector, and says so where that matters."""

from __future__ import annotations

from argparse import Namespace

from memtui.cli.output import emit, say, tell
from memtui.core import Core
from memtui.detectors.mask import masked
from memtui.review.store_facts import troubles_of
from memtui.text.plural import counted


def summary(core: Core, arguments: Namespace) -> int:
    workspace = core.workspace
    core.scanner.flags.load_cached(workspace.open_stores)
    core.scanner.find_came_back()
    queues, elsewhere = core.queues(), workspace.elsewhere()
    readable = [open_store for open_store in workspace.open_stores if not open_store.error]
    counts = {
        "to_review": len(queues.inbox),
        "flagged": len(queues.flagged),
        "proposals": len(queues.proposals),
        "not_scanned": sum(
            not queues.is_scanned(tracked) for tracked in queues.inbox if tracked.state != "removed"
        ),
        "unreadable": len(workspace.open_stores) - len(readable) + len(workspace.unread),
    }
    in_trouble = sum(bool(troubles_of(open_store)) for open_store in readable)
    if arguments.json:
        emit({**counts, "in_trouble": in_trouble, "elsewhere": elsewhere.as_json()})
    else:
        parts = [
            counted(number, "proposal") if name == "proposals" else f"{number:,} {name.replace('_', ' ')}"
            for name, number in counts.items()
            if number
        ]
        here = ", ".join(parts + [f"{counted(in_trouble, 'store')} in trouble"] * bool(in_trouble))
        say(f"{here or 'none here'}; {elsewhere}" if elsewhere else here or "nothing to review")
    for why in workspace.unread if arguments.store else ():
        tell(masked(why))
    return 2 if counts["unreadable"] else 0
