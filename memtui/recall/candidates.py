"""The entries that memtui's rules can serve, indexed, and the names that an agent knows them by."""

from __future__ import annotations

import re
from collections import Counter
from functools import cached_property
from typing import TYPE_CHECKING

from memtui.embeddings.text_tools import Meaning
from memtui.ledger.states import Item
from memtui.model import DAY, digest, short_id
from memtui.review.queues import Board

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    from memtui.recall.rank import Index

PASSING_TYPES = ("handoff", "worklog")
_PLAIN_ID = re.compile(r"[\w./:-]{1,40}", re.ASCII)


class Handles:
    """An id as an agent gets it: short, unable to carry a message, and of one store only."""

    def __init__(self, board: Board) -> None:
        ids = (item.id for item in board.living) if len(board.shelves) > 1 else ()
        self._shared = {name for name, count in Counter(ids).items() if count > 1}

    def of(self, item: Item) -> str:
        return self.full(item) if item.id in self._shared else self.bare(item)

    @staticmethod
    def bare(item: Item) -> str:
        name = short_id(item.id)
        return name if _PLAIN_ID.fullmatch(name) else digest(item.id)[:8]

    @classmethod
    def full(cls, item: Item) -> str:
        return f"{cls.bare(item)}@{digest(item.store)[:4]}"


def as_approved(item: Item) -> Item:
    """A changed entry with its approved content. It keeps `before`, to tell it from an untouched one."""
    return item._replace(entry=item.before, state="reviewed") if item.before else item


class Corpus:
    """Of one set of shelves. A row is a place in `items`."""

    def __init__(self, board: Board, reviewed_only: bool, previous: Corpus | None) -> None:
        items = [item for item in board.living if not item.entry.scaffold]
        self.superseded = {row for row, item in enumerate(items) if item.entry.superseded_by}
        self.items = list(map(as_approved, items)) if reviewed_only else items
        self.handles = Handles(board)
        self.pins = [row for row, item in enumerate(self.items) if item.pinned and item.state != "changed"]
        self.has_vectors = False
        self._index: Index | None = None
        self._earlier_index: Index | None = (previous._index or previous._earlier_index) if previous else None

    def index(self, meaning: Meaning) -> Index:
        """Built for the first query, and again once the vectors have arrived."""
        from memtui.recall.rank import Index

        vectors = None if self.has_vectors else meaning.matrix(self._gists)
        if self._index is None or vectors is not None:
            titles = (item.entry.title for item in self.items)
            texts = [
                f"{title}\n{gist}" if title else gist for title, gist in zip(titles, self._gists, strict=True)
            ]
            self._index = Index(texts, vectors, self._index or self._earlier_index)
            self.has_vectors, self._earlier_index = vectors is not None, None
        return self._index

    @cached_property
    def _gists(self) -> list[str]:
        return [item.entry.gist for item in self.items]

    def decays(self, now: float) -> NDArray[np.float32]:
        import numpy as np

        rows, times, half_lives = self._fading
        kept = np.ones(len(self.items), np.float32)
        kept[rows.astype(np.intp)] = np.exp2(-np.maximum(now - times, 0) / half_lives)
        return kept

    @cached_property
    def _fading(self) -> NDArray[np.float64]:
        import numpy as np

        found = [
            (row, entry.time, entry.half_life * DAY)
            for row, item in enumerate(self.items)
            if (entry := item.entry).half_life and entry.time is not None
        ]
        return np.array(found, np.float64).reshape(-1, 3).T

    @cached_property
    def handoffs(self) -> list[int]:
        return self._newest_first(
            [row for row, item in enumerate(self.items) if item.entry.type == "handoff"]
        )

    @cached_property
    def lasting(self) -> list[int]:
        rows = [row for row, item in enumerate(self.items) if item.entry.type not in PASSING_TYPES]
        return self._newest_first(rows)

    def _newest_first(self, rows: list[int]) -> list[int]:
        return sorted(rows, key=lambda row: self.items[row].entry.time or 0.0)[::-1]

    def row_of(self, item: Item) -> int | None:
        return self._rows.get((item.store, item.key))

    @cached_property
    def _rows(self) -> dict[tuple[str, str], int]:
        return {(item.store, item.key): row for row, item in enumerate(self.items)}
