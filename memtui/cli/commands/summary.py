"""`memtui summary`: one line for a prompt. It runs no detector, and says so where that matters."""

from __future__ import annotations

from argparse import Namespace

from memtui.cli.output import emit, say
from memtui.core import Core


def summary(core: Core, arguments: Namespace) -> int:
    core.scanner.flags.load_cached(core.workspace.open_stores)
    queues = core.queues()
    counts = {
        "to_review": len(queues.inbox),
        "flagged": len(queues.flagged),
        "not_scanned": sum(
            not queues.is_scanned(tracked) for tracked in queues.inbox if tracked.state != "removed"
        ),
        "unreadable": sum(bool(open_store.error) for open_store in core.workspace.open_stores),
    }
    if arguments.json:
        emit(counts)
    else:
        parts = [f"{number:,} {name.replace('_', ' ')}" for name, number in counts.items() if number]
        say(", ".join(parts) or "nothing to review")
    return 2 if counts["unreadable"] else 0
