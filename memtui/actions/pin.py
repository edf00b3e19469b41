"""Pinning and unpinning."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from memtui.actions.action import Action
from memtui.actions.context import ActionContext
from memtui.actions.plan import ActionPlan, by_store
from memtui.errors import Refused
from memtui.ledger.marks import MarkKind
from memtui.ledger.states import TrackedEntry
from memtui.model import Entry, Pin
from memtui.workspace.lookup import name_of
from memtui.workspace.open_store import OpenStore


@dataclass(frozen=True)
class PinEntries(Action):
    """The ledger always guards a pin. Where the format can bind the owner, the store is changed too."""

    entries: Sequence[TrackedEntry]
    on: bool = True

    @property
    def done(self) -> str:
        return "pinned" if self.on else ""

    @property
    def verb(self) -> str:
        return "pin" if self.on else "unpin"

    @property
    def _has_nothing_to_do(self) -> bool:
        return not self.on and not any(tracked.pinned for tracked in self.entries)

    def stores(self, context: ActionContext) -> Iterable[str]:
        for store in () if self._has_nothing_to_do else by_store(self.entries):
            open_store = context.workspace.open_store(store)
            moves = self.on and open_store.abilities.pin == "moves" and not open_store.read_only
            if open_store.abilities.pin == "native" or moves:
                yield store

    def plan(self, plan: ActionPlan) -> str:
        if self._has_nothing_to_do:
            plan.results += [tracked.ref for tracked in self.entries]
            return f"left {name_of(self.entries)} alone: not pinned"
        for store, group in by_store(self.entries).items():
            self._plan_store(plan, store, group)
        plan.count = len(self.entries)
        return f"{'pinned' if self.on else 'unpinned'} {name_of(self.entries)}"

    def _plan_store(self, plan: ActionPlan, store: str, group: Sequence[TrackedEntry]) -> None:
        if self.on and (gone := next((tracked for tracked in group if tracked.state == "removed"), None)):
            plan.find(gone)  # Refuses, with the way on.
        written = _pin_in_store(plan, store, group, self.on) if store in plan.drafts else {}
        for tracked in group:
            entry = written.get(tracked.key, tracked.entry)
            if tracked.state == "reviewed":
                plan.approve(tracked._replace(pinned=False), entry)
            if self.on:
                plan.pin(tracked, entry)
            else:
                plan.set(tracked, MarkKind.PINNED, None)
            plan.results.append(tracked.ref)
        if self.on:
            abilities = plan.open_stores[store].abilities
            as_usual = written or abilities.pin == "none"
            plan.remarks.append(abilities.pin_effect if as_usual else "only memtui guards it")


def _pin_in_store(
    plan: ActionPlan, store: str, entries: Sequence[TrackedEntry], on: bool
) -> dict[str, Entry]:
    native = plan.open_stores[store].abilities.pin == "native"
    stored = {tracked.key: plan.find(tracked) for tracked in entries if tracked.state != "removed"}
    try:
        changes = plan.edit(
            store, [Pin(entry, on) for entry in stored.values() if not native or entry.pinned != on]
        )
    except Refused as refusal:
        if native:
            raise
        plan.remarks.append(str(refusal))
        return {}
    became = dict(changes)
    return {key: became.get(entry) or entry for key, entry in stored.items()}


def type_that_lasts(open_store: OpenStore, tracked: TrackedEntry) -> str | None:
    """Return the type that would stop this entry from fading, which a pin does not."""
    return open_store.abilities.lasting_type if tracked.entry.half_life else None
