"""agent-memory as one of memtui's stores."""

from __future__ import annotations

import os
import re
import time
from collections.abc import Iterable, Mapping, Sequence
from contextlib import AbstractContextManager
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Self

from memtui.disk import limits
from memtui.disk.files import is_within, peek
from memtui.errors import Refused
from memtui.model import Add, Edit, Entry, Restore
from memtui.stores.base import Duplicate, Image, Snapshot, Store
from memtui.stores.places import Places, repository_root
from memtui.stores.served import Request, Served, Tools

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    from memtui.formats.agent_memory.parsed import ParseCache, ParsedStore

_FOLDER, _FILE = ".agent_memory", "store.json"
_PATH_VARIABLE = "AGENT_MEMORY_PATH"
_OWN_KEYS = (b"format", b"embedder", b"embedding_config", b"dim", b"entries")


def default_path(places: Places) -> Path:
    """The store that agent-memory would use from here, whether or not it exists."""
    root = repository_root(places.cwd)
    return places.from_environment(_PATH_VARIABLE) or (
        root / _FOLDER / _FILE if root else global_path(places)
    )


def global_path(places: Places) -> Path:
    return places.home / _FOLDER / _FILE


class AgentMemory(Store["ParsedStore"]):
    """One store.json. Imports are late, so that discovery loads only this module."""

    ledger_id = "AgentMemory"
    format = "agent-memory"
    owner = "agent-memory"
    file_limit = limits.JSON_BYTES
    owner_locks = True
    entries_travel = True

    @classmethod
    def discover(cls, places: Places) -> Iterable[Self]:
        user, own = global_path(places), places.project / _FOLDER / _FILE
        found = []
        if own != Path(os.path.realpath(places.home), _FOLDER, _FILE) and places.look(own):
            found.append(cls(own, "project", places.project, places.project))
        if places.look(user):
            found.append(cls(user, "user"))
        named = places.from_environment(_PATH_VARIABLE)
        if named and places.look(named):
            # The person chose this file, so a link to it from the project may be followed.
            found = [store for store in found if store.identity != os.path.realpath(named)]
            local = named != user and is_within(named, places.project)
            found.insert(0, cls(named, "project", places.project) if local else cls(named, "user"))
        return found

    @classmethod
    def recognise(cls, path: Path) -> Iterable[Self]:
        if os.path.isdir(path) or (path.name == _FOLDER and not os.path.lexists(path)):
            if path.name == _FOLDER or os.path.lexists(path / _FILE):
                path /= _FILE
            elif path.name != _FILE:
                return []
        elif not _could_be_ours(path):
            return []
        if path.parent.name != _FOLDER:
            return [cls(path)]
        root = path.parent.parent
        return [cls(path, "user") if root == Path(os.path.expanduser("~")) else cls(path, "project", root)]

    @property
    def label(self) -> str:
        usual = self.path.parts[-2:] == (_FOLDER, _FILE)
        return super().label if usual else f"{self.format} ({self.path.parent.name}/{self.path.name})"

    @cached_property
    def _cache(self) -> ParseCache:
        from memtui.formats.agent_memory.parsed import ParseCache

        return ParseCache()

    def parse(self, image: Image) -> Snapshot[ParsedStore]:
        from memtui.formats.agent_memory.snapshots import snapshot_of

        return snapshot_of(self.path, image, self._cache)

    def apply(self, snapshot: Snapshot[ParsedStore], edits: Sequence[Edit], now: float) -> Image:
        from memtui.formats.agent_memory.document import StoreFile
        from memtui.formats.agent_memory.edit import StoreFileEditor
        from memtui.formats.agent_memory.entries import RawEntry
        from memtui.formats.agent_memory.snapshots import duplicate_of

        if not edits:
            return dict(snapshot.image)
        for edit in edits:
            if isinstance(edit, Add) and edit.owner_rules and (twin := duplicate_of(snapshot.parsed, edit)):
                raise Duplicate(twin)
        document = snapshot.parsed.reading.document
        if not snapshot.image and (
            headers := [RawEntry(*edit.old.raw).header for edit in edits if isinstance(edit, Restore)]
        ):
            document = StoreFile.empty(self.path, max(headers, key=lambda header: header.get("format", 1)))
        return {
            str(self.path): StoreFileEditor(document.writable(self.path), snapshot.entries, now).apply(edits)
        }

    def serve(self, snapshot: Snapshot[ParsedStore], request: Request, tools: Tools) -> Served:
        if snapshot.owner_error:
            return Served(budget=request.budget, remark=f"{self.owner} cannot load this store")
        from memtui.formats.agent_memory.serve import serve

        return serve(snapshot.parsed, request, tools)

    def score(
        self, snapshot: Snapshot[ParsedStore], entry: Entry, request: Request, tools: Tools
    ) -> float | None:
        from memtui.formats.agent_memory.serve import score

        return score(snapshot.parsed, entry, request, tools)

    def near_duplicate(self, snapshot: Snapshot[ParsedStore], text: str, tools: Tools) -> Entry | None:
        if snapshot.owner_error or not snapshot.entries:
            return None
        from memtui.formats.agent_memory.serve import near_duplicate

        return near_duplicate(snapshot.parsed, text, tools)

    def lock(self) -> AbstractContextManager[object]:
        from memtui.formats.agent_memory.locks import both_locks

        if not self._stays_inside():
            raise Refused(f"{self.path}: is a link out of the project; name its target to change it")
        return both_locks(self.path)

    def clear_stale_lock(self) -> None:
        from memtui.formats.agent_memory.locks import clear_stale

        if self._stays_inside():
            clear_stale(self.path)

    def _stays_inside(self) -> bool:
        return self.may_follow(self.path) and self.may_follow(self.path.parent)

    def caveat(self, entry: Entry | None) -> str | None:
        reading = self._cache.reading
        if reading is None or reading.document.header.version == 1 or not self._cache.was_format_1:
            return None
        return (
            "now format 2, in which states, handoffs and work logs fade; it needs agent-memory 0.3, "
            "and a running 0.2 would write over this edit"
        )

    def dependants(self, snapshot: Snapshot[ParsedStore], entry: Entry) -> Iterable[Entry]:
        """Return the entries with the same id. They are numbered in order, so a deletion renames them."""
        from memtui.formats.agent_memory.entry_spans import id_of

        name = id_of(entry.place), entry.born
        odd = (other for other in snapshot.entries if other.advice and other is not entry)
        return [other for other in odd if (id_of(other.place), other.born) == name]

    def stored_vectors(self, snapshot: Snapshot[ParsedStore]) -> Mapping[Entry, NDArray[np.float32]]:
        header = snapshot.parsed.reading.document.header
        if not header.is_minilm:
            return {}
        from memtui.formats.agent_memory.schema import MODEL
        from memtui.formats.agent_memory.vectors import Space

        vectors = snapshot.parsed.vectors(Space(header.dim, True, MODEL))
        by_row = vectors.matrix.copy(order="C")
        return {snapshot.entries[row]: by_row[row] for row in vectors.stored_rows()}

    def older_bytes(self, snapshot: Snapshot[ParsedStore], newest: int) -> range | None:
        document = snapshot.parsed.reading.document
        starts = document.items.array.starts
        is_plain = document.saved_as.is_plain_utf8 and len(starts) > newest
        return range(starts[0], starts[-newest]) if is_plain else None

    def repair(self, image: Image) -> Image:
        from memtui.formats.agent_memory.repair import repaired

        snapshot = self.parse(image)
        if snapshot.read_only:
            raise Refused(f"{self.path} is read-only: {snapshot.read_only}")
        return {part: repaired(snapshot.parsed.reading.document, time.time()) for part in image}

    def scrub(self, snapshot: Snapshot[ParsedStore], replacements: Mapping[str, str]) -> Image:
        from memtui.formats.agent_memory.snapshots import with_fresh_vectors

        image = super().scrub(snapshot, replacements)
        before, after = snapshot.parsed.reading.document, self.parse(image).parsed.reading.document
        return {part: with_fresh_vectors(before, after, time.time()) for part in image}


def _could_be_ours(path: Path) -> bool:
    if path.name.lower() == _FILE:
        return True
    start = peek(path).lstrip()
    keys = re.findall(rb'"(\w{1,40})"\s{0,40}:', start)
    if start.startswith(b"{") and b"embedder" in keys and b"dim" in keys:
        return True
    if ".mimi" in path.parts:  # mimi's files, which the registry tries later, can look like this format.
        return False
    return path.suffix.lower() == ".json" and (not keys or (start.startswith(b"{") and keys[0] in _OWN_KEYS))
