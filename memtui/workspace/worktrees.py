"""Shares decisions between the git worktrees of one repository.

Each checkout keeps its own marks and history, since its files differ and undo must stay in it. It takes over
the others' decisions on the entries that it has too.
"""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from memtui.errors import MemtuiError
from memtui.ledger.git import run_git
from memtui.ledger.journal import ActionRecord, Journal
from memtui.ledger.ledger import Ledger
from memtui.ledger.marks import Address, Mark, MarkKind, unpack
from memtui.model import Entry
from memtui.stores.base import Snapshot, Store
from memtui.workspace.moves import Moves
from memtui.workspace.open_store import OpenStore, all_tracked
from memtui.workspace.project_marks import main_checkout_of
from memtui.workspace.projects import project_of

_BY_ENTRY = (MarkKind.APPROVED, MarkKind.PINNED)
_BY_CONTENT = (MarkKind.DISMISSED, MarkKind.UNRELATED, MarkKind.ONCE_APPROVED, MarkKind.ONCE_REMOVED)
"""Their keys are digests of text, so they mean the same in every checkout."""

Marks = dict[Address, Mark | None]


class Twin(NamedTuple):
    """The same store in another checkout, which may have been removed since."""

    checkout: Path
    name: str
    """Its path within the checkout."""
    identity: str


class Worktrees:
    def __init__(self, ledger: Ledger, moves: Moves) -> None:
        self._ledger, self._moves = ledger, moves
        self._has_worktrees = any(mark.main_checkout for mark in moves.marks.values())
        self._others: dict[Path, list[Path]] = {}

    def twins(self, store: Store) -> list[Twin]:
        if not store.project or not (self._has_worktrees or os.path.isfile(f"{store.project}/.git")):
            return []
        project = store.path.is_relative_to(store.project) and project_of(store)
        if not project or not (others := self._other_checkouts(project)):
            return []
        twins = []
        for other in others:
            names = [store.path.relative_to(project)]
            names += [
                known.path.relative_to(other)  # Here it may have become a link to this store.
                for known in self._moves.stores
                if known.path.is_relative_to(other)
                if os.path.realpath(project / known.path.relative_to(other)) == store.identity
            ]
            twins += [Twin(other, str(name), os.path.realpath(other / name)) for name in names]
        return [twin for twin in dict.fromkeys(twins) if twin.identity != store.identity]

    def _other_checkouts(self, project: Path) -> list[Path]:
        if project not in self._others:
            main = main_checkout_of(project)
            linked = (path for path, mark in self._moves.marks.items() if mark.main_checkout == str(main))
            self._others[project] = [path for path in (main, *linked) if path != project]
        return self._others[project]

    def take_over(self, store: Store, snapshot: Snapshot) -> None:
        """Give a store the other checkouts' decisions. A ledger that cannot be written is left as it is."""
        for twin in self.twins(store):
            with suppress(MemtuiError):
                self._put(self._by_content(store, twin))
                if self._ledger.values(twin.identity, MarkKind.APPROVED) and self._is_untouched(store):
                    self._put(self._from_fork(store, twin))
                self._put(self._by_entry(store, snapshot, twin))

    def _put(self, marks: Marks) -> None:
        if marks:
            with self._ledger.atomically():
                self._ledger.put(marks)

    def _is_untouched(self, store: Store) -> bool:
        ledger, identity = self._ledger, store.identity
        return not (ledger.values(identity, MarkKind.APPROVED) or Journal(ledger).history([identity], 1))

    def _by_content(self, store: Store, twin: Twin) -> Marks:
        marks: Marks = {}
        for kind in _BY_CONTENT:
            missing = self._ledger.values(twin.identity, kind).keys() - self._ledger.values(
                store.identity, kind
            )
            for key, mark in self._ledger.marks(twin.identity, kind, missing).items() if missing else ():
                marks[Address(store.identity, kind, key)] = mark
        return marks

    def _from_fork(self, store: Store, twin: Twin) -> Marks:
        """Start from the commit that both share, so that what an agent has changed here since is seen."""
        theirs = os.fsdecode(run_git(str(twin.checkout), "rev-parse", "HEAD")).strip() or "HEAD"
        fork = os.fsdecode(run_git(str(project_of(store)), "merge-base", "HEAD", theirs)).strip()
        marks = self._matching(store, _committed(store, twin, fork), twin, _BY_ENTRY) if fork else {}
        order = self._ledger.marks(twin.identity, MarkKind.ORDER).get("")
        return {**marks, Address(store.identity, MarkKind.ORDER): order} if marks else {}

    def _by_entry(self, store: Store, snapshot: Snapshot, twin: Twin) -> Marks:
        """Take over pins, and the approvals of what git brought. An agent's own write still needs review."""
        marks = self._matching(store, snapshot, twin, _BY_ENTRY)
        if any(address.kind == MarkKind.APPROVED for address in marks):
            committed = {
                value
                for tracked in all_tracked(store, _committed(store, twin, "HEAD"), self._ledger)
                if tracked.state != "removed"
                for value in _values_of(tracked.entry)
            }
            marks = {
                address: mark
                for address, mark in marks.items()
                if address.kind == MarkKind.PINNED or (mark and mark.value in committed)
            }
        return marks

    def _matching(self, store: Store, snapshot: Snapshot, twin: Twin, kinds: Iterable[MarkKind]) -> Marks:
        """Return the twin's marks for the snapshot's entries that lack them, under this store's keys."""
        marks: Marks = {}
        identity, ledger = store.identity, self._ledger
        for kind in kinds:
            own = set(ledger.values(identity, kind).values())
            offered = {
                value: key for key, value in ledger.values(twin.identity, kind).items() if value not in own
            }
            keys = {
                tracked.key: offered[value]
                for tracked in (all_tracked(store, snapshot, ledger) if offered else ())
                if tracked.state != "removed"
                for value in _values_of(tracked.entry) & offered.keys()
            }
            theirs = ledger.marks(twin.identity, kind, keys.values())
            marks |= {Address(identity, kind, key): theirs[keys[key]] for key in keys if keys[key] in theirs}
        return marks

    def take_back(self, record: ActionRecord, open_stores: Sequence[OpenStore]) -> None:
        """After an unpin or an undo, take the decision back in the other checkouts, or it would return."""
        changed = {address.store for address, (before, _) in record.marks.items() if before}
        for open_store in open_stores:
            if open_store.identity in changed and (twins := self.twins(open_store.store)):
                for twin in twins:
                    self._put(self._taken_back(record.marks, open_store, twin))

    def _taken_back(
        self, changes: Mapping[Address, tuple[Mark | None, Mark | None]], open_store: OpenStore, twin: Twin
    ) -> Marks:
        present = {
            tracked.entry.fingerprint for tracked in open_store.by_key.values() if tracked.state != "removed"
        }
        keys = {
            kind: {value: key for key, value in self._ledger.values(twin.identity, kind).items()}
            for kind in _BY_ENTRY
        }
        marks: Marks = {}
        for address, (before, after) in changes.items():
            if address.store != open_store.identity or not before:
                continue
            if address.kind in _BY_CONTENT:
                marks[address._replace(store=twin.identity)] = after
            elif address.kind in _BY_ENTRY and (key := keys[MarkKind(address.kind)].get(before.value)):
                was, now = (mark and unpack(mark.detail["entry"]).fingerprint for mark in (before, after))
                if (
                    was != now and was in present
                ):  # Otherwise the entry itself changed, in this checkout only.
                    marks[Address(twin.identity, address.kind, key)] = after
        return marks


def _values_of(entry: Entry) -> set[str]:
    """Return the values that a mark of this entry can have. 0.1.0 wrote the second."""
    return {entry.placed_fingerprint, entry.fingerprint}


def _committed(store: Store, twin: Twin, commit: str) -> Snapshot:
    """Return the store as a commit has it, under its own name or else the twin's."""
    from memtui.workspace.revision import revision_of

    project = project_of(store)
    assert project
    names = [os.path.relpath(store.path, project), twin.name]
    with revision_of(project, commit, lambda _: True, *names) as revision:
        snapshot = revision.snapshot_of(store)
        return snapshot if snapshot.image else revision.snapshot_of(replace(store, path=project / twin.name))
