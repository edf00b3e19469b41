"""Finishing a journalled action whose write was cut short, or that an owner wrote over."""

from __future__ import annotations

import os
import time
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress

from memtui.disk import limits
from memtui.disk.database import is_row
from memtui.disk.files import read_file
from memtui.disk.write import PartChanges, differences, remove_leftovers, rescue_displaced, write_parts
from memtui.errors import Refused, Unreadable
from memtui.ledger.journal import ActionRecord, EntryChange, Erasure, StoreRecord
from memtui.ledger.patch import Patch, checksum
from memtui.ledger.plan import check_inside, check_spares_others, counterpart, is_still_there, row_writers
from memtui.model import Delete, Edit, Entry, Restore
from memtui.stores.base import Image, Snapshot
from memtui.stores.draft import parse, try_edits
from memtui.stores.reader import Reader

Contents = dict[str, bytes | None]


def resume(record: ActionRecord) -> bool:
    """Complete an action of which some part reached a store. False if none did."""
    for part in record.stores:
        _clean_temporary_files(part)
    contents = [_contents(part) for part in record.stores]
    evidence = {
        sign for part, held in zip(record.stores, contents, strict=True) for sign in _evidence(part, held)
    }
    if evidence == {False}:
        return False
    changes: dict[str, tuple[bytes | None, bytes | None]] = {}
    for part, held in zip(record.stores, contents, strict=True):
        changes |= _what_remains(part, held, record.erasure)
    write_parts(changes, record.modes, row_writers(record.stores))
    return True


def reassert(part: StoreRecord, erasure: Erasure | None) -> bool:
    """Make a finished change again. False if it is still in effect."""
    if all(checksum(data) == patch.after for patch, data in _with_contents(part, _contents(part))):
        return False
    current = Reader(part.store).read()
    changes = differences(current.image, _completed(part, current, erasure).image) if current.image else {}
    check_inside(part.store, changes)
    write_parts(changes, writers=row_writers([part]))
    return bool(changes)


def _clean_temporary_files(part: StoreRecord) -> None:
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


def _evidence(part: StoreRecord, contents: Contents) -> set[bool]:
    """Gather the evidence on whether the action was written. Each True is for, and each False against."""
    evidence = {
        {patch.before: False, patch.after: True}.get(checksum(data))
        for patch, data in _with_contents(part, contents)
    }
    if None in evidence and all(map(_only_moves, _real_changes(part))):
        evidence.update(patch.shows_in(data or b"") for patch, data in _with_contents(part, contents))
    elif None in evidence and (snapshot := Reader(part.store).read()).image:
        evidence.update(_verdicts(part, snapshot))
        evidence.update(True for change in _real_changes(part) if _half_written(part, snapshot, change))
        # An entry can lie in two files. If the unwritten ones are all that it lacks, it was half made.
        if forward := _sides(part, contents)[0]:
            with suppress(Unreadable):
                verdicts = _verdicts(part, parse(part.store, _overlaid(part, snapshot.image, forward)))
                evidence.add((bool(verdicts) and all(verdicts)) or None)
    return {sign for sign in evidence if sign is not None}


def _only_moves(change: EntryChange) -> bool:
    """Such an entry reads the same before and after, so only the bytes can tell."""
    before, after, _ = change
    return bool(before and after and before.fingerprint == after.fingerprint)


def _verdicts(part: StoreRecord, snapshot: Snapshot) -> list[bool | None]:
    copies = Counter(entry.fingerprint for entry in snapshot.entries)
    return [_was_made(snapshot, copies, change) for change in _real_changes(part)]


def _was_made(snapshot: Snapshot, copies: Counter[str], change: EntryChange) -> bool | None:
    """Whether the snapshot shows the change. None if the entry has been rewritten since."""
    before, after, _ = change
    if is_still_there(snapshot, copies, change):
        return False
    if after:
        return bool(counterpart(snapshot, after)) or (None if before else False)
    return None if before and snapshot.abilities.own_ids and before.key in snapshot.by_key else True


def _half_written(part: StoreRecord, snapshot: Snapshot, change: EntryChange) -> Entry | None:
    """Return the entry if it spans several files and is part old, part new, with no agent's text in it."""
    sides = change.versions
    current = snapshot.by_key.get(sides[0].key) if snapshot.abilities.own_ids else None
    if not current or len(part.patches) < 2 or any(current.fingerprint == side.fingerprint for side in sides):
        return None
    ours = {text for side in sides for text in side.readable()}
    return current if ours.issuperset(current.readable()) else None


def _real_changes(part: StoreRecord) -> list[EntryChange]:
    """List the changes, leaving out those that touch only scaffolding."""
    return [change for change in part.changes if not all(entry.scaffold for entry in change.versions)]


def _sides(part: StoreRecord, contents: Contents) -> tuple[Contents, Contents]:
    """Return the new bytes of the parts that are still old, and the old bytes of those that are new."""
    forward: Contents = {}
    backward: Contents = {}
    for patch, data in _with_contents(part, contents):
        if (now := checksum(data)) == patch.before:
            forward[patch.part] = patch.applied_to(data)
        elif now == patch.after:
            backward[patch.part] = patch.reversed().applied_to(data)
    return forward, backward


def _what_remains(part: StoreRecord, contents: Contents, erasure: Erasure | None) -> PartChanges:
    forward, backward = _sides(part, contents)
    remains = {name: (contents[name], data) for name, data in forward.items()}
    if len(forward) + len(backward) == len(part.patches):
        return remains
    changes = {name: remains[name] for name in part.copies if name in remains}
    if image := Reader(part.store).read().image:  # A store that someone has deleted stays deleted.
        ways = [_overlaid(part, image, side) for side in (forward, backward)]
        changes |= differences(image, _best_completion(part, ways, erasure))
        check_inside(part.store, changes)
    return changes


def _overlaid(part: StoreRecord, image: Image, contents: Contents) -> Image:
    whole = {**image, **contents}
    return {name: data for name, data in whole.items() if data is not None and name not in part.copies}


def _best_completion(part: StoreRecord, images: Sequence[Image], erasure: Erasure | None) -> Image:
    """Complete the action from each of `images`, and return the result with the fewest flaws.

    An owner that wrote one of several files may have started from its old or its new bytes, so both are
    tried. The wrong one leaves a change unmade, or part of an entry behind.
    """
    results: list[Snapshot] = []
    for image in images[: 1 + (images[0] != images[1])]:
        try:
            results.append(_completed(part, parse(part.store, image), erasure))
        except (Refused, Unreadable):
            if not results and image == images[-1]:
                raise

    def flaws(snapshot: Snapshot) -> tuple[int, int, int]:
        unmade = sum(not verdict for verdict in _verdicts(part, snapshot))
        return unmade, len(snapshot.entries), sum(len(entry.advice) for entry in snapshot.entries)

    return min(results, key=flaws).image


def _completed(part: StoreRecord, snapshot: Snapshot, erasure: Erasure | None) -> Snapshot:
    if edits := _missing_edits(part, snapshot):
        snapshot, changes = try_edits(part.store, snapshot, edits, time.time())
        check_spares_others(part.store, edits, changes)
    if erasure and erasure.replacements:
        with suppress(Unreadable):
            snapshot = parse(part.store, part.store.scrub(snapshot, erasure.replacements))
    return snapshot


def _missing_edits(part: StoreRecord, snapshot: Snapshot) -> list[Edit]:
    """List the edits that would put these changes into effect, skipping entries changed since."""
    own_ids = snapshot.abilities.own_ids
    copies = Counter(entry.fingerprint for entry in snapshot.entries)
    edits: list[Edit] = []
    taken = set()
    for change in _real_changes(part):
        before, after, _ = change
        if half_written := _half_written(part, snapshot, change):
            edits.append(Restore(after, half_written) if after else Delete(half_written))
        elif before:
            current = counterpart(snapshot, before)
            if current and current not in taken and is_still_there(snapshot, copies, change):
                taken.add(current)
                edits.append(Restore(after, current) if after else Delete(current))
        elif after and not copies[after.fingerprint] and not (own_ids and after.key in snapshot.by_key):
            edits.append(Restore(after))
    return edits
