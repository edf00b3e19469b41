"""How near single words are in meaning, from a table made by tools/training/word_senses.py.

A text's vector says that two texts are on one topic. These say whether each word of one is answered.
"""

from __future__ import annotations

from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

TABLE = Path(__file__).with_name("senses.npz")
Floats = NDArray[np.float32]


class _Table(NamedTuple):
    rows: dict[str, int]
    vectors: Floats
    """Unit rows, then one of zeros for every term that is not listed."""
    weights: Floats
    """A rare word says more than a common one, and one that is not listed says most."""


@cache
def _table() -> _Table:
    with np.load(TABLE) as saved:
        terms, vectors = saved["terms"].tobytes().decode().split(), saved["vectors"].astype(np.float32)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    weights = np.log(np.arange(len(terms) + 1, dtype=np.float32) / 30 + 3)
    return _Table(
        {term: row for row, term in enumerate(terms)},
        np.vstack([vectors, np.zeros_like(vectors[:1])]),
        weights / weights[-1],
    )


class Bag(NamedTuple):
    """Some terms, with a vector and a weight for each."""

    terms: list[str]
    vectors: Floats
    weights: Floats

    @classmethod
    def of(cls, terms: Iterable[str]) -> Bag:
        table, listed = _table(), sorted(terms)
        rows = [table.rows.get(term, -1) for term in listed]
        return cls(listed, table.vectors.take(rows, axis=0), table.weights.take(rows))

    def unlisted(self) -> set[str]:
        """Mostly the names of tools, files and people."""
        return {term for term in self.terms if term not in _table().rows}

    def gist(self) -> Floats:
        total: Floats = self.weights @ self.vectors
        return total / max(float(total @ total) ** 0.5, 1e-6)

    def nearest_in(self, other: Bag) -> list[float]:
        """For each term, its cosine with the nearest of the other's."""
        nearest: list[float] = (self.vectors @ other.vectors.T).max(axis=1, initial=0).tolist()
        return nearest
