"""Finds the links among short facts: picks the pairs that are worth judging, and judges them."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Container, Iterator, Sequence
from itertools import pairwise
from math import inf
from statistics import median
from typing import NamedTuple
from zlib import crc32

from memtui.detectors.pairs.facts import nearest
from memtui.detectors.pairs.facts.judge import compare_facts
from memtui.detectors.pairs.facts.nearest import NEIGHBOURS, Neighbours, UnitRows
from memtui.detectors.pairs.links import PairLink
from memtui.detectors.pairs.words import SILENT, Memo, is_number, terms

# A close pair that stands out from its neighbours is always judged. Of the rest, only the likeliest are.
_CLOSE = 0.75
_STANDS_OUT = 0.15
_FEWEST_JUDGED = 800
_TEXTS_PER_PAIR = 12
_MOST_HELD = 60_000
# A text whose farthest neighbour is this near was made from a template, and gets less of the effort.
_CROWDED = 0.8
_CROWDED_COST = 3
# This many texts that differ only in their numbers are a log or a table, and not rival claims.
_SERIES = 5

_SHAPES = Memo(lambda term: "" if is_number(term) else term)
_BITS = Memo(
    lambda term: 0 if term in SILENT or is_number(term) else 1 << (crc32(term.encode(errors="replace")) & 511)
)


def find_fact_links(
    texts: Sequence[str], vectors: UnitRows | None, fresh: Sequence[int] | None, cancelled: Callable[[], bool]
) -> list[PairLink]:
    if len(texts) < 2:
        return []
    floor = nearest.WORDS_FLOOR if vectors is None else nearest.MEANING_FLOOR
    rows = nearest.word_vectors(texts) if vectors is None else vectors
    shortlist = _Shortlist(texts)
    for near in nearest.within(rows, fresh, floor, cancelled):
        shortlist.offer(near)
    new = range(len(texts)) if fresh is None else set(fresh)
    links = list(shortlist.copies(new))
    for _, a, b, cosine, _ in shortlist.best(max(_FEWEST_JUDGED, len(new) // _TEXTS_PER_PAIR)):
        if cancelled():
            break
        if link := compare_facts(texts[a], texts[b], None if vectors is None else cosine):
            links.append(link._replace(a=a, b=b))
    return [] if cancelled() else sorted(links)


class _Sketch(NamedTuple):
    """Stands for a text's terms, which would not fit in memory for a whole store."""

    wording: int
    shape: int
    """The wording with its numbers blanked."""
    bits: int
    """One for each word that says something."""


class _Sketches(dict[int, _Sketch]):
    """Made on demand: a text with no neighbour is never read."""

    def __init__(self, texts: Sequence[str]) -> None:
        self._texts = texts

    def __missing__(self, index: int) -> _Sketch:
        found = terms(self._texts[index])
        shape, bits = tuple(map(_SHAPES.__getitem__, found)), set(map(_BITS.__getitem__, found))
        sketch = self[index] = _Sketch(hash(found or self._texts[index]), hash(shape), sum(bits))
        return sketch


_Pair = tuple[float, int, int, float, int]
"""How promising it is, the two indexes, their cosine, and how much of the room it takes."""


class _Shortlist:
    def __init__(self, texts: Sequence[str]) -> None:
        self._sketches = _Sketches(texts)
        self._pairs: dict[int, _Pair] = {}
        self._limit = _MOST_HELD

    def offer(self, near: Neighbours) -> None:
        row, sketches = near.row, self._sketches
        wording, shape, bits = sketches[row]
        crowd = near.cosines[-1] if len(near.others) == NEIGHBOURS else nearest.MEANING_FLOOR
        for other, cosine in zip(near.others, near.cosines, strict=True):
            their_wording, their_shape, their_bits = sketches[other]
            common = bits & their_bits
            nested = common in (bits, their_bits)
            if wording == their_wording or not (nested or common):
                continue
            stands_out = cosine >= _CLOSE and cosine - crowd >= _STANDS_OUT
            if crowd >= _CROWDED and not (nested or stands_out):
                continue
            promise = inf if stands_out else 2 * cosine - crowd + nested + (shape == their_shape)
            cost = 0 if stands_out else _CROWDED_COST if crowd >= _CROWDED else 1
            pair = promise, min(row, other), max(row, other), cosine, cost
            # Keyed by wording, so that 600 copies of a text are judged against its rival once.
            self._pairs.setdefault(wording ^ their_wording, pair)

        if len(self._pairs) > self._limit:
            self._drop_the_worse_half()

    def _drop_the_worse_half(self) -> None:
        bar = median(pair[0] for pair in self._pairs.values())
        self._pairs = {key: pair for key, pair in self._pairs.items() if pair[0] > bar or pair[0] == inf}
        self._limit = max(_MOST_HELD, 2 * len(self._pairs))

    def best(self, room: int) -> Iterator[_Pair]:
        variants = Counter(shape for _, shape in {sketch[:2] for sketch in self._sketches.values()})
        for pair in sorted(self._pairs.values(), reverse=True):
            shape = self._sketches[pair[1]].shape
            if shape == self._sketches[pair[2]].shape and variants[shape] >= _SERIES:
                continue
            room -= pair[-1]
            if room < 0:
                return
            yield pair

    def copies(self, fresh: Container[int]) -> Iterator[PairLink]:
        """Ties each copy to the first and to the one before it: enough to hold them in one cluster."""
        groups = defaultdict(list)
        for index, sketch in self._sketches.items():
            groups[sketch.wording].append(index)
        for group in groups.values():
            if len(group) > 1:
                group.sort(key=lambda index: (index in fresh, index))
                for previous, index in pairwise(group):
                    for other in {group[0], previous} if index in fresh else ():
                        yield PairLink(
                            min(index, other), max(index, other), "duplicate", 1.0, "the same words"
                        )
