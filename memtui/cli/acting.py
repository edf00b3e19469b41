"""The commands that decide or change something. Each is one action of the desk."""

from __future__ import annotations

from argparse import Namespace

from memtui.actions.run import Outcome
from memtui.cli.output import emit, reference, say, scan, store_errors, tell
from memtui.core import Desk
from memtui.detectors.decay import SWEEP_BELOW
from memtui.detectors.mask import masked
from memtui.errors import MemtuiError, Refused
from memtui.ledger.states import Item
from memtui.scan.came_back import retired_items
from memtui.stores.base import Duplicate
from memtui.text.safe import one_line
from memtui.workspace.open_store import Shelf


def announce(desk: Desk, arguments: Namespace, outcome: Outcome, **more: object) -> int:
    if arguments.json:
        entries = [
            {**reference(desk, item), "fingerprint": item.entry.fingerprint, "state": item.state}
            for item in outcome.items
        ]
        first = entries[0] if entries else {}
        emit(
            {
                "action": outcome.verb,
                "summary": outcome.summary,
                **first,
                **more,
                "entries": entries,
                "remarks": outcome.remarks,
            }
        )
    else:
        say(one_line(outcome.summary[:1].upper() + outcome.summary[1:]) + ".")
    for remark in outcome.remarks:
        tell(one_line(masked(remark)))
    return 0


def _named(desk: Desk, arguments: Namespace) -> list[Item]:
    expect = getattr(arguments, "expect", None)
    if expect is not None and len(arguments.ids) != 1:
        raise MemtuiError("--expect goes with exactly one id")
    return list(dict.fromkeys(desk.find(name, expect) for name in arguments.ids))


def _to_erase(desk: Desk, arguments: Namespace) -> list[Item]:
    """A secret outlives its entry in the history, so the id of a deleted entry will do as well."""
    living = {item.id for shelf in desk.shelves for item in shelf.items}
    gone = {
        name: items
        for name in arguments.ids
        if name not in living and (items := retired_items(desk.ledger, desk.shelves, name))
    }
    if gone and arguments.expect is not None:
        raise Refused(f"{next(iter(gone))} has been deleted since, so nothing was done")
    arguments.ids = [name for name in arguments.ids if name not in gone]
    return [*_named(desk, arguments), *(item for items in gone.values() for item in items)]


def add(desk: Desk, arguments: Namespace) -> int:
    shelf = desk.shelf(desk.store_for_new_entries())
    desk.meaning.patient = True
    try:
        outcome = desk.act.add_as_agent(
            shelf, arguments.text, arguments.type, arguments.title, arguments.agent
        )
    except Duplicate as duplicate:
        twin = desk.shelf(shelf.identity).item_of(duplicate.existing)
        said = f"not saved: it duplicates {twin.id if twin else duplicate.existing.id}"
        return announce(desk, arguments, Outcome("add", said, [twin] if twin else []), saved=False)
    return announce(desk, arguments, outcome, saved=True)


def approve(desk: Desk, arguments: Namespace) -> int:
    if arguments.all == bool(arguments.ids):
        raise MemtuiError("name the entries to approve, or give --all")
    items = _named(desk, arguments)
    scan(desk)
    outcome = desk.act.approve(items) if items else desk.act.approve_unflagged(desk.board().inbox)
    return announce(desk, arguments, outcome, approved=outcome.count) or (0 if items else store_errors(desk))


def dismiss(desk: Desk, arguments: Namespace) -> int:
    items = _named(desk, arguments)
    scan(desk)
    return announce(desk, arguments, desk.act.dismiss(items))


def edit(desk: Desk, arguments: Namespace) -> int:
    if any("=" not in pair for pair in arguments.field):
        raise MemtuiError("--field takes NAME=VALUE")
    fields = dict(pair.split("=", 1) for pair in arguments.field)
    if not fields and (arguments.text, arguments.title, arguments.type) == (None, None, None):
        raise MemtuiError("nothing to change: give --text, --title, --type or --field")
    outcome = desk.act.edit(_named(desk, arguments), arguments.text, arguments.title, arguments.type, fields)
    return announce(desk, arguments, outcome)


def merge(desk: Desk, arguments: Namespace) -> int:
    return announce(desk, arguments, desk.act.merge(_named(desk, arguments), arguments.text))


def pin(desk: Desk, arguments: Namespace) -> int:
    outcome = desk.act.pin(_named(desk, arguments))
    for item in outcome.items:
        if item.entry.half_life and (lasting := desk.shelf(item.store).abilities.lasting_type):
            outcome.remarks.append(
                f"a pin does not stop it fading; `memtui edit {item.id} --type {lasting}` does"
            )
    return announce(desk, arguments, outcome)


def unpin(desk: Desk, arguments: Namespace) -> int:
    return announce(desk, arguments, desk.act.pin(_named(desk, arguments), on=False))


def supersede(desk: Desk, arguments: Namespace) -> int:
    if (arguments.by is None) == (arguments.text is None):
        raise MemtuiError("give either --by ID or --text T")
    by = None if arguments.by is None else desk.find(arguments.by)
    return announce(desk, arguments, desk.act.supersede(_named(desk, arguments), by, arguments.text))


def move(desk: Desk, arguments: Namespace) -> int:
    items = _named(desk, arguments)
    return announce(desk, arguments, desk.act.move(items, desk.shelf_at(arguments.to)))


def delete(desk: Desk, arguments: Namespace) -> int:
    if arguments.purge:
        return announce(desk, arguments, desk.act.purge(_to_erase(desk, arguments)))
    return announce(desk, arguments, desk.act.delete(_named(desk, arguments)))


def sweep(desk: Desk, arguments: Namespace) -> int:
    outcome = desk.act.sweep(SWEEP_BELOW if arguments.below is None else arguments.below)
    return announce(desk, arguments, outcome) or store_errors(desk)


def redact(desk: Desk, arguments: Namespace) -> int:
    return announce(desk, arguments, desk.act.redact(_to_erase(desk, arguments)))


def revert(desk: Desk, arguments: Namespace) -> int:
    return announce(desk, arguments, desk.act.revert(_named(desk, arguments)))


def undo(desk: Desk, arguments: Namespace) -> int:
    action = None
    if arguments.number is not None:
        action = next((action for action in desk.act.history() if action.number == arguments.number), None)
        if action is None:
            raise MemtuiError(f"the history of these stores has no action {arguments.number}")
    return announce(desk, arguments, desk.act.undo(action))


def redo(desk: Desk, arguments: Namespace) -> int:
    return announce(desk, arguments, desk.act.redo())


def repair(desk: Desk, arguments: Namespace) -> int:
    shelf = _one([shelf for shelf in desk.shelves if shelf.repair], "memtui has no repair to offer")
    return announce(desk, arguments, desk.act.repair(shelf))


def restore(desk: Desk, arguments: Namespace) -> int:
    hurt = [shelf for shelf in desk.shelves if shelf.error or any(item.is_lost for item in shelf.items)]
    return announce(
        desk, arguments, desk.act.rebuild(_one(hurt, "no open store is damaged or lacks an approved entry"))
    )


def _one(shelves: list[Shelf], if_none: str) -> Shelf:
    if len(shelves) > 1:
        raise MemtuiError(f"name one with --store: {', '.join(str(shelf.store.path) for shelf in shelves)}")
    if not shelves:
        raise MemtuiError(if_none)
    return shelves[0]
