"""Edits tried out in memory, and checked, before anything is written."""

from __future__ import annotations

from collections.abc import Container, Sequence
from typing import NamedTuple

from memtui.disk import limits
from memtui.errors import Refused, Unreadable
from memtui.model import Add, Edit, Entry, Pin, Restore, Update
from memtui.stores.base import Image, Snapshot, Store
from memtui.stores.match import pair_up

_TWINS_TRIED = 20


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

    twins = _twins(old, new, aimed)
    gone = [entry for entry in old.with_structure if entry not in twins]
    unchanged = set(twins.values())
    came = [entry for entry in new.with_structure if entry not in unchanged]
    # A line that was only moved keeps its fingerprint, but undo has to know where it stood.
    placed = (entry for entry, edit in aimed.items() if entry.is_markdown and isinstance(edit, Pin | Restore))
    moved = [
        Change(entry, twins[entry])
        for target in placed
        for entry in (*target.governors, target)
        if entry in twins and twins[entry].raw != entry.raw
        if entry is target or twins[entry].raw["previous"] != entry.raw["previous"]
    ]
    if any(isinstance(edit, Pin) for edit in edits):  # And that a blank line was put after it.
        spaced = (pair for pair in twins.items() if pair[0].is_markdown and "gaps" in pair[0].raw)
        moved += (Change(was, now) for was, now in spaced if now.raw["gaps"][0] and not was.raw["gaps"][0])
    return list(dict.fromkeys(moved)) + _pair_changes(gone, came, aimed)


def _twins(old: Snapshot, new: Snapshot, aimed: Container[Entry]) -> dict[Entry, Entry]:
    """Map each entry to the one that has its content and context now, if there is one."""
    arrived: dict[tuple[str, tuple[str, ...]], list[Entry]] = {}
    for entry in reversed(new.with_structure):
        arrived.setdefault((entry.fingerprint, entry.context), []).append(entry)
    twins: dict[Entry, Entry] = {}
    # Of identical entries, the ones aimed at are the ones that changed.
    for entry in sorted(old.entries, key=aimed.__contains__):
        if found := arrived.get((entry.fingerprint, entry.context)):
            twins[entry] = found.pop()
    # Of identical headings, each is the one that the same untouched lines stand under.
    above = {
        was: now
        for entry, twin in twins.items()
        if entry.governors and entry not in aimed
        for was, now in zip(entry.governors, twin.governors, strict=False)
    }
    for entry in sorted(old.structure, key=lambda entry: (entry not in above, entry in aimed)):
        if found := arrived.get((entry.fingerprint, entry.context)):
            nearest = found[: -_TWINS_TRIED - 1 : -1]
            twins[entry] = max(
                nearest,
                key=lambda twin: (twin is above.get(entry), twin.raw["previous"] == entry.raw["previous"]),
            )
            found.remove(twins[entry])
    return twins


def _pair_changes(gone: list[Entry], came: list[Entry], aimed: dict[Entry, Edit]) -> list[Change]:
    def wanted(entry: Entry) -> Entry:
        edit = aimed.get(entry)
        if isinstance(edit, Restore):
            return edit.old
        return Entry(edit.text) if isinstance(edit, Update) and edit.text is not None else entry

    kept = [entry for entry in gone if entry not in aimed or isinstance(aimed[entry], Update | Restore | Pin)]
    became = {kept[i]: came[j] for i, j in pair_up([wanted(entry) for entry in kept], came)}
    # A line that a pin moves may have had its governing words written into it.
    for entry in kept:
        if entry not in became and isinstance(aimed.get(entry), Pin):
            longer = (other for other in came if other.text.endswith(entry.text))
            if found := next((other for other in longer if other not in became.values()), None):
                became[entry] = found
    taken = set(became.values())
    changes = [Change(entry, became.get(entry)) for entry in gone]
    return changes + [Change(None, entry) for entry in came if entry not in taken]
