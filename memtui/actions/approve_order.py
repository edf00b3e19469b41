"""After an action, records the order of the Markdown blocks that no longer wait for review."""

from __future__ import annotations

from memtui.actions.plan import ActionPlan
from memtui.ledger.marks import Address, Mark, MarkKind
from memtui.ledger.states import keys_by_content


def approve_order(plan: ActionPlan) -> None:
    decided: dict[str, dict[str, Mark | None]] = {
        store: {} for store, draft in plan.drafts.items() if draft.parts
    }
    for address, mark in plan.marks.items():
        if address.kind == MarkKind.APPROVED:
            decided.setdefault(address.store, {})[address.key] = mark
    for store in decided.keys() & plan.open_stores.keys():
        _approve_in(plan, store, decided[store])


def _approve_in(plan: ActionPlan, store: str, decided: dict[str, Mark | None]) -> None:
    open_store, ledger = plan.open_stores[store], plan.context.workspace.ledger
    snapshot = plan.drafts[store].snapshot if store in plan.drafts else open_store.snapshot
    if not any(entry.is_markdown for entry in snapshot.with_structure):
        return
    from memtui.ledger.order import ApprovedOrder, order_digest  # It loads the Markdown package.

    rows = {key: tracked for key, tracked in open_store.by_key.items() if key not in decided}
    # An approval stands when steps are put in round its own, so the mark's value may be out of date.
    approved = {
        key: tracked.entry.fingerprint if tracked.entry.step else tracked.entry.placed_fingerprint
        for key, tracked in rows.items()
        if tracked.state == "reviewed"
    }
    approved |= {key: mark.value for key, mark in decided.items() if mark}
    settled = keys_by_content(snapshot, approved)
    marked = ledger.values(store, MarkKind.APPROVED).keys() - decided.keys()
    address = Address(store, MarkKind.ORDER)
    stored = plan.marks.get(address) or ledger.marks_at([address]).get(address, Mark())
    plan.marks[address] = ApprovedOrder(stored.value, len(snapshot.image) < 2).with_settled(settled, marked)
    if open_store.store.follows_branches and not any(tracked.state == "changed" for tracked in rows.values()):
        plan.marks[Address(store, MarkKind.ONCE_APPROVED, order_digest(snapshot.with_structure))] = Mark()
