"""Deleting what has faded, in one step."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from memtui.actions.action import Action, Outcome
from memtui.actions.context import ActionContext
from memtui.actions.delete import take_out
from memtui.actions.plan import ActionPlan, by_store
from memtui.detectors.decay import FADING_BELOW, SWEEP_BELOW
from memtui.ledger.states import TrackedEntry
from memtui.review.queues import Queues
from memtui.text.plural import counted
from memtui.workspace.lookup import name_of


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


def sweep_bounds(queues: Queues) -> dict[float, int]:
    """Return the bounds worth offering, each with how many entries it would delete."""
    scores = [queues.decay(tracked) for tracked in queues.fading if _may_be_swept(queues, tracked)]
    lowest: dict[int, float] = {}
    for below in (0.05, SWEEP_BELOW, 0.5, FADING_BELOW):
        lowest.setdefault(sum(score < below for score in scores), below)
    return {below: count for count, below in lowest.items() if count}


def _may_be_swept(queues: Queues, tracked: TrackedEntry) -> bool:
    return not tracked.pinned and not queues.open_stores[tracked.store].read_only
