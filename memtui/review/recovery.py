"""Bringing a recorded action into effect when its write was cut short, or an owner wrote over it."""

from __future__ import annotations

import os
import time
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress

from memtui.errors import Refused, Unreadable
from memtui.model import Delete, Edit, Restore
from memtui.review.journal import EntryChange, Erasure, Record, StoreRecord
from memtui.review.patch import Patch, checksum
from memtui.review.plan import check_inside, check_spares_others, counterpart
from memtui.stores import limits
from memtui.stores.base import Image, Snapshot
from memtui.stores.database import is_row
from memtui.stores.draft import parse, try_edits
from memtui.stores.files import read_file
from memtui.stores.reader import Reader
from memtui.stores.writing import differences, remove_leftovers, rescue_displaced, write_parts

Contents = dict[str, bytes | None]


def resume(record: Record) -> bool:
    """Complete an action of which some part reached a store. False if none did."""
    for part in record.stores:
        _clear_up(part)
    contents = [_contents(part) for part in record.stores]
    signs = {sign for part, held in zip(record.stores, contents, strict=True) for sign in _signs(part, held)}
    if signs == {False}:
        return False
    changes: dict[str, tuple[bytes | None, bytes | None]] = {}
    for part, held in zip(record.stores, contents, strict=True):
        changes |= _what_remains(part, held, record.erasure)
    write_parts(changes, record.modes)
    return True


def reassert(part: StoreRecord, erasure: Erasure | None) -> bool:
    """Make a finished change again. False if it is still in effect."""
    if all(checksum(data) == patch.after for patch, data in _with_contents(part, _contents(part))):
        return False
    current = Reader(part.store).read()
    changes = differences(current.image, _completed(part, current, erasure).image) if current.image else {}
    check_inside(part.store, changes)
    write_parts(changes)
    return bool(changes)


def _clear_up(part: StoreRecord) -> None:
    check_inside(part.store, (patch.part for patch in part.patches))
    files = [(patch, data) for patch, data in _with_contents(part, _contents(part)) if not is_row(patch.part)]
    for patch, data in files:
        if checksum(data) == patch.after:
            rescue_displaced(patch.part, patch.reversed().applied_to(data))
    for folder in {os.path.dirname(os.path.realpath(patch.part)) for patch, _ in files}:
        remove_leftovers(folder)


def _contents(part: StoreRecord) -> Contents:
    names = [patch.part for patch in part.patches]
    rows = part.store.read() if any(map(is_row, names)) else {}
    return {name: rows.get(name) if is_row(name) else read_file(name, limits.STORE_BYTES) for name in names}


def _with_contents(part: StoreRecord, contents: Contents) -> list[tuple[Patch, bytes | None]]:
    return [(patch, contents[patch.part]) for patch in part.patches]


def _signs(part: StoreRecord, contents: Contents) -> set[bool]:
    """True if something shows that the action was made, and False if something shows that it was not."""
    signs = {
        {patch.before: False, patch.after: True}.get(checksum(data))
        for patch, data in _with_contents(part, contents)
    }
    if None in signs and (snapshot := Reader(part.store).read()).image:
        copies = Counter(entry.fingerprint for entry in snapshot.entries)
        signs |= {_was_made(snapshot, copies, change) for change in _substance(part)}
    return {sign for sign in signs if sign is not None}


def _was_made(snapshot: Snapshot, copies: Counter[str], change: EntryChange) -> bool | None:
    """None if the entry has been rewritten since, so that there is no telling."""
    before, after, _ = change
    if _is_still_there(snapshot, copies, change):
        return False
    if after:
        return bool(counterpart(snapshot, after)) or (None if before else False)
    return not (before and snapshot.abilities.own_ids and before.key in snapshot.by_key)


def _is_still_there(snapshot: Snapshot, copies: Counter[str], change: EntryChange) -> bool:
    before = change.before
    if not before or not counterpart(snapshot, before):
        return False
    return snapshot.abilities.own_ids or copies[before.fingerprint] > change.twins_left


def _substance(part: StoreRecord) -> list[EntryChange]:
    return [change for change in part.changes if not all(entry.scaffold for entry in change[:2] if entry)]


def _what_remains(
    part: StoreRecord, contents: Contents, erasure: Erasure | None
) -> dict[str, tuple[bytes | None, bytes | None]]:
    forward: Contents = {}
    backward: Contents = {}
    for patch, data in _with_contents(part, contents):
        if (now := checksum(data)) == patch.before:
            forward[patch.part] = patch.applied_to(data)
        elif now == patch.after:
            backward[patch.part] = patch.reversed().applied_to(data)
    remains = {name: (contents[name], data) for name, data in forward.items()}
    if len(forward) + len(backward) == len(part.patches):
        return remains
    current = Reader(part.store).read()
    if not current.image:  # Someone has deleted the store, and it stays deleted.
        return {}
    sides = [{name: side[name] for name in side if name not in part.copies} for side in (forward, backward)]
    image = _best_completion(part, [_overlaid(current.image, side) for side in sides], erasure)
    changes = {name: remains[name] for name in part.copies if name in remains}
    changes |= differences(current.image, image)
    check_inside(part.store, changes)
    return changes


def _overlaid(image: Image, contents: Contents) -> Image:
    return {name: data for name, data in {**image, **contents}.items() if data is not None}


def _best_completion(part: StoreRecord, images: Sequence[Image], erasure: Erasure | None) -> Image:
    """An owner has written to one of several files, and may have started from its old or its new bytes.

    So try the other files both ways. The wrong way leaves a change unmade, or a piece of an entry behind.
    """
    results: list[Snapshot] = []
    for image in images[: 1 + (images[0] != images[1])]:
        try:
            results.append(_completed(part, parse(part.store, image), erasure))
        except (Refused, Unreadable):
            if not results and image == images[-1]:
                raise

    def flaws(snapshot: Snapshot) -> tuple[int, int, int]:
        copies = Counter(entry.fingerprint for entry in snapshot.entries)
        unmade = sum(not _was_made(snapshot, copies, change) for change in _substance(part))
        return unmade, len(snapshot.entries), sum(len(entry.notes) for entry in snapshot.entries)

    return min(results, key=flaws).image


def _completed(part: StoreRecord, snapshot: Snapshot, erasure: Erasure | None) -> Snapshot:
    if edits := _missing_edits(snapshot, _substance(part)):
        snapshot, changes = try_edits(part.store, snapshot, edits, time.time())
        check_spares_others(part.store, edits, changes)
    if erasure and erasure.replacements:
        with suppress(Unreadable):
            snapshot = parse(part.store, part.store.scrub(snapshot, erasure.replacements))
    return snapshot


def _missing_edits(snapshot: Snapshot, changes: Sequence[EntryChange]) -> list[Edit]:
    """The edits that would put these changes into effect. An entry that has moved on since is left."""
    own_ids = snapshot.abilities.own_ids
    copies = Counter(entry.fingerprint for entry in snapshot.entries)
    edits: list[Edit] = []
    taken = set()
    for change in changes:
        before, after, _ = change
        if before:
            current = counterpart(snapshot, before)
            if current and current not in taken and _is_still_there(snapshot, copies, change):
                taken.add(current)
                edits.append(Restore(after, current) if after else Delete(current))
        elif after and not copies[after.fingerprint] and not (own_ids and after.key in snapshot.by_key):
            edits.append(Restore(after))
    return edits
