"""memtui's own ranking: meaning and keywords fused. docs/detection/ranking.md has the method and figures."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from memtui.recall.keywords import Keywords, Scores
from memtui.recall.terms import names_in, terms_of

MIN_SCORE = 0.2
"""An entry that scores less is irrelevant, with or without vectors."""

# Weights are on the scale of the cosine. They were tuned on tests/evaluation/data/recall-*.
_HUB = 0.5
_COVERAGE = 0.2
_NAME = 0.3
_NEAR_LEADERS = 0.22
_LINKED_TO_LEADERS = 0.25
_OWN_LINK = 0.5

_LEADERS = 6
_LEADER_SPREAD = 0.05
_SURE_SCORE = 0.4
_FEW_TEXTS = 20
_RARE_HOLDERS = 3
_MAX_QUERY_CHARACTERS = 20_000


class Index:
    """Never changes once built, so threads may share it. `vectors` has a unit row for each text."""

    def __init__(
        self, texts: Sequence[str], vectors: NDArray[np.float32] | None, previous: Index | None = None
    ) -> None:
        if vectors is not None and len(vectors) != len(texts):
            raise ValueError(f"{len(texts)} texts, but {len(vectors)} vectors")
        self._size = len(texts)
        self._keywords: Keywords = Keywords(texts, previous._keywords if previous else None)
        self._meaning = _Meaning(vectors) if vectors is not None and self._size else None

    def scores(self, query: str, query_vector: NDArray[np.float32] | None) -> NDArray[np.float32]:
        """Each text's relevance, from 0 to 1."""
        query = query.strip()[:_MAX_QUERY_CHARACTERS]
        if not query or not self._size:
            return np.zeros(self._size, np.float32)
        coverage = self._keywords.coverage(terms_of(query))
        named = self._named(query)
        meaning = self._meaning if query_vector is not None else None
        direct = _NAME * named
        if meaning and query_vector is not None:
            trust = _share_in_latin_script(query)
            direct += (1 + trust) / 2 * meaning.closeness(query_vector) + (1 - trust) / 2 * np.sqrt(coverage)
            direct += _COVERAGE * coverage**2
        else:
            direct += 0.7 * np.sqrt(coverage)
        scores: Scores = np.tanh(np.maximum(direct + self._support(direct, meaning), 0), dtype=np.float32)
        _put_named_first(scores, named)
        return scores

    def _named(self, query: str) -> Scores:
        """How fully each text has the names in the query. A name that many texts share counts for less."""
        evidence = np.zeros(self._size, np.float32)
        for term, surely_code in names_in(query).items():
            rows = self._keywords.holders(term)
            if len(rows) and (surely_code or len(rows) <= _RARE_HOLDERS):
                evidence[rows] += min(1, _RARE_HOLDERS / len(rows)) * (1 if surely_code else 0.5)
        return evidence / np.float32(max(float(evidence.max()), 1))

    def _support(self, direct: Scores, meaning: _Meaning | None) -> Scores:
        """What the best few texts lend to those on their subject, which may share no word with the query."""
        leaders = _best(direct, _LEADERS)
        best = float(direct[leaders[0]])
        shares = np.exp((direct[leaders] - best) / _LEADER_SPREAD)
        # A query that matches nothing well must not make anything relevant.
        shares *= np.clip(best / _SURE_SCORE, 0, 1) ** 2 / shares.sum()
        support = np.zeros(self._size, np.float32)
        for row, share in zip(leaders.tolist(), shares.tolist(), strict=True):
            links = self._keywords.links(row)
            links[row] = _OWN_LINK
            support += _LINKED_TO_LEADERS * share * links
        if meaning:
            support += _NEAR_LEADERS * meaning.nearness(leaders, shares)
        return support


class _Meaning:
    """Cosines, less what all the texts of one project have in common."""

    def __init__(self, vectors: NDArray[np.float32]) -> None:
        self._vectors = vectors
        # Drawn towards zero where there are too few texts to tell what is typical.
        self._centre = np.nan_to_num(vectors.sum(axis=0)) / np.float32(len(vectors) + _FEW_TEXTS)
        typical = self._times(self._centre)
        self._typical = typical - typical.mean()

    def closeness(self, query_vector: NDArray[np.float32]) -> Scores:
        """A text that is like all the others is close to every query, and is marked down for it."""
        return self._times(query_vector) - np.float32(_HUB) * self._typical

    def nearness(self, rows: NDArray[np.intp], shares: Scores) -> Scores:
        direction = shares @ (self._vectors[rows] - self._centre)
        nearness: Scores = self._times(direction) - np.nan_to_num(self._centre @ direction)
        return nearness

    def _times(self, vector: NDArray[np.float32]) -> Scores:
        return np.nan_to_num(self._vectors @ vector, copy=False)


def _share_in_latin_script(query: str) -> float:
    """The model knows English: the more of a query is in another script, the more its keywords count."""
    letters = [letter < "\u0250" for letter in query if letter.isalpha()]
    return sum(letters) / len(letters) if letters else 1.0


def _best(scores: Scores, count: int) -> NDArray[np.intp]:
    rows = np.argpartition(-scores, min(count, len(scores)) - 1)[:count]
    return rows[np.argsort(-scores[rows])]


def _put_named_first(scores: Scores, named: Scores) -> None:
    """The best of the texts that have the query's names most fully goes above all others."""
    if named.any():
        row = np.where(named == named.max(), scores, -1).argmax()
        scores[row] = (1 + scores.max()) / 2
