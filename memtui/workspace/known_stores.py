"""The ledger's list of the stores that the person has worked on, so that a wiped one is still opened."""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from memtui.agents.registry import with_agent
from memtui.errors import Unreadable
from memtui.formats.registry import store_class
from memtui.ledger.ledger import Ledger, LedgerReplaced
from memtui.ledger.marks import Address, Mark, MarkKind
from memtui.ledger.refile import NO_STORE
from memtui.stores.base import Store
from memtui.workspace.project_marks import mark_new_projects
from memtui.workspace.projects import project_of


def remember(ledger: Ledger, stores: Iterable[Store]) -> None:
    """Add the stores to the list, and record which folders their projects are."""
    stores = list(stores)
    mark_new_projects(ledger, map(project_of, stores))
    known = ledger.values(NO_STORE, MarkKind.STORE)
    marks = {
        Address(NO_STORE, MarkKind.STORE, store.identity): Mark(store.ledger_id, described(store))
        for store in stores
        if known.get(store.identity) != store.ledger_id
    }
    if marks:
        with ledger.atomically():
            ledger.put(marks)


def remembered(ledger: Ledger) -> list[Store]:
    """Return the listed stores, whether or not their files exist."""
    with suppress(LedgerReplaced):
        marks = ledger.marks(NO_STORE, MarkKind.STORE).values()
        return [store for mark in marks if (store := rebuilt(mark.value, mark.detail))]
    return []


def described(store: Store) -> list[str | None]:
    """Return a store's fields as JSON values. Their order is part of the ledger's format."""
    return [
        store.scope,
        *(str(path) if path else None for path in (store.path, store.project, store.boundary)),
    ]


def rebuilt(ledger_id: str, description: Sequence[Any]) -> Store | None:
    """Return the store that was described, or None if its format is not installed."""
    scope, *names = description
    path, project, boundary = (name and Path(name) for name in names)
    kind = store_class(ledger_id)
    return with_agent(kind(path, scope, project, boundary)) if kind else None


def is_wiped(store: Store) -> bool:
    """Whether all of the store's files are missing or empty."""
    try:
        return not any(os.path.getsize(path) for path in store.files() if os.path.exists(path))
    except (Unreadable, OSError):
        return False
