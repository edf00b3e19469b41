"""Following a store that its owner may be writing this very moment."""

from __future__ import annotations

import os
import time
from contextlib import suppress

from memtui.errors import Unreadable
from memtui.stores.base import Image, Snapshot, Store
from memtui.stores.draft import parse

PATIENCE = 2.0
"""Seconds for which a broken, emptied or shortened file may still be a write in progress."""
_QUIET = 0.05
_CLOCK_TICK = 2.1  # The coarsest file times, as on FAT and some network mounts.

Stamp = tuple[str, int, int, int, int]


def stamps(store: Store) -> list[Stamp]:
    """What the file system tells of the store. ctime gives away a rewrite that kept size and mtime."""
    found = []
    with suppress(Unreadable):
        for path in store.watched():
            with suppress(OSError):
                status = os.stat(path)
                found.append(
                    (str(path), status.st_ctime_ns, status.st_mtime_ns, status.st_size, status.st_ino)
                )
    return found


def _age(found: list[Stamp]) -> float:
    return time.time() - max(stamp[1] for stamp in found) / 1e9 if found else 0.0


class Reader:
    def __init__(self, store: Store) -> None:
        self.store = store
        self.snapshot: Snapshot | None = None
        """The last good reading. It stays while the store is unreadable."""
        self.error: Unreadable | None = None
        self._stamps: list[Stamp] | None = None
        self._read_again_at: float | None = None
        self._revalidated_at = time.monotonic()

    def poll(self) -> bool:
        """Read the store if it may have changed. True if it has."""
        now = time.monotonic()
        if now - self._revalidated_at > _CLOCK_TICK:
            self._revalidate()
        due = self._read_again_at is not None and now > self._read_again_at
        if not due and stamps(self.store) == self._stamps:
            return False
        before = self.snapshot, str(self.error)
        with suppress(Unreadable):
            self.read()
        return (self.snapshot, str(self.error)) != before

    def read(self) -> Snapshot:
        """The store as it is now."""
        try:
            self.snapshot, self.error = self._read_settled(), None
        except Unreadable as error:
            self.error = error
            raise
        return self.snapshot

    def adopt(self, snapshot: Snapshot) -> None:
        """Take what memtui has just written as read, so that it is not parsed twice."""
        self.snapshot, self.error, self._stamps = snapshot, None, None

    def _revalidate(self) -> None:
        """Network mounts answer `stat` from a cache, but ask the server when a file is opened."""
        self._revalidated_at = time.monotonic()
        for path, *_ in self._stamps or ():
            with suppress(OSError):
                if os.path.isfile(path):
                    os.close(os.open(path, os.O_RDONLY | os.O_NONBLOCK))

    def _read_settled(self) -> Snapshot:
        deadline = time.monotonic() + PATIENCE
        while True:
            seen = stamps(self.store)
            earlier, self._stamps = self._stamps or seen, seen
            # A second write within one tick of the file clock leaves the stamps as they are.
            recent = bool(seen) and _age(seen) < _CLOCK_TICK
            self._read_again_at = time.monotonic() + _CLOCK_TICK if recent else None
            image = self.store.read()
            # An owner's settings, such as its limits, are watched but are no part of the image.
            settings_changed = any(stamp[0] not in image for stamp in set(seen) - set(earlier))
            if self.snapshot and image == self.snapshot.image and not settings_changed:
                return self.snapshot
            try:
                snapshot = parse(self.store, image)
            except Unreadable:
                if self._changes_within(PATIENCE, seen, deadline):
                    continue
                raise
            if not self._changes_within(self._doubt(snapshot), seen, deadline):
                return snapshot

    def _doubt(self, snapshot: Snapshot) -> float:
        """For how long the files must lie still before this reading is believed."""
        image: Image = snapshot.image
        earlier = self.snapshot.image if self.snapshot else {}
        if not image:
            return PATIENCE if earlier else 0.0
        if not self.store.owner_writes_in_place or (snapshot.abilities.own_ids and len(image) == 1):
            return 0.0  # Whole, or it would not have parsed.
        cut_short = any(
            len(data) < len(earlier[part]) and earlier[part].startswith(data) if part in earlier else not data
            for part, data in image.items()
        )
        return PATIENCE if cut_short else _QUIET

    def _changes_within(self, seconds: float, seen: list[Stamp], deadline: float) -> bool:
        until = min(time.monotonic() + seconds - max(_age(seen), 0.0), deadline)
        while seconds and time.monotonic() < deadline:
            if stamps(self.store) != seen:
                return True
            if time.monotonic() >= until:
                break
            time.sleep(0.01)
        return False
