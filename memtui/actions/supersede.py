"""Retiring entries in favour of another entry or a new text."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from memtui.actions.action import Action
from memtui.actions.context import ActionContext
from memtui.actions.mirrors import who_would_lose
from memtui.actions.plan import ActionPlan, added_by, after_edit, by_store
from memtui.actions.text_checks import check_writing
from memtui.errors import Refused
from memtui.ledger.states import TrackedEntry
from memtui.model import Add, Delete, Edit, Entry, Supersede, Update
from memtui.stores.draft import Change
from memtui.workspace.lookup import name_of
from memtui.workspace.open_store import OpenStore


@dataclass(frozen=True)
class SupersedeEntries(Action):
    old: Sequence[TrackedEntry]
    by: TrackedEntry | None = None
    text: str | None = None

    verb = "supersede"
    done = "superseded"

    def resolve(self, context: ActionContext) -> Action:
        check_writing(context.workspace, self.old, self.text)
        by = self.by
        if by and by.ref in {tracked.ref for tracked in self.old}:
            raise Refused(f"{by.id} cannot supersede itself")
        if by and (by.entry.superseded_by or by.state == "removed"):
            raise Refused(f"{by.id} is itself no longer given to the agent")
        if spent := next((tracked for tracked in self.old if tracked.entry.superseded_by), None):
            raise Refused(f"{spent.id} is already superseded")
        return self

    def stores(self, context: ActionContext) -> Iterable[str]:
        return by_store(self.old)

    def thrown_out(self) -> Sequence[TrackedEntry]:
        return self.old

    def plan(self, plan: ActionPlan) -> str:
        successor = self.by or _write_successor(plan, self.old[0], self.text or "")
        for store, group in by_store(tracked for tracked in self.old if tracked.ref != successor.ref).items():
            link = plan.find(successor) if store == successor.store else None
            edits = [
                supersede_or_delete(plan.open_stores[store], plan.find(tracked), link) for tracked in group
            ]
            mark_replaced(plan, group, plan.edit(store, edits), successor)
        for tracked in self.old:
            plan.retire(tracked, "superseded")
        if any(tracked.pinned for tracked in self.old) and not self.by:
            plan.pin(successor, successor.entry)
        plan.count = len(self.old)
        return f"superseded {name_of(self.old)} by {name_of([successor])}"


def _write_successor(plan: ActionPlan, old: TrackedEntry, text: str) -> TrackedEntry:
    entry = plan.find(old)
    try:
        _, added = added_by(plan.edit(old.store, [Add(text, agent="memtui", beside=entry)]))
    except Refused:
        if plan.open_stores[old.store].abilities.supersede:
            raise
        # No room for both, even for a moment: the new text takes the old one's place.
        rewritten = after_edit(plan.edit(old.store, [Update(entry, text)]), entry)
        plan.wrote(old, rewritten)
        return old._replace(entry=rewritten)
    assert added
    return plan.approve_new(old.store, added)


def supersede_or_delete(open_store: OpenStore, entry: Entry, successor: Entry | None) -> Edit:
    """Return a Supersede edit if the format has one, otherwise a Delete."""
    if successor and open_store.abilities.supersede and not entry.superseded_by:
        return Supersede(entry, successor)
    return Delete(entry, successor)


def mark_replaced(
    plan: ActionPlan, entries: Sequence[TrackedEntry], changes: Sequence[Change], successor: TrackedEntry
) -> None:
    """Drop the marks of replaced entries of one store. One that the store keeps as superseded is approved."""
    kept = {before.key: after for before, after in changes if before and after and after.superseded_by}
    for tracked in entries:
        plan.forget(tracked)
        if entry := kept.get(tracked.entry.key):
            plan.approve(tracked._replace(pinned=False), entry)
    left = plan.open_stores[entries[0].store if entries else successor.store].store
    remains = plan.open_stores[successor.store].store
    if losers := who_would_lose(left, remains, plan.context.workspace.places):
        plan.remarks.append(
            f"{losers} will no longer get it from {left.label}: what remains is in {remains.label}"
        )
    elif left.owner != remains.owner:
        plan.remarks.append(f"{left.owner} no longer has it: what remains is in {remains.label}")
