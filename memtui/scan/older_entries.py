"""Lets the first frame leave out the older entries of a large store, which are opened right after it.

Nothing may be shown before the secrets of every entry are known, as their copies have to be masked. So older
entries are left out only if their bytes are the very ones in which an earlier run found no secret.
"""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from zlib import crc32

from memtui.detectors import secrets
from memtui.errors import Unreadable
from memtui.model import digest
from memtui.scan.findings_cache import FindingsCache
from memtui.scan.flag_scan import FlagScan
from memtui.stores.base import Snapshot, Store
from memtui.stores.draft import parse
from memtui.workspace.open_store import OpenStore

_LARGE_BYTES = 1_000_000
_NEWEST = 100
_VERSION = f"older entries {secrets.VERSION}"
_CHUNK = 1 << 16


class OlderEntries:
    def __init__(self, cache: FindingsCache, flags: FlagScan) -> None:
        self._cache, self._flags = cache, flags
        self._noted: dict[str, Snapshot] = {}

    def note(self, open_stores: Sequence[OpenStore]) -> None:
        """Keep, for each large store, where its older entries are and the checksum up to their end."""
        for open_store in open_stores:
            store, snapshot = open_store.store, open_store.snapshot
            data = snapshot.image.get(str(store.path), b"")
            is_noted = open_store.is_partial or self._noted.get(open_store.identity) is snapshot
            if len(data) < _LARGE_BYTES or is_noted:
                continue
            self._noted[open_store.identity] = snapshot
            if older := store.older_bytes(snapshot, _NEWEST):
                noted = [older.start, older.stop, crc32(memoryview(data)[: older.stop])]
                has_secrets = self._flags.known_secrets(open_stores).secrets
                self._cache.put(_VERSION, {_key_of(store): [] if has_secrets else noted})

    def snapshot_without(self, store: Store) -> Snapshot | None:
        """Return the store's newest entries, or None if it has to be read whole."""
        with suppress(OSError, Unreadable):
            is_large = store.path.is_file() and _LARGE_BYTES <= store.path.stat().st_size <= store.file_limit
            if is_large and store.may_follow(store.path):
                noted = self._cache.get(_VERSION, [key := _key_of(store)]).get(key)
                if noted and (data := _bytes_without(store, *noted)):
                    # On a copy, because a store carries state from one reading to the next.
                    return parse(replace(store), {str(store.path): data})
        return None


def _key_of(store: Store) -> str:
    return digest(f"older entries of {store.identity}")


def _bytes_without(store: Store, start: int, stop: int, checksum: int) -> bytes | None:
    with store.path.open("rb") as file:
        head = file.read(start)
        found = crc32(head)
        for at in range(start, stop, _CHUNK):  # Reading it whole would take twice as long.
            found = crc32(file.read(min(_CHUNK, stop - at)), found)
        return head + file.read(store.file_limit) if found == checksum else None
