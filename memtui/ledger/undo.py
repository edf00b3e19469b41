"""Planning the reverse of a recorded action, without taking back anything that an agent did since."""

from __future__ import annotations

from collections import Counter

from memtui.errors import Refused
from memtui.ledger.journal import ActionRecord, StoreRecord
from memtui.ledger.ledger import Ledger
from memtui.ledger.patch import checksum
from memtui.ledger.plan import Draft, Plan, check_spares_others, counterpart, is_still_there
from memtui.model import Delete, Edit, Entry, Restore
from memtui.stores.markdown.generated import is_generated


def plan_reversal(plan: Plan, record: ActionRecord, ledger: Ledger) -> dict[str, str]:
    """Add the reverse of `record` to `plan`. Returns old id to new, for entries whose id was reused."""
    renamed: dict[tuple[str, str], str] = {}
    for part in record.stores:
        draft = plan.drafts[part.store.identity]
        if not _put_back_bytes(draft, part) and (part.changes or not record.marks):
            for old_key, new_key in _put_back_entries(draft, part).items():
                renamed[part.store.identity, old_key] = new_key
    moved = {at: at._replace(key=renamed.get((at.store, at.key), at.key)) for at in record.marks}
    current = ledger.marks_at(moved.values())
    for address, (before, after) in record.marks.items():
        now = current.get(moved[address])
        if (now and now.value) == (after and after.value):  # Otherwise a later decision stands.
            plan.marks[moved[address]] = before
    return {
        old.id: new.id
        for part in record.stores
        for old, successor, _ in part.changes
        if old and not successor and (key := renamed.get((part.store.identity, old.key)))
        if (new := plan.drafts[part.store.identity].snapshot.by_key.get(key)) and new.id != old.id
    }


def _put_back_bytes(draft: Draft, part: StoreRecord) -> bool:
    """Apply the byte patches backwards. False if they no longer fit, or revisions must keep rising."""
    revised = any(change.before and change.after for change in part.changes)
    if not part.patches or (revised and draft.snapshot.abilities.revisions_advance):
        return False
    if any(checksum(draft.image.get(patch.part)) != patch.after for patch in part.patches):
        return False
    image = dict(draft.image)
    for patch in part.patches:
        if (old := patch.reversed().applied_to(image.get(patch.part))) is None:
            del image[patch.part]
        else:
            image[patch.part] = old
            draft.modes[patch.part] = patch.mode
    draft.replace(image)
    return True


def _put_back_entries(draft: Draft, part: StoreRecord) -> dict[str, str]:
    """Reverse the changes entry by entry. Returns old key to new, for entries whose key changed."""
    own_ids = draft.snapshot.abilities.own_ids
    if not part.changes:
        raise Refused(f"{part.store.path} has been written since, so this cannot be undone")
    edits: list[Edit] = []
    returning: list[Entry] = []
    renamed: dict[str, str] = {}
    copies = Counter(entry.fingerprint for entry in draft.snapshot.with_structure)
    for change in part.changes:
        before, after, _ = change
        if after and is_generated(after) and not counterpart(draft.snapshot, after):
            continue  # Its owner has generated it afresh.
        if after and after.scaffold and not before:
            if heading := counterpart(draft.snapshot, after):
                edits.append(Delete(heading))  # It stays if something else has come under it.
        elif after:
            current = draft.find(after, after.id)
            renamed[after.key] = current.key
            edits.append(Restore(before, current) if before else Delete(current, spares_lead_in=True))
        elif before and is_still_there(draft.snapshot, copies, change):
            copies[before.fingerprint] -= 1  # It has been saved again, and once is enough.
        elif before and (before.line or not before.scaffold):
            returning.append(before)
            edits.append(Restore(before))
    changes = draft.edit(edits)
    check_spares_others(draft.store, edits, changes)
    arrived = [change.after for change in changes if change.after and not change.before]
    rekeyed = [entry for entry in returning if entry.key not in {other.key for other in arrived}]
    for entry in rekeyed:
        if twin := next((other for other in arrived if other.fingerprint == entry.fingerprint), None):
            arrived.remove(twin)
            renamed[entry.key] = twin.key
    return renamed if own_ids else {}
