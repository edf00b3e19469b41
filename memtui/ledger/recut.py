"""Carries approvals and pins over where a release cuts a store into entries differently."""

from __future__ import annotations

from memtui.ledger.ledger import Ledger
from memtui.ledger.marks import Address, Mark, MarkKind, content_mark, unpack
from memtui.ledger.states import unused
from memtui.model import digest
from memtui.stores.base import Snapshot

_KINDS = (MarkKind.APPROVED, MarkKind.PINNED)


def recut_marks(ledger: Ledger, store: str, snapshot: Snapshot) -> None:
    """Replace the mark of each entry that is no longer one by marks for its parts."""
    if snapshot.recut and _recut(ledger, store, snapshot):
        with ledger.atomically():
            ledger.put(_recut(ledger, store, snapshot))  # Again, as another process may have been first.


def _recut(ledger: Ledger, store: str, snapshot: Snapshot) -> dict[Address, Mark | None]:
    assert snapshot.recut
    entries = snapshot.with_structure
    present = {value for entry in entries for value in (entry.fingerprint, entry.placed_fingerprint)}
    values = {kind: ledger.values(store, kind) for kind in _KINDS}
    marks: dict[Address, Mark | None] = {}
    taken = {key for kind in _KINDS for key in values[kind]}
    keys: dict[tuple[str, str, int], str] = {}
    for kind in _KINDS:
        unmatched = [key for key, value in values[kind].items() if value not in present]
        for key, mark in ledger.marks(store, kind, unmatched).items() if unmatched else ():
            if (parts := snapshot.recut(unpack(mark.detail["entry"]))) is None:
                continue
            marks[Address(store, kind, key)] = None
            for number, part in enumerate(parts):
                part.id = keys.setdefault((key, part.text, number), unused(digest(part.text)[:8], taken))
                taken.add(part.id)
                marks[Address(store, kind, part.id)] = content_mark(part, mark.detail["position"])
    return marks
