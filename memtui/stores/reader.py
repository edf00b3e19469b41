"""Reads a store and watches it for changes, though its owner may be writing it at that moment."""

from __future__ import annotations

import os
import time
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from memtui.errors import Unreadable
from memtui.stores.base import UNCHANGED_FILES, Image, Snapshot, Store
from memtui.stores.draft import parse

PATIENCE = 2.0
"""Seconds for which a broken, emptied or shortened file may still be a write in progress."""
_QUIET = 0.05
_RECHECK = 0.005
_MANY_FILES = 10
_CLOCK_TICK = 2.1  # The coarsest file times, as on FAT and some network mounts.


class Stamp(NamedTuple):
    path: str
    ctime_ns: int
    mtime_ns: int
    size: int
    inode: int


def stamps(store: Store) -> list[Stamp]:
    """Return the times, size and inode of each watched file. ctime shows a rewrite that kept mtime."""
    found = []
    with suppress(Unreadable):
        for path in map(str, store.watched()):
            try:
                status = os.stat(path)
            except OSError:
                continue
            # Made without the constructor, which would cost as much as the system call.
            values = path, status.st_ctime_ns, status.st_mtime_ns, status.st_size, status.st_ino
            found.append(tuple.__new__(Stamp, values))
    return found


def _age(found: list[Stamp]) -> float:
    return time.time() - max(stamp.ctime_ns for stamp in found) / 1e9 if found else 0.0


class Reader:
    def __init__(self, store: Store) -> None:
        self.store = store
        self.snapshot: Snapshot | None = None
        """The last snapshot that parsed. It stays while the store is unreadable."""
        self.error: Unreadable | None = None
        self._stamps: list[Stamp] | None = None
        self._settled: dict[Stamp, bytes] = {}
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
        except MemoryError:
            self.error = Unreadable(
                self.store.path, "is too large to read within this process's memory limit"
            )
            raise self.error from None
        self._warn_of_links(self.snapshot)
        return self.snapshot

    def _warn_of_links(self, snapshot: Snapshot) -> None:
        """Warn of links that memtui did not follow, since the agent may follow them."""
        unread = (Path(stamp.path) for stamp in self._stamps or () if stamp.path not in snapshot.image)
        boundary = self.store.boundary  # A settings file outside it is only watched.
        for path in (path for path in unread if boundary and path.is_relative_to(boundary)):
            warning = f"{path} is a link out of the project and was not read; name its target to open it"
            if warning not in snapshot.warnings and not self.store.may_follow(path):
                snapshot.warnings = (*snapshot.warnings, warning)

    def adopt(self, snapshot: Snapshot) -> None:
        """Use the snapshot that memtui has just written, so that it is not parsed twice."""
        self.snapshot, self.error, self._stamps = snapshot, None, None

    def _revalidate(self) -> None:
        """Open each file, which makes a network mount refresh its cached `stat`."""
        self._revalidated_at = time.monotonic()
        for path, *_ in self._stamps if self._stamps and not self._is_on_local_disk else ():
            with suppress(OSError):
                if os.path.isfile(path):
                    os.close(os.open(path, os.O_RDONLY | os.O_NONBLOCK))

    def _read_settled(self) -> Snapshot:
        if not self.store.may_follow(self.store.path):
            raise Unreadable(self.store.path, "is a link out of the project; name its target to open it")
        deadline = time.monotonic() + PATIENCE
        earlier = self._stamps
        while True:
            self._stamps = seen = stamps(self.store)
            # A second write within one tick of the file clock leaves the stamps as they are.
            recent = bool(seen) and _age(seen) < _CLOCK_TICK
            self._read_again_at = time.monotonic() + _CLOCK_TICK if recent else None
            image = self._read_changed(seen)
            # An owner's settings, such as its limits, are watched but are no part of the image.
            settings_changed = any(
                stamp.path not in image and stamp not in (earlier or seen) for stamp in seen
            )
            if self.snapshot and image == self.snapshot.image and not settings_changed:
                return self.snapshot
            finished = self._writers_have_finished(image, seen)
            if finished is False and time.monotonic() < deadline:
                time.sleep(_RECHECK)
                continue
            try:
                snapshot = parse(self.store, image)
            except Unreadable:
                if self._changes_within(PATIENCE, seen, deadline) and time.monotonic() < deadline + PATIENCE:
                    continue
                raise
            settling = self._settling_time(snapshot, finished)
            if not self._changes_within(settling, seen, deadline):
                return snapshot
            # The files keep changing: settle for a snapshot that shows no sign of being cut short.
            if time.monotonic() > deadline + (PATIENCE if settling == PATIENCE else 0):
                return (settling == PATIENCE and self.snapshot) or snapshot

    def _read_changed(self, seen: list[Stamp]) -> Image:
        """Read the store. Of a folder of many files, read again only those whose stamps have changed."""
        if len(seen) < _MANY_FILES or not self._is_on_local_disk:
            return self.store.read()
        # A file written within the last tick of the file clock can change again and keep its stamp.
        settled_before = time.time_ns() - _CLOCK_TICK * 1e9
        unchanged = {stamp.path: data for stamp in seen if (data := self._settled.get(stamp)) is not None}
        earlier = UNCHANGED_FILES.set(unchanged)
        try:
            image = self.store.read()
        finally:
            UNCHANGED_FILES.reset(earlier)
        self._settled = {
            stamp: image[stamp.path]
            for stamp in seen
            if stamp.ctime_ns < settled_before and stamp.path in image
        }
        return image

    @cached_property
    def _is_on_local_disk(self) -> bool:
        from memtui.disk.linux import is_on_local_disk

        return is_on_local_disk(str(self.store.path))

    def _writers_have_finished(self, image: Image, seen: list[Stamp]) -> bool | None:
        """True if `image` was read between two writes, False if during one, None if unknown."""
        since = time.time_ns() - PATIENCE * 1e9
        fresh = [stamp.path for stamp in seen if stamp.ctime_ns > since and stamp.path in image]
        if not fresh or not self.store.owner_writes_in_place:
            return None
        from memtui.disk.linux import is_open_for_writing

        answers = set(map(is_open_for_writing, fresh))
        if True in answers or stamps(self.store) != seen:
            return False
        return None if None in answers else True

    def _settling_time(self, snapshot: Snapshot, finished: bool | None) -> float:
        """Return how many seconds the files must stay unchanged before this snapshot is trusted."""
        image, earlier = snapshot.image, self.snapshot.image if self.snapshot else {}
        if not image:
            return PATIENCE if earlier else 0.0
        if not self.store.owner_writes_in_place:
            return 0.0
        if snapshot.abilities.own_ids and snapshot.entries and len(image) == len(earlier or image) == 1:
            return 0.0  # Such a file would not have parsed if it were cut short.
        cut_short = any(
            len(data) < len(earlier[part]) and earlier[part].startswith(data) if part in earlier else not data
            for part, data in image.items()
        )
        if cut_short or finished is False:
            return PATIENCE
        return 0.0 if finished and earlier.keys() <= image.keys() else _QUIET

    def _changes_within(self, seconds: float, seen: list[Stamp], deadline: float) -> bool:
        until = min(time.monotonic() + seconds - max(_age(seen), 0.0), deadline)
        while seconds:
            if stamps(self.store) != seen:
                return True
            if time.monotonic() >= until:
                break
            time.sleep(_RECHECK)
        return False
