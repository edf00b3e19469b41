"""After an action, records the order of the entries that no longer wait for review."""

from __future__ import annotations

from collections.abc import Iterable

from memtui.actions.plan import ActionPlan
from memtui.ledger.marks import Address, Mark, MarkKind
from memtui.ledger.states import keys_by_content
from memtui.model import Entry
from memtui.stores.base import Snapshot
from memtui.workspace.open_store import OpenStore


def approve_order(plan: ActionPlan, stores: Iterable[str]) -> None:
    """Of these stores, it concerns those in which the action writes or decides something."""
    decided: dict[str, dict[str, Mark | None]] = {
        store: {} for store, draft in plan.drafts.items() if draft.parts
    }
    for address, mark in plan.marks.items():
        if address.kind == MarkKind.APPROVED:
            decided.setdefault(address.store, {})[address.key] = mark
    for store in decided.keys() & set(stores):
        _approve_in(plan, store, decided[store])


def _approve_in(plan: ActionPlan, store: str, decided: dict[str, Mark | None]) -> None:
    open_store, ledger = plan.open_stores[store], plan.context.workspace.ledger
    snapshot = plan.drafts[store].snapshot if store in plan.drafts else open_store.snapshot
    if not any(entry.is_ordered for entry in snapshot.with_structure):
        return
    from memtui.ledger.order import ApprovedOrder, order_digest  # It loads the Markdown package.

    settled = _settled(open_store, snapshot, decided)
    marked = ledger.values(store, MarkKind.APPROVED).keys() - decided.keys()
    address = Address(store, MarkKind.ORDER)
    stored = plan.marks.get(address) or ledger.marks_at([address]).get(address, Mark())
    plan.marks[address] = ApprovedOrder(stored.value, len(snapshot.image) < 2).with_settled(settled, marked)
    changed = (row for row in open_store.by_key.values() if row.state == "changed" and row.key not in decided)
    if open_store.store.follows_branches and not any(changed):
        plan.marks[Address(store, MarkKind.ONCE_APPROVED, order_digest(snapshot.with_structure))] = Mark()


def _settled(open_store: OpenStore, snapshot: Snapshot, decided: dict[str, Mark | None]) -> dict[str, Entry]:
    """Return the entries of the snapshot that are approved once the action is done, by their keys."""
    rows = sorted(open_store.by_key.values(), key=lambda tracked: tracked.position)
    kept = [row for row in rows if decided.get(row.key, row.state == "reviewed")]
    if snapshot.image == open_store.snapshot.image:
        return {row.key: row.entry for row in kept if row.state != "removed"}
    # An approval stands when steps are put in round its own, so the mark's value may be out of date.
    values = {
        row.key: row.entry.fingerprint if row.entry.step else row.entry.placed_fingerprint for row in kept
    }
    return keys_by_content(snapshot, values | {key: mark.value for key, mark in decided.items() if mark})
