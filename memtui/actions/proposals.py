"""Filing a proposal, which changes no store; and the person's answer to one."""

from __future__ import annotations

import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from memtui.actions.action import Action, Outcome
from memtui.actions.context import ActionContext
from memtui.actions.delete import DeleteEntries
from memtui.actions.edit import EditEntries
from memtui.actions.merge import MergeEntries, proposed_merge
from memtui.actions.move import MoveEntries
from memtui.actions.plan import ActionPlan
from memtui.actions.suggestions import ApplySuggestion, delete_suggestion
from memtui.actions.supersede import SupersedeEntries
from memtui.actions.trial import try_out
from memtui.errors import Refused
from memtui.ledger.marks import Mark
from memtui.ledger.proposals import Proposal, SeenEntry, proposals_on, take_number
from memtui.ledger.states import TrackedEntry
from memtui.review.proposals import OpenProposal, OwnerProposal
from memtui.text.plural import counted

LONGEST_WHY = 2000
MOST_WAITING = 200

Proposable = EditEntries | MergeEntries | SupersedeEntries | MoveEntries | DeleteEntries


class AlreadyProposed(Refused):
    """The same proposal is waiting, or was rejected."""


@dataclass(frozen=True)
class Propose(Action):
    """File `action` for the person to decide on. What could not be carried out is refused now."""

    action: Proposable
    why: str
    agent: str = ""

    verb = "propose"
    kind = "agent"

    def resolve(self, context: ActionContext) -> Action:
        if not self.why.strip():
            raise Refused("a proposal needs its evidence: say what you checked and what you found")
        if len(self.why) > LONGEST_WHY:
            raise Refused(f"the evidence is over the limit of {LONGEST_WHY:,} characters")
        if not any(draft.parts for draft in try_out(context, self.action, context.queues()).drafts.values()):
            raise Refused("not filed: it would change nothing")
        return self

    def plan(self, plan: ActionPlan) -> str:
        ledger, proposal = plan.context.workspace.ledger, self._as_proposal()
        if ledger.marks_at(proposal.rejections()):
            raise AlreadyProposed("not filed: the person has already rejected this proposal")
        waiting = proposals_on(ledger, plan.open_stores)
        if twin := next((other for other in waiting if other.signature == proposal.signature), None):
            raise AlreadyProposed(f"not filed: it is already waiting, as proposal {twin.number}")
        if len(waiting) >= MOST_WAITING:
            raise Refused(f"not filed: {MOST_WAITING} proposals are waiting for the person already")
        proposal = replace(proposal, number=take_number(ledger, plan.marks))
        plan.marks[proposal.address] = proposal.mark()
        plan.proposal = proposal.number
        return f"filed proposal {proposal.number}; nothing changes until the person accepts it"

    def _as_proposal(self) -> Proposal:
        match action := self.action:
            case EditEntries():
                filed = Proposal(
                    0,
                    "edit",
                    "",
                    _seen(action.entries),
                    action.text,
                    action.title,
                    action.type,
                    action.fields,
                )
            case MergeEntries():
                text = proposed_merge(action.entries) if action.text is None else action.text
                filed = Proposal(0, "merge", "", _seen(action.entries), text)
            case SupersedeEntries():
                by = _seen([action.by])[0] if action.by else None
                filed = Proposal(0, "supersede", "", _seen(action.old), action.text, by=by)
            case MoveEntries():
                filed = Proposal(0, "move", "", _seen(action.entries), to=str(action.to.store.path))
            case DeleteEntries():
                filed = Proposal(0, "delete", "", _seen(action.entries))
        return replace(filed, why=self.why.strip(), agent=self.agent, filed=time.time())


def _seen(entries: Iterable[TrackedEntry]) -> tuple[SeenEntry, ...]:
    named = (SeenEntry(each.store, each.key, each.id, each.entry.placed_fingerprint) for each in entries)
    return tuple(dict.fromkeys(named))


@dataclass(frozen=True)
class Accept(Action):
    """Carry out a proposal as the person's own action. With `text`, that replaces the agent's text."""

    waiting: OpenProposal
    text: str | None = None
    resolved: Action | None = None

    done = "accepted"

    @property
    def verb(self) -> str:
        return self.waiting.proposal.verb

    @property
    def keeps_text(self) -> bool:
        return self._action.keeps_text

    @property
    def _action(self) -> Action:
        assert self.resolved
        return self.resolved

    def resolve(self, context: ActionContext) -> Action:
        if self.waiting.outdated:
            number = self.waiting.proposal.number
            raise Refused(
                f"proposal {number} is out of date: what it would change has changed since; reject it"
            )
        return replace(self, resolved=self._asked_for(context).resolve(context))

    def _asked_for(self, context: ActionContext) -> Action:
        if isinstance(self.waiting, OwnerProposal):
            if self.text is not None:
                raise Refused("a patch cannot be reworded: accept it, and then edit what it added")
            return ApplySuggestion(self.waiting)
        proposal, entries = self.waiting.proposal, self.waiting.entries
        text = proposal.text if self.text is None else self.text
        match proposal.verb:
            case "edit":
                return EditEntries(entries, text, proposal.title, proposal.type, proposal.fields)
            case "merge":
                return MergeEntries(entries, text)
            case "supersede":
                return SupersedeEntries(entries, self.waiting.by, text)
            case "move":
                return MoveEntries(entries, context.workspace.open_store_at(str(proposal.to)))
            case "delete":
                return DeleteEntries(entries)

    def stores(self, context: ActionContext) -> Iterable[str]:
        return self._action.stores(context)

    def thrown_out(self) -> Sequence[TrackedEntry]:
        return self._action.thrown_out()

    def plan(self, plan: ActionPlan) -> str:
        _close(plan, self.waiting)
        summary = self._action.plan(plan)
        plan.count = 1
        return f"accepted proposal {self.waiting.proposal.number}: {summary}"

    def finish(self, context: ActionContext, outcome: Outcome) -> None:
        flags = (flag for flag in self.waiting.flags if flag.field != "why" and self.text is None)
        outcome.remarks += dict.fromkeys(f"its text is flagged: {flag.why}" for flag in flags)


@dataclass(frozen=True)
class Reject(Action):
    """Drop proposals. The same one cannot be filed again while its entries stay as they are."""

    waiting: Sequence[OpenProposal]

    verb = "reject"
    done = "rejected"

    def stores(self, context: ActionContext) -> Iterable[str]:
        return [each.store for each in self.waiting if isinstance(each, OwnerProposal)]

    def plan(self, plan: ActionPlan) -> str:
        proposals = [each.proposal for each in self.waiting]
        for each in self.waiting:
            _close(plan, each)
            plan.marks.update(dict.fromkeys(each.proposal.rejections(), Mark()))
        plan.count = len(proposals)
        return (
            f"rejected proposal {proposals[0].number}"
            if len(proposals) == 1
            else f"rejected {counted(len(proposals), 'proposal')}"
        )


def _close(plan: ActionPlan, waiting: OpenProposal) -> None:
    if isinstance(waiting, OwnerProposal):
        delete_suggestion(plan, waiting)
        return
    proposal = waiting.proposal
    if not plan.context.workspace.ledger.marks_at([proposal.address]):
        raise Refused(f"proposal {proposal.number} has just been decided in another window")
    plan.marks[proposal.address] = None
