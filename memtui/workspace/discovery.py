"""Finds the stores of a project, and the stores that a named path stands for."""

from __future__ import annotations

import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from memtui.agents.registry import store_classes
from memtui.disk.files import is_within, peeking_within, read_file
from memtui.disk.limits import STORE_BYTES
from memtui.errors import MemtuiError, Unreadable
from memtui.formats.agent_memory import AgentMemory, default_path
from memtui.formats.codex.layout import FOLDERS, SUMMARY
from memtui.formats.plain_folder import PlainFolder, is_note
from memtui.stores.base import Store
from memtui.stores.places import Places, repository_root

_PROJECT_STORE = Path(".agent_memory", "store.json")
_MOST_FOLDERS = 20
_NEVER_JSON = (".sqlite", ".db", ".gz")


def distinct(stores: Iterable[Store]) -> list[Store]:
    """Drop each store that an earlier one already leads to, by a link or another name."""
    first: dict[str, Store] = {}
    for store in stores:
        first.setdefault(store.identity, store)
    return list(first.values())


def discover(places: Places) -> list[Store]:
    """Ask every format for its stores in these places. The project's come before the user's."""
    with peeking_within(None if places.home.is_relative_to(places.project) else places.project):
        found = distinct(store for kind in store_classes(places) for store in kind.discover(places))
    # A project's own files stay stores of their own, as 0.1.0 has their approvals.
    folders = {store.path: store for store in found if store.path != places.project}
    found = [store for store in found if not _is_part_of(folders.get(store.path.parent), store)]
    return sorted(found, key=lambda store: store.scope != "project")


def _is_part_of(folder: Store | None, store: Store) -> bool:
    """Whether a store is one of the files of another, such as the AGENTS.md of an OpenClaw workspace."""
    with suppress(Unreadable):
        return folder is not None and store.path in folder.files()
    return False


def default_store(places: Places) -> Store:
    """Return the store that agent-memory would save to in this project. It need not exist yet."""
    path = default_path(places)
    if path.is_relative_to(places.project) and places.project != places.home:
        return AgentMemory(path, "project", places.project, places.project)
    return AgentMemory(path, "user")


def project_store(folder: Path) -> Store:
    """Return the agent-memory store in a project's folder. It need not exist yet."""
    return AgentMemory(folder / _PROJECT_STORE, "project", folder, folder)


def stores_at(name: str | Path, plain_folder: bool = True) -> list[Store]:
    """Return the stores at a file, a store's folder or a project's folder. The first takes new entries."""
    path = Path(os.path.abspath(os.path.expanduser(name)))
    stores: list[Store] = []
    root = repository_root(path) if path.is_dir() else None
    with peeking_within(root if root and root != Path.home() and is_within(path, root) else None):
        for kind in store_classes():
            if not stores or kind.format == stores[0].format:
                stores += kind.recognise(path)
    if path.is_dir():
        stores = distinct([*stores, *_project_stores(path), *_codex_memories(path)])
        if plain_folder and not stores:
            from memtui.formats.skills import Skills

            stores += Skills.at(path, is_note)
        if plain_folder and not stores and (plain := PlainFolder.at(path)) and not stores_below(path):
            stores += plain
        stores = stores or [project_store(path)]
    elif not stores and not os.path.exists(path):
        if path.suffix.lower() in _NEVER_JSON:
            raise MemtuiError(f"{path}: no such file, and only its agent can create a store of that kind")
        if path.suffix.lower().startswith(".md"):
            raise MemtuiError(f"{path}: no such file, and {path.suffix} is no kind of store; is it misspelt?")
        stores = [AgentMemory(path if path.suffix else path / _PROJECT_STORE)]
    elif not stores:
        read_file(path, STORE_BYTES)  # A pipe, a device or a file that may not be read says so itself.
        raise MemtuiError(f"{path}: not a memory store in any format that memtui knows")
    for store in stores:
        _place(store, path)
    return stores


def stores_below(folder: Path) -> dict[str, list[Store]]:
    """Return the stores of each subfolder, by its name. A project or the home folder has none."""
    inside = [] if folder == Path.home() or repository_root(folder) == folder else folder.glob("[!.]*/")
    children = sorted(child for child in inside if child.is_dir() and not child.is_symlink())
    found = {
        child.name: [store for store in stores_at(child, plain_folder=False) if os.path.exists(store.path)]
        for child in (children if len(children) <= _MOST_FOLDERS else ())
    }
    return {name: stores for name, stores in found.items() if stores}


def stores_beside(folder: Path, stores: Iterable[Store]) -> list[Store]:
    """Return the skills and the inbox that an agent keeps with these stores, within the named folder."""
    from memtui.formats.gemini_inbox import GeminiInbox
    from memtui.formats.skills import Skills
    from memtui.formats.skills.locations import place_of

    found: list[Store] = []
    for holder in dict.fromkeys((folder, *(store.path.parent for store in stores))):
        if holder.is_relative_to(folder):
            for kind, inside in ((Skills, holder / "skills"), (GeminiInbox, holder / ".inbox")):
                if (
                    os.path.isdir(inside)
                    and not inside.is_symlink()
                    and (kind is not Skills or place_of(inside))
                ):
                    found += kind.recognise(inside)
    for store in found:
        _place(store, folder)
    return found


def _codex_memories(folder: Path) -> list[Store]:
    """Codex's own folder holds these beside its instruction files."""
    inside = (folder / name for name in FOLDERS.values())
    return [store for each in inside if os.path.isfile(each / SUMMARY) for store in stores_at(each)]


def _project_stores(folder: Path) -> list[Store]:
    """Return the stores in a project's folder, and those that agents keep for it under the home."""
    places = Places.around(folder)
    places.project = places.cwd
    return [
        store
        for store in discover(places)
        if store.scope == "project"
        and (store.path.is_relative_to(places.cwd) or (store.project and places.holds(store.project)))
    ]


def _place(store: Store, named: Path) -> None:
    """Set a named store's project and boundary. The named link is followed, but no link inside it."""
    root = repository_root(store.path if store.path.is_dir() else store.path.parent)
    if root == Path.home():
        root = None
    if store.project is None and store.scope == "project":
        store.project = root
    # A clone can hold files that look like a user's store. Only the agents' own folders are the user's.
    users_own = store.scope == "user" and not root and str(store.path).startswith(f"{Path.home()}/.")
    if store.boundary is None and not users_own and (named.is_dir() or store.path != named):
        own_folder = store.path if store.path.is_dir() and store.path in (named, *named.parents) else named
        if store.path.is_relative_to(own_folder):
            store.boundary = root if root and is_within(named, root) else own_folder
