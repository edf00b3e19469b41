"""Approving entries. It changes only the ledger."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

from memtui.actions.action import Action, Outcome
from memtui.actions.context import ActionContext
from memtui.actions.plan import ActionPlan
from memtui.ledger.git import git_state
from memtui.ledger.marks import Address, Mark, MarkKind
from memtui.ledger.states import TrackedEntry
from memtui.review.queues import Queues
from memtui.text.plural import counted
from memtui.workspace.lookup import name_of
from memtui.workspace.workspace import Workspace


@dataclass(frozen=True)
class Approve(Action):
    """Approve entries as the person saw them, and dismiss the flags that were shown with them."""

    entries: Sequence[TrackedEntry]
    seen_on: Queues | None = None
    remarks: Sequence[str] = ()

    verb = "approve"
    done = "approved"
    offers_undo = False

    def resolve(self, context: ActionContext) -> Action:
        return replace(self, seen_on=self.seen_on or context.queues())

    def plan(self, plan: ActionPlan) -> str:
        assert self.seen_on
        for tracked in self.entries:
            if tracked.state == "removed":
                plan.forget(tracked)
            else:
                plan.approve(tracked)
                plan.dismiss(tracked, self.seen_on.flags(tracked))
        plan.count = len(self.entries)
        plan.remarks += self.remarks
        return f"approved {name_of(self.entries)}" if self.entries else "approved nothing"

    def finish(self, context: ActionContext, outcome: Outcome) -> None:
        _record_costs(context, {tracked.store for tracked in self.entries})


@dataclass(frozen=True)
class ApproveUnflagged(Approve):
    """Approve in bulk, except what is flagged, not yet scanned, or a pin that an agent touched."""

    def resolve(self, context: ActionContext) -> Action:
        queues = context.queues()
        flagged = [tracked for tracked in self.entries if queues.flags(tracked)]
        waiting = [
            tracked for tracked in self.entries if tracked.state != "reviewed" and not queues.flags(tracked)
        ]
        touched_pins = [tracked for tracked in waiting if tracked.pinned and tracked.state != "new"]
        waiting = [tracked for tracked in waiting if not tracked.pinned or tracked.state == "new"]
        clean = [tracked for tracked in waiting if tracked.state == "removed" or queues.is_scanned(tracked)]
        left = {
            "flagged": len(flagged),
            "pinned and then changed or removed": len(touched_pins),
            "not yet scanned": len(waiting) - len(clean),
        }
        remarks = [
            f"{counted(count, 'entry stays', 'entries stay')} in the inbox: {why}"
            for why, count in left.items()
            if count
        ]
        return Approve(clean, queues, remarks)


def tracked_by_git(workspace: Workspace, entries: Sequence[TrackedEntry]) -> list[TrackedEntry]:
    """Return the entries of instruction files that git tracks, which have had a review of their own."""
    stores = (
        open_store.identity for open_store in workspace.open_stores if open_store.store.follows_branches
    )
    in_git = {store for store in stores if git_state(store, b"").tracked}
    return [tracked for tracked in entries if tracked.store in in_git]


def _record_costs(context: ActionContext, stores: set[str]) -> None:
    """Record the start-up cost of each store whose inbox is now empty, to tell later changes against."""
    workspace, queues = context.workspace, context.queues()
    costs = {
        Address(open_store.identity, MarkKind.COST, context.text_tools.tokens.name): Mark(
            str(context.preview.standing_cost(open_store))
        )
        for open_store in workspace.open_stores
        if open_store.identity in stores
        and all(tracked.state == "reviewed" or queues.flags(tracked) for tracked in open_store.entries)
    }
    if costs:
        with workspace.mutex:
            with workspace.ledger.atomically():
                workspace.ledger.put(costs)
            workspace.refresh([address.store for address in costs])
