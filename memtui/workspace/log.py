"""The recorded versions of the open stores."""

from __future__ import annotations

from collections.abc import Sequence

from memtui.errors import MemtuiError
from memtui.ledger.ledger import Ledger
from memtui.ledger.states import TrackedEntry
from memtui.ledger.versions import Version, versions_of
from memtui.workspace.lookup import find_entry
from memtui.workspace.open_store import OpenStore


def version_log(ledger: Ledger, open_stores: Sequence[OpenStore], name: str | None = None) -> list[Version]:
    """Return the versions, newest first: all, or those of one id, which need not be in a store any more."""
    versions = [version for each in open_stores for version in versions_of(ledger, each.identity).values()]
    if name is not None:
        try:
            tracked = find_entry(open_stores, ledger, name)
            versions = [each for each in versions if each.store == tracked.store and each.id == tracked.id]
        except MemtuiError:
            if not (versions := [each for each in versions if each.id == name]):
                raise
    return sorted(versions, key=lambda version: version.time)[::-1]


def logged_entries(ledger: Ledger, open_stores: Sequence[OpenStore], name: str) -> list[TrackedEntry]:
    """Return the entries of this id that came and went. The log still has their text."""
    last = {
        (version.store, version.key): version
        for each in open_stores
        for version in versions_of(ledger, each.identity).values()
        if version.id == name
    }
    return [
        TrackedEntry(each.store, each.key, each.id, each.entry, "removed", False, 0) for each in last.values()
    ]
