"""The name of one entry among all the stores."""

from typing import NamedTuple


class EntryRef(NamedTuple):
    store: str
    """The store's identity."""
    key: str
    """What the ledger files the entry under."""
