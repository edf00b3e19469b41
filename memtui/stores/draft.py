"""Edits tried out in memory, and checked, before anything is written."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from memtui.disk import limits
from memtui.errors import Refused, Unreadable
from memtui.model import Add, Edit, Entry, Pin, Restore, Update
from memtui.stores.base import Image, Snapshot, Store
from memtui.stores.match import pair_up


class Change(NamedTuple):
    """One entry before and after. None is absent."""

    before: Entry | None
    after: Entry | None


def parse(store: Store, image: Image) -> Snapshot:
    """The store's own reading, held to the limits that all formats share."""
    snapshot = store.parse(image)
    if len(snapshot.entries) > limits.ENTRIES:
        raise Unreadable(store.path, f"has more than the limit of {limits.ENTRIES:,} entries")
    for entry in snapshot.entries:
        if len(entry.text) > limits.ENTRY_CHARS:
            raise Unreadable(store.path, f"{entry.id} is over the limit of {limits.ENTRY_CHARS:,} characters")
    return snapshot


def target_of(edit: Edit) -> Entry | None:
    """The existing entry that an edit changes."""
    if isinstance(edit, Add):
        return None
    return edit.over if isinstance(edit, Restore) else edit.entry


def try_edits(
    store: Store, snapshot: Snapshot, edits: Sequence[Edit], now: float
) -> tuple[Snapshot, list[Change]]:
    """The store after the edits, and the entries that changed. Refuses a result that harms the rest."""
    if snapshot.read_only:
        raise Refused(f"{store.path} is read-only: {snapshot.read_only}")
    image = store.apply(snapshot, edits, now)
    try:
        if any(len(data) > store.file_limit for part, data in image.items() if "\0" not in part):
            raise Unreadable(store.path, f"a file would pass {store.file_limit // limits.MIB} MiB")
        result = parse(store, image)
    except Unreadable as error:
        raise Refused(f"{store.path}: not saved, as it could not be read back: {error.cause}") from error
    if result.owner_error and not snapshot.owner_error:
        raise Refused(f"{store.path}: not saved, as {store.owner} could not load it: {result.owner_error}")
    changes = compare(snapshot, result, edits)
    _check_bystanders(store, snapshot, edits, changes)
    return result, changes


def bystanders(edits: Sequence[Edit], changes: Sequence[Change]) -> list[tuple[Entry, Entry | None]]:
    """The entries that no edit names, and whose text went or changed all the same."""
    meant = {target_of(edit) for edit in edits}
    return [
        (before, after)
        for before, after in changes
        if before and before not in meant and before.text and not before.scaffold
        if not after or after.text != before.text
    ]


def _check_bystanders(store: Store, snapshot: Snapshot, edits: Sequence[Edit], changes: list[Change]) -> None:
    owner_may_reword = any(isinstance(edit, Add) and edit.owner_rules for edit in edits)
    harmed = [before for before, after in bystanders(edits, changes) if not (after and owner_may_reword)]
    if not harmed:
        return
    targets = [target for edit in edits if (target := target_of(edit))]
    targets += [edit.old for edit in edits if isinstance(edit, Restore)]
    dependants = {other for target in targets for other in store.dependants(snapshot, target)}
    for entry in harmed:
        if entry not in dependants:
            raise Refused(f"{store.path}: not saved, as it would also alter {entry.where or entry.id}")


def compare(old: Snapshot, new: Snapshot, edits: Sequence[Edit] = ()) -> list[Change]:
    """What differs between two readings of one store. `edits` tell what became what, where ids cannot."""
    aimed = {target: edit for edit in edits if (target := target_of(edit))}
    if new.abilities.own_ids:
        changes = [
            Change(entry, after)
            for key, entry in old.by_key.items()
            if (after := new.by_key.get(key)) is None or after.fingerprint != entry.fingerprint
        ]
        came = [entry for key, entry in new.by_key.items() if key not in old.by_key]
        # An id that is made from the text changes with it.
        renamed = [
            entry
            for entry, edit in aimed.items()
            if entry.key not in new.by_key and isinstance(edit, Update | Restore)
        ]
        return [change for change in changes if change.before not in renamed] + _pair_changes(
            renamed, came, aimed
        )

    # Of identical entries, the ones aimed at are the ones that changed.
    arrived: dict[str, list[Entry]] = {}
    for entry in reversed(new.entries):
        arrived.setdefault(entry.fingerprint, []).append(entry)
    gone = []
    for entry in sorted(old.entries, key=aimed.__contains__):
        if twins := arrived.get(entry.fingerprint):
            twins.pop()
        else:
            gone.append(entry)
    left = {entry for twins in arrived.values() for entry in twins}
    came = [entry for entry in new.entries if entry in left]
    return _pair_changes(gone, came, aimed)


def _pair_changes(gone: list[Entry], came: list[Entry], aimed: dict[Entry, Edit]) -> list[Change]:
    def wanted(entry: Entry) -> Entry:
        edit = aimed.get(entry)
        if isinstance(edit, Restore):
            return edit.old
        return Entry(edit.text) if isinstance(edit, Update) and edit.text is not None else entry

    kept = [entry for entry in gone if entry not in aimed or isinstance(aimed[entry], Update | Restore | Pin)]
    became = {kept[i]: came[j] for i, j in pair_up([wanted(entry) for entry in kept], came)}
    taken = set(became.values())
    changes = [Change(entry, became.get(entry)) for entry in gone]
    return changes + [Change(None, entry) for entry in came if entry not in taken]
