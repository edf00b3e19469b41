"""Gives every entry an age: the owner's date, else git's or the file's, else when memtui first saw it."""

from __future__ import annotations

import os
import re
import time
from collections.abc import Sequence
from contextlib import suppress
from typing import Literal, NamedTuple

from memtui.errors import MemtuiError
from memtui.ledger.journal import Journal
from memtui.ledger.ledger import Ledger
from memtui.ledger.marks import Address, Mark, MarkKind
from memtui.ledger.states import TrackedEntry
from memtui.model import Entry, digest
from memtui.workspace.git_dates import commit_times
from memtui.workspace.open_store import OpenStore
from memtui.workspace.project_marks import mark_new_projects

AgeSource = Literal["owner", "git", "file", "first seen"]
_MARK_VALUE = re.compile(r"(\d+) (\d+) (\w+)")


class Age(NamedTuple):
    """When an entry's text was last written, as far as is known, and who says so."""

    time: float
    source: AgeSource


class _Sighting(NamedTuple):
    """What a first-seen mark holds. Times are whole Unix seconds."""

    first_seen: int
    file_time: int
    """The date of the entry's file when this text was first seen, or 0. Later writes say nothing of it."""
    text: str
    """A short digest of that text."""


class _StoreAges(NamedTuple):
    open_store: OpenStore
    first_seen: dict[str, int]
    ages: dict[str, Age]


class Ages:
    """`update` does the slow work. Any thread may ask meanwhile."""

    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self._stores: dict[str, _StoreAges] = {}

    def of(self, tracked: TrackedEntry) -> Age | None:
        """Return the entry's age, or None if it has come since the last update and has no date of its own."""
        if tracked.entry.time is not None:
            return Age(tracked.entry.time, "owner")
        known = self._stores.get(tracked.store)
        return known.ages.get(tracked.key) if known else None

    def first_seen(self, tracked: TrackedEntry) -> float | None:
        known = self._stores.get(tracked.store)
        return known.first_seen.get(tracked.key) if known else None

    def update(self, open_stores: Sequence[OpenStore], ask_git: bool = True) -> bool:
        """Date the entries of the stores that have changed, and record new ones. True if any had."""
        changed = [each for each in open_stores if not each.error and self._is_outdated(each)]
        marks: dict[Address, Mark | None] = {}
        for open_store in changed:
            sightings = self._sightings(open_store, marks)
            undated = [tracked for tracked in open_store.entries if tracked.entry.time is None]
            in_git = commit_times(open_store, undated) if ask_git else {}
            self._stores[open_store.identity] = _StoreAges(
                open_store,
                {key: sighting.first_seen for key, sighting in sightings.items()},
                {key: _age(sighting, in_git.get(key)) for key, sighting in sightings.items()},
            )
        with suppress(MemtuiError):  # With a read-only ledger, everything is seen first now.
            if marks:
                mark_new_projects(self._ledger, (open_store.project for open_store in changed))
                with self._ledger.atomically():
                    self._ledger.put(marks)
        return bool(changed)

    def _is_outdated(self, open_store: OpenStore) -> bool:
        known = self._stores.get(open_store.identity)
        return not known or known.open_store.snapshot is not open_store.snapshot

    def _sightings(self, open_store: OpenStore, marks: dict[Address, Mark | None]) -> dict[str, _Sighting]:
        """Return each entry's sighting by key, and put the ledger's changes in `marks`."""
        identity, now = open_store.identity, int(time.time())
        stored = self._ledger.values(identity, MarkKind.FIRST_SEEN)
        acted_on = {} if stored or not open_store.entries else self._first_actions(identity)
        sightings, file_times = {}, dict[str, int]()
        for tracked in open_store.entries:
            name, text = digest(tracked.key)[:16], digest(tracked.entry.text)[:4]  # A key can spell a secret.
            parts = _MARK_VALUE.fullmatch(stored.pop(name, ""))
            sighting = parts and _Sighting(int(parts[1]), int(parts[2]), parts[3])
            if not sighting or sighting.text != text:
                path = _file_of(open_store, tracked.entry) if tracked.state != "removed" else ""
                if path not in file_times:
                    file_times[path] = min(_modified(path), now)
                first_seen = sighting.first_seen if sighting else acted_on.get(tracked.key, now)
                # A later write to its file did not change an entry that is still as it was approved.
                is_older = (
                    tracked.state == "reviewed" and acted_on.get(tracked.key, now) + 1 < file_times[path]
                )
                sighting = _Sighting(first_seen, 0 if is_older else file_times[path], text)
                marks[Address(identity, MarkKind.FIRST_SEEN, name)] = Mark(" ".join(map(str, sighting)))
            sightings[tracked.key] = sighting
        marks |= {Address(identity, MarkKind.FIRST_SEEN, name): None for name in stored}
        return sightings

    def _first_actions(self, identity: str) -> dict[str, int]:
        """Return when each entry was first approved or pinned. 0.1.0 kept no other record of seeing it."""
        journal, times = Journal(self._ledger), {}
        for action in journal.history([identity]):
            for address in journal.record(action).marks:
                if address.store == identity and address.kind in (MarkKind.APPROVED, MarkKind.PINNED):
                    times[address.key] = int(action.at)
        return times


def _age(sighting: _Sighting, in_git: int | None) -> Age:
    if in_git:
        return Age(min(in_git, time.time()), "git")
    return Age(sighting.file_time, "file") if sighting.file_time else Age(sighting.first_seen, "first seen")


def _file_of(open_store: OpenStore, entry: Entry) -> str:
    """Return the text file that holds an entry. The date of a database says nothing of one row."""
    path = entry.file or str(open_store.store.path)
    return path if path in open_store.snapshot.image else ""


def _modified(path: str) -> int:
    with suppress(OSError):
        return int(os.stat(path).st_mtime)
    return 0
