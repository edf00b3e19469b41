"""The stores at the paths that a person names, with `--store` or in the settings."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from memtui.errors import MemtuiError
from memtui.formats.plain_folder import is_note
from memtui.ledger.ledger import Ledger
from memtui.stores.agent_folders import GEMINI_MEMORY
from memtui.stores.base import Store
from memtui.text.plural import counted
from memtui.workspace.discovery import distinct, stores_at, stores_below, stores_beside
from memtui.workspace.known_stores import is_wiped
from memtui.workspace.open_store import tracked_entries_of
from memtui.workspace.scope import Scope


@dataclass
class FoundStores:
    """The result of a search."""

    stores: list[Store] = field(default_factory=list)
    hidden: list[Store] = field(default_factory=list)
    """Left out by the settings."""
    notices: list[str] = field(default_factory=list)
    unread: list[str] = field(default_factory=list)
    """For each path or project that could not be opened, why."""
    unmade: Store | None = None
    """Takes new entries where the one folder named has stores only in the folders inside it."""
    emptied: list[Store] = field(default_factory=list)
    """Worked on before, and no longer found because nothing is left in them."""


def named_stores(scope: Scope, known: Sequence[Store], ledger: Ledger) -> FoundStores:
    """Find the stores at the scope's paths. One that is no store is counted, if any other can be opened."""
    found = FoundStores()
    for path in scope.paths:
        real = Path(os.path.realpath(os.path.expanduser(path)))
        is_known = any(Path(store.identity).is_relative_to(real) for store in known)
        is_there = os.path.lexists(os.path.expanduser(path)) or real.parent.is_file()  # Part of a database.
        if not (is_there or is_known or scope.may_create):
            if not scope.only_reports:
                raise MemtuiError(missing(path))
            found.unread.append(missing(path))
            continue
        try:
            _add_path(found, path, scope, known, ledger)
        except MemtuiError as error:
            if scope.may_create:
                raise
            found.unread.append(str(error))
    if not found.stores:
        raise MemtuiError("; ".join(found.unread))
    return found


def missing(path: str) -> str:
    return f"{path} does not exist"


def _add_path(found: FoundStores, path: str, scope: Scope, known: Sequence[Store], ledger: Ledger) -> None:
    stores = stores_named(path, known, ledger)
    folder, first = Path(os.path.abspath(os.path.expanduser(path))), stores[0]
    if len(stores) == 1 and not os.path.exists(first.path) and not has_lost_entries(first, ledger):
        if below := stores_below(folder):
            stores = [store for inside in below.values() for store in inside]
            found.notices.append(f"{path} holds no store itself, so these are from: {', '.join(below)}")
            found.unmade = first if len(scope.paths) == 1 else None
        elif not scope.may_create and first.path != folder and _is_folder_of_notes(folder):
            raise MemtuiError(f"{path}: holds Markdown in no layout that memtui knows; name its files")
    if left := _notes_left_out(folder, stores):
        said = f"{path} also has {counted(len(left), 'Markdown file')} in no store, such as {left[0].name}"
        found.notices.append(f"{said}; name a file to open it")
    found.stores = distinct(
        [*found.stores, *stores, *(stores_beside(folder, stores) if folder.is_dir() else ())]
    )


def _notes_left_out(folder: Path, stores: Sequence[Store]) -> list[Path]:
    """Return the notes directly in a folder that was opened for the stores inside it. A project has none."""
    if os.path.exists(folder / ".git") or any(store.path in (folder, *folder.parents) for store in stores):
        return []
    opened = {store.identity for store in stores}
    return sorted(file for file in folder.glob("*") if is_note(file) and os.path.realpath(file) not in opened)


def _is_folder_of_notes(folder: Path) -> bool:
    return not os.path.exists(folder / ".git") and any(folder.glob("*.[mM][dD]"))


def stores_named(path: str, known: Sequence[Store], ledger: Ledger) -> list[Store]:
    """Return the stores at a path. The ledger gives the format of one too empty or damaged to tell."""
    real = Path(os.path.realpath(os.path.expanduser(path)))
    same = [store for store in known if Path(store.identity) == real]
    # Reviewed before it had a format, or before it lost the index that tells its format.
    if any(store.ledger_id in ("PlainFolder", "DotAgents") for store in same):
        return same
    geminis = {str(folder) for folder in (real, real.parent) if folder.match(GEMINI_MEMORY)}
    if as_claudes := [store for store in known if store.identity in geminis]:  # Once taken for Claude Code's.
        return as_claudes
    try:
        stores = stores_at(path)
    except MemtuiError:
        if same:
            return same
        raise
    told = {store.identity: store for store in stores}
    if same and real.is_file() and str(real) not in told:  # Reviewed alone, before its folder had a format.
        return same
    mistaken = [
        store
        for store in known
        if Path(store.identity).is_relative_to(real) and type(told.get(store.identity)) is not type(store)
        if (is_wiped(store) if store in same else has_lost_entries(store, ledger))
    ]
    if mistaken:  # With nothing to go by, `stores_at` gives a store that is yet to be made.
        return distinct([*mistaken, *(store for store in stores if os.path.exists(store.path))])
    return stores


def has_lost_entries(store: Store, ledger: Ledger) -> bool:
    """Whether the store is wiped, and the ledger holds entries of it whose removal is not yet approved."""
    return is_wiped(store) and bool(tracked_entries_of(store, store.parse({}), ledger))
