"""What agents wrote, version by version, as the ledger keeps it."""

from __future__ import annotations

import time
from collections.abc import Iterable, Mapping
from typing import Literal, NamedTuple

from memtui.ledger.ledger import Ledger
from memtui.ledger.marks import Address, Mark, MarkKind, pack, unpack
from memtui.model import DAY, Entry

VersionChange = Literal["new", "changed", "removed"]

KEPT_DAYS = 180


class Version(NamedTuple):
    store: str
    key: str
    id: str
    time: float
    """When memtui saw it."""
    change: VersionChange
    entry: Entry
    """As it then read; of a removed entry, as it last read."""
    run: Mapping[str, object] | None = None
    """What a hook knew of the run that wrote it."""

    def stored(self, turn: int) -> tuple[Address, Mark]:
        """`turn` tells apart the versions of one moment. The key holds no id, which may be made of text."""
        detail = {
            "entry": pack(self.entry),
            "key": self.key,
            "id": self.id,
            "change": self.change,
            "run": self.run,
        }
        return Address(self.store, MarkKind.VERSION, f"{self.time:017.6f}-{turn:06d}"), Mark("", detail)


def _time_of(name: str) -> float:
    return float(name.partition("-")[0])


def versions_of(ledger: Ledger, store: str, names: Iterable[str] | None = None) -> dict[str, Version]:
    """Return the store's versions by their marks' keys, oldest first: all, or those with these keys."""
    found = {}
    for name, mark in sorted(ledger.marks(store, MarkKind.VERSION, names).items()):
        detail = mark.detail
        entry = unpack(detail["entry"])
        found[name] = Version(
            store, detail["key"], detail["id"], _time_of(name), detail["change"], entry, detail["run"]
        )
    return found


def expired(ledger: Ledger, store: str) -> list[Address]:
    names = ledger.values(store, MarkKind.VERSION)
    oldest = time.time() - KEPT_DAYS * DAY
    return [Address(store, MarkKind.VERSION, name) for name in names if _time_of(name) < oldest]
