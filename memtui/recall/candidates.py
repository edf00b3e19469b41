"""The entries that memtui's rules can serve, indexed, and the names that an agent knows them by."""

from __future__ import annotations

import re
from collections import Counter
from functools import cached_property
from typing import TYPE_CHECKING

from memtui.embeddings.text_tools import TextTools
from memtui.ledger.entry_ref import EntryRef
from memtui.ledger.states import TrackedEntry
from memtui.model import DAY, Entry, digest, short_id
from memtui.recall.lines import labels_of
from memtui.review.queues import Queues

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    from memtui.recall.rank import RankIndex
    from memtui.recall.section_index import SectionIndex

_LONG_ENTRY = 600
"""Characters: about half of the default budget. A longer entry may be served in part."""
PASSING_TYPES = ("handoff", "worklog")
_PLAIN_ID = re.compile(r"[\w./:-]{1,40}", re.ASCII)


class Handles:
    """Gives each entry the id that an agent sees: short, unique, and unable to carry a message."""

    def __init__(self, queues: Queues) -> None:
        ids = (tracked.id for tracked in queues.living) if len(queues.open_stores) > 1 else ()
        self._shared = {name for name, count in Counter(ids).items() if count > 1}

    def of(self, tracked: TrackedEntry) -> str:
        return self.full(tracked) if tracked.id in self._shared else self.bare(tracked)

    @staticmethod
    def bare(tracked: TrackedEntry) -> str:
        name = short_id(tracked.id)
        return name if _PLAIN_ID.fullmatch(name) else digest(tracked.id)[:8]

    @classmethod
    def full(cls, tracked: TrackedEntry) -> str:
        return f"{cls.bare(tracked)}@{digest(tracked.store)[:4]}"


def as_approved(tracked: TrackedEntry) -> TrackedEntry:
    """Return a changed entry with its approved content. `before` stays set, to mark it as changed."""
    return tracked._replace(entry=tracked.before, state="reviewed") if tracked.before else tracked


class Candidates:
    """The entries of one reading of the open stores. A row is an index into `entries`."""

    def __init__(self, queues: Queues, reviewed_only: bool, previous: Candidates | None) -> None:
        entries = [tracked for tracked in queues.living if not tracked.entry.scaffold]
        self.superseded = {row for row, tracked in enumerate(entries) if tracked.entry.superseded_by}
        self.entries = list(map(as_approved, entries)) if reviewed_only else entries
        self.handles = Handles(queues)
        self.pins = [
            row for row, tracked in enumerate(self.entries) if tracked.pinned and tracked.state != "changed"
        ]
        self.has_vectors = False
        self._index: RankIndex | None = None
        self._earlier_index: RankIndex | None = (
            (previous._index or previous._earlier_index) if previous else None
        )
        self._sections: SectionIndex | None = None
        self._earlier_sections: SectionIndex | None = (
            (previous._sections or previous._earlier_sections) if previous else None
        )

    def sections(self) -> SectionIndex:
        """Return the index of the long entries' sections, which is built for the first query."""
        from memtui.recall.section_index import SectionIndex

        if self._sections is None:
            self._sections, self._earlier_sections = SectionIndex(self.long, self._earlier_sections), None
        return self._sections

    @cached_property
    def long(self) -> dict[int, Entry]:
        entries = (tracked.entry for tracked in self.entries)
        return {row: entry for row, entry in enumerate(entries) if len(entry.text) > _LONG_ENTRY}

    def index(self, text_tools: TextTools) -> RankIndex:
        """Return the index, which is built for the first query, and again once the vectors have arrived."""
        from memtui.recall.rank import RankIndex

        vectors = None if self.has_vectors else text_tools.matrix(self._full_texts)
        if self._index is None or vectors is not None:
            texts = [f"{labels_of(tracked.entry)}\n{tracked.entry.full_text}" for tracked in self.entries]
            self._index = RankIndex(texts, vectors, self._index or self._earlier_index)
            self.has_vectors, self._earlier_index = vectors is not None, None
        return self._index

    @cached_property
    def _full_texts(self) -> list[str]:
        return [tracked.entry.full_text for tracked in self.entries]

    def decays(self, now: float) -> NDArray[np.float32]:
        import numpy as np

        rows, times, half_lives = self._fading
        kept = np.ones(len(self.entries), np.float32)
        kept[rows.astype(np.intp)] = np.exp2(-np.maximum(now - times, 0) / half_lives)
        return kept

    @cached_property
    def _fading(self) -> NDArray[np.float64]:
        import numpy as np

        found = [
            (row, entry.time, entry.half_life * DAY)
            for row, tracked in enumerate(self.entries)
            if (entry := tracked.entry).half_life and entry.time is not None
        ]
        return np.array(found, np.float64).reshape(-1, 3).T

    @cached_property
    def handoffs(self) -> list[int]:
        return self._newest_first(
            [row for row, tracked in enumerate(self.entries) if tracked.entry.type == "handoff"]
        )

    @cached_property
    def lasting(self) -> list[int]:
        rows = [row for row, tracked in enumerate(self.entries) if tracked.entry.type not in PASSING_TYPES]
        return self._newest_first(rows)

    def _newest_first(self, rows: list[int]) -> list[int]:
        return sorted(rows, key=lambda row: self.entries[row].entry.time or 0.0)[::-1]

    def row_of(self, tracked: TrackedEntry) -> int | None:
        return self._rows.get(tracked.ref)

    @cached_property
    def _rows(self) -> dict[EntryRef, int]:
        return {tracked.ref: row for row, tracked in enumerate(self.entries)}
