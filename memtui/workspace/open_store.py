"""One open store as it was last read, with what the ledger says of it."""

from __future__ import annotations

import os
from dataclasses import dataclass
from functools import cached_property

from memtui.errors import Unreadable
from memtui.ledger.git import git_state
from memtui.ledger.ledger import Ledger
from memtui.ledger.marks import Kind, Mark
from memtui.ledger.states import Item, review
from memtui.model import Entry
from memtui.stores.base import Abilities, Snapshot, Store
from memtui.stores.reader import Reader


@dataclass(frozen=True, eq=False)
class Shelf:
    store: Store
    identity: str
    snapshot: Snapshot
    """The last good reading, or an empty one if there has been none."""
    error: Unreadable | None
    items: list[Item]
    hazard: str | None
    """Why it is read-only unless forced."""
    dismissed: dict[str, str]
    unrelated: frozenset[str]
    queries: dict[str, Mark]
    costs_at_last_review: dict[str, int]
    """By tokenizer: an estimate cannot be set against an exact count."""
    never_reviewed: bool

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
    def project_is_gone(self) -> bool:
        return self.store.project is not None and not os.path.exists(self.store.project)

    @cached_property
    def by_key(self) -> dict[str, Item]:
        return {item.key: item for item in self.items}

    @cached_property
    def _by_entry(self) -> dict[str, Item]:
        return {item.entry.key: item for item in self.items if item.state != "removed"}

    def item_of(self, entry: Entry) -> Item | None:
        return self._by_entry.get(entry.key)


def hazard_of(store: Store, ledger: Ledger, force: bool) -> str | None:
    hazard = None if force else store.hazard()
    return None if hazard and ledger.values(store.identity, Kind.WRITES_ALLOWED) else hazard


def items_of(store: Store, snapshot: Snapshot, ledger: Ledger) -> list[Item]:
    def texts_of(version: bytes) -> list[str]:
        try:
            return [entry.text for entry in store.parse({str(store.path): version}).entries]
        except Unreadable:
            return []

    data = next(iter(snapshot.image.values()), b"")
    return review(ledger, store.identity, snapshot, lambda: git_state(store.identity, data, texts_of))


def shelve(reader: Reader, ledger: Ledger, force: bool, snapshot: Snapshot | None = None) -> Shelf:
    """`snapshot` stands in for the store's own, to show what an unsaved edit would do."""
    store, identity = reader.store, reader.store.identity
    snapshot = snapshot or reader.snapshot
    items = []
    if snapshot:
        items = items_of(store, snapshot, ledger)
    return Shelf(
        store,
        identity,
        snapshot or Snapshot({}, [], Abilities()),
        reader.error,
        items,
        hazard_of(store, ledger, force),
        ledger.values(identity, Kind.DISMISSED),
        frozenset(ledger.values(identity, Kind.UNRELATED)),
        ledger.marks(identity, Kind.QUERY),
        {name: int(cost) for name, cost in ledger.values(identity, Kind.COST).items()},
        bool(items) and all(item.state == "new" for item in items),
    )
