"""Moving entries to another store."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from memtui.actions.action import Action
from memtui.actions.context import ActionContext
from memtui.actions.move_block import check_steps_go_together, reach_of, with_its_context
from memtui.actions.plan import ActionPlan, added_by, after_edit, by_store
from memtui.actions.promote import is_promotion, promote
from memtui.errors import Refused
from memtui.ledger.marks import Address, MarkKind
from memtui.ledger.states import TrackedEntry
from memtui.model import Add, Delete, Entry, Pin, Restore
from memtui.workspace.lookup import name_of
from memtui.workspace.open_store import OpenStore


@dataclass(frozen=True)
class MoveEntries(Action):
    """Each entry keeps its state and its pin."""

    entries: Sequence[TrackedEntry]
    to: OpenStore

    verb = "move"
    done = "moved"
    keeps_text = True

    def resolve(self, context: ActionContext) -> Action:
        if there := next((tracked for tracked in self.entries if tracked.store == self.to.identity), None):
            raise Refused(f"{there.id} is already in {self.to.store.path}")
        if spent := next((tracked for tracked in self.entries if tracked.entry.superseded_by), None):
            raise Refused(f"{spent.id} is superseded; moving it would bring it back to life")
        if bare := next((tracked for tracked in self.entries if tracked.entry.scaffold), None):
            raise Refused(
                f"{bare.id} is a heading or lead-in; move the entries under it, and it goes with them"
            )
        return self

    def stores(self, context: ActionContext) -> Iterable[str]:
        return [*by_store(self.entries), self.to.identity]

    def plan(self, plan: ActionPlan) -> str:
        to, sources = self.to, by_store(self.entries)
        notes = [each for each in self.entries if is_promotion(plan.open_stores[each.store], each, to)]
        for store, group in by_store(each for each in self.entries if each not in notes).items():
            stored = [plan.find(tracked) for tracked in group]
            check_steps_go_together(stored)
            for tracked, entry in zip(group, stored, strict=True):
                marked = set(plan.marks)
                copy = _copy(plan, plan.open_stores[store], entry, to)
                if tracked.pinned and to.abilities.pin == "native" and not copy.pinned:
                    copy = after_edit(plan.edit(to.identity, [Pin(copy)]), copy)
                moved = plan.track_new_entry(to.identity, copy)
                plan.keep_dismissals(tracked, moved)
                if tracked.state == "reviewed":
                    plan.approve(moved)
                else:
                    _leave_headings_unreviewed(plan, marked)
                if tracked.pinned:
                    plan.pin(moved, moved.entry)
            plan.edit(store, [Delete(entry) for entry in stored], lossless=True)
        promote(plan, notes, to)
        if (reach := reach_of(to)) and any(reach_of(plan.open_stores[store]) != reach for store in sources):
            plan.remarks.append(f"{to.store.label} is loaded only for {reach}")
        plan.count = len(self.entries)
        return f"moved {name_of(self.entries)} to {to.store.label}"


def _leave_headings_unreviewed(plan: ActionPlan, marked: set[Address]) -> None:
    """Headings that came with an unreviewed entry are not the person's own words."""
    for address in plan.marks.keys() - marked:
        mark = plan.marks[address]
        is_heading = mark and address.kind == MarkKind.APPROVED and mark.detail["entry"].get("scaffold")
        if is_heading and address.key not in plan.open_stores[address.store].by_key:
            del plan.marks[address]


def _copy(plan: ActionPlan, source: OpenStore, entry: Entry, to: OpenStore) -> Entry:
    if type(source.store) is type(to.store) and to.store.entries_travel:
        _, copy = added_by(plan.edit(to.identity, [Restore(entry)]))
    else:
        kind = entry.type if entry.type in to.abilities.types else None
        title = entry.title if source.abilities.titles else None
        text = entry.text if to.abilities.titles and entry.text else entry.full_text
        add = Add(text, kind, title, entry.agent)
        if isinstance(entry.raw, dict) and "under" in entry.raw:
            add = with_its_context(add, entry, source, to)
        _, copy = added_by(plan.edit(to.identity, [add]))
    assert copy
    kept = "\n".join((*(value for _, value in copy.readable()), *copy.context))
    parts = {"title": entry.title, **dict(entry.fields), "above": None}
    lost = [name for name, value in parts.items() if value and value not in kept]
    remarks = [
        advice.why for advice in copy.advice if advice.kind == "info"
    ]  # Such as: no agent loads it here.
    if lost:
        remarks.append(f"{to.store.label} has no place for: {', '.join(lost)}. History keeps that.")
    plan.remarks += [remark for remark in remarks if remark not in plan.remarks]
    return copy
