"""What a snapshot keeps for `apply` and `serve`, and what one snapshot hands on to the next."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING

from memtui.formats.agent_memory.entries import Reading

if TYPE_CHECKING:
    from memtui.formats.agent_memory.rank import Index
    from memtui.formats.agent_memory.vectors import Space, Vectors


class Carried:
    """The latest work on one store. The reading and vectors only save time, and are checked before use."""

    def __init__(self) -> None:
        self.reading: Reading | None = None
        self.vectors: Vectors | None = None
        self.was_format_1 = False


class Native:
    def __init__(self, reading: Reading, carried: Carried):
        self.reading = reading
        self._carried = carried
        self._vectors: Vectors | None = None

    @cached_property
    def index(self) -> Index:
        from memtui.formats.agent_memory.rank import Index

        return Index(self.reading.document)

    def vectors(self, space: Space) -> Vectors:
        from memtui.formats.agent_memory.vectors import Vectors

        vectors = self._vectors
        if vectors is None or vectors.space != space:
            vectors = Vectors(self.reading.document, space, self._carried.vectors)
            self._vectors = self._carried.vectors = vectors
        return vectors
