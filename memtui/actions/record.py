"""Recording what agents have written since memtui last looked. It changes only the ledger."""

from __future__ import annotations

import time
from collections.abc import Callable, Mapping
from typing import NamedTuple

from memtui.ledger.journal import Journal
from memtui.ledger.ledger import Ledger
from memtui.ledger.marks import Address, Mark, MarkKind
from memtui.ledger.states import TrackedEntry
from memtui.ledger.versions import Version, VersionChange, expired, versions_of
from memtui.stores.match import pair_up
from memtui.workspace.known_stores import remember
from memtui.workspace.open_store import OpenStore
from memtui.workspace.workspace import Workspace

RunOf = Callable[[OpenStore, Version], Mapping[str, object] | None]

_GONE = ""
"""In place of a fingerprint, for an approved entry that is no longer in the store."""
_ACTIONS_SEARCHED = 200


class _Difference(NamedTuple):
    """How a store differs from its last recorded versions."""

    last: dict[str, str]
    """The last recorded fingerprints, by key."""
    differing: list[TrackedEntry]
    vanished: list[str]
    """The keys of recorded entries of which the store and the approvals have no trace."""


def record_versions(workspace: Workspace, run_of: RunOf | None = None) -> list[Version]:
    """Add a version for each entry that someone other than the person has written, and return them."""
    ledger = workspace.ledger
    if workspace.scope.base or not any(_is_behind(ledger, each) for each in workspace.open_stores):
        return []
    recorded = []
    # Read again under the lock, or a slower process would record an older text after a newer one.
    with workspace.mutex, ledger.exclusively():
        workspace.refresh()
        behind = [open_store for open_store in workspace.open_stores if _is_behind(ledger, open_store)]
        for open_store in behind:
            recorded += _record(ledger, workspace.journal, open_store, run_of)
        remember(ledger, (open_store.store for open_store in behind))
    return recorded


def _now_of(tracked: TrackedEntry) -> str:
    return _GONE if tracked.state == "removed" else tracked.entry.fingerprint


def _difference(ledger: Ledger, open_store: OpenStore) -> _Difference:
    last = ledger.values(open_store.identity, MarkKind.LAST_VERSION)
    differing = [
        tracked
        for tracked in open_store.entries
        if (tracked.state != "reviewed" or tracked.key in last) and last.get(tracked.key) != _now_of(tracked)
    ]
    return _Difference(last, differing, [key for key in last if key not in open_store.by_key])


def _is_behind(ledger: Ledger, open_store: OpenStore) -> bool:
    if open_store.error:
        return False
    difference = _difference(ledger, open_store)
    return bool(difference.differing or difference.vanished)


def _record(ledger: Ledger, journal: Journal, open_store: OpenStore, run_of: RunOf | None) -> list[Version]:
    store, now = open_store.identity, time.time()
    last, differing, vanished = _difference(ledger, open_store)
    pointers = ledger.marks(store, MarkKind.LAST_VERSION, [key for key in vanished if last[key] != _GONE])
    lost = list(versions_of(ledger, store, [mark.detail for mark in pointers.values()]).values())
    # With no ids, an entry that was never approved gets a new key when its text changes.
    arrived = [] if open_store.abilities.own_ids else [each for each in differing if each.state == "new"]
    pairs = pair_up([version.entry for version in lost], [tracked.entry for tracked in arrived])
    rewritten, successors = {old for old, _ in pairs}, {arrived[new].key for _, new in pairs}

    def change_of(tracked: TrackedEntry) -> VersionChange:
        if tracked.state == "removed":
            return "removed"
        was_there = last.get(tracked.key, tracked.state == "changed") or tracked.key in successors
        return "changed" if was_there else "new"

    found = [Version(store, each.key, each.id, now, change_of(each), each.entry) for each in differing]
    found += [
        old._replace(time=now, change="removed", run=None)
        for at, old in enumerate(lost)
        if at not in rewritten
    ]
    by_person = _written_by_person(ledger, journal, store)
    marks: dict[Address, Mark | None] = dict.fromkeys(expired(ledger, store))
    marks |= dict.fromkeys(Address(store, MarkKind.LAST_VERSION, key) for key in vanished)
    marks[Address(store, MarkKind.RECORDED_AT)] = Mark(repr(now))
    recorded = []
    for turn, version in enumerate(found):
        version = version._replace(run=run_of(open_store, version) if run_of else None)
        address, mark = version.stored(turn)
        is_removal = version.change == "removed"
        if (is_removal, version.entry.fingerprint) not in by_person:
            marks[address] = mark
            recorded.append(version)
        if version.key in open_store.by_key:
            pointer = Mark(_GONE if is_removal else version.entry.fingerprint, address.key)
            marks[Address(store, MarkKind.LAST_VERSION, version.key)] = pointer
    with ledger.atomically():
        ledger.put(marks)
    return recorded


def _written_by_person(ledger: Ledger, journal: Journal, store: str) -> set[tuple[bool, str]]:
    """Return what the person's actions did since the last recording, as (removed, fingerprint)."""
    since = float(ledger.values(store, MarkKind.RECORDED_AT).get("", 0))
    done = set()
    for action in journal.history([store], _ACTIONS_SEARCHED):
        if action.at >= since and action.verb != "approve":
            for part in journal.record(action).stores:
                done |= {
                    (not change.after, entry.fingerprint)
                    for change in part.changes
                    if (entry := change.after or change.before)
                }
    return done
