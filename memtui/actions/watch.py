"""Saving a query with the entries that must answer it, and forgetting one."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from memtui.actions.action import Action
from memtui.actions.plan import ActionPlan
from memtui.errors import Refused
from memtui.ledger.marks import Address, Mark, MarkKind
from memtui.ledger.states import TrackedEntry
from memtui.workspace.lookup import name_of


@dataclass(frozen=True)
class SaveQuery(Action):
    query: str
    rules: str
    budget: int | None
    answers: Sequence[TrackedEntry]

    verb = "watch"

    def plan(self, plan: ActionPlan) -> str:
        if not self.query.strip() or not self.answers:
            raise Refused("a saved query needs a query and at least one entry that answers it")
        answers = [[tracked.store, tracked.key] for tracked in self.answers]
        address = Address(self.answers[0].store, MarkKind.QUERY, self.query.strip())
        plan.marks[address] = Mark("", {"rules": self.rules, "budget": self.budget, "answers": answers})
        return f"saved a query that {name_of(self.answers)} must answer"


@dataclass(frozen=True)
class ForgetQuery(Action):
    query: str

    verb = "watch"

    def plan(self, plan: ActionPlan) -> str:
        for open_store in plan.open_stores.values():
            if self.query.strip() in open_store.queries:
                plan.marks[Address(open_store.identity, MarkKind.QUERY, self.query.strip())] = None
                return "forgot a saved query"
        raise Refused("no such query is saved")
