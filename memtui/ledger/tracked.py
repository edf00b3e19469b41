"""An entry together with its review state."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Literal, NamedTuple

from memtui.ledger.entry_ref import EntryRef
from memtui.model import Delete, Entry, Restore

State = Literal["new", "changed", "removed", "reviewed"]


class TrackedEntry(NamedTuple):
    """An entry under review."""

    store: str
    """The store's identity."""
    key: str
    """What the ledger files it under. It outlasts an edit, also where the store has no ids."""
    id: str
    """What a person calls it."""
    entry: Entry
    state: State
    pinned: bool
    position: int
    before: Entry | None = None
    """The approved content, if that differs. A reviewed entry has it while a change above it waits."""
    along: tuple[TrackedEntry, ...] = ()
    """What is approved or reverted with it, unlisted: its new heading, or the lines under a renamed one."""

    @property
    def ref(self) -> EntryRef:
        return EntryRef(self.store, self.key)

    @property
    def is_unreviewed(self) -> bool:
        """Whether its text waits for review, or a change to the words above it does."""
        return self.state != "reviewed" or self.before not in (None, self.entry)

    @property
    def is_lost(self) -> bool:
        """Whether it is removed, or has its text but has lost another part, as a note its index line."""
        before = self.before
        stripped = before and before.text == self.entry.text and set(self.entry.fields) < set(before.fields)
        return self.state == "removed" or bool(stripped)

    def edit_to_revert(self) -> Restore | Delete | None:
        if self.state == "removed":
            return Restore(self.entry)
        if self.before:
            return Restore(self.before, self.entry)
        return Delete(self.entry, spares_lead_in=True) if self.state == "new" else None


class StoreReview(NamedTuple):
    entries: list[TrackedEntry]
    """What is listed: the store's entries in order, then the removed ones."""
    structure: list[TrackedEntry]
    """The headings, labels and lead-ins that are not listed."""


def with_all_along(rows: Iterable[TrackedEntry]) -> list[TrackedEntry]:
    """Return the rows of one store and all that is decided with them, each once."""
    found = {row.key: row for row in rows}
    for row in list(found.values()):
        for other in row.along:
            found.setdefault(other.key, other)
    return list(found.values())


def edits_to_revert(rows: Iterable[TrackedEntry]) -> list[Restore | Delete]:
    """Return the edits that, in one batch, take the waiting rows of one store back to what was approved."""
    waiting = with_all_along(row for row in rows if row.state != "reviewed")
    return [edit for tracked in waiting if (edit := tracked.edit_to_revert())]
