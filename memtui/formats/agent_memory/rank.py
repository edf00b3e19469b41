"""The owner's scores, with decay, and its greedy packing into a token budget."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from memtui.formats.agent_memory.document import StoreFile
from memtui.formats.agent_memory.schema import HALF_LIVES, is_memory, is_superseded, last_touched, seconds
from memtui.formats.agent_memory.vectors import Matrix
from memtui.model import DAY

NEAR_MISSES = 10
_FIRST_SORTED = 64
Rows = NDArray[np.intp]


class Scores(NamedTuple):
    cosines: Matrix
    decays: NDArray[np.float64]
    scores: NDArray[np.float64]

    def best_first(self, chosen: NDArray[np.bool_]) -> list[int]:
        rows = np.flatnonzero(chosen)
        ordered: list[int] = rows[np.argsort(-self.scores[rows], kind="stable")].tolist()
        return ordered

    def best_first_lazily(self, chosen: NDArray[np.bool_]) -> Iterator[int]:
        """The same order, with all but the best few sorted only if they are asked for."""
        scores = self.scores[chosen]
        cut = np.partition(scores, -_FIRST_SORTED)[-_FIRST_SORTED] if len(scores) > _FIRST_SORTED else -np.inf
        yield from self.best_first(chosen & (self.scores >= cut))
        yield from self.best_first(chosen & (self.scores < cut))


class RecallIndex:
    """What ranking needs to know of each item, as arrays."""

    def __init__(self, document: StoreFile):
        self.records, self.header = document.records, document.header
        self.types: list[str | None] = [
            record["type"] if is_memory(record) else None for record in self.records
        ]
        self.superseded = np.zeros(len(self.records), np.bool_)
        if self.header.has_revisions:
            self.superseded[:] = [type(r) is dict and is_superseded(r, self.header) for r in self.records]
        self.live = np.array([kind is not None for kind in self.types], np.bool_) & ~self.superseded
        self._of_type: dict[str, NDArray[np.bool_]] = {}

    def of_type(self, kind: str) -> NDArray[np.bool_]:
        if kind not in self._of_type:
            self._of_type[kind] = np.array([other == kind for other in self.types], np.bool_)
        return self._of_type[kind]

    def latest(self, kind: str, among: NDArray[np.bool_] | bool = True) -> int | None:
        """Return the row of the last live entry of this type. agent-memory goes by position, not date."""
        rows = np.flatnonzero(self.of_type(kind) & self.live & among)
        return int(rows[-1]) if len(rows) else None

    @cached_property
    def _fading(self) -> tuple[Rows, NDArray[np.float64], NDArray[np.float64]]:
        """The rows that fade, their times (NaN if unreadable) and their half-lives in seconds."""
        rows = [row for row, kind in enumerate(self.types) if kind in HALF_LIVES]
        times = [seconds(last_touched(self.records[row], self.header)) for row in rows]
        half_lives = [HALF_LIVES[kind] for kind in self.types if kind in HALF_LIVES]
        return np.array(rows, np.intp), np.array(times, np.float64), np.array(half_lives, np.float64) * DAY

    def expired(self, now: float) -> NDArray[np.bool_]:
        """What format 3 leaves out at the start of a run: handoffs and worklogs past two half-lives."""
        rows, times, half_lives = self._fading
        old = np.zeros(len(self.records), np.bool_)
        old[rows] = ~(now - times <= 2 * half_lives)
        return old & (self.of_type("handoff") | self.of_type("worklog"))

    def score(self, cosines: Matrix, now: float, decay: bool) -> Scores:
        decays = np.ones(len(self.records))
        if decay:
            rows, times, half_lives = self._fading
            decays[rows] = np.exp2(-np.fmax(now - times, 0.0) / half_lives)
        return Scores(cosines, decays, np.where(cosines > 0, cosines * decays, cosines))


class Budget:
    """Takes items best first. One that does not fit is skipped, and later ones are still tried."""

    def __init__(self, limit: int | None, count: Callable[[str], int], joined: bool = False):
        self.limit = limit
        self.count = count
        self.joined = joined
        """Whether the lines are counted as one text, as format 3 does, or one by one."""
        self.used = 0
        self.taken: list[str] = []
        self.totals: list[int] = []
        """What was used after each item taken."""
        self.skipped: list[int] = []
        """The first few rows that did not fit."""

    def offer(self, row: int, text: str) -> bool:
        total = self._total_with(text)
        if self.limit is not None and total > self.limit:
            if len(self.skipped) < NEAR_MISSES:
                self.skipped.append(row)
            return False
        self.taken.append(text)
        self.used = total
        self.totals.append(total)
        return True

    def _total_with(self, text: str) -> int:
        """Return the total with `text` added: exact if it fits, and otherwise any figure over the limit."""
        if self.limit is not None:
            room = max(self.limit - self.used, 0)
            if len(text.encode(errors="replace").split(None, room)) > room:  # A word is a token or more.
                return self.limit + 1
        total = self.used + self.count(text)
        # Joining can save a token where the lines meet, and another in rounding.
        if self.joined and self.taken and (self.limit is None or total <= self.limit + 2):
            return self.count("\n".join((*self.taken, text)))
        return total

    def fill(self, rows: Iterable[int], most: int, text_of: Callable[[int], str]) -> list[int]:
        chosen: list[int] = []
        for row in rows:
            if len(chosen) >= most:
                break
            if self.offer(row, text_of(row)):
                chosen.append(row)
        return chosen
