"""memtui's own ranking: meaning and keywords fused. docs/detection/ranking.md has the method and figures."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from memtui.recall.keywords import Keywords, Scores
from memtui.recall.similarity import Similarity, best_rows
from memtui.recall.subjects import subjects_of
from memtui.recall.terms import names_in, terms_of

MIN_SCORE = 0.2
"""An entry that scores less is irrelevant, with or without vectors."""

# Weights are on the scale of the cosine. They were tuned on tools/evaluation/data/recall-*.
_HUB = 0.7
_COVERAGE = 0.1
_SUBJECT = 0.16
_KEYWORDS_ALONE = 0.6
_SUBJECT_ALONE = 0.35
_NAME = 0.3
_NEAR_LEADERS = 0.15
_LINKED_TO_LEADERS = 0.23
_OWN_LINK = 0.5

_LEADERS = 8
_LEADER_SPREAD = 0.06
_SURE_SCORE = 0.3
_RARE_HOLDERS = 3
_MAX_QUERY_CHARACTERS = 20_000


class RankIndex:
    """Scores texts for a query. Threads may share it. `vectors` has a unit row for each text."""

    def __init__(
        self, texts: Sequence[str], vectors: NDArray[np.float32] | None, previous: RankIndex | None = None
    ) -> None:
        if vectors is not None and len(vectors) != len(texts):
            raise ValueError(f"{len(texts)} texts, but {len(vectors)} vectors")
        self._size = len(texts)
        self._keywords: Keywords = Keywords(texts, previous._keywords if previous else None)
        self._meaning = Similarity(vectors) if vectors is not None and self._size else None

    def scores(self, query: str, query_vector: NDArray[np.float32] | None) -> NDArray[np.float32]:
        """Return each text's relevance, from 0 to 1."""
        query = query.strip()[:_MAX_QUERY_CHARACTERS]
        if not query or not self._size:
            return np.zeros(self._size, np.float32)
        terms, named = terms_of(query), name_evidence(self._keywords, query)
        coverage, on_subject = self._keywords.coverage(terms), self._on_subject(terms)
        by_keywords = _KEYWORDS_ALONE * np.sqrt(coverage) + _SUBJECT_ALONE * on_subject
        meaning, direct = None, _NAME * named + by_keywords
        if self._meaning and query_vector is not None:
            meaning = self._meaning
            # Squared, since sharing a word or two with a query says little that the cosine does not.
            fused = meaning.closeness(query_vector) + _COVERAGE * coverage**2 + _SUBJECT * on_subject
            trust = (1 + share_in_latin_script(query)) / 2
            direct = _NAME * named + trust * fused + (1 - trust) * by_keywords
            direct -= _HUB * _sureness(direct) * meaning.hubness(direct)
        scores: Scores = np.tanh(np.maximum(direct + self._support(direct, meaning), 0), dtype=np.float32)
        _put_named_first(scores, named)
        return scores

    def holders_of_names(self, query: str) -> list[int]:
        """Return the rows that have the query's rare symbols, files or codes most fully."""
        rows: list[int] = np.flatnonzero(
            name_evidence(self._keywords, query[:_MAX_QUERY_CHARACTERS]) >= 1
        ).tolist()
        return rows

    def _on_subject(self, terms: Sequence[str]) -> Scores:
        """Return how far each text is on the query's subjects, from 0 to 1."""
        total = np.zeros(self._size, np.float32)
        for subject in subjects_of(terms):
            total += self._keywords.any_of(subject)
        return total / np.float32(max(float(total.max()), 1))

    def _support(self, direct: Scores, meaning: Similarity | None) -> Scores:
        """Return a bonus for texts that resemble the best few, and may share no word with the query."""
        leaders = best_rows(direct, _LEADERS)
        shares = np.exp((direct[leaders] - direct.max()) / _LEADER_SPREAD)
        shares *= _sureness(direct) / shares.sum()
        support = np.zeros(self._size, np.float32)
        for row, share in zip(leaders.tolist(), shares.tolist(), strict=True):
            links = self._keywords.links(row)
            links[row] = _OWN_LINK
            support += _LINKED_TO_LEADERS * share * links
        if meaning:
            support += _NEAR_LEADERS * meaning.nearness(leaders, shares)
        return support


def name_evidence(keywords: Keywords, query: str) -> Scores:
    """Return how fully each text has the names in the query. A name that many texts share counts for less."""
    evidence = np.zeros(keywords.size, np.float32)
    for term, surely_code in names_in(query).items():
        rows = keywords.holders(term)
        if len(rows) and (surely_code or len(rows) <= _RARE_HOLDERS):
            evidence[rows] += min(1, _RARE_HOLDERS / len(rows)) * (1 if surely_code else 0.5)
    return evidence / np.float32(max(float(evidence.max(initial=0)), 1))


def _sureness(scores: Scores) -> float:
    """Return how good the best match is, from 0 to 1. With no good match, no bonus may apply."""
    return min(max((float(scores.max()) - MIN_SCORE) / (_SURE_SCORE - MIN_SCORE), 0.0), 1.0)


def share_in_latin_script(query: str) -> float:
    """Return the share of Latin letters. The model knows only English, so keywords must do the rest."""
    letters = [letter < "\u0250" for letter in query if letter.isalpha()]
    return sum(letters) / len(letters) if letters else 1.0


def _put_named_first(scores: Scores, named: Scores) -> None:
    """Raise the best of the texts that have the query's names above all others."""
    if named.any():
        row = np.where(named == named.max(), scores, -1).argmax()
        scores[row] = (1 + scores.max()) / 2
