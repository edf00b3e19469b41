"""The one path for every write: lock, re-read, plan, journal the intent, write, journal that it is done."""

from __future__ import annotations

import os
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from typing import NamedTuple

from memtui.errors import MemtuiError, Unreadable
from memtui.model import Delete, Edit, Restore
from memtui.review.erasing import erase
from memtui.review.journal import Action, ActionKind, EntryChange, Journal, Record
from memtui.review.ledger import Ledger
from memtui.review.patch import Patch, checksum
from memtui.review.plan import Draft, Plan, counterpart
from memtui.stores import limits
from memtui.stores.base import Snapshot, Store
from memtui.stores.database import file_of, is_row
from memtui.stores.files import read_file
from memtui.stores.reader import Reader, stamps
from memtui.stores.writing import HalfWritten, Overtaken, differences, remove_leftovers, write_parts

_ATTEMPTS = 40
RECHECK_SECONDS = 0.03
"""An owner with no lock may have read the file just before memtui's rename. This is how long it gets."""


class Written(NamedTuple):
    plan: Plan
    record: Record
    out_of_reach: list[str]
    number: int | None = None


@contextmanager
def _locked(stores: Sequence[Store]) -> Iterator[None]:
    with ExitStack() as locks:
        for store in sorted(stores, key=lambda store: store.identity):
            locks.enter_context(store.lock())
        yield


class Writer:
    def __init__(self, ledger: Ledger, forget_texts: Callable[[list[str]], None]) -> None:
        self._ledger = ledger
        self.journal = Journal(ledger)
        self._forget_texts = forget_texts

    def perform(
        self,
        verb: str,
        readers: Sequence[Reader],
        build: Callable[[Plan], None],
        kind: ActionKind = "person",
        reverses: Action | None = None,
        damaged: bool = False,
    ) -> Written:
        """Carry out what `build` plans, wholly or not at all. It runs again if an owner writes first."""
        with self._ledger.exclusively():
            self._recover()
            for reader in () if damaged else readers:
                reader.read()  # The slow part, and any wait for a half-written file, before the locks.
            for attempt in range(_ATTEMPTS):
                try:
                    with _locked([reader.store for reader in readers]):
                        plan = Plan(Draft(reader, damaged) for reader in readers)
                        build(plan)
                        record = self._record(plan)
                        if not (record.stores or record.marks or record.erasure or reverses):
                            return Written(plan, record, [])
                        action = self._write(plan, record, kind, verb, reverses)
                    break
                except Overtaken:
                    if attempt == _ATTEMPTS - 1:
                        raise
                    time.sleep(0.002 * attempt)
            self._hold(record)
            return Written(plan, record, self._finish(action, record), action.number)

    def _record(self, plan: Plan) -> Record:
        stores = [draft.record() for draft in plan.drafts.values() if draft.parts or plan.erasure]
        if plan.extra_files:
            stores[0].patches += [Patch.between(name, None, data) for name, data in plan.extra_files.items()]
        earlier = self._ledger.marks_at(plan.marks)
        marks = {at: (earlier.get(at), mark) for at, mark in plan.marks.items() if earlier.get(at) != mark}
        return Record(stores, marks, plan.erasure)

    def _write(
        self, plan: Plan, record: Record, kind: ActionKind, verb: str, reverses: Action | None
    ) -> Action:
        with self._ledger.atomically():
            action = self.journal.begin(kind, verb, plan.summary, record, reverses and reverses.number)
        parts = dict(differences({}, plan.extra_files))
        for draft in plan.drafts.values():
            parts |= draft.parts
        try:
            write_parts(parts)
        except HalfWritten:
            self._resume(record)
            return action
        except MemtuiError:
            with suppress(MemtuiError), self._ledger.atomically():
                self.journal.drop(action)
            raise
        for draft in plan.drafts.values():
            draft.reader.adopt(draft.snapshot)
        return action

    def _hold(self, record: Record) -> None:
        """Make a change again if an owner that takes no lock has just written over it."""
        exposed = [part for part in record.stores if not part.store.owner_locks]
        for _ in range(_ATTEMPTS if exposed else 0):
            time.sleep(RECHECK_SECONDS)
            seen = [stamps(part.store) for part in exposed]
            try:
                made_again = [
                    _reassert(part.store, part.changes)
                    for part in exposed
                    if not _intact(part.store, part.patches)
                ]
            except Overtaken:
                continue
            except MemtuiError:
                return  # The next reading shows what is wrong, and the entry as changed.
            if not any(made_again) and seen == [stamps(part.store) for part in exposed]:
                return

    def _finish(self, action: Action, record: Record) -> list[str]:
        out_of_reach = []
        if record.erasure:
            out_of_reach = [copy for part in record.stores for copy in part.store.erase_traces()]
        with self._ledger.atomically():
            self._ledger.put({address: after for address, (_, after) in record.marks.items()})
            if record.erasure:
                self._forget_texts(erase(self._ledger, self.journal, action, record))
            self.journal.close(action)
        if record.erasure:
            self._ledger.run("VACUUM")
        return out_of_reach

    def recover(self) -> list[str]:
        """Finish or take back what a dead process left open, and say which."""
        if not self.journal.unfinished():
            return []
        with self._ledger.exclusively():
            return self._recover()

    def _recover(self) -> list[str]:
        told = []
        for action in self.journal.unfinished():
            record = self.journal.record(action)
            try:
                with _locked([part.store for part in record.stores]):
                    happened = self._resume(record)
            except MemtuiError as error:
                told.append(f"An interrupted action ({action.summary}) cannot be finished yet: {error}")
                continue
            if happened:
                self._finish(action, record)
            else:
                with self._ledger.atomically():
                    self.journal.drop(action)
            told.append(
                f"An interrupted action was {'finished' if happened else 'not made'}: {action.summary}"
            )
        return told

    @staticmethod
    def _resume(record: Record) -> bool:
        """Complete an action of which some part reached a store. False if none did."""
        waiting: dict[str, tuple[bytes | None, bytes | None]] = {}
        overwritten, begun = [], not any(part.patches for part in record.stores)
        for part in record.stores:
            contents = _contents(part.store, part.patches)
            for patch in part.patches:
                remove_leftovers(file_of(patch.part))
                now = checksum(contents[patch.part])
                if now == patch.after:
                    begun = True
                elif now == patch.before:
                    waiting[patch.part] = (contents[patch.part], patch.applied_to(contents[patch.part]))
                elif part not in overwritten:
                    overwritten.append(part)
        for part in overwritten:
            made = [change for change in part.changes if not _is_scaffold(change)]
            begun |= len(missing_edits(Reader(part.store).read(), made)) < len(made)
        if begun:
            write_parts(waiting)
            for part in overwritten:
                _reassert(part.store, part.changes)
        return begun


def _contents(store: Store, patches: Sequence[Patch]) -> dict[str, bytes | None]:
    rows = store.read() if any(is_row(patch.part) for patch in patches) else {}
    return {
        part: rows.get(part) if is_row(part) else read_file(part, limits.STORE_BYTES)
        for part in (patch.part for patch in patches)
    }


def _intact(store: Store, patches: Sequence[Patch]) -> bool:
    with suppress(Unreadable):
        contents = _contents(store, patches)
        return all(checksum(contents[patch.part]) == patch.after for patch in patches)
    return False


def _is_scaffold(change: EntryChange) -> bool:
    return all(entry.scaffold for entry in change[:2] if entry)


def missing_edits(snapshot: Snapshot, changes: Sequence[EntryChange]) -> list[Edit]:
    """The edits that would put these changes into effect. An entry that has moved on since is left."""
    own_ids = snapshot.abilities.own_ids
    copies = Counter(entry.fingerprint for entry in snapshot.entries)
    edits: list[Edit] = []
    taken = set()
    for before, after, twins_left in changes:
        if before:
            still_there = counterpart(snapshot, before)
            if (
                still_there
                and still_there not in taken
                and (own_ids or copies[before.fingerprint] > twins_left)
            ):
                taken.add(still_there)
                edits.append(Restore(after, still_there) if after else Delete(still_there))
        elif after and not copies[after.fingerprint] and not (own_ids and after.key in snapshot.by_key):
            edits.append(Restore(after))
    return edits


def _reassert(store: Store, changes: Sequence[EntryChange]) -> bool:
    if not os.path.exists(store.path):
        return False
    draft = Draft(Reader(store))
    edits = missing_edits(draft.snapshot, [change for change in changes if not _is_scaffold(change)])
    draft.edit(edits)
    write_parts(draft.parts)
    return bool(edits)
