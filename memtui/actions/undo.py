"""Going back: undo, redo, restoring from history, and mending a damaged store."""

from __future__ import annotations

import time
from collections.abc import Container, Sequence
from typing import TYPE_CHECKING

from memtui.actions.run import Operation, Outcome, carry_out
from memtui.errors import Refused, Unreadable
from memtui.ledger.journal import ActionKind, PastAction
from memtui.ledger.marks import Address, MarkKind
from memtui.ledger.plan import Draft, MovedOn
from memtui.ledger.states import GitState, TrackedEntry, review
from memtui.ledger.undo import plan_reversal
from memtui.model import Entry, Restore
from memtui.stores.draft import parse
from memtui.text.plural import counted
from memtui.workspace.open_store import OpenStore

if TYPE_CHECKING:
    from memtui.core import Core


class Rewinding:
    def __init__(self, core: Core) -> None:
        self._core = core

    def _open_stores(self) -> list[str]:
        return [open_store.identity for open_store in self._core.open_stores]

    def history(self, limit: int = -1) -> list[PastAction]:
        return self._core.journal.history(self._open_stores(), limit)

    def undo(self, action: PastAction | None = None) -> Outcome:
        """Take back the person's last action on the open stores, or an earlier one that still stands."""
        self._core.writer.recover()  # The last action may be one that another window died in.
        action = action or self._core.journal.last_undoable(self._open_stores())
        if action is None:
            raise Refused("there is nothing to undo")
        if action.kind == "final":
            raise Refused(f"“{action.summary}” cannot be undone; earlier actions can, from the history")
        if action.state != "done":
            raise Refused(f"“{action.summary}” has already been taken back")
        return self._reverse(action, "redo" if action.kind == "undo" else "undo")

    def redo(self) -> Outcome:
        if action := self._core.journal.last_redoable(self._open_stores()):
            return self._reverse(action, "redo")
        raise Refused("there is nothing to redo")

    def _reverse(self, action: PastAction, kind: ActionKind) -> Outcome:
        core = self._core
        stores = [core.open_store(part.store).identity for part in core.journal.record(action).stores]
        deed = action.summary.partition(": ")[2] if action.reverses else action.summary

        def build(operation: Operation) -> str:
            if not core.journal.stands(action):
                raise Refused(f"“{deed}” has just been taken back in another window")
            try:
                renamed = plan_reversal(operation.plan, core.journal.record(action), core.ledger)
            except MovedOn as moved:
                way_on = "; earlier actions can be undone from the history" if kind == "undo" else ""
                raise Refused(f"cannot {kind} “{deed}”: {moved}{way_on}") from moved
            operation.remarks += [f"its id was taken, so {old} is now {new}" for old, new in renamed.items()]
            if stores and not any(draft.parts for draft in operation.plan.drafts.values()):
                operation.remarks.append("nothing was written: the store is like that already")
            return f"{'undid' if kind == 'undo' else 'redid'}: {deed}"

        return carry_out(core, kind, stores, build, kind, action)

    def restore(self, action: PastAction) -> Outcome:
        """Bring back the entries that an action took out, and leave the rest of it."""
        core = self._core
        record = core.journal.record(action)
        lost = {
            core.open_store(part.store).identity: entries
            for part in record.stores
            if (entries := [old for old, new, _ in part.changes if old and not new and not old.scaffold])
        }

        def build(operation: Operation) -> str:
            for store, entries in lost.items():
                present = {entry.fingerprint for entry in operation.plan.drafts[store].snapshot.entries}
                missing = [Restore(entry) for entry in entries if entry.fingerprint not in present]
                for entry in filter(None, operation.restore(store, missing)):
                    operation.approve_new(store, entry)
                    operation.plan.marks[Address(store, MarkKind.RETIRED, entry.fingerprint)] = None
            if not operation.results:
                raise Refused("that action took out nothing that is still missing")
            return f"restored {counted(len(operation.results), 'entry', 'entries')}"

        return carry_out(core, "restore", lost, build)

    def repair(self, open_store: OpenStore) -> Outcome:
        """Carry out the repair that the store's format offers."""
        if not open_store.repair:
            raise Refused(f"{open_store.store.path}: memtui has no repair to offer")

        def build(operation: Operation) -> str:
            draft = operation.plan.drafts[open_store.identity]
            if open_store.error:
                _keep_copy(operation, draft, open_store.error)
            draft.replace(open_store.store.repair(draft.image))
            operation.follow(open_store.identity, (change for change in draft.changes if change.after))
            return f"repaired {open_store.store.label}"

        return carry_out(
            self._core,
            "repair",
            [open_store.identity],
            build,
            "final" if open_store.error else "person",
            damaged=bool(open_store.error),
        )

    def rebuild(self, open_store: OpenStore) -> Outcome:
        """Put the approved entries back into a store that was wiped or corrupted."""
        ledger, store = self._core.ledger, open_store.identity
        if not ledger.values(store, MarkKind.APPROVED):
            raise Refused(f"{open_store.store.path}: the ledger has no approved entries of this store")

        def build(operation: Operation) -> str:
            draft = operation.plan.drafts[store]
            while error := _fault(draft):
                _keep_copy(operation, draft, error)
                draft.replace({part: data for part, data in draft.image.items() if part != str(error.path)})
            missing = [
                tracked for tracked in review(ledger, store, draft.snapshot, GitState) if tracked.is_lost
            ]
            edits = [
                Restore(tracked.before, tracked.entry) if tracked.before else Restore(tracked.entry)
                for tracked in missing
            ]
            restored = operation.restore(store, edits)
            if draft.snapshot.abilities.own_ids:
                _follow_new_ids(operation, missing, restored, ledger.values(store, MarkKind.APPROVED))
            entries = counted(len(missing), "approved entry", "approved entries")
            return f"restored {entries} to {open_store.store.label}"

        return carry_out(self._core, "restore", [store], build, "final", damaged=True)


def _follow_new_ids(
    operation: Operation,
    entries: Sequence[TrackedEntry],
    restored: Sequence[Entry | None],
    approved: Container[str],
) -> None:
    """Where an agent has taken an id meanwhile, the approval and the pin go to the fresh one."""
    moved = [
        (tracked, entry)
        for tracked, entry in zip(entries, restored, strict=True)
        if entry and entry.key != tracked.key
    ]
    for tracked, _ in moved:
        operation.forget(tracked)
    for tracked, entry in moved:
        settle = operation.approve if tracked.key in approved else operation.pin
        settle(tracked._replace(key=entry.key), entry)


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
