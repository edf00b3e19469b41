"""Bringing a store under its load limit, by moving text to where it is read on demand."""

from __future__ import annotations

import time
from collections.abc import Iterable
from typing import NamedTuple

from memtui.actions.action import Action
from memtui.actions.context import ActionContext
from memtui.actions.plan import ActionPlan
from memtui.actions.rearrange import holds_no_secret, notes_of, write_rearranged
from memtui.errors import Refused
from memtui.stores.base import Snapshot
from memtui.stores.draft import parse
from memtui.stores.notes import KeepsNotes, Rearranged
from memtui.text.plural import counted
from memtui.workspace.open_store import OpenStore


class FitPreview(NamedTuple):
    """What `FitStore` would do."""

    summary: str
    lines: list[str]
    is_needed: bool


class FitStore(Action):
    """Fits each store as `fit_preview` showed it, all in one step."""

    verb = "fit"
    keeps_text = True

    def __init__(self, *open_stores: OpenStore) -> None:
        self.open_stores = open_stores

    def stores(self, context: ActionContext) -> Iterable[str]:
        return [open_store.identity for open_store in self.open_stores]

    def plan(self, plan: ActionPlan) -> str:
        return "; ".join(_fit(plan, open_store) for open_store in self.open_stores)


def _fit(plan: ActionPlan, shown: OpenStore) -> str:
    draft, label = plan.drafts[shown.identity], shown.store.label
    if draft.image != shown.snapshot.image:
        raise Refused(f"{label} was changed since the plan was made, so nothing was written")
    if not is_over_limit(draft.snapshot):
        return _nothing_needed(shown)
    result = _fitted(plan.open_stores[shown.identity], draft.snapshot)
    write_rearranged(plan, shown.identity, result)
    notes = counted(len({move.note_id for move in result.moves}), "note")
    return f"fitted {label} to {_sizes(draft.snapshot)}, by moving text into {notes}"


def is_over_limit(snapshot: Snapshot) -> bool:
    return any(gauge.used > gauge.limit for gauge in snapshot.gauges)


def can_fit(open_store: OpenStore) -> bool:
    return isinstance(open_store.store, KeepsNotes) and is_over_limit(open_store.snapshot)


def fit_preview(open_store: OpenStore) -> FitPreview:
    """Say what would move where. Refuses if the store is over its limit and cannot be fitted."""
    old = open_store.snapshot
    if not is_over_limit(old):
        return FitPreview(_nothing_needed(open_store), [], False)
    result = _fitted(open_store, old)
    new = parse(open_store.store, result.image)
    lines = ["The agent no longer gets these at the start, only when it opens the note:"]
    for move in result.moves:
        lines.append(f"  {move.what} → {move.note_id}{'' if move.note_id in old.by_key else ' (new)'}")
    lines.append(f"No text is dropped, and all that stays is loaded: {_sizes(new)}.")
    return FitPreview(f"{open_store.store.label} is over its limit, with {_sizes(old)}", lines, True)


def _fitted(open_store: OpenStore, snapshot: Snapshot) -> Rearranged:
    store = open_store.store
    notes = notes_of(store, snapshot)
    if not notes:
        raise Refused(
            f"{store.label} is over its limit, with {_sizes(snapshot)}, but has no notes that are read on "
            "demand, so there is nowhere to move text; shorten, merge, move or delete entries"
        )
    known = [(entry, tracked) for entry in snapshot.entries if (tracked := open_store.tracked_of(entry))]
    pinned = {entry for entry, tracked in known if tracked.pinned}
    waiting = {entry for entry, tracked in known if tracked.state != "reviewed"}
    is_mostly_waiting = 2 * len(waiting) > len(known)  # Then it tells nothing of what should stay.
    return notes.fit(pinned, () if is_mostly_waiting else waiting, time.time(), holds_no_secret)


def _nothing_needed(open_store: OpenStore) -> str:
    label, snapshot = open_store.store.label, open_store.snapshot
    state = f"is within its limit, with {_sizes(snapshot)}" if snapshot.gauges else "has no load limit"
    return f"nothing to do: {label} {state}"


def _sizes(snapshot: Snapshot) -> str:
    return " and ".join(f"{gauge.used:,} of {gauge.limit:,} {gauge.unit}" for gauge in snapshot.gauges)
