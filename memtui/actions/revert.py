"""Returning entries to their approved content."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from memtui.actions.action import Action
from memtui.actions.context import ActionContext
from memtui.actions.plan import ActionPlan, by_store
from memtui.errors import Refused
from memtui.ledger.states import TrackedEntry
from memtui.ledger.tracked import with_all_along
from memtui.model import Delete, Restore
from memtui.text.plural import counted
from memtui.workspace.lookup import name_of


@dataclass(frozen=True)
class Revert(Action):
    """Changed and removed entries return to their approved content; new ones are deleted."""

    entries: Sequence[TrackedEntry]

    verb = "revert"
    done = "reverted"

    @cached_property
    def _waiting(self) -> dict[str, list[TrackedEntry]]:
        return by_store(tracked for tracked in self.entries if tracked.state != "reviewed")

    def stores(self, context: ActionContext) -> Iterable[str]:
        return self._waiting

    def thrown_out(self) -> Sequence[TrackedEntry]:
        new = (tracked for group in self._waiting.values() for tracked in group if tracked.state == "new")
        return [tracked for tracked in new if len(self.entries) == 1 or not tracked.pinned]

    def plan(self, plan: ActionPlan) -> str:
        if not self._waiting:
            return f"left {name_of(self.entries)} alone: already as approved"
        unwanted = self.thrown_out()
        restored = [
            tracked for group in self._waiting.values() for tracked in group if tracked.state != "new"
        ]
        for store, rows in by_store([*restored, *unwanted]).items():
            _revert_in(plan, store, with_all_along(rows))
            if all(row.entry.scaffold for row in rows) and not plan.drafts[store].parts:
                raise Refused(f"{name_of(rows)} governs the lines under it; edit it, or revert those too")
            if all(_has_only_moved(row) for row in rows) and not plan.drafts[store].parts:
                raise Refused(f"{name_of(rows)} cannot be moved back by itself; edit the file, or approve it")
        for tracked in unwanted:
            if not tracked.entry.scaffold:
                plan.retire(tracked, "deleted")
        plan.count = len(restored) + len(unwanted)
        if spared := sum(map(len, self._waiting.values())) - plan.count:
            plan.remarks.append(f"{counted(spared, 'pinned entry', 'pinned entries')} left alone")
        return f"reverted {name_of([*restored, *unwanted])}"


def _has_only_moved(tracked: TrackedEntry) -> bool:
    return bool(tracked.before and tracked.before.fingerprint == tracked.entry.fingerprint)


def _revert_in(plan: ActionPlan, store: str, entries: Sequence[TrackedEntry]) -> None:
    new = [tracked for tracked in entries if tracked.state == "new"]
    known = [tracked for tracked in entries if tracked.state == "removed" or tracked.before]
    # In Markdown a new block may stand in the way of an old one, so both change in one batch.
    _put_back(
        plan,
        store,
        known,
        [Delete(plan.find(tracked), spares_lead_in=True) for tracked in new if tracked.entry.is_markdown],
    )
    others = (plan.find(tracked) for tracked in new if not tracked.entry.is_markdown)
    plan.edit(store, [Delete(entry, spares_lead_in=entry.is_skill) for entry in others])


def _put_back(
    plan: ActionPlan, store: str, entries: Sequence[TrackedEntry], deletes: Sequence[Delete]
) -> None:
    open_store = plan.open_stores[store]
    if back := next(
        (
            tracked
            for tracked in entries
            if tracked.state == "removed"
            and (now := open_store.by_key.get(tracked.key))
            and now.state != "removed"
        ),
        None,
    ):
        raise Refused(f"{back.id} is in the store again, so nothing was written")
    edits = [
        Restore(tracked.before, plan.find(tracked)) if tracked.before else Restore(tracked.entry)
        for tracked in entries
    ]
    for tracked, entry in zip(entries, plan.restore(store, edits, deletes), strict=True):
        if entry and open_store.abilities.own_ids and entry.key != tracked.key:
            plan.forget(tracked)
            plan.remarks.append(f"its id was taken, so {tracked.entry.id} is now {entry.id}")
            tracked = tracked._replace(key=entry.key)
        if entry and tracked.state != "reviewed" and not entry.scaffold:
            plan.wrote(tracked._replace(along=()), entry)
        elif entry:
            plan.approve(tracked._replace(along=()), entry)
