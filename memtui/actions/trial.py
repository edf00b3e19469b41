"""Planning an action without writing anything."""

from __future__ import annotations

from dataclasses import replace

from memtui.actions.action import Action
from memtui.actions.context import ActionContext
from memtui.actions.plan import ActionPlan
from memtui.ledger.plan import Draft, Plan
from memtui.review.queues import Queues
from memtui.stores.base import Snapshot
from memtui.stores.reader import Reader
from memtui.workspace.open_store import OpenStore


class _HeldReader(Reader):
    """Gives the snapshot that is already held, and never looks at the disk."""

    def __init__(self, open_store: OpenStore) -> None:
        super().__init__(replace(open_store.store))  # A store may carry state from one reading to the next.
        self._held = self.snapshot = open_store.snapshot

    def read(self) -> Snapshot:
        return self._held


def try_out(context: ActionContext, action: Action, queues: Queues) -> Plan:
    """Plan the action on the stores as `queues` has them. Raises what carrying it out would."""
    action = action.resolve(context)
    stores = dict.fromkeys(action.stores(context))
    plan = Plan(Draft(_HeldReader(queues.open_stores[store])) for store in stores)
    plan.summary = action.plan(ActionPlan(context, queues.open_stores.values(), plan))
    return plan
