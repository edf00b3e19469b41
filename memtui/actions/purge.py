"""Deleting entries, and erasing them from the ledger, the caches and the owner's history."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from memtui.actions.action import Action, Outcome
from memtui.actions.context import ActionContext
from memtui.actions.delete import take_out, without_pins
from memtui.actions.erase import ROTATE, Reach, copies_out_of_reach, drop_unused_dismissals, find_reach, scrub
from memtui.actions.erase_from_runs import erase_from_runs
from memtui.actions.plan import ActionPlan, by_store
from memtui.ledger.earlier_texts import earlier_texts_of
from memtui.ledger.journal import Erasure
from memtui.ledger.marks import Address, MarkKind
from memtui.ledger.states import TrackedEntry
from memtui.model import Entry
from memtui.workspace.lookup import name_of

_PURGED = "[purged]"
DISTINCT_TEXT = 16
"""A text of this length is in no other memory by chance."""


@dataclass(frozen=True)
class Purge(Action):
    """It cannot be undone. Pinned entries are left alone where more than one entry is named."""

    entries: Sequence[TrackedEntry]
    versions: Sequence[Entry] = ()
    """Every wording that the entries have had. `resolve` finds them, and `reach`."""
    reach: Reach = field(default_factory=Reach)

    verb = "purge"
    done = "purged"
    kind = "final"
    erases = True
    offers_undo = False

    def resolve(self, context: ActionContext) -> Action:
        doomed = without_pins(self.entries)
        earlier = earlier_texts_of(context.workspace.ledger, context.workspace.journal, doomed)
        return Purge(doomed, list(earlier.wordings), find_reach(context.workspace, doomed, earlier))

    def stores(self, context: ActionContext) -> Iterable[str]:
        return self.reach.stores

    def plan(self, plan: ActionPlan) -> str:
        if not self.entries:
            plan.remarks.append("pinned entries are left alone")
            return "purged nothing"
        take_out(plan, self.entries)
        for store in by_store(self.entries):
            for entry in self.versions:
                for fingerprint in (entry.fingerprint, entry.placed_fingerprint):
                    plan.marks[Address(store, MarkKind.ONCE_APPROVED, fingerprint)] = None
        # Another living entry with the same words is a memory of its own, and is left whole.
        living = _all_that_is_served(plan)
        texts = list({entry.text for entry in self.versions if entry.text})
        copies = {text: _PURGED for text in texts if len(text) >= DISTINCT_TEXT and text not in living}
        replacements = copies | self.reach.replacements
        for store in self.reach.stores:
            scrub(plan, store, replacements)
        if any(tracked.entry.text and tracked.entry.text in living for tracked in self.entries):
            plan.remarks.append("Not reached: another entry says the same")
        drop_unused_dismissals(plan)
        plan.ledger_plan.erasure = Erasure(replacements, [tracked.ref for tracked in self.entries], texts)
        return f"purged {name_of(self.entries)}"

    def finish(self, context: ActionContext, outcome: Outcome) -> None:
        if self.entries:
            outcome.remarks += [
                *self.reach.unreached,
                *copies_out_of_reach(context.workspace, self.reach.stores),
                *erase_from_runs(context, self.reach.replacements, self.reach.texts, wholly=True),
            ]
            outcome.remarks += [ROTATE] if self.reach.replacements else []


def _all_that_is_served(plan: ActionPlan) -> str:
    snapshots = [
        plan.drafts.get(store, open_store).snapshot for store, open_store in plan.open_stores.items()
    ]
    served = (entry for snapshot in snapshots for entry in snapshot.entries if not entry.superseded_by)
    return "\0".join(value for entry in served for _, value in entry.readable())
