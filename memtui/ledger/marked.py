"""Reads the content that a store's marks hold."""

from __future__ import annotations

from memtui.ledger.ledger import Ledger
from memtui.ledger.marks import MarkKind, unpack
from memtui.model import Entry


def marked_entries(ledger: Ledger, store: str, keys: list[str]) -> dict[str, Entry]:
    """Return what was approved (or else pinned) under these keys, in the order that the store had."""
    if not keys:
        return {}
    marks = ledger.marks(store, MarkKind.PINNED, keys) | ledger.marks(store, MarkKind.APPROVED, keys)
    ordered = sorted(marks, key=lambda key: marks[key].detail["position"])
    return {key: unpack(marks[key].detail["entry"]) for key in ordered}
