"""`memtui stores` and `memtui history`."""

from __future__ import annotations

import time
from argparse import Namespace
from typing import Any

from memtui.cli.output import emit, say, store_errors
from memtui.core import Desk
from memtui.detectors.mask import masked
from memtui.review.store_facts import can_do, facts_about
from memtui.text.safe import one_line
from memtui.workspace.open_store import Shelf


def store_document(desk: Desk, shelf: Shelf) -> dict[str, Any]:
    return {
        "path": str(shelf.store.path),
        "format": shelf.store.format,
        "writable": not shelf.read_only,
        "error": masked(str(shelf.error)) if shelf.error else None,
        "owner_error": shelf.snapshot.owner_error,
        "entries": len(shelf.snapshot.entries),
        "label": shelf.store.label,
        "scope": shelf.store.scope,
        "project": str(shelf.store.project) if shelf.store.project else None,
        "project_gone": shelf.project_is_gone,
        "read_only": shelf.read_only,
        "repair": shelf.repair,
        "warnings": list(shelf.snapshot.warnings),
        "can": can_do(shelf),
        "caps": [gauge._asdict() for gauge in shelf.snapshot.gauges],
        "standing_cost": desk.preview.standing_cost(shelf),
        "standing_cost_at_last_review": shelf.costs_at_last_review.get(desk.meaning.tokens.name),
    }


def stores(desk: Desk, arguments: Namespace) -> int:
    desk.wait_for_tools(model=False)
    looked = list(dict.fromkeys(map(str, desk.places.looked)))
    hidden = [str(store.path) for store in desk.hidden]
    if arguments.json:
        emit(
            {
                "stores": [store_document(desk, shelf) for shelf in desk.shelves],
                "looked": looked,
                "hidden": hidden,
            }
        )
        return store_errors(desk)
    for shelf in desk.shelves:
        say(one_line(str(shelf.store.path)))
        for fact in facts_about(desk, shelf):
            say(f"  {'! ' * fact.is_warning}{one_line(masked(fact.text))}")
        say()
    if not desk.shelves:
        say("No stores found. Name one with --store PATH, or add it to the settings.\n")
    for title, paths in (("Hidden by the settings:", hidden), ("Looked in:", looked)):
        if paths:
            say("\n  ".join((title, *map(one_line, paths))))
    return store_errors(desk)


def history(desk: Desk, arguments: Namespace) -> int:
    actions = desk.act.history()
    if arguments.json:
        listed = [
            {
                "number": action.number,
                "time": time.strftime("%Y-%m-%dT%H:%M:%S+00:00", time.gmtime(action.at)),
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
        when = time.strftime("%Y-%m-%d %H:%M", time.localtime(action.at))
        undone = " (taken back)" if action.state == "reversed" else ""
        say(f"{action.number:>5}  {when}  {one_line(action.summary)}{undone}")
    if not actions:
        say("No actions on these stores yet.")
    return 0
