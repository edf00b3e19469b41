"""Mending a damaged store, or filling a wiped one from the ledger."""

from __future__ import annotations

import time
from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass

from memtui.actions.action import Action
from memtui.actions.context import ActionContext
from memtui.actions.plan import ActionPlan
from memtui.errors import Refused, Unreadable
from memtui.ledger.journal import ActionKind
from memtui.ledger.marks import MarkKind
from memtui.ledger.plan import Draft
from memtui.ledger.states import GitState, TrackedEntry, review
from memtui.ledger.tracked import with_all_along
from memtui.model import Entry, Restore
from memtui.stores.draft import parse
from memtui.text.plural import counted
from memtui.workspace.open_store import OpenStore


@dataclass(frozen=True)
class Repair(Action):
    """Carry out the repair that the store's format offers."""

    open_store: OpenStore

    verb = "repair"
    offers_undo = False

    @property
    def on_damaged_store(self) -> bool:
        return bool(self.open_store.error)

    @property
    def kind(self) -> ActionKind:
        return "final" if self.open_store.error else "person"

    def resolve(self, context: ActionContext) -> Action:
        if not self.open_store.repair:
            raise Refused(f"{self.open_store.store.path}: memtui has no repair to offer")
        return self

    def stores(self, context: ActionContext) -> Iterable[str]:
        return [self.open_store.identity]

    def plan(self, plan: ActionPlan) -> str:
        open_store = self.open_store
        draft = plan.drafts[open_store.identity]
        if open_store.error:
            _keep_copy(plan, draft, open_store.error)
        draft.replace(open_store.store.repair(draft.image))
        plan.follow(open_store.identity, (change for change in draft.changes if change.after))
        return f"repaired {open_store.store.label}"


@dataclass(frozen=True)
class Rebuild(Action):
    """Put the approved entries back into a store that was wiped or corrupted."""

    open_store: OpenStore

    verb = "restore"
    kind = "final"
    on_damaged_store = True
    offers_undo = False

    def resolve(self, context: ActionContext) -> Action:
        if not context.workspace.ledger.values(self.open_store.identity, MarkKind.APPROVED):
            raise Refused(f"{self.open_store.store.path}: the ledger has no approved entries of this store")
        return self

    def stores(self, context: ActionContext) -> Iterable[str]:
        return [self.open_store.identity]

    def plan(self, plan: ActionPlan) -> str:
        ledger, store = plan.context.workspace.ledger, self.open_store.identity
        draft = plan.drafts[store]
        while error := _fault(draft):
            _keep_copy(plan, draft, error)
            draft.replace({part: data for part, data in draft.image.items() if part != str(error.path)})
        lost = [
            tracked for tracked in review(ledger, store, draft.snapshot, GitState).entries if tracked.is_lost
        ]
        missing = [tracked for tracked in with_all_along(lost) if tracked.is_lost]
        edits = [
            Restore(tracked.before, tracked.entry) if tracked.before else Restore(tracked.entry)
            for tracked in missing
        ]
        restored = plan.restore(store, edits)
        if draft.snapshot.abilities.own_ids:
            _follow_new_ids(plan, missing, restored, ledger.values(store, MarkKind.APPROVED))
        entries = counted(len(lost), "approved entry", "approved entries")
        return f"restored {entries} to {self.open_store.store.label}"


def _follow_new_ids(
    plan: ActionPlan,
    entries: Sequence[TrackedEntry],
    restored: Sequence[Entry | None],
    approved: Container[str],
) -> None:
    """Where an agent has taken an id meanwhile, the approval and the pin go to the fresh one."""
    moved = [
        (tracked, entry)
        for tracked, entry in zip(entries, restored, strict=True)
        if entry and entry.key != tracked.key
    ]
    for tracked, _ in moved:
        plan.forget(tracked)
    for tracked, entry in moved:
        settle = plan.approve if tracked.key in approved else plan.pin
        settle(tracked._replace(key=entry.key), entry)


def _fault(draft: Draft) -> Unreadable | None:
    try:
        parse(draft.store, draft.image)
    except Unreadable as error:
        return error
    return None


def _keep_copy(plan: ActionPlan, draft: Draft, error: Unreadable) -> None:
    if (data := draft.image.get(str(error.path))) is None:
        raise error
    dot = "." * draft.store.reads_any_name
    name = f"{error.path.parent}/{dot}{error.path.name}.damaged-{time.time_ns() // 1_000_000}"
    draft.copies[name], draft.modes[name] = data, 0o600
    plan.remarks.append(f"The damaged file is kept as {name}")
