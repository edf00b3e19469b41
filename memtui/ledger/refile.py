"""Files the review state of a store or a whole folder under another path."""

from __future__ import annotations

from dataclasses import dataclass, replace
from pathlib import Path

from memtui.disk.database import file_of
from memtui.ledger.journal import ActionRecord, Journal, StoreRecord
from memtui.ledger.ledger import Ledger
from memtui.ledger.marks import Address, Mark, MarkKind

NO_STORE = ""
"""The store under which marks about stores and projects are filed. Their keys are paths."""


@dataclass(frozen=True)
class Refiling:
    """A change of path, for a file or for all that a folder holds."""

    old: str
    new: str

    def covers(self, path: str) -> bool:
        return f"{file_of(path)}/".startswith(f"{self.old}/")

    def __call__(self, path: str) -> str:
        return self.new + path[len(self.old) :] if self.covers(path) else path

    def address(self, address: Address) -> Address:
        if address.store == NO_STORE:
            return address._replace(key=self(address.key))
        return address._replace(store=self(address.store))

    def mark(self, address: Address, mark: Mark | None) -> Mark | None:
        """Return the mark with the paths in it changed."""
        if mark and address.kind == MarkKind.STORE:
            scope, path, *folders = mark.detail
            path = path if self.covers(path) else address.key  # It was reached through a link.
            return mark._replace(detail=[scope, *(name and self(name) for name in (path, *folders))])
        if mark and address.kind == MarkKind.QUERY:
            answers = [[self(store), key] for store, key in mark.detail["answers"]]
            return mark._replace(detail={**mark.detail, "answers": answers})
        if mark and address.kind == MarkKind.PROPOSAL:
            detail = mark.detail
            *entries, by = (
                seen and [self(seen[0]), *seen[1:]] for seen in (*detail["entries"], detail["by"])
            )
            return mark._replace(
                detail={**detail, "entries": entries, "by": by, "to": detail["to"] and self(detail["to"])}
            )
        return mark

    def record(self, record: ActionRecord) -> ActionRecord:
        marks = {
            self.address(address): (self.mark(address, before), self.mark(address, after))
            for address, (before, after) in record.marks.items()
        }
        erasure = record.erasure and replace(
            record.erasure, entries=[(self(store), key) for store, key in record.erasure.entries]
        )
        return ActionRecord([self._part(part) for part in record.stores], marks, erasure)

    def _part(self, part: StoreRecord) -> StoreRecord:
        store = part.store
        if self.covers(str(store.path)):
            moved = self
        elif self.covers(store.identity):  # It was reached through a link, which now leads nowhere.
            moved = Refiling(str(store.path), self(store.identity))
        else:
            return part
        project, boundary = (path and Path(self(str(path))) for path in (store.project, store.boundary))
        return StoreRecord(
            replace(store, path=Path(moved(str(store.path))), project=project, boundary=boundary),
            part.changes,
            [patch._replace(part=moved(patch.part)) for patch in part.patches],
            [moved(copy) for copy in part.copies],
        )


def marks_under(ledger: Ledger, refiling: Refiling) -> dict[Address, Mark]:
    """Return all the marks of the stores and projects at or below the old path."""
    stores = [store for store in ledger.marked_stores() if store != NO_STORE and refiling.covers(store)]
    marks = {address: mark for store in stores for address, mark in ledger.marks_of(store).items()}
    return marks | {at: mark for at, mark in ledger.marks_of(NO_STORE).items() if refiling.covers(at.key)}


def copy_marks(ledger: Ledger, refiling: Refiling) -> None:
    """Give the new path the old one's marks, but not its leave to write. Call it within a transaction."""
    ledger.put(
        {
            refiling.address(address): refiling.mark(address, mark)
            for address, mark in marks_under(ledger, refiling).items()
            if address.kind not in (MarkKind.WRITES_ALLOWED, MarkKind.PROJECT)
        }
    )


def move_state(ledger: Ledger, refiling: Refiling) -> None:
    """Move the marks and the history from the old path to the new one. Call it within a transaction."""
    marks = marks_under(ledger, refiling)
    ledger.put(dict.fromkeys(marks))
    ledger.put({refiling.address(at): refiling.mark(at, mark) for at, mark in marks.items()})
    move_history(ledger, refiling)


def move_history(ledger: Ledger, refiling: Refiling) -> None:
    """Make the actions on the old path actions on the new one. Call it within a transaction."""
    journal = Journal(ledger)
    stores = [store for store in journal.stores() if refiling.covers(store)]
    for action in journal.on(stores):
        journal.rewrite(action, refiling.record(journal.record(action)), final=False)
    journal.rename_stores({store: refiling(store) for store in stores})
