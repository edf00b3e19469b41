"""The ledger's record of the entries that the person deleted or superseded."""

from __future__ import annotations

import time
from collections.abc import Sequence

from memtui.ledger.entry_ref import EntryRef
from memtui.ledger.ledger import Ledger
from memtui.ledger.marks import Address, Mark, MarkKind, pack, unpack
from memtui.ledger.states import TrackedEntry
from memtui.model import digest
from memtui.workspace.open_store import OpenStore


def retirement(tracked: TrackedEntry, how: str) -> Mark:
    """Return the mark that records an entry as taken out just now."""
    return Mark(
        repr(time.time()), {"entry": pack(tracked.entry), "how": how, "id": tracked.id, "key": tracked.key}
    )


def retired_entries(ledger: Ledger, open_stores: Sequence[OpenStore], name: str) -> list[TrackedEntry]:
    """Return the entries with this id that the person took out. The history still has their text."""
    return [
        TrackedEntry(
            open_store.identity, mark.detail["key"], name, unpack(mark.detail["entry"]), "removed", False, 0
        )
        for open_store in open_stores
        for mark in ledger.marks(open_store.identity, MarkKind.RETIRED).values()
        if mark.detail["id"] == name
    ]


def note_present(ledger: Ledger, open_stores: Sequence[OpenStore], leaving: set[EntryRef]) -> None:
    """Record the texts now in the inbox, so that a copy already there is not flagged as come back."""
    marks: dict[Address, Mark | None] = {}
    now = Mark(repr(time.time()))
    for open_store in open_stores:
        seen = ledger.values(open_store.identity, MarkKind.SEEN)
        waiting = {
            digest(tracked.entry.full_text)
            for tracked in open_store.entries
            if tracked.state in ("new", "changed") and tracked.ref not in leaving
        }
        for text in waiting ^ seen.keys():
            marks[Address(open_store.identity, MarkKind.SEEN, text)] = now if text in waiting else None
    with ledger.atomically():
        ledger.put(marks)
