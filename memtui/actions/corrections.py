"""Tells an owner that rewrites its store with a model what the person changed, so that it can keep that."""

from __future__ import annotations

from memtui.actions.action import Action
from memtui.actions.plan import ActionPlan
from memtui.actions.purge import DISTINCT_TEXT
from memtui.detectors.flags import entry_flags
from memtui.model import Entry


def leave_corrections(plan: ActionPlan, action: Action) -> None:
    """Add each store's correction to the action, so that one undo takes both back."""
    if action.kind not in ("person", "final") or action.on_damaged_store:
        return

    def may_quote(entry: Entry) -> bool:
        """A correction is kept and trusted: it repeats nothing flagged, nor what a purge could not find."""
        if action.erases or len(entry.text) < DISTINCT_TEXT:
            return False
        return not entry_flags(entry, plan.context.workspace.settings.patterns)

    for store, draft in plan.drafts.items():
        if correction := draft.store.correction(draft.changes, may_quote):
            for _, note in draft.edit([correction]):
                assert note
                plan.approve_new(store, note, is_result=False)
                plan.remarks.append(f"left {draft.store.owner} a note of this change, {note.where}")
