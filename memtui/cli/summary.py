"""`memtui summary`: one line for a prompt. It runs no detector, and says so where that matters."""

from __future__ import annotations

from argparse import Namespace

from memtui.cli.output import emit, say
from memtui.core import Desk


def summary(desk: Desk, arguments: Namespace) -> int:
    desk.scanner.recollect(desk.shelves)
    board = desk.board()
    counts = {
        "to_review": len(board.inbox),
        "flagged": len(board.flagged),
        "not_scanned": sum(not board.is_scanned(item) for item in board.inbox if item.state != "removed"),
        "unreadable": sum(bool(shelf.error) for shelf in desk.shelves),
    }
    if arguments.json:
        emit(counts)
    else:
        parts = [f"{number:,} {name.replace('_', ' ')}" for name, number in counts.items() if number]
        say(", ".join(parts) or "nothing to review")
    return 2 if counts["unreadable"] else 0
