"""Upkeep in one step: deleting what has faded, or applying the remedies of the upkeep list."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from urllib.parse import quote

from memtui.actions.action import Action, Outcome
from memtui.actions.context import ActionContext
from memtui.actions.delete import take_out
from memtui.actions.fit import FitStore
from memtui.actions.plan import ActionPlan, by_store
from memtui.actions.repair import Repair
from memtui.detectors.decay import FADING_BELOW, SWEEP_BELOW
from memtui.detectors.structure import SHORT_HOOK
from memtui.errors import Refused
from memtui.ledger.states import TrackedEntry
from memtui.model import Delete, Edit, Entry, Update
from memtui.review.queues import Queues
from memtui.review.remedies import Deletion, Rewrite, StoreFit
from memtui.review.upkeep_row import UpkeepRow
from memtui.stores.base import Gauge
from memtui.text.plural import counted
from memtui.workspace.lookup import name_of

_MARGIN = 2
"""A first new line may bring a blank line with it."""


@dataclass(frozen=True)
class Sweep(Action):
    """Delete the unpinned entries whose decay is below a bound. `resolve` finds them."""

    below: float = SWEEP_BELOW
    doomed: Sequence[TrackedEntry] = ()
    spared: int = 0

    verb = "sweep"
    done = "deleted"

    def resolve(self, context: ActionContext) -> Action:
        queues = context.queues()
        faded = [
            tracked
            for tracked in queues.living
            if queues.decay(tracked) < self.below and not tracked.entry.superseded_by
        ]
        doomed = [tracked for tracked in faded if _may_be_swept(queues, tracked)]
        return Sweep(self.below, doomed, len(faded) - len(doomed))

    def stores(self, context: ActionContext) -> Iterable[str]:
        return by_store(self.doomed)

    def thrown_out(self) -> Sequence[TrackedEntry]:
        return self.doomed

    def plan(self, plan: ActionPlan) -> str:
        take_out(plan, self.doomed)
        return f"swept {name_of(self.doomed)}" if self.doomed else f"nothing unpinned is below {self.below:g}"

    def finish(self, context: ActionContext, outcome: Outcome) -> None:
        if self.spared:
            outcome.remarks.append(
                f"{counted(self.spared, 'entry', 'entries')} left alone: pinned or read-only"
            )


@dataclass(frozen=True)
class Tidy(Action):
    """Apply the rows' remedies. It approves nothing, and leaves pins alone where there are several rows."""

    rows: Sequence[UpkeepRow]
    remarks: Sequence[str] = ()

    verb = "tidy"
    done = "tidied"

    def resolve(self, context: ActionContext) -> Action:
        if len(self.rows) == 1:
            (row,) = self.rows
            if row.remedy is None:
                raise Refused("memtui has no remedy for this; edit it, or dismiss the advice")
            if row.tracked is None:
                return _store_action(context, row)
        rows = [row for row in self.rows if row.remedy]
        for_entries = [row for row in rows if row.tracked]
        unpinned = [
            row for row in for_entries if len(self.rows) == 1 or not (row.tracked and row.tracked.pinned)
        ]
        remarks = [
            f"{counted(count, singular, plural)} {what}"
            for count, singular, plural, what in (
                (len(for_entries) - len(unpinned), "pinned entry", "pinned entries", "left alone"),
                (len(rows) - len(for_entries), "remedy", "remedies", "for a whole store left to run alone"),
            )
            if count
        ]
        return Tidy(unpinned, remarks)

    def stores(self, context: ActionContext) -> Iterable[str]:
        return [row.store for row in self.rows]

    def thrown_out(self) -> Sequence[TrackedEntry]:
        return [row.tracked for row in self.rows if row.tracked and isinstance(row.remedy, Deletion)]

    def plan(self, plan: ActionPlan) -> str:
        mended: list[TrackedEntry] = []
        for store in dict.fromkeys(row.store for row in self.rows):
            mended += _tidy_store(plan, store, [row for row in self.rows if row.store == store])
        deleted = self.thrown_out()
        plan.count = len(deleted) + len(mended)
        plan.remarks += self.remarks
        done = [
            f"{verb} {name_of(each)}" for verb, each in (("deleted", deleted), ("mended", mended)) if each
        ]
        return ", and ".join(done) or "nothing to tidy"


def _store_action(context: ActionContext, row: UpkeepRow) -> Action:
    open_store = context.workspace.open_store(row.store)
    return FitStore(open_store) if isinstance(row.remedy, StoreFit) else Repair(open_store)


def _tidy_store(plan: ActionPlan, store: str, rows: Sequence[UpkeepRow]) -> list[TrackedEntry]:
    """Plan one store's remedies as one batch of edits, and return the entries that it rewrites."""
    edits: list[Edit] = []
    mended = []
    room = _IndexRoom(plan.drafts[store].snapshot.gauges)
    for row in rows:
        assert row.tracked
        entry = plan.find(row.tracked)
        if not isinstance(row.remedy, Rewrite):
            edits.append(Delete(entry))
            plan.retire(row.tracked, "deleted")
        elif not row.remedy.adds_index_line or room.take(entry):
            edits.append(Update(entry, row.remedy.text, fields=row.remedy.fields))
            mended.append(row.tracked)
    if left := len(rows) - len(edits):
        plan.remarks.append(f"{counted(left, 'note')} left without an index line: the index has no room")
    if edits:
        plan.edit(store, edits)
    return mended


class _IndexRoom:
    """Counts down an index's free space, so that a new line never pushes another past the load limit."""

    def __init__(self, gauges: Sequence[Gauge]) -> None:
        self._free = {gauge.unit: gauge.limit - gauge.used - _MARGIN for gauge in gauges}

    def take(self, entry: Entry) -> bool:
        size = len(f"- [{entry.title}]({quote(entry.id)}) — \n".encode()) + SHORT_HOOK
        free = {unit: free - (1 if unit == "lines" else size) for unit, free in self._free.items()}
        if fits := min(free.values(), default=0) >= 0:
            self._free = free
        return fits


def sweep_bounds(queues: Queues) -> dict[float, int]:
    """Return the bounds worth offering, each with how many entries it would delete."""
    scores = [
        queues.decay(tracked)
        for tracked in queues.living
        if not tracked.entry.superseded_by and _may_be_swept(queues, tracked)
    ]
    lowest: dict[int, float] = {}
    for below in (0.05, SWEEP_BELOW, 0.5, FADING_BELOW):
        lowest.setdefault(sum(score < below for score in scores), below)
    return {below: count for count, below in lowest.items() if count}


def _may_be_swept(queues: Queues, tracked: TrackedEntry) -> bool:
    return not tracked.pinned and not queues.open_stores[tracked.store].read_only
