"""Measures by vectors how close each text is to a query, to other texts, and to texts in general."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from memtui.recall.keywords import Scores

_SAMPLE = 256
_CANDIDATES = 128
_NEIGHBOUR_SHARE = 0.08
_SAME_TEXT = 0.9
_MAX_HUBNESS = 0.15
_FEW_TEXTS = 10


class Similarity:
    """Compares the rows of a matrix of vectors, which it does not copy."""

    def __init__(self, vectors: NDArray[np.float32]) -> None:
        self._vectors = vectors
        spread = np.linspace(0, len(vectors) - 1, min(len(vectors), _SAMPLE)).round().astype(np.intp)
        self._sample = np.nan_to_num(vectors[spread])
        # A handful of texts cannot tell what is typical.
        self._trust = len(vectors) / (len(vectors) + _FEW_TEXTS)
        self._centre = self._trust * self._sample.mean(axis=0)
        self._usual_crowding = self._crowding(self._sample).mean()

    def closeness(self, vector: NDArray[np.float32]) -> Scores:
        return np.nan_to_num(self._vectors @ vector, copy=False)

    def hubness(self, scores: Scores) -> Scores:
        """Return how unusually close each text is to its neighbours, and so to any query.

        It is worked out for the best texts only; the rest get their mean.
        """
        rows = best_rows(scores, _CANDIDATES)
        excess = self._crowding(np.nan_to_num(self._vectors[rows])) - self._usual_crowding
        excess = self._trust * np.clip(excess, -_MAX_HUBNESS, _MAX_HUBNESS)
        hubness = np.full(len(scores), excess.mean(), np.float32)
        hubness[rows] = excess
        return hubness

    def nearness(self, rows: NDArray[np.intp], shares: Scores) -> Scores:
        """Return the closeness to a blend of these rows, less what all the texts have in common."""
        direction = shares @ (np.nan_to_num(self._vectors[rows]) - self._centre)
        nearness: Scores = self.closeness(direction) - self._centre @ direction
        return nearness

    def _crowding(self, vectors: NDArray[np.float32]) -> Scores:
        cosines = vectors @ self._sample.T
        cosines[cosines > _SAME_TEXT] = 0  # Neither a text itself nor its copies are its neighbours.
        count = max(1, round(len(self._sample) * _NEIGHBOUR_SHARE))
        crowding: Scores = np.partition(cosines, -count, axis=1)[:, -count:].mean(axis=1)
        return crowding


def best_rows(scores: Scores, count: int) -> NDArray[np.intp]:
    """Return the rows of the highest scores, in no order."""
    return np.argpartition(-scores, min(count, len(scores)) - 1)[:count]
