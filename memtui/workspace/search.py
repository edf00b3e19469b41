"""Searches for stores: those of the working folder, and those of the other known projects."""

from __future__ import annotations

import os
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from fnmatch import fnmatch
from functools import cached_property
from pathlib import Path

from memtui.agents.store import AgentFile
from memtui.errors import MemtuiError
from memtui.ledger.ledger import Ledger
from memtui.settings import Settings
from memtui.stores.agent_folders import claude_folder, codex_folder, gemini_folder, opencode_folder
from memtui.stores.base import Store
from memtui.stores.places import Places, repository_root
from memtui.workspace.discovery import discover, distinct
from memtui.workspace.known_stores import is_wiped
from memtui.workspace.moves import Moves
from memtui.workspace.named_stores import FoundStores, has_lost_entries, named_stores, stores_named
from memtui.workspace.project_marks import can_move
from memtui.workspace.projects import known_projects
from memtui.workspace.scope import Scope


class StoreSearch:
    """One search. It keeps what it has found, so make a new one to see later changes."""

    def __init__(self, scope: Scope, settings: Settings, ledger: Ledger) -> None:
        self._scope, self.settings, self._ledger = scope, settings, ledger
        self.places = Places.around(scope.folder)

    @cached_property
    def moves(self) -> Moves:
        return Moves(self._ledger)

    @property
    def _known(self) -> list[Store]:
        return self.moves.stores

    def _follow_moves(self, folder: Path) -> None:
        """Follow the project round a folder if it has moved. With no git, any folder above may be it."""
        root = repository_root(folder)
        for project in [root] if root and can_move(root) else reversed((folder, *folder.parents)):
            self.moves.follow(project)

    def here(self) -> FoundStores:
        """Find the stores that were named, or else the working folder's and the user's."""
        if self._scope.base is not None:
            return self._since_base(self._scope.base)
        for path in self._scope.paths or [str(self.places.cwd)]:
            self._follow_moves(Path(os.path.realpath(os.path.expanduser(path))))
        self.moves.follow_links()
        if self._scope.paths:
            return named_stores(self._scope, self._known, self._ledger)
        stores, notices = discover(self.places), []
        for path in self.settings.add_stores:
            self.places.look(Path(path))
            try:
                stores += self._added(path)
            except MemtuiError as error:
                notices.append(f"{error} (named in the settings)")
        found = self._complete(stores, self.places)
        found.notices = notices
        return found

    def _since_base(self, base: str) -> FoundStores:
        from memtui.workspace.baseline import stores_since

        found = named_stores(self._scope, (), self._ledger) if self._scope.paths else FoundStores()
        stores = stores_since(base, self.places.cwd, found.stores, self._ledger)
        return replace(found, stores=stores) if self._scope.paths else self._without_hidden(stores)

    def _added(self, path: str) -> list[Store]:
        stores = stores_named(path, self._known, self._ledger)
        if not os.path.exists(os.path.expanduser(path)):
            # A misspelt path must not become the store that takes new entries.
            stores = [store for store in stores if has_lost_entries(store, self._ledger)]
            if not stores:
                raise MemtuiError(f"{path} does not exist")
        return stores

    @cached_property
    def under_home(self) -> list[Store]:
        """The stores that agents keep under the home folder for any project, also for one that is gone."""
        return discover(Places.around(self._scope.folder, all_projects=True))

    def other_projects(self) -> list[Path]:
        """List the known projects, the most recently changed first."""
        from memtui.workspace.agent_records import folders_worked_in

        self.moves.follow_gone()
        places = Places.around(self._scope.folder)
        stores = [store for store in (*self.under_home, *self._known) if store.project]
        moved = [path for path, mark in self.moves.marks.items() if mark.earlier_paths]
        recorded = [*folders_worked_in(places), *filter(None, (store.project for store in stores)), *moved]
        changed = {project: _changed_at(project) for project in known_projects(places, recorded)}
        for store in stores:
            if store.project in changed:
                changed[store.project] = max(changed[store.project], _changed_at(store.path))
        changed.pop(places.cwd, None)
        return sorted(changed, key=lambda project: (-changed[project], project))

    def of_project(self, places: Places) -> FoundStores:
        """Find the stores that a run in another project would open."""
        if not os.access(places.cwd, os.R_OK | os.X_OK):
            return FoundStores(unread=[f"{places.cwd}: the project's folder cannot be listed"])
        self._follow_moves(places.cwd)
        kept_for_it = (store for store in self.under_home if store.project == places.cwd)
        return self._complete([*discover(replace(places, has_seen_home=True)), *kept_for_it], places)

    def of_no_project(self, projects: Iterable[Path]) -> FoundStores:
        """Find the stores under the home folder that belong to none of these projects."""
        listed = set(projects)
        stores = (store for store in self.under_home if store.project not in listed)
        return self._without_hidden(store for store in stores if not self._is_vacated(store))

    def _is_vacated(self, store: Store) -> bool:
        """Whether it is the empty place of a project that is gone, as `relink` leaves it."""
        is_gone = store.project is not None and not os.path.exists(store.project)
        return is_gone and is_wiped(store) and not has_lost_entries(store, self._ledger)

    def _complete(self, stores: list[Store], places: Places) -> FoundStores:
        """Add the wiped stores whose approved entries the ledger holds, and apply the settings."""
        present = {store.identity for store in stores}
        absent = [store for store in self._known if _belongs(store, places) and store.identity not in present]
        wiped = [store for store in absent if has_lost_entries(store, self._ledger)]
        # Without its index, `.agents/memory` would pass for loose files, and the loss would go unseen.
        for folder in (store for store in absent if store.ledger_id == "DotAgents" and not is_wiped(store)):
            stores = [*(store for store in stores if not store.path.is_relative_to(folder.path)), folder]
        found = self._without_hidden(
            [*(each for store in stores for each in self._as_reviewed(store)), *wiped]
        )
        found.emptied = self._without_hidden(filter(is_wiped, absent)).stores
        return found

    def _as_reviewed(self, store: Store) -> list[Store]:
        """Return a folder as it was reviewed before it had a format, so that the approvals hold."""
        if store.ledger_id not in ("DotAgents", "Skills"):
            return [store]
        known = {each.identity: each for each in self._known}
        if earlier := known.get(store.identity):
            return [earlier if earlier.ledger_id == "PlainFolder" else store]
        if store.ledger_id == "DotAgents":  # Its files may have been reviewed as imports.
            with suppress(MemtuiError):
                files = [Path(os.path.realpath(file)) for file in store.files() if store.may_follow(file)]
                if any(str(file) in known for file in files):
                    return [AgentFile(file, store.scope, store.project, store.boundary) for file in files]
        return [store]

    def _without_hidden(self, stores: Iterable[Store]) -> FoundStores:
        found = FoundStores()
        for store in distinct(stores):
            is_hidden = any(_hides(rule, store) for rule in self.settings.hide_stores)
            (found.hidden if is_hidden else found.stores).append(store)
        return found


def _changed_at(path: Path) -> float:
    with suppress(OSError):
        return os.stat(path).st_mtime
    return 0.0


def _belongs(store: Store, places: Places) -> bool:
    """Whether discovery would find the store if its files were there."""
    is_inside = f"{store.path}/".startswith(f"{places.project}/")
    if is_inside and not places.home.is_relative_to(places.project):
        if store.project and store.project != places.project and not os.path.isdir(store.project):
            return False  # Its whole project has gone from a folder of projects.
        return repository_root(store.path.parent) in (places.project, None) or store.path == places.project
    if store.project:
        return places.holds(store.project)
    own_folders = (folder(places) for folder in (claude_folder, codex_folder, gemini_folder, opencode_folder))
    is_users = str(store.path).startswith(f"{places.home}/.") or any(
        map(store.path.is_relative_to, own_folders)
    )
    return store.scope == "user" and is_users


def _hides(rule: str, store: Store) -> bool:
    pattern = os.path.expanduser(rule).rstrip("/")
    names = (str(store.path), store.identity)
    return rule.lower() == store.format or any(
        Path(name).is_relative_to(pattern or "/") or fnmatch(name, pattern) or fnmatch(name, f"{pattern}/*")
        for name in names
    )
