"""Deleting entries. History keeps them."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from memtui.actions.action import Action, Outcome
from memtui.actions.context import ActionContext
from memtui.actions.plan import ActionPlan, by_store
from memtui.errors import Refused
from memtui.ledger.states import TrackedEntry
from memtui.model import Delete
from memtui.text.plural import counted
from memtui.workspace.lookup import name_of


@dataclass(frozen=True)
class DeleteEntries(Action):
    """Pinned entries are left alone where more than one entry is named."""

    entries: Sequence[TrackedEntry]

    verb = "delete"
    done = "deleted"

    @cached_property
    def _named(self) -> list[TrackedEntry]:
        return [tracked for group in by_store(self.entries).values() for tracked in group]

    def thrown_out(self) -> Sequence[TrackedEntry]:
        return without_pins(self._named)

    def stores(self, context: ActionContext) -> Iterable[str]:
        return by_store(tracked for tracked in self.thrown_out() if tracked.state != "removed")

    def plan(self, plan: ActionPlan) -> str:
        doomed = self.thrown_out()
        take_out(plan, doomed)
        for tracked in doomed:
            if not tracked.entry.scaffold:
                plan.retire(tracked, "deleted")
        return f"deleted {name_of(doomed)}" if doomed else "deleted nothing"

    def finish(self, context: ActionContext, outcome: Outcome) -> None:
        if spared := len(self._named) - outcome.count:
            outcome.remarks.append(f"{counted(spared, 'pinned entry', 'pinned entries')} left alone")


def without_pins(entries: Sequence[TrackedEntry]) -> Sequence[TrackedEntry]:
    """Leave the pinned entries out of a bulk action. One entry by itself is meant."""
    return entries if len(entries) == 1 else [tracked for tracked in entries if not tracked.pinned]


def take_out(plan: ActionPlan, entries: Sequence[TrackedEntry]) -> None:
    """Remove the entries from their stores, and drop their marks."""
    for store, group in by_store(tracked for tracked in entries if tracked.state != "removed").items():
        found = {plan.find(tracked): tracked for tracked in group}
        changed = {change.before for change in plan.edit(store, [Delete(entry) for entry in found])}
        if kept := next((found[entry] for entry in found if entry.scaffold and entry not in changed), None):
            raise Refused(f"{kept.id} governs the lines under it; edit it, or delete those too")
    for tracked in entries:
        plan.forget(tracked)
    plan.count = len(entries)
