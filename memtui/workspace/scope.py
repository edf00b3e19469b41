"""Chooses the stores to open, from the flags, the settings and the ledger."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatch
from pathlib import Path

from memtui.errors import MemtuiError
from memtui.formats.agent_memory import AgentMemory
from memtui.ledger.ledger import Ledger
from memtui.settings import Settings
from memtui.stores.base import Store
from memtui.stores.places import Places, repository_root
from memtui.workspace.discovery import (
    default_store,
    discover,
    distinct,
    project_store,
    stores_at,
    stores_below,
)
from memtui.workspace.known_stores import is_wiped, remembered
from memtui.workspace.open_store import tracked_entries_of


def _working_folder() -> Sequence[Path]:
    try:
        return (Path.cwd(),)
    except FileNotFoundError:
        raise MemtuiError("the working folder no longer exists") from None


@dataclass(frozen=True)
class Scope:
    """What to open, and how."""

    paths: Sequence[str] = ()
    """Open only these. With none, all that discovery and the settings give."""
    all_projects: bool = False
    offline: bool = False
    force: bool = False
    folders: Sequence[Path] = field(default_factory=_working_folder)
    """Discovery searches the project round each. The first takes new entries."""


@dataclass
class FoundStores:
    """The stores to open, those that the settings hide, and what to tell the person of the search."""

    stores: list[Store]
    places: Places
    hidden: list[Store]
    problems: list[str]
    unmade: Store | None = None
    """Takes new entries where the one folder named has stores only in the folders inside it."""


def find_stores(scope: Scope, settings: Settings, ledger: Ledger) -> FoundStores:
    """Find the stores in scope, including wiped ones whose approved entries the ledger holds."""
    searched = [Places.around(folder, scope.all_projects) for folder in scope.folders]
    places = searched[0]
    known = remembered(ledger)
    if scope.paths:
        return _only(scope.paths, places, known, ledger)
    found, problems = [store for project in searched for store in discover(project)], []
    for path in settings.add_stores:
        places.look(Path(path))
        try:
            stores = _named(path, known, ledger)
            if not os.path.exists(os.path.expanduser(path)):
                # A misspelt path must not become the store that takes new entries.
                stores = [store for store in stores if _has_lost_entries(store, ledger)]
                if not stores:
                    raise MemtuiError(f"{path} does not exist")
            found += stores
        except MemtuiError as error:
            problems.append(f"{error} (named in the settings)")
    present = {store.identity for store in found}
    absent = (
        store
        for store in known
        if store.identity not in present and any(_belongs(store, project) for project in searched)
    )
    found = distinct([*found, *(store for store in absent if _has_lost_entries(store, ledger))])
    hidden = [store for store in found if any(_hides(rule, store) for rule in settings.hide_stores)]
    return FoundStores([store for store in found if store not in hidden], places, hidden, problems)


def _only(paths: Sequence[str], places: Places, known: Sequence[Store], ledger: Ledger) -> FoundStores:
    chosen = FoundStores([], places, [], [])
    for path in paths:
        stores = _named(path, known, ledger)
        folder, first = Path(os.path.abspath(os.path.expanduser(path))), stores[0]
        bare = len(stores) == 1 and not os.path.exists(first.path) and not _has_lost_entries(first, ledger)
        if bare and (below := stores_below(folder)):
            stores = [store for inside in below.values() for store in inside]
            chosen.problems.append(f"{path} holds no store itself, so these are from: {', '.join(below)}")
            chosen.unmade = first if len(paths) == 1 else None
        chosen.stores = distinct([*chosen.stores, *stores])
    return chosen


def _named(path: str, known: Sequence[Store], ledger: Ledger) -> list[Store]:
    """Return the stores at a path. The ledger gives the format of one too empty or damaged to tell."""
    real = Path(os.path.realpath(os.path.expanduser(path)))
    same = [store for store in known if Path(store.identity) == real]
    try:
        stores = stores_at(path)
    except MemtuiError:
        if same:
            return same
        raise
    told = {store.identity: store for store in stores}
    mistaken = [
        store
        for store in known
        if Path(store.identity).is_relative_to(real) and type(told.get(store.identity)) is not type(store)
        if (is_wiped(store) if store in same else _has_lost_entries(store, ledger))
    ]
    if mistaken:  # With nothing to go by, `stores_at` gives a store that is yet to be made.
        return distinct([*mistaken, *(store for store in stores if os.path.exists(store.path))])
    return stores


def _belongs(store: Store, places: Places) -> bool:
    """Whether discovery would find the store if its files were there."""
    if places.project != places.home and store.path.is_relative_to(places.project):
        return repository_root(store.path.parent) in (places.project, None) or store.path == places.project
    if store.project:
        return store.project == places.project or (places.all_projects and store.project.is_dir())
    return store.scope == "user" and str(store.path).startswith(f"{places.home}/.")


def _has_lost_entries(store: Store, ledger: Ledger) -> bool:
    return is_wiped(store) and bool(tracked_entries_of(store, store.parse({}), ledger))


def _hides(rule: str, store: Store) -> bool:
    pattern = os.path.expanduser(rule).rstrip("/")
    names = (str(store.path), store.identity)
    return rule.lower() == store.format or any(
        Path(name).is_relative_to(pattern or "/") or fnmatch(name, pattern) or fnmatch(name, f"{pattern}/*")
        for name in names
    )


def store_for_new_entries(scope: Scope, stores: Sequence[Store], places: Places) -> Store:
    """Return the only open store, or else the project's agent-memory store, which need not exist yet."""
    if len(stores) == 1:
        return stores[0]
    default = default_store(places)
    if len(scope.paths) == 1:
        folder, first = Path(os.path.abspath(os.path.expanduser(scope.paths[0]))), stores[0]
        one_agents = all(store.format == first.format and not store.follows_branches for store in stores)
        if one_agents or first.path == folder:
            return first
        default = project_store(folder)
    named = [store for store in stores if scope.paths and isinstance(store, AgentMemory)]
    return next((store for store in stores if store.identity == default.identity), (*named, default)[0])
