"""The open stores, kept in step with their files and with the ledger."""

from __future__ import annotations

import threading
import time
from collections import deque
from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from memtui.agents.registry import with_agent
from memtui.errors import MemtuiError, Refused
from memtui.ledger.journal import ActionRecord, Journal, PastAction
from memtui.ledger.ledger import Ledger, LedgerReplaced
from memtui.ledger.states import TrackedEntry
from memtui.settings import Settings
from memtui.stores.base import Snapshot, Store
from memtui.stores.places import Places
from memtui.stores.reader import Reader
from memtui.workspace.discovery import distinct, stores_at
from memtui.workspace.known_stores import remember
from memtui.workspace.lookup import find_entry
from memtui.workspace.named_stores import FoundStores
from memtui.workspace.open_store import OpenStore, hazard_of, load_open_store, load_partial_store
from memtui.workspace.pace import Pace
from memtui.workspace.projects import is_outside_projects
from memtui.workspace.retired import retired_entries
from memtui.workspace.scope import Scope, store_for_new_entries
from memtui.workspace.search import StoreSearch
from memtui.workspace.worktrees import Worktrees

if TYPE_CHECKING:
    from memtui.workspace.ages import Ages
    from memtui.workspace.elsewhere import Elsewhere
    from memtui.workspace.stranded import Stranded

_OPENING_SECONDS = 0.03
_SEARCHED_AT_A_TIME = 3


class Workspace:
    """Holds the open stores. It changes only under `mutex`; any thread may read `open_stores`."""

    def __init__(self, scope: Scope, settings: Settings, ledger: Ledger) -> None:
        self.scope, self.settings, self.ledger = scope, settings, ledger
        self.journal = Journal(ledger)
        self.open_stores: Sequence[OpenStore] = ()
        self.mutex = threading.RLock()
        self.hidden: list[Store] = []
        self.unread: list[str] = []
        """For each path or project in scope that could not be opened, why."""
        self.is_wide = False
        """Every known project is in scope."""
        self._readers: dict[str, Reader] = {}
        self._emptied: set[str] = set()
        self._partial: dict[str, OpenStore] = {}
        self._ledger_version: tuple[int, int] | None = None
        self._search = self._new_search()
        self._to_open: deque[Path] = deque()
        self._searched: dict[Path, float] = {}
        """The other projects that are open, each with the time of its last search."""
        self._searching, self._counting = Pace(), Pace()
        self._elsewhere: Elsewhere | None = None
        found = self._search.here()
        self.places, self.notices, self._unmade = self._search.places, found.notices, found.unmade
        self._worktrees = Worktrees(ledger, self._search.moves)
        self._take(found)
        self._here = set(self._readers)
        self.is_outside_projects = self._can_widen and is_outside_projects(self.places, found.stores)
        if scope.all_projects or (scope.widens and self.is_outside_projects):
            self._widen()

    def _new_search(self) -> StoreSearch:
        return StoreSearch(self.scope, self.settings, self.ledger)

    def _take(self, found: FoundStores) -> None:
        with self.mutex:
            for store in found.stores:
                if store.identity not in self._readers:
                    store.clear_stale_lock()
                    self.reader(store)
            self._emptied |= {store.identity for store in found.emptied}
            self.hidden = distinct([*self.hidden, *found.hidden])
            self.unread = list(dict.fromkeys([*self.unread, *found.unread]))

    @property
    def _can_widen(self) -> bool:
        return not (self.is_wide or self.scope.paths or self.scope.base is not None)

    def _widen(self) -> None:
        if self._can_widen:
            self._to_open.extend(self._search.other_projects())
            self.is_wide = True
            self._take(self._search.of_no_project(self._to_open))

    def widen(self) -> None:
        """Open every known project. Does nothing where the stores were named."""
        with self.mutex:
            self._search = self._new_search()
            self._widen()
            self.open_all()

    @property
    def unopened(self) -> int:
        """How many projects in scope are still to be opened."""
        return len(self._to_open)

    def open_first(self, newest_of: Callable[[Store], Snapshot | None]) -> None:
        """Open enough for a first frame: the first projects, and of a large store only its newest entries."""
        for identity, reader in self._readers.items():
            newest = None if self._worktrees.twins(reader.store) else newest_of(reader.store)
            if newest and (partial := load_partial_store(reader, self.ledger, self.scope.force, newest)):
                self._partial[identity] = partial
        self.open_more()
        self._partial.clear()

    def open_more(self, seconds: float = _OPENING_SECONDS) -> None:
        """Open further projects, the most recently changed first, for about this much processor time."""
        until = time.thread_time() + seconds
        with self.mutex:
            while self._to_open and time.thread_time() < until:
                known = len(self._readers)
                self._search_project(self._to_open[0])
                for reader in list(self._readers.values())[known:]:
                    reader.poll()
                if len(self._to_open) == 1:
                    self.refresh()  # No other thread may see a count of 0 before the entries.
                self._to_open.popleft()
            self.refresh()

    def open_all(self) -> None:
        """Open all the projects in scope, in the order of their paths."""
        with self.mutex:
            for project in sorted(self._to_open):
                self._search_project(project)
            self.refresh()
            self._to_open.clear()

    def _search_project(self, project: Path) -> None:
        self._take(self._search.of_project(Places.around(project)))
        self._searched[project] = time.monotonic()

    def open_project(self, project: Path) -> None:
        """Open one more project, whatever the scope."""
        with self.mutex:
            self._search = self._new_search()
            self._search_project(project)
            self._adopt_moves(self._search)
            self.refresh()

    def kept_under_home(self) -> list[Store]:
        """Return what agents keep under the home folder for any project, open or not."""
        return self._new_search().under_home

    def stranded(self) -> list[Stranded]:
        """List the memory of projects that are gone. In one project, only what seems to be its own."""
        from memtui.workspace.stranded import find_stranded

        if not (self.is_wide or self._can_widen):
            return []
        return find_stranded(self._new_search(), None if self.is_wide else self.places.project)

    @cached_property
    def ages(self) -> Ages:
        from memtui.workspace.ages import Ages

        return Ages(self.ledger)

    def elsewhere(self) -> Elsewhere:
        """Count what waits in the projects out of scope. It takes no lock, and may repeat a recent count."""
        from memtui.workspace.elsewhere import Elsewhere, count_elsewhere

        if not self._can_widen:
            return Elsewhere()
        if self._elsewhere is None or self._counting.is_due:
            with self._counting.working():
                search = self._new_search()
                self._elsewhere = count_elsewhere(search, self.ledger, set(self.identities))
            self._adopt_moves(search)
        return self._elsewhere

    def _adopt_moves(self, search: StoreSearch) -> None:
        self._worktrees = Worktrees(self.ledger, search.moves)
        if search.moves.changed:
            self._ledger_version = None

    def take_notices(self) -> list[str]:
        """Return what the person should hear once, such as that the ledger was damaged."""
        notices = [*self.notices, *filter(None, [self.ledger.notice])]
        self.notices, self.ledger.notice = [], None
        return notices

    def refresh(self, decided: Collection[str] = (), sharing: bool = True) -> bool:
        """Read what others wrote, and the new marks of the `decided` stores. True if anything changed.

        With `sharing`, a store that is read again takes over the decisions of the other worktrees.
        """
        with self.mutex:
            try:
                return self._refresh(decided, sharing)
            except LedgerReplaced:
                return self._refresh(list(self._readers), sharing)

    def _refresh(self, decided: Collection[str], sharing: bool) -> bool:
        version = self.ledger.outside_version()
        old = {open_store.identity: open_store for open_store in self.open_stores}
        open_stores = []
        for identity, reader in self._readers.items():
            if identity in self._partial:
                open_stores.append(self._partial[identity])
                continue
            open_store = old.get(identity)
            outdated = reader.poll() or identity in decided or version != self._ledger_version
            if (
                not open_store
                or outdated
                or (reader.snapshot or open_store.snapshot) is not open_store.snapshot
                or (open_store.hazard != hazard_of(reader.store, self.ledger, self.scope.force))
            ):
                if sharing and reader.snapshot:
                    self._worktrees.take_over(reader.store, reader.snapshot)
                open_store = load_open_store(reader, self.ledger, self.scope.force)
            open_stores.append(open_store)
        self._ledger_version = version
        changed = open_stores != list(self.open_stores)
        if changed:
            self.open_stores = open_stores
        return changed

    def rediscover(self) -> None:
        """Open stores that have come into being since the start. Known projects are searched in turn."""
        self._search = search = self._new_search()
        with suppress(MemtuiError):  # A named path has gone. Its open store shows that.
            found = search.here()
            self._take(found)
            self._here.update(store.identity for store in found.stores)
        if self.is_wide and not self._to_open and self._searching.is_due:
            with self._searching.working():
                projects = search.other_projects()
                self._take(search.of_no_project(()))
                due = sorted(filter(self._searched.__contains__, projects), key=self._searched.__getitem__)
                new = [project for project in projects if project not in self._searched]
                for project in dict.fromkeys([*new, *projects[:1], *due[:_SEARCHED_AT_A_TIME]]):
                    self._search_project(project)
        self._adopt_moves(search)

    def record_action(self, record: ActionRecord, written: Iterable[str]) -> None:
        """Bring the ledger's lists and the open stores up to date after an action on the `written` stores."""
        marked = {address.store for address in record.marks}
        identities = {*marked, *written}
        worked_on = [each.store for each in self.open_stores if each.identity in identities]
        remember(self.ledger, worked_on)
        self.refresh(self.identities if record.erasure else marked, sharing=False)
        if twins := [twin.identity for store in worked_on for twin in self._worktrees.twins(store)]:
            self._worktrees.take_back(record, self.open_stores)
            self.refresh(twins)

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
        """Return the store that takes what an agent adds. It is never another project's."""
        stores = [open_store.store for open_store in self.open_stores if open_store.identity in self._here]
        return self._unmade or store_for_new_entries(self.scope, stores, self.places)

    @property
    def identities(self) -> list[str]:
        return [open_store.identity for open_store in self.open_stores]

    @property
    def in_history(self) -> set[str]:
        """The stores whose actions count. Deleting a store's last entry must not hide that from undo."""
        return {*self.identities, *self._emptied}

    def history(self, limit: int = -1) -> list[PastAction]:
        """Return the person's actions on the open stores, newest first."""
        return self.journal.history(self.in_history, limit)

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
        if not (is_open or gone):
            from memtui.workspace.log import logged_entries

            gone = logged_entries(self.ledger, self.open_stores, name)
        if gone and expect is not None:
            raise Refused(f"{name} has been deleted since, so nothing was done")
        return gone or [self.find(name, expect)]
