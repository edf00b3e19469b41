"""Adding an entry that the person wrote."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

from memtui.actions.action import Action
from memtui.actions.context import ActionContext
from memtui.actions.plan import ActionPlan, added_by
from memtui.actions.text_checks import check_writing
from memtui.model import Add
from memtui.workspace.lookup import name_of
from memtui.workspace.open_store import OpenStore


@dataclass(frozen=True)
class AddEntry(Action):
    """The person wrote it, so it is approved."""

    to: OpenStore
    text: str
    type: str | None = None
    title: str | None = None

    verb = "add"
    done = "added"

    def resolve(self, context: ActionContext) -> Action:
        check_writing(context.workspace, (), self.text, self.title)
        return self

    def stores(self, context: ActionContext) -> Iterable[str]:
        return [self.to.identity]

    def plan(self, plan: ActionPlan) -> str:
        store = self.to.identity
        entry = added_by(plan.edit(store, [Add(self.text, self.type, self.title, "memtui")])).after
        assert entry
        return f"added {name_of([plan.approve_new(store, entry)])} to {self.to.store.label}"
