"""What split, fit and promote share: writing rearranged notes, and carrying their review state along."""

from __future__ import annotations

from collections.abc import Collection

from memtui.actions.plan import ActionPlan
from memtui.detectors.mask import masked
from memtui.errors import Refused
from memtui.model import Entry
from memtui.stores.base import Snapshot, Store
from memtui.stores.match import pair_up
from memtui.stores.notes import IndexedNotes, KeepsNotes, Rearranged


def notes_of(store: Store, snapshot: Snapshot) -> IndexedNotes | None:
    """Return the store's notes, if it keeps notes and could be read."""
    return store.notes(snapshot) if isinstance(store, KeepsNotes) and snapshot.parsed else None


def holds_no_secret(words: str) -> bool:
    return masked(words) == words


def write_rearranged(plan: ActionPlan, store: str, result: Rearranged) -> list[Entry]:
    """Put the new bytes in the plan. A new note is approved only if all of its text was.

    Where it is not, its sources keep their old approval, so that the inbox shows the move and can revert it.
    Returns any other entries that appeared, which are left unapproved.
    """
    draft, open_store = plan.drafts[store], plan.open_stores[store]
    old = draft.snapshot
    if old.owner_error:
        raise Refused(f"{draft.store.path}: {old.owner_error}; `memtui repair` mends that")
    draft.replace(draft.store.within_bounds(result.image, old))
    new = draft.snapshot
    unsettled: set[Entry] = set()
    for move in result.moves:
        if move.note_id in old.by_key:
            continue
        sources = [open_store.tracked_of(entry) for entry in move.sources]
        note = plan.track_new_entry(store, new.by_key[move.note_id])
        if all(each.state == "reviewed" for each in sources if each):
            plan.approve(note)
        else:
            unsettled.update(move.sources)
        if len(sources) == 1 and (source := sources[0]):
            plan.keep_dismissals(source, note)
            if source.pinned:
                plan.pin(note, note.entry)
    return _carry_marks(
        plan, store, old, {move.note_id for move in result.moves} - old.by_key.keys(), unsettled
    )


def _carry_marks(
    plan: ActionPlan, store: str, old: Snapshot, made: Collection[str], unsettled: Collection[Entry]
) -> list[Entry]:
    """Keep each entry that the move reworded or displaced in its state, and forget those that it took."""
    new, open_store = plan.drafts[store].snapshot, plan.open_stores[store]
    gone = [entry for key, entry in old.by_key.items() if key not in new.by_key]
    came = [entry for key, entry in new.by_key.items() if key not in old.by_key and key not in made]
    reworded = {gone[before]: came[after] for before, after in pair_up(gone, came)}
    for entry in old.by_key.values():
        tracked, after = open_store.tracked_of(entry), new.by_key.get(entry.key) or reworded.get(entry)
        if not tracked or (
            after and (after.fingerprint, after.context) == (entry.fingerprint, entry.context)
        ):
            continue
        if after:
            plan.keep_dismissals(tracked, tracked._replace(entry=after))
        if after and tracked.pinned and tracked.state == "new":
            plan.pin(tracked, after)
        elif tracked.state == "reviewed" and entry not in unsettled:
            if after:
                plan.approve(tracked, after)
            else:
                plan.forget(tracked)
    return [entry for entry in came if entry not in reworded.values()]
