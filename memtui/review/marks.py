"""A mark is one fact that the ledger keeps about a store or one of its entries."""

from __future__ import annotations

from enum import StrEnum
from typing import Any, NamedTuple

from memtui.model import Entry


class Kind(StrEnum):
    APPROVED = "approved"
    """By entry key: the fingerprint, and the content."""
    PINNED = "pinned"
    """By entry key: the fingerprint, and the content."""
    ONCE_APPROVED = "once-approved"
    """By fingerprint, in files that follow git branches."""
    DISMISSED = "dismissed"
    """By fingerprint: the kinds of finding that are false alarms."""
    UNRELATED = "unrelated"
    """By a digest of fingerprints: a cluster or conflict that is a false alarm."""
    RETIRED = "retired"
    """By fingerprint: when the person deleted or superseded it, and the content."""
    SEEN = "seen"
    """By a digest of the text: a time at which it was already there, so it did not come back after that."""
    STORE = "store"
    """Under no store, by identity: how to open one whose files have gone."""
    WRITES_ALLOWED = "writes-allowed"
    COST = "cost"
    """By tokenizer: the tokens that the store put into each run when its inbox was last empty."""
    QUERY = "query"
    """By query text: how it is asked, and the keys of the entries that must answer it."""


class Address(NamedTuple):
    store: str
    kind: str
    key: str = ""


class Mark(NamedTuple):
    value: str = ""
    detail: Any = None


_KEPT = (
    "text", "id", "type", "title", "agent", "fields", "pinned", "superseded_by",
    "born", "created", "updated", "half_life", "subject", "where", "scaffold", "raw",
)  # fmt: skip


def pack(entry: Entry) -> dict[str, Any]:
    """An entry as JSON values, without its empty parts."""
    packed = {name: value for name in _KEPT if (value := getattr(entry, name)) is not None}
    return {name: value for name, value in packed.items() if value or name in ("text", "raw", "title")}


def unpack(packed: dict[str, Any]) -> Entry:
    return Entry(**{**packed, "fields": tuple(map(tuple, packed.get("fields", ())))})


def content_mark(entry: Entry, position: int) -> Mark:
    """`position` keeps the order of a store that has to be rebuilt."""
    return Mark(entry.fingerprint, {"entry": pack(entry), "position": position})
