"""An action worked out in memory, against the stores as they are under their owners' locks."""

from __future__ import annotations

import time
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import partial
from pathlib import Path

from memtui.disk.database import file_of
from memtui.disk.write import RowWriters, differences, link_of, mode_of
from memtui.errors import Refused
from memtui.formats.codex.layout import check_keeps_layout
from memtui.ledger.journal import EntryChange, Erasure, StoreRecord
from memtui.ledger.marks import Address, Mark
from memtui.ledger.patch import Patch
from memtui.model import Edit, Entry
from memtui.stores.base import Image, Snapshot, Store
from memtui.stores.draft import Change, compare, parse, target_of, try_edits
from memtui.stores.match import pair_up
from memtui.stores.reader import Reader


class MovedOn(Refused):
    """The entry changed after the user saw it. `current` is what it is now, or None if it is gone."""

    def __init__(self, name: str, seen: Entry, current: Entry | None):
        happened = "was changed by someone else" if current else "is no longer in the store"
        super().__init__(f"{name} {happened}, so nothing was written")
        self.seen = seen
        self.current = current


def counterpart(snapshot: Snapshot, entry: Entry) -> Entry | None:
    """Find `entry`, with the same content, in another snapshot of its store."""
    found = snapshot.by_key.get(entry.key)
    if found and found.fingerprint == entry.fingerprint and found.context == entry.context:
        return found
    if snapshot.abilities.own_ids and (found or not entry.born):
        return None
    # It has no id of its own, or was restored under a fresh one.
    same = (other for other in snapshot.with_structure if other.fingerprint == entry.fingerprint)
    alike = sorted(same, key=lambda other: other.context != entry.context)
    return next((other for other in alike if other.born == entry.born), None)


def is_still_there(snapshot: Snapshot, copies: Counter[str], change: EntryChange) -> bool:
    """Whether the store still has the entry that a change removed, not counting identical ones it left."""
    before = change.before
    if not before or not (found := counterpart(snapshot, before)):
        return False
    itself = snapshot.abilities.own_ids and found.key == before.key
    return itself or copies[before.fingerprint] > change.twins_left


def check_inside(store: Store, parts: Iterable[str]) -> None:
    """Refuse a write that would follow a link out of the project, or switch Codex's memories."""
    for path in {str(store.path), *map(file_of, parts)}:
        check_keeps_layout(path)
        if not store.may_follow(Path(path)):
            raise Refused(f"{path}: is a link out of the project, so nothing was changed")


def row_writers(parts: Iterable[StoreRecord], force: bool = False) -> RowWriters:
    return {
        file_of(patch.part): partial(part.store.write_rows, force=force)
        for part in parts
        for patch in part.patches
    }


def check_spares_others(store: Store, edits: Sequence[Edit], changes: Iterable[Change]) -> None:
    """Refuse edits from undo or recovery that would also remove an entry written since."""
    meant = {target_of(edit) for edit in edits}
    for before, after in changes:
        if before and not after and before not in meant and not before.scaffold:
            raise Refused(f"{store.path}: that would also remove {before.id}, which was written since")


class Draft:
    """The planned changes to one store, held in memory."""

    def __init__(self, reader: Reader, damaged: bool = False) -> None:
        self.reader = reader
        self.store = reader.store
        self.original = self.store.read() if damaged else reader.read().image
        self.image = self.original
        self._snapshot = self._first = None if damaged else reader.snapshot
        self._present: dict[str, Change] = {}
        self._gone: list[Entry] = []
        self.copies: dict[str, bytes] = {}
        """Written beside the store: the copy of a damaged file."""
        self.modes: dict[str, int | None] = {}
        """For files that this draft creates."""

    @property
    def snapshot(self) -> Snapshot:
        if self._snapshot is None:
            self._snapshot = parse(self.store, self.image)
        return self._snapshot

    def find(self, entry: Entry, name: str) -> Entry:
        """Return this store's copy of an entry that the user saw, or raise `MovedOn`."""
        if found := counterpart(self.snapshot, entry):
            return found
        current = self.snapshot.by_key.get(entry.key)
        if not self.snapshot.abilities.own_ids:
            current = next(
                (self.snapshot.entries[i] for _, i in pair_up([entry], self.snapshot.entries)), None
            )
        raise MovedOn(name, entry, current)

    def edit(self, edits: Sequence[Edit]) -> list[Change]:
        if not edits:
            return []
        self._snapshot, changes = try_edits(self.store, self.snapshot, edits, time.time())
        self.image = self._snapshot.image
        self._accumulate(changes)
        return changes

    def replace(self, image: Image) -> None:
        """Replace the whole image, with old bytes, a repair or a scrubbed copy."""
        earlier = self._snapshot
        if earlier and earlier.read_only:
            raise Refused(f"{self.store.path} is read-only: {earlier.read_only}")
        if image != self.image:
            self.image, self._snapshot = image, None
            if earlier:
                self._accumulate(compare(earlier, self.snapshot))

    def _accumulate(self, changes: Iterable[Change]) -> None:
        """Fold one step's changes into the net changes of all steps."""
        earlier, self._present = self._present, {}
        for before, after in changes:
            first = earlier.pop(before.key).before if before and before.key in earlier else before
            if first and first.is_markdown and self._first:  # Undo needs the neighbours that it had at first.
                first = counterpart(self._first, first) or first
            if after:
                self._present[after.key] = Change(first, after)
            elif first:
                self._gone.append(first)
        self._present = earlier | self._present

    @property
    def changes(self) -> list[Change]:
        return [*self._present.values(), *(Change(entry, None) for entry in self._gone)]

    @property
    def parts(self) -> dict[str, tuple[bytes | None, bytes | None]]:
        return dict(differences(self.original, self.image | self.copies))

    def _mode(self, part: str, old: bytes | None, new: bytes | None) -> int | None:
        if new is None:
            return mode_of(part)
        return self.modes.get(part) or (self.store.mode_of_new(new) if old is None else None)

    def record(self) -> StoreRecord:
        left = Counter(entry.fingerprint for entry in self.snapshot.with_structure)
        return StoreRecord(
            self.store,
            [EntryChange(old, new, left[old.fingerprint] if old else 0) for old, new in self.changes],
            [
                Patch.between(part, old, new, self._mode(part, old, new))._replace(
                    link=link_of(part) if new is None else None
                )
                for part, (old, new) in self.parts.items()
            ],
            list(self.copies),
        )


class Plan:
    """All that one action will write, as a draft for each store and the marks to set."""

    def __init__(self, drafts: Iterable[Draft]) -> None:
        self.drafts = {draft.store.identity: draft for draft in drafts}
        self.marks: dict[Address, Mark | None] = {}
        self.summary = ""
        self.erasure: Erasure | None = None
