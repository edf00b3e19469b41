"""Works out each entry's review state from its fingerprint, its place and the ledger's marks."""

from __future__ import annotations

from collections.abc import Callable, Container, Sequence
from functools import cache
from itertools import chain
from typing import NamedTuple

from memtui.ledger.ledger import Ledger
from memtui.ledger.marked import marked_entries
from memtui.ledger.marks import MarkKind, pack, unpack
from memtui.ledger.tracked import State, StoreReview, TrackedEntry, edits_to_revert
from memtui.model import Entry
from memtui.stores.base import Snapshot
from memtui.stores.match import pair_up

__all__ = ["GitState", "State", "StoreReview", "TrackedEntry", "edits_to_revert", "review", "unused"]


class GitState(NamedTuple):
    tracked: bool = False
    clean: bool = False
    """The file is as it was committed, so no agent has written to it since the last commit or checkout."""
    committed: Callable[[], Sequence[Entry]] = tuple
    """The entries of the current commit."""
    earlier: Callable[[], Container[str]] = frozenset
    """The texts of the commits that led to it."""
    anywhere: Callable[[], Container[str]] = frozenset
    """The texts of the commits of all branches. A stash does not count, since an agent can make one."""


def review(
    ledger: Ledger, store: str, snapshot: Snapshot, git: Callable[[], GitState], is_partial: bool = False
) -> StoreReview:
    """Return the state of every entry that the store has, or had when it was approved.

    What a partial snapshot lacks is not taken for removed.
    """
    only = snapshot.by_key if is_partial else None
    approved, pins = (ledger.values(store, kind, only) for kind in (MarkKind.APPROVED, MarkKind.PINNED))
    known = pins | approved
    own_ids = snapshot.abilities.own_ids
    stored = snapshot.with_structure
    keys: list[str | None] = list(snapshot.by_key) if own_ids else _keys_by_content(stored, known)
    order = None
    if stored_order := ledger.values(store, MarkKind.ORDER).get(""):
        from memtui.ledger.order import ApprovedOrder

        order = ApprovedOrder(stored_order, len(snapshot.image) < 2)
        if not own_ids and ("." in "".join(known) or any("." in entry.id for entry in stored)):
            order.match_twins(keys, stored, known)
    same = {
        key: entry for key, entry in zip(keys, stored, strict=True) if key and _is_same(entry, known.get(key))
    }
    earlier = marked_entries(ledger, store, [key for key in known if key not in same])
    old_marks = None
    if any(entry.is_markdown for entry in chain(stored, earlier.values())):
        from memtui.ledger.old_marks import OldMarks

        old_marks = OldMarks(ledger, store, approved, same)
        earlier = old_marks.with_places(earlier, stored)
    if not own_ids:
        _keys_by_likeness(stored, keys, {key: earlier[key] for key in earlier if key not in same}, set(known))

    entries = []  # Made without TrackedEntry's own constructor, which would take half of this loop's time.
    for position, (key, entry) in enumerate(zip(keys, stored, strict=True)):
        assert key is not None
        before = earlier.pop(key, None) if earlier else None
        if before and old_marks:
            before = old_marks.completed(before, entry)
        state: State = "changed" if before else "reviewed" if key in approved else "new"
        name = entry.id if own_ids else key
        pinned = entry.pinned or key in pins
        entries.append(
            tuple.__new__(TrackedEntry, (store, key, name, entry, state, pinned, position, before, ()))
        )
    if own_ids and len(names := {tracked.id for tracked in entries}) < len(entries):
        entries = _told_apart(entries, names)
    removed = _removed(store, earlier, entries, pins, own_ids)

    placed = same.keys() - old_marks.keys if old_marks else set()
    once = ledger.values(store, MarkKind.ONCE_APPROVED)
    git = cache(git)
    if once and (
        removed or any(tracked.state != "reviewed" and not tracked.entry.scaffold for tracked in entries)
    ):
        kept = _approved_on_this_branch(entries, once, ledger.values(store, MarkKind.RETIRED), git())
        entries = [
            each._replace(state="reviewed", before=None) if each.key in kept else each for each in entries
        ]
        placed |= kept
        if removed:
            accepted = ledger.values(store, MarkKind.ONCE_REMOVED)
            removed = _removed_on_this_branch(removed, stored, once, accepted, git())
    if not (old_marks or order):
        return StoreReview(entries + removed, [])
    from memtui.ledger.structure import PlaceReview

    places = PlaceReview(entries, removed, old_marks.headings if old_marks else ())
    places.judge_contexts(placed, approved)
    if order:
        moved = order.out_of_place(settled := places.settled())
        if moved and not (once and _is_in_committed_order(list(settled.values()), once, git())):
            places.list_as_moved(marked_entries(ledger, store, moved))
        places.set_bounds(order)
    return places.listed()


def keys_by_content(snapshot: Snapshot, marked: dict[str, str]) -> dict[str, Entry]:
    """Return the entries that are just as `marked` has them, by their keys."""
    stored = snapshot.with_structure
    keys = list(snapshot.by_key) if snapshot.abilities.own_ids else _keys_by_content(stored, marked)
    return {
        key: entry
        for key, entry in zip(keys, stored, strict=True)
        if key and _is_same(entry, marked.get(key))
    }


def _is_same(entry: Entry, marked: str | None) -> bool:
    return bool(marked) and (
        marked == entry.fingerprint or marked in (entry.placed_fingerprint, entry.former_fingerprint)
    )


def _approved_on_this_branch(
    entries: list[TrackedEntry], once: Container[str], retired: Container[str], git: GitState
) -> set[str]:
    """Return the keys of once-approved entries that git, and not an agent, brought back."""

    def was_approved(tracked: TrackedEntry) -> bool:
        entry, before = tracked.entry, tracked.before
        only_moved = before and before.fingerprint == entry.fingerprint
        return entry.placed_fingerprint in once or (entry.fingerprint in once and not only_moved)

    waiting = [tracked for tracked in entries if tracked.state != "reviewed" and was_approved(tracked)]
    if not waiting or not git.tracked:
        return set()
    if git.clean:
        return {tracked.key for tracked in waiting}
    committed = {entry.placed_fingerprint for entry in git.committed()}
    return {
        tracked.key
        for tracked in waiting
        if not tracked.pinned and tracked.entry.fingerprint not in retired
        if tracked.entry.placed_fingerprint in committed
    }


def _removed_on_this_branch(
    removed: list[TrackedEntry],
    stored: Sequence[Entry],
    once: Container[str],
    accepted: Container[str],
    git: GitState,
) -> list[TrackedEntry]:
    """Leave out what a checkout took away. What a commit of this branch dropped is listed until accepted."""
    committed = {entry.text: entry for entry in git.committed()}

    def is_of_another_branch(entry: Entry) -> bool:
        if entry.text in committed:
            return False
        return entry.fingerprint in accepted if entry.text in git.earlier() else entry.text in git.anywhere()

    away = [tracked for tracked in removed if not tracked.pinned and is_of_another_branch(tracked.entry)]
    # The mark may hold the other branch's wording of a line that an agent has dropped from this one.
    known = {entry.text for entry in (*stored, *(tracked.entry for tracked in removed))}
    dropped = [
        entry
        for text, entry in committed.items()
        if text not in known and entry.placed_fingerprint in once and entry.fingerprint not in accepted
    ]
    pairs = pair_up([tracked.entry for tracked in away], dropped)
    keys = {tracked.key for tracked in away}
    return [tracked for tracked in removed if tracked.key not in keys] + [
        away[old]._replace(entry=unpack(pack(dropped[new]))) for old, new in pairs
    ]


def _is_in_committed_order(settled: Sequence[Entry], once: Container[str], git: GitState) -> bool:
    """Whether a checkout brought back an order that was once approved."""
    from memtui.ledger.order import order_digest

    committed = iter([entry.placed_fingerprint for entry in git.committed()])
    present = {entry.placed_fingerprint for entry in git.committed()}
    shared = (entry.placed_fingerprint for entry in settled if entry.placed_fingerprint in present)
    return order_digest(git.committed()) in once and all(each in committed for each in shared)


def _told_apart(entries: list[TrackedEntry], taken: set[str]) -> list[TrackedEntry]:
    """Give entries of different ages that share an id a name each, which a command can take."""
    named: dict[str, TrackedEntry] = {}
    for tracked in entries:
        name = unused(tracked.id, taken) if tracked.id in named else tracked.id
        taken.add(name)
        named[name] = tracked._replace(id=name)
    return list(named.values())


def _keys_by_content(entries: list[Entry], known: dict[str, str]) -> list[str | None]:
    """Return for each entry the key of a mark that has just its content, its own id's if that will do."""
    if not known:
        return [None] * len(entries)
    keys = [entry.id if _is_same(entry, known.get(entry.id)) else None for entry in entries]
    taken = set(keys)
    free: dict[str, list[str]] = {}
    for key in reversed(known):
        if key not in taken:
            free.setdefault(known[key], []).append(key)

    def take(entry: Entry) -> str | None:
        candidates = free.get(entry.placed_fingerprint) or free.get(entry.fingerprint)
        candidates = candidates or free.get(entry.former_fingerprint or entry.fingerprint)
        return candidates.pop() if candidates else None

    return [key or take(entry) for key, entry in zip(keys, entries, strict=True)]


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
    """Return `name`, with a number after it if it is taken."""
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
        name = key
        if own_ids:  # The id may have gone to a new entry since.
            name = unused(f"{entry.id}-removed", taken, "-") if entry.id in taken else entry.id
        taken.add(name)
        removed.append(
            TrackedEntry(store, key, name, entry, "removed", entry.pinned or key in pins, len(taken))
        )
    return removed
