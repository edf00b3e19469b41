"""Settling a group of duplicates or a conflict."""

from __future__ import annotations

from dataclasses import dataclass

from memtui.actions.action import Action
from memtui.actions.merge import MergeEntries
from memtui.actions.plan import ActionPlan
from memtui.actions.supersede import SupersedeEntries
from memtui.ledger.marks import Address, Mark, MarkKind
from memtui.ledger.states import TrackedEntry
from memtui.review.groups import Group
from memtui.review.queues import Queues
from memtui.workspace.lookup import name_of


@dataclass(frozen=True)
class DismissGroup(Action):
    group: Group

    verb = "dismiss"

    def plan(self, plan: ActionPlan) -> str:
        group = self.group
        plan.marks[Address(group.entries[0].store, MarkKind.UNRELATED, group.signature)] = Mark()
        return f"marked {name_of(group.entries)} as {'no conflict' if group.why else 'not duplicates'}"


def keep_one(queues: Queues, group: Group, keeper: TrackedEntry) -> Action:
    """Return the action that leaves only `keeper` of the group."""
    others = [tracked for tracked in group.entries if tracked is not keeper]
    if group.why:
        return SupersedeEntries(queues.with_copies(others[0]), keeper)
    return MergeEntries([keeper, *others], keeper.entry.text)
