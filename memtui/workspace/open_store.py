"""A store as it was last read, joined with its review state from the ledger."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from memtui.errors import Unreadable
from memtui.ledger.git import git_state
from memtui.ledger.ledger import Ledger
from memtui.ledger.marks import Mark, MarkKind
from memtui.ledger.recut import recut_marks
from memtui.ledger.states import GitState, StoreReview, TrackedEntry, review
from memtui.model import Entry
from memtui.stores.base import Abilities, Snapshot, Store
from memtui.stores.reader import Reader
from memtui.workspace.projects import project_of


@dataclass(frozen=True, eq=False)
class OpenStore:
    """One reading of a store. It never changes: a write or a decision makes a new one."""

    store: Store
    identity: str
    snapshot: Snapshot
    """The last good reading, or an empty one if there has been none."""
    error: Unreadable | None
    entries: list[TrackedEntry]
    hazard: str | None
    """Why it is read-only unless forced."""
    dismissed: dict[str, str]
    unrelated: frozenset[str]
    queries: dict[str, Mark]
    costs_at_last_review: dict[str, int]
    """Tokens loaded at start, by tokenizer, since an estimate cannot be compared with an exact count."""
    never_reviewed: bool
    structure: Sequence[TrackedEntry] = ()
    """The headings, labels and lead-ins that are not listed among `entries`."""
    is_partial: bool = False
    """It has only the store's newest entries. It is for the first frame, and the next refresh replaces it."""

    @property
    def abilities(self) -> Abilities:
        return self.snapshot.abilities

    @property
    def read_only(self) -> str | None:
        return self.error.cause if self.error else self.snapshot.read_only or self.hazard

    @property
    def repair(self) -> str | None:
        return self.error.repair if self.error else self.snapshot.repair

    @cached_property
    def project(self) -> Path | None:
        """The checkout that it belongs to. The user's own stores have none."""
        return project_of(self.store)

    @cached_property
    def project_is_gone(self) -> bool:
        """Whether it holds memory for a folder that no longer exists."""
        return bool(self.entries and self.store.project and not os.path.exists(self.store.project))

    @cached_property
    def by_key(self) -> dict[str, TrackedEntry]:
        return {tracked.key: tracked for tracked in (*self.entries, *self.structure)}

    @cached_property
    def _by_entry(self) -> dict[str, TrackedEntry]:
        return {tracked.entry.key: tracked for tracked in self.by_key.values() if tracked.state != "removed"}

    def tracked_of(self, entry: Entry) -> TrackedEntry | None:
        return self._by_entry.get(entry.key)


def hazard_of(store: Store, ledger: Ledger, force: bool) -> str | None:
    """Return why the store is read-only, unless writes were forced or allowed."""
    hazard = None if force else store.hazard()
    return None if hazard and ledger.values(store.identity, MarkKind.WRITES_ALLOWED) else hazard


def tracked_entries_of(store: Store, snapshot: Snapshot, ledger: Ledger) -> list[TrackedEntry]:
    return _review_of(store, snapshot, ledger).entries


def _review_of(store: Store, snapshot: Snapshot, ledger: Ledger) -> StoreReview:
    """Give each entry of the snapshot its review state, and add the entries that were removed."""

    def entries_of(version: bytes) -> list[Entry]:
        try:
            return store.parse({str(store.path): version}).with_structure
        except Unreadable:
            return []

    recut_marks(ledger, store.identity, snapshot)
    data = next(iter(snapshot.image.values()), b"")
    return review(ledger, store.identity, snapshot, lambda: git_state(store.identity, data, entries_of))


def load_open_store(
    reader: Reader, ledger: Ledger, force: bool, snapshot: Snapshot | None = None
) -> OpenStore:
    """Join a store's entries with their review state. Pass `snapshot` to preview an edit."""
    snapshot = snapshot or reader.snapshot
    reviewed = _review_of(reader.store, snapshot, ledger) if snapshot else StoreReview([], [])
    return _open_store(reader, ledger, force, snapshot, reviewed)


def load_partial_store(reader: Reader, ledger: Ledger, force: bool, newest: Snapshot) -> OpenStore | None:
    """Return a store's newest entries with their state, if some of them surely wait for review."""
    identity = reader.store.identity
    reviewed = review(ledger, identity, newest, GitState, is_partial=True)
    waiting = [tracked.entry.fingerprint for tracked in reviewed.entries if tracked.state != "reviewed"]
    if not waiting or ledger.values(identity, MarkKind.ONCE_APPROVED, waiting):  # Git may approve those.
        return None
    return replace(_open_store(reader, ledger, force, newest, reviewed), is_partial=True)


def _open_store(
    reader: Reader, ledger: Ledger, force: bool, snapshot: Snapshot | None, reviewed: StoreReview
) -> OpenStore:
    store, identity, entries = reader.store, reader.store.identity, reviewed.entries
    return OpenStore(
        store,
        identity,
        snapshot or Snapshot({}, [], Abilities(), parsed=None),
        reader.error,
        entries,
        hazard_of(store, ledger, force),
        ledger.values(identity, MarkKind.DISMISSED),
        frozenset(ledger.values(identity, MarkKind.UNRELATED)),
        ledger.marks(identity, MarkKind.QUERY),
        {name: int(cost) for name, cost in ledger.values(identity, MarkKind.COST).items()},
        bool(entries) and all(tracked.state == "new" for tracked in entries),
        reviewed.structure,
    )


def all_tracked(store: Store, snapshot: Snapshot, ledger: Ledger) -> list[TrackedEntry]:
    """Return everything in a snapshot that can be approved, with its state by the marks alone."""
    reviewed = review(ledger, store.identity, snapshot, GitState)
    return sorted([*reviewed.entries, *reviewed.structure], key=lambda tracked: tracked.position)
