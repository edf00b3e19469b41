"""Accepting a change from an owner's own inbox, as the owner would: all of its files or none."""

from __future__ import annotations

import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from memtui.actions.action import Action
from memtui.actions.context import ActionContext
from memtui.actions.plan import ActionPlan
from memtui.agents.store import AgentFile
from memtui.errors import Refused
from memtui.review.proposals import OwnerProposal


@dataclass(frozen=True)
class ApplySuggestion(Action):
    waiting: OwnerProposal

    verb = "edit"

    def stores(self, context: ActionContext) -> Iterable[str]:
        yield self.waiting.store
        for write in self.waiting.suggestion.writes:
            path = Path(write.path)
            yield context.workspace.open_store(
                AgentFile(path, "project", self.waiting.project, path.parent)
            ).identity

    def plan(self, plan: ActionPlan) -> str:
        writes = self.waiting.suggestion.writes
        for write in writes:
            store = os.path.realpath(write.path)
            draft = plan.drafts[store]
            if next(iter(draft.image.values()), None) != write.before:
                raise Refused(f"{write.path} was changed by someone else, so nothing was written")
            draft.replace({str(draft.store.path): write.after})
            plan.follow(store, draft.changes)
            for added in (change.after for change in draft.changes if change.after and not change.before):
                plan.approve_new(store, added)
        return f"changed {', '.join(os.path.basename(write.path) for write in writes)}"


def delete_suggestion(plan: ActionPlan, waiting: OwnerProposal) -> None:
    draft, part = plan.drafts[waiting.store], waiting.suggestion.part
    if draft.image.get(part) != waiting.data:
        raise Refused(f"proposal {waiting.proposal.number} has just been changed or decided elsewhere")
    draft.replace({name: data for name, data in draft.image.items() if name != part})
