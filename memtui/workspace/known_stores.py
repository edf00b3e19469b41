"""The ledger's list of the stores that the person has worked on, so that a wiped one is still opened."""

from __future__ import annotations

import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from memtui.agents.registry import store_classes
from memtui.errors import Unreadable
from memtui.ledger.ledger import Ledger, LedgerReplaced
from memtui.ledger.marks import Address, Mark, MarkKind
from memtui.stores.base import Store

_NO_STORE = ""


def remember(ledger: Ledger, stores: Iterable[Store]) -> None:
    """Add the stores to the list."""
    known = ledger.values(_NO_STORE, MarkKind.STORE)
    marks = {
        Address(_NO_STORE, MarkKind.STORE, store.identity): Mark(
            store.ledger_id,
            [store.scope, *(path and str(path) for path in (store.path, store.project, store.boundary))],
        )
        for store in stores
        if known.get(store.identity) != store.ledger_id
    }
    if marks:
        with ledger.atomically():
            ledger.put(marks)


def remembered(ledger: Ledger) -> list[Store]:
    """Return the listed stores, whether or not their files exist."""
    kinds = {kind.ledger_id: kind for kind in store_classes()}
    stores = []
    with suppress(LedgerReplaced):
        for mark in ledger.marks(_NO_STORE, MarkKind.STORE).values():
            if mark.value in kinds:
                scope, *names = mark.detail
                path, project, boundary = (name and Path(name) for name in names)
                stores.append(kinds[mark.value](path, scope, project, boundary))
    return stores


def is_wiped(store: Store) -> bool:
    """Whether all of the store's files are missing or empty."""
    try:
        return not any(os.path.getsize(path) for path in store.files() if os.path.exists(path))
    except (Unreadable, OSError):
        return False
