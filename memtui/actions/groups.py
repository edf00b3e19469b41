"""Settling a group of duplicates or a conflict."""

from __future__ import annotations

from dataclasses import dataclass

from memtui.actions.action import Action
from memtui.actions.mend_conflict import MendConflict
from memtui.actions.merge import MergeEntries
from memtui.actions.plan import ActionPlan
from memtui.actions.supersede import SupersedeEntries
from memtui.ledger.marks import Address, Mark, MarkKind
from memtui.ledger.states import TrackedEntry
from memtui.review.groups import Group
from memtui.review.queues import Queues
from memtui.text.passages import passages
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
    """Return the action that settles the group in favour of `keeper`."""
    others = [tracked for tracked in group.entries if tracked is not keeper]
    if group.is_overlap or (group.repeats_file and keeper is group.entries[0]):
        return MergeEntries([keeper, *others])  # The other may say something of its own.
    if not group.why:
        return MergeEntries([keeper, *others], keeper.entry.text)
    side = 1 if group.entries[0] is keeper else 0
    wrong = group.entries[side]
    start, end = group.sentence_in_text(side)
    if _says_more(wrong.entry.text, start, end):
        return MendConflict(wrong, (start, end))
    return SupersedeEntries(queues.with_copies(wrong), keeper)


def _says_more(text: str, start: int, end: int) -> bool:
    return any(each.kind != "heading" and (each.end <= start or each.start >= end) for each in passages(text))
