"""Counts what waits in the projects that are not open. A store is read again only when it has changed."""

from __future__ import annotations

import os
import time
from collections.abc import Collection, Iterable, Set
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from memtui.errors import Unreadable
from memtui.ledger.checksum import decode_checked, encode_checked
from memtui.ledger.journal import Journal
from memtui.ledger.ledger import Ledger
from memtui.model import digest
from memtui.paths import cache_folder
from memtui.stores.base import Store
from memtui.stores.places import Places
from memtui.stores.reader import Reader, stamps
from memtui.text.plural import counted
from memtui.workspace.known_stores import described, rebuilt
from memtui.workspace.open_store import tracked_entries_of
from memtui.workspace.projects import project_of
from memtui.workspace.search import StoreSearch
from memtui.workspace.worktrees import Worktrees

_SEARCH_KEPT_SECONDS = 600


@dataclass(frozen=True)
class Elsewhere:
    """What waits outside the open stores. False if nothing does."""

    to_review: int = 0
    projects: int = 0
    """How many projects those entries are in."""
    unreadable: int = 0

    def __bool__(self) -> bool:
        return bool(self.to_review or self.unreadable)

    def __str__(self) -> str:
        waiting = f"{self.to_review:,} to review in {counted(self.projects, 'other project')}"
        unreadable = f"{self.unreadable:,} unreadable {'there' if self.to_review else 'in other projects'}"
        return ", ".join([waiting] * bool(self.to_review) + [unreadable] * bool(self.unreadable))

    def as_json(self) -> dict[str, int]:
        return asdict(self)


def count_elsewhere(search: StoreSearch, ledger: Ledger, already_open: Set[str]) -> Elsewhere:
    """Count the entries that wait in all known stores but those already open."""
    cache = _Cache(ledger, Worktrees(ledger, search.moves))
    projects = search.other_projects()
    stores = {store.identity: store for store in search.of_no_project(()).stores}
    unreadable = 0
    for project in projects:
        found = cache.stores_of(project, search)
        unreadable += found is None
        stores |= {store.identity: store for store in found or ()}
    waiting: dict[Path, int] = {}
    for identity in stores.keys() - already_open:
        count = cache.waiting_in(store := stores[identity], identity)
        unreadable += count is None
        if count:
            project = project_of(store) or store.path
            waiting[project] = waiting.get(project, 0) + count
    cache.save(stores)
    return Elsewhere(sum(waiting.values()), len(waiting), unreadable)


class _Cache:
    """Each project's stores and each store's count, with a digest of what they depend on. Holds no text."""

    def __init__(self, ledger: Ledger, worktrees: Worktrees) -> None:
        self._ledger, self._journal, self._worktrees = ledger, Journal(ledger), worktrees
        self._path = cache_folder() / "elsewhere-1.json"
        self._build = str(os.stat(__file__).st_mtime_ns)  # Another release may count differently.
        self._text = ""
        self._projects: dict[str, Any] = {}
        self._counts: dict[str, Any] = {}
        self._changes: dict[str, int] = {}
        with suppress(OSError, ValueError):
            self._text = self._path.read_text("ascii")
            self._projects, self._counts = decode_checked(self._text, self._build)

    def stores_of(self, project: Path, search: StoreSearch) -> list[Store] | None:
        """Return a project's stores, or None if it cannot be listed."""
        kept = self._projects.get(str(project))
        if (
            kept
            and 0 <= time.time() - kept["time"] < _SEARCH_KEPT_SECONDS
            and kept["state"] == self._state_of(kept["looked"], project, search)
        ):
            return [store for description in kept["stores"] if (store := rebuilt(*description))]
        places = Places.around(project)
        found = search.of_project(places)
        if found.unread:
            return None
        looked = sorted({f"{project}/*", *map(str, places.looked)})
        self._projects[str(project)] = {
            "time": time.time(),
            "looked": looked,
            "state": self._state_of(looked, project, search),
            "stores": [(store.ledger_id, described(store)) for store in found.stores],
        }
        return found.stores

    def _state_of(self, looked: Iterable[str], project: Path, search: StoreSearch) -> str:
        """Digest what a search saw: which paths exist, and when the project's own last changed."""
        inside = f"{project}/"
        seen = [
            changed if path.startswith(inside) or path.endswith("/*") else bool(changed)
            for path, changed in ((path, self._changed_at(path)) for path in looked)
        ]
        return digest(ascii([search.settings.hide_stores, seen]))

    def _changed_at(self, path: str) -> int:
        if path not in self._changes:
            try:
                self._changes[path] = os.stat(path.removesuffix("*")).st_ctime_ns
            except OSError:
                self._changes[path] = 0
        return self._changes[path]

    def waiting_in(self, store: Store, identity: str) -> int | None:
        """Return how many of a store's entries wait, or None if it cannot be read."""
        last_action = self._journal.history(
            [identity, *(twin.identity for twin in self._worktrees.twins(store))], 1
        )
        state = digest(ascii([stamps(store), str(self._ledger.path), last_action]))
        kept = self._counts.get(identity)
        if not kept or kept["state"] != state:
            kept = self._counts[identity] = {"state": state, "waiting": None}
            with suppress(Unreadable):
                snapshot = Reader(store).read()
                self._worktrees.take_over(store, snapshot)
                entries = tracked_entries_of(store, snapshot, self._ledger)
                kept["waiting"] = sum(tracked.state != "reviewed" for tracked in entries)
        count: int | None = kept["waiting"]
        return count

    def save(self, existing: Collection[str]) -> None:
        counts = {identity: count for identity, count in self._counts.items() if identity in existing}
        projects = {name: kept for name, kept in self._projects.items() if os.path.isdir(name)}
        if (text := encode_checked([projects, counts], self._build)) != self._text:
            with suppress(OSError):  # A torn file fails its checksum, and only costs time.
                self._path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
                with open(os.open(self._path, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600), "w") as file:
                    file.write(text)
