"""Taking secrets out of entries and out of every earlier copy. It cannot be undone."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from memtui.actions.action import Action, Outcome
from memtui.actions.context import ActionContext
from memtui.actions.erase import ROTATE, Reach, copies_out_of_reach, drop_unused_dismissals, find_reach, scrub
from memtui.actions.erase_from_runs import erase_from_runs
from memtui.actions.plan import ActionPlan
from memtui.errors import Refused
from memtui.ledger.earlier_texts import earlier_texts_of
from memtui.ledger.entry_ref import EntryRef
from memtui.ledger.erase import Replacer
from memtui.ledger.journal import Erasure
from memtui.ledger.states import TrackedEntry
from memtui.text.plural import counted
from memtui.workspace.lookup import name_of


@dataclass(frozen=True)
class Redact(Action):
    entries: Sequence[TrackedEntry]
    reach: Reach = field(default_factory=Reach)
    """Found by `resolve`."""

    verb = "redact"
    done = "redacted"
    kind = "final"
    erases = True
    offers_undo = False

    def resolve(self, context: ActionContext) -> Action:
        earlier = earlier_texts_of(context.workspace.ledger, context.workspace.journal, self.entries)
        reach = find_reach(context.workspace, self.entries, earlier)
        if not reach.replacements:
            raise Refused(
                f"{name_of(self.entries)}: no secret found that can be told from other text; edit or purge it"
            )
        return Redact(self.entries, reach)

    def stores(self, context: ActionContext) -> Iterable[str]:
        return self.reach.stores

    def plan(self, plan: ActionPlan) -> str:
        replaced = Replacer(self.reach.replacements)
        for tracked in self.entries:
            if tracked.state != "removed":
                plan.find(tracked)
            plan.results.append(EntryRef(tracked.store, replaced(tracked.key)))
        for store in self.reach.stores:
            scrub(plan, store, self.reach.replacements)
            named = {tracked.entry.key for tracked in self.entries if tracked.store == store}
            if others := sum(
                1 for before, _ in plan.drafts[store].changes if before and before.key not in named
            ):
                label = plan.open_stores[store].store.label
                plan.remarks.append(f"also redacted {counted(others, 'entry', 'entries')} in {label}")
        drop_unused_dismissals(plan)
        plan.ledger_plan.erasure = Erasure(self.reach.replacements)
        plan.count = len(self.entries)
        return f"redacted {name_of(self.entries)}"

    def finish(self, context: ActionContext, outcome: Outcome) -> None:
        outcome.remarks += [
            *self.reach.unreached,
            *copies_out_of_reach(context.workspace, self.reach.stores),
            *erase_from_runs(context, self.reach.replacements, self.reach.texts, wholly=False),
            ROTATE,
        ]
