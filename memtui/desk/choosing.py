"""Which stores a run opens."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import dataclass
from fnmatch import fnmatch
from pathlib import Path

from memtui.desk.settings import Settings
from memtui.errors import MemtuiError
from memtui.stores.agent_memory import AgentMemory
from memtui.stores.base import Store
from memtui.stores.discovery import default_store, discover, distinct, project_store, stores_at
from memtui.stores.places import Places


@dataclass(frozen=True)
class Choice:
    paths: Sequence[str] = ()
    """Open only these. With none, all that discovery and the settings give."""
    all_projects: bool = False
    offline: bool = False
    force: bool = False


@dataclass
class Chosen:
    stores: list[Store]
    places: Places
    hidden: list[Store]
    problems: list[str]


def choose(choice: Choice, settings: Settings) -> Chosen:
    try:
        places = Places.around(Path.cwd(), choice.all_projects)
    except FileNotFoundError:
        raise MemtuiError("the working folder no longer exists") from None
    if choice.paths:
        return Chosen(distinct(store for path in choice.paths for store in stores_at(path)), places, [], [])
    found, problems = discover(places), []
    for path in settings.add_stores:
        places.look(Path(path))
        try:
            found += stores_at(path)
        except MemtuiError as error:
            problems.append(f"{error} (named in the settings)")
    found = distinct(found)
    hidden = [store for store in found if any(_hides(rule, store) for rule in settings.hide_stores)]
    return Chosen([store for store in found if store not in hidden], places, hidden, problems)


def _hides(rule: str, store: Store) -> bool:
    pattern = os.path.expanduser(rule).rstrip("/")
    names = (str(store.path), store.identity)
    return rule.lower() == store.format or any(
        fnmatch(name, pattern) or fnmatch(name, f"{pattern}/*") for name in names
    )


def store_for_new_entries(choice: Choice, stores: Sequence[Store], places: Places) -> Store:
    """The one store that is open, or else the project's agent-memory store, which need not exist yet."""
    if len(stores) == 1:
        return stores[0]
    default = default_store(places)
    if len(choice.paths) == 1:
        folder, first = Path(os.path.abspath(os.path.expanduser(choice.paths[0]))), stores[0]
        one_agents = all(store.format == first.format and not store.follows_branches for store in stores)
        if one_agents or first.path == folder:
            return first
        default = project_store(folder)
    named = [store for store in stores if choice.paths and isinstance(store, AgentMemory)]
    return next((store for store in stores if store.identity == default.identity), (*named, default)[0])
