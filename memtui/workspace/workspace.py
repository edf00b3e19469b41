"""The open stores, kept in step with their files and with the ledger."""

from __future__ import annotations

import threading
from collections.abc import Sequence

from memtui.agents.registry import with_agent
from memtui.errors import Refused
from memtui.ledger.journal import Journal, PastAction
from memtui.ledger.ledger import Ledger, LedgerReplaced
from memtui.ledger.states import TrackedEntry
from memtui.settings import Settings
from memtui.stores.base import Store
from memtui.stores.reader import Reader
from memtui.workspace.discovery import stores_at
from memtui.workspace.lookup import find_entry
from memtui.workspace.open_store import OpenStore, hazard_of, load_open_store
from memtui.workspace.retired import retired_entries
from memtui.workspace.scope import Scope, find_stores, store_for_new_entries


class Workspace:
    """Holds the open stores. It changes only under `mutex`; any thread may read `open_stores`."""

    def __init__(self, scope: Scope, settings: Settings, ledger: Ledger) -> None:
        self.scope, self.settings, self.ledger = scope, settings, ledger
        self.journal = Journal(ledger)
        found = find_stores(scope, settings, ledger)
        self.places, self.hidden = found.places, found.hidden
        self.notices = found.problems
        self.open_stores: Sequence[OpenStore] = ()
        self.mutex = threading.RLock()
        self._unmade = found.unmade
        self._readers = {store.identity: Reader(store) for store in found.stores}
        self._ledger_version: tuple[int, int] | None = None
        for store in found.stores:
            store.clear_stale_lock()

    def take_notices(self) -> list[str]:
        """Return what the person should hear once, such as that the ledger was damaged."""
        notices = [*self.notices, *filter(None, [self.ledger.notice])]
        self.notices, self.ledger.notice = [], None
        return notices

    def refresh(self, decided: Sequence[str] = ()) -> bool:
        """Read what others wrote, and the new marks of the `decided` stores. True if anything changed."""
        with self.mutex:
            try:
                return self._refresh(decided)
            except LedgerReplaced:
                return self._refresh(list(self._readers))

    def _refresh(self, decided: Sequence[str]) -> bool:
        version = self.ledger.outside_version()
        old = {open_store.identity: open_store for open_store in self.open_stores}
        open_stores = []
        for identity, reader in self._readers.items():
            open_store = old.get(identity)
            outdated = reader.poll() or identity in decided or version != self._ledger_version
            if (
                not open_store
                or outdated
                or (reader.snapshot or open_store.snapshot) is not open_store.snapshot
                or (open_store.hazard != hazard_of(reader.store, self.ledger, self.scope.force))
            ):
                open_store = load_open_store(reader, self.ledger, self.scope.force)
            open_stores.append(open_store)
        self._ledger_version = version
        changed = open_stores != list(self.open_stores)
        if changed:
            self.open_stores = open_stores
        return changed

    def rediscover(self) -> None:
        """Open stores that have come into being since the start."""
        for store in find_stores(self.scope, self.settings, self.ledger).stores:
            self.reader(store)

    def reader(self, store: Store) -> Reader:
        """Return the store's reader. The store stays open from now on."""
        with self.mutex:
            return self._readers.setdefault(store.identity, Reader(with_agent(store)))

    def open_store(self, store: Store | str) -> OpenStore:
        """Return the open store with this identity, or open the store that is given."""
        with self.mutex:
            identity = store if isinstance(store, str) else self.reader(store).store.identity
            if all(open_store.identity != identity for open_store in self.open_stores):
                self.refresh()
            return next(open_store for open_store in self.open_stores if open_store.identity == identity)

    def open_store_at(self, path: str) -> OpenStore:
        return self.open_store(stores_at(path)[0])

    def store_for_new_entries(self) -> Store:
        stores = [open_store.store for open_store in self.open_stores]
        return self._unmade or store_for_new_entries(self.scope, stores, self.places)

    @property
    def identities(self) -> list[str]:
        return [open_store.identity for open_store in self.open_stores]

    def history(self, limit: int = -1) -> list[PastAction]:
        """Return the person's actions on the open stores, newest first."""
        return self.journal.history(self.identities, limit)

    def find(self, name: str, expect: str | None = None) -> TrackedEntry:
        """Return the entry with this id. With `expect`, refuse unless that is still its fingerprint."""
        tracked = find_entry(self.open_stores, self.ledger, name)
        if expect is not None and tracked.entry.fingerprint != expect:
            raise Refused(f"{name} has changed since that fingerprint was taken, so nothing was done")
        return tracked

    def find_to_erase(self, name: str, expect: str | None = None) -> list[TrackedEntry]:
        """As `find`, but the id of a deleted entry will do too: a secret outlives it in the history."""
        is_open = any(tracked.id == name for open_store in self.open_stores for tracked in open_store.entries)
        gone = [] if is_open else retired_entries(self.ledger, self.open_stores, name)
        if gone and expect is not None:
            raise Refused(f"{name} has been deleted since, so nothing was done")
        return gone or [self.find(name, expect)]
