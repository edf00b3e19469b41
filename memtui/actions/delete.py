"""Actions that keep, move, drop or bring back whole entries."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from memtui.actions.edit import added_by, after_edit
from memtui.actions.run import Operation, Outcome, by_store, carry_out, naming
from memtui.errors import Refused
from memtui.ledger.marks import Kind
from memtui.ledger.plan import counterpart
from memtui.ledger.states import Item
from memtui.model import Add, Delete, Entry, Pin, Restore
from memtui.scan.came_back import note_present
from memtui.text.plural import counted
from memtui.workspace.open_store import Shelf

if TYPE_CHECKING:
    from memtui.core import Desk


class Arranging:
    def __init__(self, desk: Desk) -> None:
        self._desk = desk

    def pin(self, items: Sequence[Item], on: bool = True) -> Outcome:
        """The ledger always guards a pin. The owner is bound too, where it can be."""
        if not on and not any(item.pinned for item in items):
            return Outcome("unpin", f"left {naming(items)} alone: not pinned", list(items))
        groups = by_store(items)
        shelves = {store: self._desk.shelf(store) for store in groups}
        binding = [
            store
            for store, shelf in shelves.items()
            if shelf.abilities.pin == "native"
            or (on and shelf.abilities.pin == "moves" and not shelf.read_only)
        ]

        def build(operation: Operation) -> str:
            for store, group in groups.items():
                if on and (gone := next((item for item in group if item.state == "removed"), None)):
                    operation.find(gone)
                written = self._pin_in_store(operation, store, group, on) if store in binding else {}
                for item in group:
                    entry = written.get(item.key, item.entry)
                    if item.state == "reviewed":
                        operation.approve(item._replace(pinned=False), entry)
                    operation.pin(item, entry) if on else operation.set(item, Kind.PINNED, None)
                    operation.results.append((store, item.key))
                if on:
                    moved = written or shelves[store].abilities.pin == "none"
                    operation.remarks.append(
                        shelves[store].abilities.pin_effect if moved else "only memtui guards it"
                    )
            operation.count = len(items)
            return f"{'pinned' if on else 'unpinned'} {naming(items)}"

        return carry_out(self._desk, "pin" if on else "unpin", binding, build)

    def _pin_in_store(
        self, operation: Operation, store: str, items: Sequence[Item], on: bool
    ) -> dict[str, Entry]:
        native = self._desk.shelf(store).abilities.pin == "native"
        entries = {item.key: operation.find(item) for item in items if item.state != "removed"}
        try:
            changes = operation.edit(
                store, [Pin(entry, on) for entry in entries.values() if not native or entry.pinned != on]
            )
        except Refused as refusal:
            if native:
                raise
            operation.remarks.append(str(refusal))
            return {}
        became = dict(changes)
        return {key: became.get(entry) or entry for key, entry in entries.items()}

    def delete(self, items: Sequence[Item]) -> Outcome:
        """Pinned entries are left out where more than one is named."""
        items = [item for group in by_store(items).values() for item in group]
        doomed = items if len(items) == 1 else [item for item in items if not item.pinned]
        outcome = self._delete(doomed, "delete") if doomed else Outcome("delete", "deleted nothing")
        if spared := len(items) - len(doomed):
            outcome.remarks.append(f"{counted(spared, 'pinned entry', 'pinned entries')} left alone")
        return outcome

    def sweep(self, below: float) -> Outcome:
        board = self._desk.board()
        faded = [item for item in board.living if board.decay(item) < below and not item.entry.superseded_by]
        doomed = [item for item in faded if not item.pinned and not board.shelves[item.store].read_only]
        outcome = (
            self._delete(doomed, "sweep")
            if doomed
            else Outcome("sweep", f"nothing unpinned is below {below:g}")
        )
        if spared := len(faded) - len(doomed):
            outcome.remarks.append(f"{counted(spared, 'entry', 'entries')} left alone: pinned or read-only")
        return outcome

    def _delete(self, items: Sequence[Item], verb: str) -> Outcome:
        living = by_store(item for item in items if item.state != "removed")
        note_present(self._desk.ledger, self._desk.shelves, {(item.store, item.key) for item in items})

        def build(operation: Operation) -> str:
            for store, group in living.items():
                operation.edit(store, [Delete(operation.find(item)) for item in group])
            for item in items:
                operation.forget(item)
                if verb == "delete" and not item.entry.scaffold:
                    operation.retire(item, "deleted")
            operation.count = len(items)
            return f"{'deleted' if verb == 'delete' else 'swept'} {naming(items)}"

        return carry_out(self._desk, verb, living, build)

    def revert(self, items: Sequence[Item]) -> Outcome:
        """Changed and removed entries return to their approved content; new ones are deleted."""
        groups = by_store(item for item in items if item.state != "reviewed")
        if not groups:
            return Outcome("revert", f"left {naming(items)} alone: already as approved")
        waiting = [item for group in groups.values() for item in group]
        reverted = [item for item in waiting if item.state != "new" or len(items) == 1 or not item.pinned]
        unwanted = [item for item in reverted if item.state == "new"]
        if unwanted:
            note_present(self._desk.ledger, self._desk.shelves, {(item.store, item.key) for item in unwanted})

        def build(operation: Operation) -> str:
            for store, group in groups.items():
                self.put_back(operation, store, [item for item in group if item.state != "new"])
                snapshot = operation.plan.drafts[store].snapshot
                doomed = [
                    item
                    for item in unwanted
                    # A bare heading is no entry once what stood under it is back.
                    if item.store == store and (not item.entry.scaffold or counterpart(snapshot, item.entry))
                ]
                operation.edit(store, [Delete(operation.find(item)) for item in doomed])
            for item in unwanted:
                if not item.entry.scaffold:
                    operation.retire(item, "deleted")
            operation.count = len(reverted)
            if spared := len(waiting) - len(reverted):
                operation.remarks.append(f"{counted(spared, 'pinned entry', 'pinned entries')} left alone")
            return f"reverted {naming(reverted)}"

        return carry_out(self._desk, "revert", groups, build)

    def put_back(self, operation: Operation, store: str, items: Sequence[Item]) -> None:
        shelf = self._desk.shelf(store)
        if back := next(
            (
                item
                for item in items
                if item.state == "removed" and (now := shelf.by_key.get(item.key)) and now.state != "removed"
            ),
            None,
        ):
            raise Refused(f"{back.id} is in the store again, so nothing was written")
        edits = [
            Restore(item.before, operation.find(item)) if item.before else Restore(item.entry)
            for item in items
        ]
        for item, entry in zip(items, operation.restore(store, edits), strict=True):
            if entry and shelf.abilities.own_ids and entry.key != item.key:
                operation.forget(item)
                operation.remarks.append(f"its id was taken, so {item.entry.id} is now {entry.id}")
                item = item._replace(key=entry.key)
            if entry:
                operation.wrote(item, entry)

    def move(self, items: Sequence[Item], to: Shelf) -> Outcome:
        """Each keeps its state and its pin."""
        if there := next((item for item in items if item.store == to.identity), None):
            raise Refused(f"{there.id} is already in {to.store.path}")
        if spent := next((item for item in items if item.entry.superseded_by), None):
            raise Refused(f"{spent.id} is superseded; moving it would bring it back to life")

        def build(operation: Operation) -> str:
            for store, group in by_store(items).items():
                entries = [operation.find(item) for item in group]
                for item, entry in zip(group, entries, strict=True):
                    copy = self._copy(operation, self._desk.shelf(store), entry, to)
                    if item.pinned and to.abilities.pin == "native" and not copy.pinned:
                        copy = after_edit(operation.edit(to.identity, [Pin(copy)]), copy)
                    moved = operation.arrival(to.identity, copy)
                    operation.keep_dismissals(item, moved)
                    if item.state == "reviewed":
                        operation.approve(moved)
                    if item.pinned:
                        operation.pin(moved, moved.entry)
                operation.edit(store, [Delete(entry) for entry in entries], lossless=True)
            operation.count = len(items)
            return f"moved {naming(items)} to {to.store.label}"

        return carry_out(self._desk, "move", [*by_store(items), to.identity], build)

    def _copy(self, operation: Operation, source: Shelf, entry: Entry, to: Shelf) -> Entry:
        if type(source.store) is type(to.store) and to.store.entries_travel:
            _, copy = added_by(operation.edit(to.identity, [Restore(entry)]))
        else:
            kind = entry.type if entry.type in to.abilities.types else None
            title = entry.title if source.abilities.titles else None
            text = entry.text if to.abilities.titles and entry.text else entry.gist
            _, copy = added_by(operation.edit(to.identity, [Add(text, kind, title, entry.agent)]))
        assert copy
        kept = "\n".join(value for _, value in copy.readable())
        lost = [
            name for name, value in (("title", entry.title), *entry.fields) if value and value not in kept
        ]
        remarks = [note.why for note in copy.notes if note.kind == "info"]  # Such as: no agent loads it here.
        if lost:
            remarks.append(f"{to.store.label} has no place for: {', '.join(lost)}. History keeps that.")
        operation.remarks += [remark for remark in remarks if remark not in operation.remarks]
        return copy
