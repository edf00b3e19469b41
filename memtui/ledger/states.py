"""Each entry's state, from its fingerprint and what the ledger holds."""

from __future__ import annotations

from collections.abc import Callable, Container
from operator import attrgetter
from typing import Literal, NamedTuple

from memtui.ledger.entry_ref import EntryRef
from memtui.ledger.ledger import Ledger
from memtui.ledger.marks import MarkKind, unpack
from memtui.model import Entry
from memtui.stores.base import Snapshot
from memtui.stores.match import pair_up

State = Literal["new", "changed", "removed", "reviewed"]


class TrackedEntry(NamedTuple):
    """An entry under review."""

    store: str
    """The store's identity."""
    key: str
    """What the ledger files it under. It outlasts an edit, also where the store has no ids."""
    id: str
    """What a person calls it."""
    entry: Entry
    state: State
    pinned: bool
    position: int
    before: Entry | None = None
    """Of a changed entry, the approved content."""

    @property
    def ref(self) -> EntryRef:
        return EntryRef(self.store, self.key)

    @property
    def is_lost(self) -> bool:
        """Removed, or with its text but without some other part, as a topic whose index was wiped."""
        before = self.before
        stripped = before and before.text == self.entry.text and set(self.entry.fields) < set(before.fields)
        return self.state == "removed" or bool(stripped)


class GitState(NamedTuple):
    tracked: bool = False
    clean: bool = False
    """The file is as git has it, so no agent has written to it since the last commit or checkout."""
    elsewhere: Callable[[], Container[str]] = frozenset
    """The texts that a commit or a checkout took away: some commit has them, and the index does not."""


def review(ledger: Ledger, store: str, snapshot: Snapshot, git: Callable[[], GitState]) -> list[TrackedEntry]:
    """The store's entries in order, then the removed ones."""
    approved, pins = ledger.values(store, MarkKind.APPROVED), ledger.values(store, MarkKind.PINNED)
    known = pins | approved
    own_ids = snapshot.abilities.own_ids
    stored = snapshot.entries
    keys: list[str | None] = list(snapshot.by_key) if own_ids else _keys_by_content(stored, known)
    present = dict(zip(keys, map(attrgetter("fingerprint"), stored), strict=True))
    earlier = _earlier_content(ledger, store, [key for key in known if present.get(key) != known[key]])
    if not own_ids:
        _keys_by_likeness(stored, keys, earlier, set(known))

    entries = []  # Made without Item's own constructor, which would take half of this loop's time.
    for position, (key, entry) in enumerate(zip(keys, stored, strict=True)):
        assert key is not None
        before = earlier.pop(key, None) if earlier else None
        state: State = "changed" if before else "reviewed" if key in approved else "new"
        name = entry.id if own_ids else key
        pinned = entry.pinned or key in pins
        entries.append(
            tuple.__new__(TrackedEntry, (store, key, name, entry, state, pinned, position, before))
        )
    if own_ids and len(names := {tracked.id for tracked in entries}) < len(entries):
        entries = _told_apart(entries, names)
    removed = _removed(store, earlier, entries, pins, own_ids)

    once = ledger.values(store, MarkKind.ONCE_APPROVED)
    if once and (removed or any(tracked.state != "reviewed" for tracked in entries)):
        return _across_branches(entries, removed, once, ledger.values(store, MarkKind.RETIRED), git())
    return entries + removed


def _across_branches(
    entries: list[TrackedEntry],
    removed: list[TrackedEntry],
    once: Container[str],
    retired: Container[str],
    git: GitState,
) -> list[TrackedEntry]:
    """What git did refills no inbox. An agent's write to a pin, or of what was thrown out, still shows."""

    def stays_approved(tracked: TrackedEntry) -> bool:
        watched = tracked.pinned or tracked.entry.fingerprint in retired
        return git.tracked and tracked.entry.fingerprint in once and (git.clean or not watched)

    elsewhere = git.elsewhere() if removed else ()
    return [
        *(
            tracked._replace(state="reviewed", before=None) if stays_approved(tracked) else tracked
            for tracked in entries
        ),
        *(tracked for tracked in removed if tracked.pinned or tracked.entry.text not in elsewhere),
    ]


def _told_apart(entries: list[TrackedEntry], taken: set[str]) -> list[TrackedEntry]:
    """Entries of different ages can share an id, and each needs a name that a command can take."""
    named: dict[str, TrackedEntry] = {}
    for tracked in entries:
        name = unused(tracked.id, taken) if tracked.id in named else tracked.id
        taken.add(name)
        named[name] = tracked._replace(id=name)
    return list(named.values())


def _earlier_content(ledger: Ledger, store: str, keys: list[str]) -> dict[str, Entry]:
    """What was approved (or else pinned) under these keys, in the order that the store had."""
    if not keys:
        return {}
    marks = ledger.marks(store, MarkKind.PINNED, keys) | ledger.marks(store, MarkKind.APPROVED, keys)
    ordered = sorted(marks.items(), key=lambda pair: pair[1].detail["position"])
    return {key: unpack(mark.detail["entry"]) for key, mark in ordered}


def _keys_by_content(entries: list[Entry], known: dict[str, str]) -> list[str | None]:
    keys = [entry.id if known.get(entry.id) == entry.fingerprint else None for entry in entries]
    taken = set(keys)
    free: dict[str, list[str]] = {}
    for key in reversed(known):
        if key not in taken:
            free.setdefault(known[key], []).append(key)
    return [
        key or (free[entry.fingerprint].pop() if free.get(entry.fingerprint) else None)
        for key, entry in zip(keys, entries, strict=True)
    ]


def _keys_by_likeness(
    entries: list[Entry], keys: list[str | None], earlier: dict[str, Entry], taken: set[str]
) -> None:
    loose = [index for index, key in enumerate(keys) if key is None]
    earlier_keys = list(earlier)
    for old, new in pair_up(list(earlier.values()), [entries[index] for index in loose]):
        keys[loose[new]] = earlier_keys[old]
    for index in loose:
        if keys[index] is None:
            keys[index] = key = unused(entries[index].id, taken)
            taken.add(key)


def unused(name: str, taken: set[str], joint: str = ".") -> str:
    candidate, number = name, 1
    while candidate in taken:
        number += 1
        candidate = f"{name}{joint}{number}"
    return candidate


def _removed(
    store: str, earlier: dict[str, Entry], living: list[TrackedEntry], pins: dict[str, str], own_ids: bool
) -> list[TrackedEntry]:
    taken = {tracked.id for tracked in living} if earlier else set()
    removed = []
    for key, entry in earlier.items():
        if not entry.scaffold:
            name = key
            if own_ids:  # The id may have gone to a new entry since.
                name = unused(f"{entry.id}-removed", taken, "-") if entry.id in taken else entry.id
            taken.add(name)
            removed.append(
                TrackedEntry(store, key, name, entry, "removed", entry.pinned or key in pins, len(taken))
            )
    return removed
