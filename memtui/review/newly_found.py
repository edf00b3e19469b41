"""Stores that have never been reviewed, beside others that have, as after an upgrade or in a new project."""

from __future__ import annotations

from memtui.ledger.states import TrackedEntry
from memtui.review.queues import Queues
from memtui.text.plural import counted

_FEWEST = 20
"""Fewer entries are quicker to read than to set apart."""


def newly_found(queues: Queues) -> list[TrackedEntry]:
    """Return those stores' entries. None on a first look, when every store is so."""
    used = [open_store for open_store in queues.open_stores.values() if open_store.entries]
    fresh = [open_store for open_store in used if open_store.never_reviewed]
    return [tracked for each in fresh for tracked in each.entries] if len(fresh) < len(used) else []


def newly_found_line(queues: Queues) -> str | None:
    entries = newly_found(queues)
    stores = counted(len({tracked.store for tracked in entries}), "newly found store")
    return f"{len(entries):,} entries are in {stores}." if len(entries) >= _FEWEST else None
