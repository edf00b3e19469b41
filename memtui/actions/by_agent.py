"""An agent's writes. They land in the inbox, and cannot touch a pin."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

from memtui.actions.action import Action, Outcome
from memtui.actions.context import ActionContext
from memtui.actions.plan import ActionPlan, added_by
from memtui.actions.secret_forms import keep_secret_out_of_id
from memtui.actions.text_checks import check_writing
from memtui.errors import Refused
from memtui.ledger.states import TrackedEntry
from memtui.model import Add, Delete, Update
from memtui.stores.base import Duplicate
from memtui.stores.entry_files import path_of
from memtui.workspace.lookup import name_of
from memtui.workspace.open_store import OpenStore


@dataclass(frozen=True)
class AgentAdd(Action):
    """Save a memory under the owner's rules, which may raise `Duplicate` or replace an entry."""

    to: OpenStore
    text: str
    type: str | None
    title: str | None
    agent: str

    verb = "add"
    kind = "agent"

    def resolve(self, context: ActionContext) -> Action:
        check_writing(context.workspace, (), self.text, self.title)
        to = self.to
        if not to.error and (twin := to.store.near_duplicate(to.snapshot, self.text, context.text_tools)):
            raise Duplicate(twin)
        return self

    def stores(self, context: ActionContext) -> Iterable[str]:
        return [self.to.identity]

    def plan(self, plan: ActionPlan) -> str:
        store = self.to.identity
        add = Add(self.text, self.type, self.title, self.agent, owner_rules=True)
        replaced, entry = added_by(plan.drafts[store].edit([keep_secret_out_of_id(add, plan.drafts[store])]))
        assert entry
        old = replaced and plan.open_stores[store].tracked_of(replaced)
        if old and old.pinned:
            raise Refused(f"not saved: it would replace {old.id}, which is pinned")
        if old:
            plan.results.append(old.ref)
            return f"replaced {name_of([old])}, by the owner's rules"
        return f"added {name_of([plan.track_new_entry(store, entry)])} to {self.to.store.label}"

    def finish(self, context: ActionContext, outcome: Outcome) -> None:
        if outcome.added:  # Only now is its id certain.
            outcome.summary = f"added {name_of(outcome.added)} to {self.to.store.label}"


@dataclass(frozen=True)
class AgentChange(Action):
    """Update an entry, or with `forget` remove it."""

    tracked: TrackedEntry
    text: str | None
    type: str | None
    forget: bool = False

    verb = "edit"
    kind = "agent"

    def resolve(self, context: ActionContext) -> Action:
        store = context.workspace.open_store(self.tracked.store).store
        if context.workspace.scope.is_out_of_reach(store, path_of(store, self.tracked.entry)):
            raise Refused("only a person can change an instruction file; memory_propose asks them")
        check_writing(context.workspace, [self.tracked], self.text)
        return self

    def stores(self, context: ActionContext) -> Iterable[str]:
        return [self.tracked.store]

    def plan(self, plan: ActionPlan) -> str:
        store, entry = self.tracked.store, plan.find(self.tracked)
        changes = plan.drafts[store].edit(
            [Delete(entry) if self.forget else Update(entry, self.text, type=self.type)]
        )
        for touched in (entry, *(change.before for change in changes if change.before)):
            if (known := plan.open_stores[store].tracked_of(touched)) and known.pinned:
                raise Refused(f"{known.id} is pinned, so only a person can change it")
        return f"{'forgot' if self.forget else 'updated'} {name_of([self.tracked])}"
