"""The commands that decide or change something. Each is one action of the desk."""

from __future__ import annotations

from argparse import Namespace

from memtui.actions.run import Outcome
from memtui.cli.output import emit, reference, say, scan, store_errors, tell
from memtui.core import Core
from memtui.detectors.decay import SWEEP_BELOW
from memtui.detectors.mask import masked
from memtui.errors import MemtuiError, Refused
from memtui.ledger.states import TrackedEntry
from memtui.scan.came_back import retired_entries
from memtui.stores.base import Duplicate
from memtui.text.safe import one_line
from memtui.workspace.open_store import OpenStore


def announce(core: Core, arguments: Namespace, outcome: Outcome, **more: object) -> int:
    if arguments.json:
        entries = [
            {**reference(core, tracked), "fingerprint": tracked.entry.fingerprint, "state": tracked.state}
            for tracked in outcome.entries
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


def _named(core: Core, arguments: Namespace) -> list[TrackedEntry]:
    expect = getattr(arguments, "expect", None)
    if expect is not None and len(arguments.ids) != 1:
        raise MemtuiError("--expect goes with exactly one id")
    return list(dict.fromkeys(core.find(name, expect) for name in arguments.ids))


def _to_erase(core: Core, arguments: Namespace) -> list[TrackedEntry]:
    """A secret outlives its entry in the history, so the id of a deleted entry will do as well."""
    living = {tracked.id for open_store in core.open_stores for tracked in open_store.entries}
    gone = {
        name: entries
        for name in arguments.ids
        if name not in living and (entries := retired_entries(core.ledger, core.open_stores, name))
    }
    if gone and arguments.expect is not None:
        raise Refused(f"{next(iter(gone))} has been deleted since, so nothing was done")
    arguments.ids = [name for name in arguments.ids if name not in gone]
    return [*_named(core, arguments), *(tracked for entries in gone.values() for tracked in entries)]


def add(core: Core, arguments: Namespace) -> int:
    open_store = core.open_store(core.store_for_new_entries())
    core.text_tools.patient = True
    try:
        outcome = core.act.add_as_agent(
            open_store, arguments.text, arguments.type, arguments.title, arguments.agent
        )
    except Duplicate as duplicate:
        twin = core.open_store(open_store.identity).tracked_of(duplicate.existing)
        said = f"not saved: it duplicates {twin.id if twin else duplicate.existing.id}"
        return announce(core, arguments, Outcome("add", said, [twin] if twin else []), saved=False)
    return announce(core, arguments, outcome, saved=True)


def approve(core: Core, arguments: Namespace) -> int:
    if arguments.all == bool(arguments.ids):
        raise MemtuiError("name the entries to approve, or give --all")
    entries = _named(core, arguments)
    scan(core)
    outcome = core.act.approve(entries) if entries else core.act.approve_unflagged(core.queues().inbox)
    return announce(core, arguments, outcome, approved=outcome.count) or (
        0 if entries else store_errors(core)
    )


def dismiss(core: Core, arguments: Namespace) -> int:
    entries = _named(core, arguments)
    scan(core)
    return announce(core, arguments, core.act.dismiss(entries))


def edit(core: Core, arguments: Namespace) -> int:
    if any("=" not in pair for pair in arguments.field):
        raise MemtuiError("--field takes NAME=VALUE")
    fields = dict(pair.split("=", 1) for pair in arguments.field)
    if not fields and (arguments.text, arguments.title, arguments.type) == (None, None, None):
        raise MemtuiError("nothing to change: give --text, --title, --type or --field")
    outcome = core.act.edit(_named(core, arguments), arguments.text, arguments.title, arguments.type, fields)
    return announce(core, arguments, outcome)


def merge(core: Core, arguments: Namespace) -> int:
    return announce(core, arguments, core.act.merge(_named(core, arguments), arguments.text))


def pin(core: Core, arguments: Namespace) -> int:
    outcome = core.act.pin(_named(core, arguments))
    for tracked in outcome.entries:
        if tracked.entry.half_life and (lasting := core.open_store(tracked.store).abilities.lasting_type):
            outcome.remarks.append(
                f"a pin does not stop it fading; `memtui edit {tracked.id} --type {lasting}` does"
            )
    return announce(core, arguments, outcome)


def unpin(core: Core, arguments: Namespace) -> int:
    return announce(core, arguments, core.act.pin(_named(core, arguments), on=False))


def supersede(core: Core, arguments: Namespace) -> int:
    if (arguments.by is None) == (arguments.text is None):
        raise MemtuiError("give either --by ID or --text T")
    by = None if arguments.by is None else core.find(arguments.by)
    return announce(core, arguments, core.act.supersede(_named(core, arguments), by, arguments.text))


def move(core: Core, arguments: Namespace) -> int:
    entries = _named(core, arguments)
    return announce(core, arguments, core.act.move(entries, core.open_store_at(arguments.to)))


def delete(core: Core, arguments: Namespace) -> int:
    if arguments.purge:
        return announce(core, arguments, core.act.purge(_to_erase(core, arguments)))
    return announce(core, arguments, core.act.delete(_named(core, arguments)))


def sweep(core: Core, arguments: Namespace) -> int:
    outcome = core.act.sweep(SWEEP_BELOW if arguments.below is None else arguments.below)
    return announce(core, arguments, outcome) or store_errors(core)


def redact(core: Core, arguments: Namespace) -> int:
    return announce(core, arguments, core.act.redact(_to_erase(core, arguments)))


def revert(core: Core, arguments: Namespace) -> int:
    return announce(core, arguments, core.act.revert(_named(core, arguments)))


def undo(core: Core, arguments: Namespace) -> int:
    action = None
    if arguments.number is not None:
        action = next((action for action in core.act.history() if action.number == arguments.number), None)
        if action is None:
            raise MemtuiError(f"the history of these stores has no action {arguments.number}")
    return announce(core, arguments, core.act.undo(action))


def redo(core: Core, arguments: Namespace) -> int:
    return announce(core, arguments, core.act.redo())


def repair(core: Core, arguments: Namespace) -> int:
    open_store = _one(
        [open_store for open_store in core.open_stores if open_store.repair], "memtui has no repair to offer"
    )
    return announce(core, arguments, core.act.repair(open_store))


def restore(core: Core, arguments: Namespace) -> int:
    hurt = [
        open_store
        for open_store in core.open_stores
        if open_store.error or any(tracked.is_lost for tracked in open_store.entries)
    ]
    return announce(
        core, arguments, core.act.rebuild(_one(hurt, "no open store is damaged or lacks an approved entry"))
    )


def _one(open_stores: list[OpenStore], if_none: str) -> OpenStore:
    if len(open_stores) > 1:
        raise MemtuiError(
            f"name one with --store: {', '.join(str(open_store.store.path) for open_store in open_stores)}"
        )
    if not open_stores:
        raise MemtuiError(if_none)
    return open_stores[0]
