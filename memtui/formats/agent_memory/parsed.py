"""The parsed store that `apply` and `serve` use, and the cache that makes the next parse quicker."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING

from memtui.formats.agent_memory.entries import ParsedEntries

if TYPE_CHECKING:
    from memtui.formats.agent_memory.rank import RecallIndex
    from memtui.formats.agent_memory.vectors import Space, StoredVectors


class ParseCache:
    """The last parse of one store. Its entries and vectors only save time, and are checked before reuse."""

    def __init__(self) -> None:
        self.reading: ParsedEntries | None = None
        self.vectors: StoredVectors | None = None
        self.was_format_1 = False


class ParsedStore:
    def __init__(self, reading: ParsedEntries, cache: ParseCache):
        self.reading = reading
        self._cache = cache
        self._vectors: StoredVectors | None = None

    @cached_property
    def index(self) -> RecallIndex:
        from memtui.formats.agent_memory.rank import RecallIndex

        return RecallIndex(self.reading.document)

    def vectors(self, space: Space) -> StoredVectors:
        from memtui.formats.agent_memory.vectors import StoredVectors

        vectors = self._vectors
        if vectors is None or vectors.space != space:
            vectors = StoredVectors(self.reading.document, space, self._cache.vectors)
            self._vectors = self._cache.vectors = vectors
        return vectors
