"""`memtui history`."""

from __future__ import annotations

from argparse import Namespace

from memtui.cli.output import emit, say
from memtui.core import Core
from memtui.text.safe import one_line
from memtui.text.times import iso_time, local_time


def history(core: Core, arguments: Namespace) -> int:
    actions = core.workspace.history()
    if arguments.json:
        listed = [
            {
                "number": action.number,
                "time": iso_time(action.at),
                "action": action.verb,
                "summary": action.summary,
                "undone": action.state == "reversed",
                "undoable": action.state == "done" and action.kind != "final",
            }
            for action in actions
        ]
        emit({"history": listed})
        return 0
    for action in actions:
        when = local_time(action.at)
        undone = " (taken back)" if action.state == "reversed" else ""
        say(f"{action.number:>5}  {when}  {one_line(action.summary)}{undone}")
    if not actions:
        say("No actions on these stores yet.")
    return 0
