"""Allowing writes to a store whose owner may undo them."""

from __future__ import annotations

from dataclasses import dataclass

from memtui.actions.action import Action
from memtui.actions.plan import ActionPlan
from memtui.errors import Refused
from memtui.ledger.marks import Address, Mark, MarkKind
from memtui.workspace.open_store import OpenStore


@dataclass(frozen=True)
class AllowWrites(Action):
    open_store: OpenStore

    verb = "allow"

    def plan(self, plan: ActionPlan) -> str:
        store = self.open_store.store
        if not store.hazard_can_be_accepted:
            raise Refused(f"{store.path} is read-only: {self.open_store.read_only}")
        plan.marks[Address(self.open_store.identity, MarkKind.WRITES_ALLOWED)] = Mark()
        return f"allowed writes to {store.label}"
