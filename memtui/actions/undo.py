"""Undo, redo, and restoring what an earlier action took out."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

from memtui.actions.action import Action, Outcome
from memtui.actions.approve_order import approve_order
from memtui.actions.context import ActionContext
from memtui.actions.plan import ActionPlan
from memtui.disk.write import replace_by_link
from memtui.errors import Refused
from memtui.ledger.journal import ActionKind, PastAction
from memtui.ledger.marks import Address, MarkKind
from memtui.ledger.plan import MovedOn
from memtui.ledger.undo import plan_reversal
from memtui.model import Entry, Restore
from memtui.text.plural import counted
from memtui.workspace.workspace import Workspace


@dataclass(frozen=True)
class Undo(Action):
    """Take back an action that still stands; by default the person's last one on the open stores."""

    target: PastAction | None = None

    offers_undo = False

    @property
    def kind(self) -> ActionKind:
        """Taking back an undo is a redo."""
        return "redo" if self.target and self.target.kind == "undo" else "undo"

    @property
    def verb(self) -> str:
        return self.kind

    @property
    def reverses(self) -> PastAction | None:
        return self.target

    def resolve(self, context: ActionContext) -> Action:
        workspace = context.workspace
        target = self.target or workspace.journal.last_undoable(workspace.in_history)
        if target is None:
            raise Refused("there is nothing to undo")
        if target.kind == "final":
            raise Refused(f"“{target.summary}” cannot be undone; earlier actions can, from the history")
        if target.state != "done":
            raise Refused(f"“{target.summary}” has already been taken back")
        return Undo(target)

    def stores(self, context: ActionContext) -> Iterable[str]:
        assert self.target
        parts = context.workspace.journal.record(self.target).stores
        return [context.workspace.open_store(part.store).identity for part in parts]

    def plan(self, plan: ActionPlan) -> str:
        assert self.target
        target, workspace, is_undo = self.target, plan.context.workspace, self.kind == "undo"
        deed = target.summary.partition(": ")[2] if target.reverses else target.summary
        if not workspace.journal.stands(target):
            raise Refused(f"“{deed}” has just been taken back in another window")
        record = workspace.journal.record(target)
        try:
            renamed = plan_reversal(plan.ledger_plan, record, workspace.ledger)
        except MovedOn as moved:
            way_on = "; earlier actions can be undone from the history" if is_undo else ""
            raise Refused(f"cannot {self.kind} “{deed}”: {moved}{way_on}") from moved
        # Where a later decision has recorded the order anew, the old mark cannot come back.
        reordered = (at.store for at in record.marks if at.kind == MarkKind.ORDER and at not in plan.marks)
        approve_order(plan, (store for store in reordered if store in plan.drafts))
        plan.remarks += [f"its id was taken, so {old} is now {new}" for old, new in renamed.items()]
        if plan.drafts and not any(draft.parts for draft in plan.drafts.values()):
            # 0.1.0 did not record where a pinned line had stood.
            is_moved = any(part.patches and not part.changes for part in record.stores)
            plan.remarks.append(
                "the file has been written since, so the line stays where it was moved to"
                if is_moved
                else "nothing was written: the store is like that already"
            )
        return f"{'undid' if is_undo else 'redid'}: {deed}"

    def finish(self, context: ActionContext, outcome: Outcome) -> None:
        """A deleted link has come back as a file with the bytes that it led to."""
        assert self.target
        for part in context.workspace.journal.record(self.target).stores:
            for patch in part.patches:
                if patch.link and not replace_by_link(patch.part, patch.link):
                    outcome.remarks.append(
                        f"{patch.part} is no longer a link: {patch.link} has changed or gone"
                    )


class Redo(Undo):
    """Take back the last undo."""

    def resolve(self, context: ActionContext) -> Action:
        if target := context.workspace.journal.last_redoable(context.workspace.in_history):
            return Undo(target)
        raise Refused("there is nothing to redo")


@dataclass(frozen=True)
class RestoreFromHistory(Action):
    """Bring back the entries that an action took out, and leave the rest of it."""

    target: PastAction

    verb = "restore"
    offers_undo = False

    def _lost(self, workspace: Workspace) -> dict[str, list[Entry]]:
        return {
            workspace.open_store(part.store).identity: entries
            for part in workspace.journal.record(self.target).stores
            if (entries := [old for old, new, _ in part.changes if old and not new and not old.scaffold])
        }

    def stores(self, context: ActionContext) -> Iterable[str]:
        return self._lost(context.workspace)

    def plan(self, plan: ActionPlan) -> str:
        for store, entries in self._lost(plan.context.workspace).items():
            present = {entry.fingerprint for entry in plan.drafts[store].snapshot.entries}
            missing = [Restore(entry) for entry in entries if entry.fingerprint not in present]
            for entry in filter(None, plan.restore(store, missing)):
                plan.approve_new(store, entry)
                plan.marks[Address(store, MarkKind.RETIRED, entry.fingerprint)] = None
        if not plan.results:
            raise Refused("that action took out nothing that is still missing")
        return f"restored {counted(len(plan.results), 'entry', 'entries')}"
