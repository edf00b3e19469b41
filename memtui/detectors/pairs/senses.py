"""How rare single words are and how near in meaning, from a table made by tools/training/word_senses.py.

A text's vector says that two texts are on one topic. This table says whether each word of one is answered.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from memtui.detectors.pairs import lexicon
from memtui.detectors.pairs.words import related

TABLE = Path(__file__).with_name("senses.npz")
Floats = NDArray[np.float32]
SYNONYMS = related(lexicon.SYNONYMS)
_RIVALS = related([*lexicon.RIVALS, *lexicon.SUBJECTS])
_UNRELATED, _SAME_SENSE = 0.25, 0.65


class _Table(NamedTuple):
    rows: dict[str, int]
    vectors: Floats
    """Unit rows, then one of zeros for every term that is not listed."""
    rarities: list[float]


@cache
def _table() -> _Table:
    with np.load(TABLE) as saved:
        terms, vectors = saved["terms"].tobytes().decode().split(), saved["vectors"].astype(np.float32)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    rarities = np.log(np.arange(len(terms) + 1) / 30 + 3)
    return _Table(
        {term: row for row, term in enumerate(terms)},
        np.vstack([vectors, np.zeros_like(vectors[:1])]),
        (rarities / rarities[-1]).tolist(),
    )


def is_listed(term: str) -> bool:
    """Those that are not are mostly the names of tools, files and people."""
    return term in _table().rows


def rarity(term: str) -> float:
    """From about 0.2 for the commonest word to 1 for one that is not listed."""
    table = _table()
    return table.rarities[table.rows.get(term, -1)]


def _vectors(terms: Iterable[str]) -> Floats:
    table = _table()
    return table.vectors.take([table.rows.get(term, -1) for term in terms], axis=0)


def mean_sense(terms: Iterable[str]) -> Floats:
    """Return the unit mean of the terms' vectors, in which rare terms count for more."""
    listed = sorted(terms)
    total: Floats = np.array([rarity(term) for term in listed], np.float32) @ _vectors(listed)
    return total / max(float(total @ total) ** 0.5, 1e-6)


def answers(terms: Sequence[str], others: Collection[str]) -> list[float]:
    """For each term, how well one of the others stands for it: 1 for itself or a synonym, 0 for none."""
    nearest = (_vectors(terms) @ _vectors(others).T).max(axis=1, initial=0).tolist()
    return [_answer(term, cosine, others) for term, cosine in zip(terms, nearest, strict=True)]


def _answer(term: str, cosine: float, others: Collection[str]) -> float:
    if term in others or not SYNONYMS.get(term, frozenset()).isdisjoint(others):
        return 1.0
    if not _RIVALS.get(term, frozenset()).isdisjoint(others):
        return 0.0  # "Frontend" is near "backend" in sense, but does not stand for it.
    return min(max((cosine - _UNRELATED) / (_SAME_SENSE - _UNRELATED), 0.0), 1.0)
