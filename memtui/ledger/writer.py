"""The one path for every write: lock, re-read, plan, journal the intent, write, journal that it is done."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from typing import NamedTuple

from memtui.disk.write import HalfWritten, Overtaken, write_parts
from memtui.errors import MemtuiError, Refused
from memtui.ledger.erase import erase
from memtui.ledger.journal import ActionKind, ActionRecord, Journal, PastAction
from memtui.ledger.ledger import Ledger, LedgerReplaced
from memtui.ledger.plan import Draft, Plan, check_inside, row_writers
from memtui.ledger.recovery import reassert, resume
from memtui.stores.base import Store
from memtui.stores.reader import Reader, stamps

_ATTEMPTS = 40
RECHECK_SECONDS = 0.03
"""How long after a write memtui checks that an owner with no lock has not written over it."""


class Written(NamedTuple):
    """The result of an action. `out_of_reach` names the copies of erased text that could not be erased."""

    plan: Plan
    record: ActionRecord
    out_of_reach: list[str]
    number: int | None = None


@contextmanager
def _locked(stores: Sequence[Store]) -> Iterator[None]:
    with ExitStack() as locks:
        for store in sorted(stores, key=lambda store: store.identity):
            check_inside(store, ())
            locks.enter_context(store.lock())
        yield


def _unfinished(action: PastAction, error: MemtuiError) -> MemtuiError:
    return MemtuiError(f"“{action.summary}” was begun, and memtui will finish it when it can: {error}")


def _resume(record: ActionRecord) -> bool:
    for _ in range(_ATTEMPTS):
        with suppress(Overtaken, HalfWritten):
            return resume(record)
    return resume(record)


class Writer:
    def __init__(
        self, ledger: Ledger, forget_texts: Callable[[list[str]], None], force: bool = False
    ) -> None:
        self._ledger, self._force = ledger, force
        self.journal = Journal(ledger)
        self._forget_texts = forget_texts

    def perform(
        self,
        verb: str,
        readers: Sequence[Reader],
        build: Callable[[Plan], None],
        kind: ActionKind = "person",
        reverses: PastAction | None = None,
        damaged: bool = False,
    ) -> Written:
        """Carry out what `build` plans, wholly or not at all. It runs again if an owner writes first."""
        with self._ledger.exclusively():
            self._recover()
            for reader in () if damaged else readers:
                if reader.store.owner_locks:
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
            self._repeat_if_overwritten(record)
            try:
                return Written(plan, record, self._finish(action, record), action.number)
            except LedgerReplaced:
                raise
            except MemtuiError as error:
                raise _unfinished(action, error) from error

    def _record(self, plan: Plan) -> ActionRecord:
        stores = [draft.record() for draft in plan.drafts.values() if draft.parts or plan.erasure]
        for part in stores:
            check_inside(part.store, (patch.part for patch in part.patches))
        earlier = self._ledger.marks_at(plan.marks)
        marks = {at: (earlier.get(at), mark) for at, mark in plan.marks.items() if earlier.get(at) != mark}
        return ActionRecord(stores, marks, plan.erasure)

    def _write(
        self, plan: Plan, record: ActionRecord, kind: ActionKind, verb: str, reverses: PastAction | None
    ) -> PastAction:
        with self._ledger.atomically():
            action = self.journal.begin(kind, verb, plan.summary, record, reverses and reverses.number)
        parts = {part: change for draft in plan.drafts.values() for part, change in draft.parts.items()}
        try:
            write_parts(parts, record.modes, row_writers(record.stores, self._force))
        except MemtuiError as error:
            try:
                if isinstance(error, HalfWritten) and _resume(record):
                    return action
            except MemtuiError as obstacle:
                raise _unfinished(action, obstacle) from obstacle
            try:
                self._drop(action)
            except MemtuiError:
                raise Refused(str(error)) from error  # No second try while this one is open.
            raise
        for draft in plan.drafts.values():
            draft.reader.adopt(draft.snapshot)
        return action

    def _drop(self, action: PastAction) -> None:
        with self._ledger.atomically():
            self.journal.drop(action)

    def _repeat_if_overwritten(self, record: ActionRecord) -> None:
        """Make a change again if an owner that takes no lock has just written over it."""
        exposed = [part for part in record.stores if part.patches and not part.store.owner_locks]
        for _ in range(_ATTEMPTS if exposed else 0):
            time.sleep(RECHECK_SECONDS)
            seen = [stamps(part.store) for part in exposed]
            try:
                made_again = [reassert(part, record.erasure) for part in exposed]
            except (Overtaken, HalfWritten):
                continue
            except MemtuiError:
                return  # The next reading shows what is wrong, and the entry as changed.
            if not any(made_again) and seen == [stamps(part.store) for part in exposed]:
                return

    def _finish(self, action: PastAction, record: ActionRecord) -> list[str]:
        out_of_reach = []
        for part in record.stores:
            if record.erasure:
                out_of_reach += part.store.erase_copies(record.erasure.replacements)
                out_of_reach += part.store.erase_traces()
        with self._ledger.atomically():
            self._ledger.put({address: after for address, (_, after) in record.marks.items()})
            if record.erasure:
                self._forget_texts(erase(self._ledger, self.journal, action, record))
            self.journal.close(action)
        if record.erasure:
            with suppress(MemtuiError):  # It needs room. Deleted rows have been overwritten in any case.
                self._ledger.run("VACUUM")
        return out_of_reach

    def recover(self) -> list[str]:
        """Finish or drop the actions that a dead process left open. Returns a message for each."""
        if not self.journal.unfinished():
            return []
        try:
            with self._ledger.exclusively():
                return self._recover()
        except LedgerReplaced:
            raise
        except MemtuiError as error:
            return [f"An interrupted action cannot be finished yet: {error}"]

    def _recover(self) -> list[str]:
        messages = []
        for action in self.journal.unfinished():
            try:
                outcome = "finished" if self._finish_or_drop(action) else "not made"
                messages.append(f"An interrupted action was {outcome}: {action.summary}")
            except LedgerReplaced:
                raise
            except MemtuiError as error:
                messages.append(f"An interrupted action ({action.summary}) cannot be finished yet: {error}")
        return messages

    def _finish_or_drop(self, action: PastAction) -> bool:
        record = self.journal.record(action)
        # Taking a lock would make the folder of a deleted store again.
        with _locked([part.store for part in record.stores if part.store.path.parent.exists()]):
            happened = _resume(record)
        if not happened:
            self._drop(action)
            return False
        # An action that had to wait does not overrule what was decided meanwhile.
        current = self._ledger.marks_at(record.marks)
        record.marks = {at: marks for at, marks in record.marks.items() if current.get(at) == marks[0]}
        self._finish(action, record)
        return True
