"""Going back: undo, redo, restoring from history, and mending a damaged store."""

from __future__ import annotations

import time
from collections.abc import Container, Sequence
from typing import TYPE_CHECKING

from memtui.actions.run import Operation, Outcome, carry_out
from memtui.errors import Refused, Unreadable
from memtui.ledger.journal import Action, ActionKind
from memtui.ledger.marks import Address, Kind
from memtui.ledger.plan import Draft, MovedOn
from memtui.ledger.states import GitState, Item, review
from memtui.ledger.undo import plan_reversal
from memtui.model import Entry, Restore
from memtui.stores.draft import parse
from memtui.text.plural import counted
from memtui.workspace.open_store import Shelf

if TYPE_CHECKING:
    from memtui.core import Desk


class Rewinding:
    def __init__(self, desk: Desk) -> None:
        self._desk = desk

    def _open_stores(self) -> list[str]:
        return [shelf.identity for shelf in self._desk.shelves]

    def history(self, limit: int = -1) -> list[Action]:
        return self._desk.journal.history(self._open_stores(), limit)

    def undo(self, action: Action | None = None) -> Outcome:
        """Take back the person's last action on the open stores, or an earlier one that still stands."""
        self._desk.writer.recover()  # The last action may be one that another window died in.
        action = action or self._desk.journal.last_undoable(self._open_stores())
        if action is None:
            raise Refused("there is nothing to undo")
        if action.kind == "final":
            raise Refused(f"“{action.summary}” cannot be undone; earlier actions can, from the history")
        if action.state != "done":
            raise Refused(f"“{action.summary}” has already been taken back")
        return self._reverse(action, "redo" if action.kind == "undo" else "undo")

    def redo(self) -> Outcome:
        if action := self._desk.journal.last_redoable(self._open_stores()):
            return self._reverse(action, "redo")
        raise Refused("there is nothing to redo")

    def _reverse(self, action: Action, kind: ActionKind) -> Outcome:
        desk = self._desk
        stores = [desk.shelf(part.store).identity for part in desk.journal.record(action).stores]
        deed = action.summary.partition(": ")[2] if action.reverses else action.summary

        def build(operation: Operation) -> str:
            if not desk.journal.stands(action):
                raise Refused(f"“{deed}” has just been taken back in another window")
            try:
                renamed = plan_reversal(operation.plan, desk.journal.record(action), desk.ledger)
            except MovedOn as moved:
                way_on = "; earlier actions can be undone from the history" if kind == "undo" else ""
                raise Refused(f"cannot {kind} “{deed}”: {moved}{way_on}") from moved
            operation.remarks += [f"its id was taken, so {old} is now {new}" for old, new in renamed.items()]
            if stores and not any(draft.parts for draft in operation.plan.drafts.values()):
                operation.remarks.append("nothing was written: the store is like that already")
            return f"{'undid' if kind == 'undo' else 'redid'}: {deed}"

        return carry_out(desk, kind, stores, build, kind, action)

    def restore(self, action: Action) -> Outcome:
        """Bring back the entries that an action took out, and leave the rest of it."""
        desk = self._desk
        record = desk.journal.record(action)
        lost = {
            desk.shelf(part.store).identity: entries
            for part in record.stores
            if (entries := [old for old, new, _ in part.changes if old and not new and not old.scaffold])
        }

        def build(operation: Operation) -> str:
            for store, entries in lost.items():
                present = {entry.fingerprint for entry in operation.plan.drafts[store].snapshot.entries}
                missing = [Restore(entry) for entry in entries if entry.fingerprint not in present]
                for entry in filter(None, operation.restore(store, missing)):
                    operation.approve_new(store, entry)
                    operation.plan.marks[Address(store, Kind.RETIRED, entry.fingerprint)] = None
            if not operation.results:
                raise Refused("that action took out nothing that is still missing")
            return f"restored {counted(len(operation.results), 'entry', 'entries')}"

        return carry_out(desk, "restore", lost, build)

    def repair(self, shelf: Shelf) -> Outcome:
        """Carry out the repair that the store's format offers."""
        if not shelf.repair:
            raise Refused(f"{shelf.store.path}: memtui has no repair to offer")

        def build(operation: Operation) -> str:
            draft = operation.plan.drafts[shelf.identity]
            if shelf.error:
                _keep_copy(operation, draft, shelf.error)
            draft.replace(shelf.store.repair(draft.image))
            operation.follow(shelf.identity, (change for change in draft.changes if change.after))
            return f"repaired {shelf.store.label}"

        return carry_out(
            self._desk,
            "repair",
            [shelf.identity],
            build,
            "final" if shelf.error else "person",
            damaged=bool(shelf.error),
        )

    def rebuild(self, shelf: Shelf) -> Outcome:
        """Put the approved entries back into a store that was wiped or corrupted."""
        ledger, store = self._desk.ledger, shelf.identity
        if not ledger.values(store, Kind.APPROVED):
            raise Refused(f"{shelf.store.path}: the ledger has no approved entries of this store")

        def build(operation: Operation) -> str:
            draft = operation.plan.drafts[store]
            while error := _fault(draft):
                _keep_copy(operation, draft, error)
                draft.replace({part: data for part, data in draft.image.items() if part != str(error.path)})
            missing = [item for item in review(ledger, store, draft.snapshot, GitState) if item.is_lost]
            edits = [
                Restore(item.before, item.entry) if item.before else Restore(item.entry) for item in missing
            ]
            restored = operation.restore(store, edits)
            if draft.snapshot.abilities.own_ids:
                _follow_new_ids(operation, missing, restored, ledger.values(store, Kind.APPROVED))
            entries = counted(len(missing), "approved entry", "approved entries")
            return f"restored {entries} to {shelf.store.label}"

        return carry_out(self._desk, "restore", [store], build, "final", damaged=True)


def _follow_new_ids(
    operation: Operation, items: Sequence[Item], restored: Sequence[Entry | None], approved: Container[str]
) -> None:
    """Where an agent has taken an id meanwhile, the approval and the pin go to the fresh one."""
    moved = [
        (item, entry) for item, entry in zip(items, restored, strict=True) if entry and entry.key != item.key
    ]
    for item, _ in moved:
        operation.forget(item)
    for item, entry in moved:
        settle = operation.approve if item.key in approved else operation.pin
        settle(item._replace(key=entry.key), entry)


def _fault(draft: Draft) -> Unreadable | None:
    try:
        parse(draft.store, draft.image)
    except Unreadable as error:
        return error
    return None


def _keep_copy(operation: Operation, draft: Draft, error: Unreadable) -> None:
    if (data := draft.image.get(str(error.path))) is None:
        raise error
    name = f"{error.path}.damaged-{time.time_ns() // 1_000_000}"
    draft.copies[name], draft.modes[name] = data, 0o600
    operation.remarks.append(f"The damaged file is kept as {name}")
