"""An inverted index in a few flat arrays. Terms and texts are known by their hashes, so it holds no text."""

from __future__ import annotations

from array import array
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from memtui.recall.terms import terms_of

Hashes = NDArray[np.int64]
Numbers = NDArray[np.int32]
Scores = NDArray[np.float32]

_LENGTH_PENALTY = 0.4
_TERMS_FOR_FULL_MATCH = 4
_LINKING_TERMS = 32
_LINKING_RARITY = 0.3


class Keywords:
    """Scores texts by the terms that they hold. It reuses the terms of texts that `previous` had."""

    def __init__(self, texts: Sequence[str], previous: Keywords | None = None) -> None:
        self.size = len(texts)
        self._texts = _hashes(texts)
        hashes, lengths = self._gather(texts, previous)
        self._text_starts = _starts(lengths)

        order = np.argsort(hashes)
        hashes = hashes[order]
        is_first = np.ones(len(hashes), bool)
        is_first[1:] = hashes[1:] != hashes[:-1]
        self._vocabulary: Hashes = hashes[is_first]
        self._term_starts = np.append(np.flatnonzero(is_first), len(hashes))
        self._rows_by_term: Numbers = np.repeat(np.arange(self.size, dtype=np.int32), lengths)[order]
        self._terms_by_row: Numbers = np.empty(len(hashes), np.int32)
        self._terms_by_row[order] = np.cumsum(is_first, dtype=np.int32) - 1

        self._counts = np.diff(self._term_starts)
        self._rarity = self._rarity_of(self._counts)
        relative_length = lengths / max(len(hashes) / max(self.size, 1), 1)
        self._brevity = (1 / (1 + _LENGTH_PENALTY * (relative_length - 1))).astype(np.float32)

    def coverage(self, terms: Sequence[str]) -> Scores:
        """Return how much of the query each text holds, from 0 to about 1. Rare terms count for more."""
        known = self._find(terms)
        whole = self._rarity[known].sum() + len(terms) - len(known)
        found = self._sum(known, self._rarity[known]) * np.sqrt(self._brevity)
        # No text holds all of a long task, so a few rare terms make a full match.
        scale = max(min(float(whole), _TERMS_FOR_FULL_MATCH), float(found.max(initial=0)), 1e-6)
        return found / np.float32(scale)

    def any_of(self, terms: Sequence[str]) -> Scores:
        """Score the texts that have any of these terms. The fewer do, the higher."""
        has = np.zeros(self.size, bool)
        has[self._rows_by_term[_spans(self._term_starts, self._find(terms))]] = True
        weights: Scores = has * self._rarity_of(has.sum(keepdims=True)) * np.minimum(self._brevity, 1)
        return weights

    def holders(self, term: str) -> Numbers:
        """Return the rows that have this term."""
        return self._rows_by_term[_spans(self._term_starts, self._find([term]))]

    def links(self, row: int) -> Scores:
        """Score each text by the rare terms that it shares with this one, from 0 to 1."""
        terms = self._terms_by_row[self._text_starts[row] : self._text_starts[row + 1]]
        terms = terms[(self._counts[terms] > 1) & (self._rarity[terms] > _LINKING_RARITY)]
        terms = terms[np.argsort(self._counts[terms], kind="stable")[:_LINKING_TERMS]]
        shared = self._sum(terms, self._rarity[terms] ** 2) * self._brevity * self._brevity[row]
        links: Scores = np.minimum(shared, 1)
        return links

    def _rarity_of(self, counts: NDArray[np.integer]) -> Scores:
        """Return BM25's weight of a term, scaled so that one found in a single text has 1."""
        weights = np.log((self.size + 1) / (counts + 0.5)) / np.log((max(self.size, 1) + 1) / 1.5)
        rarity: Scores = weights.astype(np.float32)
        return rarity

    def _find(self, terms: Sequence[str]) -> NDArray[np.intp]:
        places, found = _look_up(self._vocabulary, _hashes(terms))
        return places[found]

    def _sum(self, terms: NDArray[np.integer], weights: Scores) -> Scores:
        rows = self._rows_by_term[_spans(self._term_starts, terms)]
        return np.bincount(rows, np.repeat(weights, self._counts[terms]), self.size).astype(np.float32)

    def _gather(self, texts: Sequence[str], previous: Keywords | None) -> tuple[Hashes, Hashes]:
        """Return every text's terms, end to end, and how many each has."""
        if previous is None:
            return _split(texts)
        order = np.argsort(previous._texts)
        places, kept = _look_up(previous._texts[order], self._texts)
        old_rows = order[places[kept]]
        lengths = np.empty(self.size, np.int64)
        lengths[kept] = np.diff(previous._text_starts)[old_rows]
        fresh, lengths[~kept] = _split([texts[row] for row in np.flatnonzero(~kept).tolist()])
        hashes, is_old = np.empty(lengths.sum(), np.int64), np.repeat(kept, lengths)
        hashes[is_old] = previous._vocabulary[previous._terms_by_row[_spans(previous._text_starts, old_rows)]]
        hashes[~is_old] = fresh
        return hashes, lengths


def _split(texts: Sequence[str]) -> tuple[Hashes, Hashes]:
    @lru_cache(maxsize=100_000)
    def hashes_of(chunk: str) -> tuple[int, ...]:
        return tuple(map(hash, terms_of(chunk)))

    hashes, lengths = array("q"), array("q")
    for text in texts:
        terms = dict.fromkeys(chain.from_iterable(map(hashes_of, text.split())))
        hashes.extend(terms)
        lengths.append(len(terms))
    return np.asarray(hashes, np.int64), np.asarray(lengths, np.int64)


def _hashes(strings: Iterable[str]) -> Hashes:
    return np.fromiter(map(hash, strings), np.int64)


def _look_up(ordered: Hashes, wanted: Hashes) -> tuple[NDArray[np.intp], NDArray[np.bool_]]:
    """Return where each wanted value is, and whether it is there at all."""
    places = np.searchsorted(ordered, wanted)
    found = places < len(ordered)
    found[found] = ordered[places[found]] == wanted[found]
    return places, found


def _starts(lengths: NDArray[np.integer]) -> Hashes:
    return np.concatenate(([0], np.cumsum(lengths)))


def _spans(starts: NDArray[np.integer], chosen: NDArray[np.integer]) -> Hashes:
    """Return every position from `starts[i]` up to `starts[i + 1]`, for each chosen i."""
    lengths = starts[chosen + 1] - starts[chosen]
    positions: Hashes = np.repeat(starts[chosen] - _starts(lengths)[:-1], lengths)
    positions += np.arange(len(positions))
    return positions
