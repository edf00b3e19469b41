"""Marks findings as false alarms."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

from memtui.actions.action import Action
from memtui.actions.context import ActionContext
from memtui.actions.plan import ActionPlan
from memtui.errors import Refused
from memtui.ledger.states import TrackedEntry
from memtui.model import Advice, Finding
from memtui.review.queues import Queues
from memtui.workspace.lookup import name_of


@dataclass(frozen=True)
class Dismiss(Action):
    """Dismiss the entries' flags and signs of age, for as long as their passages stand."""

    entries: Sequence[TrackedEntry]
    seen_on: Queues | None = None

    verb = "dismiss"

    def resolve(self, context: ActionContext) -> Action:
        return replace(self, seen_on=self.seen_on or context.queues())

    def plan(self, plan: ActionPlan) -> str:
        assert self.seen_on
        findings: dict[TrackedEntry, list[Finding | Advice]] = {
            tracked: [
                *self.seen_on.flags(tracked),
                *self.seen_on.outside_sources(tracked),
                *self.seen_on.stale_advice(tracked),
            ]
            for tracked in self.entries
        }
        if not any(findings.values()):
            raise Refused(f"{name_of(self.entries)}: there is no finding to dismiss")
        for tracked in self.entries:
            plan.dismiss(tracked, findings[tracked])
        return f"dismissed the findings on {name_of(self.entries)}"
