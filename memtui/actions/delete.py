"""Actions that keep, move, drop or bring back whole entries."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from memtui.actions.edit import added_by, after_edit
from memtui.actions.run import Operation, Outcome, by_store, carry_out, name_of
from memtui.errors import Refused
from memtui.ledger.marks import MarkKind
from memtui.ledger.plan import counterpart
from memtui.ledger.states import TrackedEntry
from memtui.model import Add, Delete, Entry, Pin, Restore
from memtui.scan.came_back import note_present
from memtui.text.plural import counted
from memtui.workspace.open_store import OpenStore

if TYPE_CHECKING:
    from memtui.core import Core


class Arranging:
    def __init__(self, core: Core) -> None:
        self._core = core

    def pin(self, entries: Sequence[TrackedEntry], on: bool = True) -> Outcome:
        """The ledger always guards a pin. The owner is bound too, where it can be."""
        if not on and not any(tracked.pinned for tracked in entries):
            return Outcome("unpin", f"left {name_of(entries)} alone: not pinned", list(entries))
        groups = by_store(entries)
        open_stores = {store: self._core.open_store(store) for store in groups}
        binding = [
            store
            for store, open_store in open_stores.items()
            if open_store.abilities.pin == "native"
            or (on and open_store.abilities.pin == "moves" and not open_store.read_only)
        ]

        def build(operation: Operation) -> str:
            for store, group in groups.items():
                if on and (gone := next((tracked for tracked in group if tracked.state == "removed"), None)):
                    operation.find(gone)
                written = self._pin_in_store(operation, store, group, on) if store in binding else {}
                for tracked in group:
                    entry = written.get(tracked.key, tracked.entry)
                    if tracked.state == "reviewed":
                        operation.approve(tracked._replace(pinned=False), entry)
                    operation.pin(tracked, entry) if on else operation.set(tracked, MarkKind.PINNED, None)
                    operation.results.append((store, tracked.key))
                if on:
                    moved = written or open_stores[store].abilities.pin == "none"
                    operation.remarks.append(
                        open_stores[store].abilities.pin_effect if moved else "only memtui guards it"
                    )
            operation.count = len(entries)
            return f"{'pinned' if on else 'unpinned'} {name_of(entries)}"

        return carry_out(self._core, "pin" if on else "unpin", binding, build)

    def _pin_in_store(
        self, operation: Operation, store: str, entries: Sequence[TrackedEntry], on: bool
    ) -> dict[str, Entry]:
        native = self._core.open_store(store).abilities.pin == "native"
        stored = {tracked.key: operation.find(tracked) for tracked in entries if tracked.state != "removed"}
        try:
            changes = operation.edit(
                store, [Pin(entry, on) for entry in stored.values() if not native or entry.pinned != on]
            )
        except Refused as refusal:
            if native:
                raise
            operation.remarks.append(str(refusal))
            return {}
        became = dict(changes)
        return {key: became.get(entry) or entry for key, entry in stored.items()}

    def delete(self, entries: Sequence[TrackedEntry]) -> Outcome:
        """Pinned entries are left out where more than one is named."""
        entries = [tracked for group in by_store(entries).values() for tracked in group]
        doomed = entries if len(entries) == 1 else [tracked for tracked in entries if not tracked.pinned]
        outcome = self._delete(doomed, "delete") if doomed else Outcome("delete", "deleted nothing")
        if spared := len(entries) - len(doomed):
            outcome.remarks.append(f"{counted(spared, 'pinned entry', 'pinned entries')} left alone")
        return outcome

    def sweep(self, below: float) -> Outcome:
        queues = self._core.queues()
        faded = [
            tracked
            for tracked in queues.living
            if queues.decay(tracked) < below and not tracked.entry.superseded_by
        ]
        doomed = [
            tracked
            for tracked in faded
            if not tracked.pinned and not queues.open_stores[tracked.store].read_only
        ]
        outcome = (
            self._delete(doomed, "sweep")
            if doomed
            else Outcome("sweep", f"nothing unpinned is below {below:g}")
        )
        if spared := len(faded) - len(doomed):
            outcome.remarks.append(f"{counted(spared, 'entry', 'entries')} left alone: pinned or read-only")
        return outcome

    def _delete(self, entries: Sequence[TrackedEntry], verb: str) -> Outcome:
        living = by_store(tracked for tracked in entries if tracked.state != "removed")
        note_present(
            self._core.ledger, self._core.open_stores, {(tracked.store, tracked.key) for tracked in entries}
        )

        def build(operation: Operation) -> str:
            for store, group in living.items():
                operation.edit(store, [Delete(operation.find(tracked)) for tracked in group])
            for tracked in entries:
                operation.forget(tracked)
                if verb == "delete" and not tracked.entry.scaffold:
                    operation.retire(tracked, "deleted")
            operation.count = len(entries)
            return f"{'deleted' if verb == 'delete' else 'swept'} {name_of(entries)}"

        return carry_out(self._core, verb, living, build)

    def revert(self, entries: Sequence[TrackedEntry]) -> Outcome:
        """Changed and removed entries return to their approved content; new ones are deleted."""
        groups = by_store(tracked for tracked in entries if tracked.state != "reviewed")
        if not groups:
            return Outcome("revert", f"left {name_of(entries)} alone: already as approved")
        waiting = [tracked for group in groups.values() for tracked in group]
        reverted = [
            tracked
            for tracked in waiting
            if tracked.state != "new" or len(entries) == 1 or not tracked.pinned
        ]
        unwanted = [tracked for tracked in reverted if tracked.state == "new"]
        if unwanted:
            note_present(
                self._core.ledger,
                self._core.open_stores,
                {(tracked.store, tracked.key) for tracked in unwanted},
            )

        def build(operation: Operation) -> str:
            for store, group in groups.items():
                self.put_back(operation, store, [tracked for tracked in group if tracked.state != "new"])
                snapshot = operation.plan.drafts[store].snapshot
                doomed = [
                    tracked
                    for tracked in unwanted
                    # A bare heading is no entry once what stood under it is back.
                    if tracked.store == store
                    and (not tracked.entry.scaffold or counterpart(snapshot, tracked.entry))
                ]
                operation.edit(store, [Delete(operation.find(tracked)) for tracked in doomed])
            for tracked in unwanted:
                if not tracked.entry.scaffold:
                    operation.retire(tracked, "deleted")
            operation.count = len(reverted)
            if spared := len(waiting) - len(reverted):
                operation.remarks.append(f"{counted(spared, 'pinned entry', 'pinned entries')} left alone")
            return f"reverted {name_of(reverted)}"

        return carry_out(self._core, "revert", groups, build)

    def put_back(self, operation: Operation, store: str, entries: Sequence[TrackedEntry]) -> None:
        open_store = self._core.open_store(store)
        if back := next(
            (
                tracked
                for tracked in entries
                if tracked.state == "removed"
                and (now := open_store.by_key.get(tracked.key))
                and now.state != "removed"
            ),
            None,
        ):
            raise Refused(f"{back.id} is in the store again, so nothing was written")
        edits = [
            Restore(tracked.before, operation.find(tracked)) if tracked.before else Restore(tracked.entry)
            for tracked in entries
        ]
        for tracked, entry in zip(entries, operation.restore(store, edits), strict=True):
            if entry and open_store.abilities.own_ids and entry.key != tracked.key:
                operation.forget(tracked)
                operation.remarks.append(f"its id was taken, so {tracked.entry.id} is now {entry.id}")
                tracked = tracked._replace(key=entry.key)
            if entry:
                operation.wrote(tracked, entry)

    def move(self, entries: Sequence[TrackedEntry], to: OpenStore) -> Outcome:
        """Each keeps its state and its pin."""
        if there := next((tracked for tracked in entries if tracked.store == to.identity), None):
            raise Refused(f"{there.id} is already in {to.store.path}")
        if spent := next((tracked for tracked in entries if tracked.entry.superseded_by), None):
            raise Refused(f"{spent.id} is superseded; moving it would bring it back to life")

        def build(operation: Operation) -> str:
            for store, group in by_store(entries).items():
                stored = [operation.find(tracked) for tracked in group]
                for tracked, entry in zip(group, stored, strict=True):
                    copy = self._copy(operation, self._core.open_store(store), entry, to)
                    if tracked.pinned and to.abilities.pin == "native" and not copy.pinned:
                        copy = after_edit(operation.edit(to.identity, [Pin(copy)]), copy)
                    moved = operation.track_new_entry(to.identity, copy)
                    operation.keep_dismissals(tracked, moved)
                    if tracked.state == "reviewed":
                        operation.approve(moved)
                    if tracked.pinned:
                        operation.pin(moved, moved.entry)
                operation.edit(store, [Delete(entry) for entry in stored], lossless=True)
            operation.count = len(entries)
            return f"moved {name_of(entries)} to {to.store.label}"

        return carry_out(self._core, "move", [*by_store(entries), to.identity], build)

    def _copy(self, operation: Operation, source: OpenStore, entry: Entry, to: OpenStore) -> Entry:
        if type(source.store) is type(to.store) and to.store.entries_travel:
            _, copy = added_by(operation.edit(to.identity, [Restore(entry)]))
        else:
            kind = entry.type if entry.type in to.abilities.types else None
            title = entry.title if source.abilities.titles else None
            text = entry.text if to.abilities.titles and entry.text else entry.full_text
            _, copy = added_by(operation.edit(to.identity, [Add(text, kind, title, entry.agent)]))
        assert copy
        kept = "\n".join(value for _, value in copy.readable())
        lost = [
            name for name, value in (("title", entry.title), *entry.fields) if value and value not in kept
        ]
        remarks = [
            note.why for note in copy.advice if note.kind == "info"
        ]  # Such as: no agent loads it here.
        if lost:
            remarks.append(f"{to.store.label} has no place for: {', '.join(lost)}. History keeps that.")
        operation.remarks += [remark for remark in remarks if remark not in operation.remarks]
        return copy
