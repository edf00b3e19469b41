"""Finds the links in a store: picks the pairs that are worth judging, and judges them."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence

from memtui.analysis.pairs import candidates
from memtui.analysis.pairs.candidates import NEIGHBOURS, Near, Vectors
from memtui.analysis.pairs.notes import compare
from memtui.analysis.pairs.links import Link
from memtui.analysis.pairs.reading import SILENT
from memtui.analysis.pairs.words import is_number, terms

# Up to this many pairs are all judged. A larger search judges the likeliest, one for every four texts.
_PAIRS_IN_FULL = 2500
_TEXTS_PER_PAIR = 4
# This many texts that differ only in their numbers are a log or a table, and not rival claims.
_SERIES = 5


def find_links(
    texts: Sequence[str], vectors: Vectors | None, fresh: Sequence[int] | None, cancelled: Callable[[], bool]
) -> list[Link]:
    if len(texts) < 2:
        return []
    floor = candidates.WORDS_FLOOR if vectors is None else candidates.MEANING_FLOOR
    rows = candidates.word_vectors(texts) if vectors is None else vectors
    shortlist = _Shortlist(
        texts, max(_PAIRS_IN_FULL, len(texts if fresh is None else fresh) // _TEXTS_PER_PAIR)
    )
    for near in candidates.within(rows, fresh, floor, cancelled):
        shortlist.offer(near)
    links = list(shortlist.copies(range(len(texts)) if fresh is None else set(fresh)))
    for a, b, cosine in shortlist.pairs():
        if cancelled():
            break
        if link := compare(texts[a], texts[b], None if vectors is None else cosine):
            links.append(link._replace(a=a, b=b))
    return [] if cancelled() else sorted(links)


class _Shortlist:
    """Keeps the likeliest pairs, on a quick look at their terms. Texts with no neighbour are never read."""

    def __init__(self, texts: Sequence[str], room: int) -> None:
        self._texts = texts
        self._room = room
        self._wording: dict[int, int] = {}
        self._shape: dict[int, int] = {}
        self._bits: dict[int, int] = {}
        self._pairs: dict[tuple[int, int], tuple[float, int, int, float]] = {}
        self._bar = float("-inf")

    def _read(self, index: int) -> None:
        found = terms(self._texts[index])
        words = [term for term in found if not is_number(term)]
        # Hashes and a bit for each word stand for the terms, which would not fit in memory.
        self._wording[index] = hash(found or self._texts[index])
        self._shape[index] = hash(tuple(words))
        self._bits[index] = sum({_bit(word) for word in words if word not in SILENT})

    def offer(self, near: Near) -> None:
        row, wording, bits = near.row, self._wording, self._bits
        for index in (row, *near.others):
            if index not in wording:
                self._read(index)
        crowd = near.cosines[-1] if len(near.others) == NEIGHBOURS else candidates.MEANING_FLOOR
        for other, cosine in zip(near.others, near.cosines, strict=True):
            nested = (bits[row] & bits[other]) in (bits[row], bits[other])
            # In a crowd of look-alikes, the pair that matters stands out or shares all its words.
            promise = 2 * cosine - crowd + nested
            if promise > self._bar and wording[row] != wording[other]:
                key = min(wording[row], wording[other]), max(wording[row], wording[other])
                self._pairs.setdefault(key, (promise, min(row, other), max(row, other), cosine))

    def pairs(self) -> Iterator[tuple[int, int, float]]:
        wordings = defaultdict(set)
        for index, shape in self._shape.items():
            wordings[shape].add(self._wording[index])
        room = self._room
        for _, a, b, cosine in sorted(self._pairs.values(), reverse=True):
            if self._shape[a] != self._shape[b] or len(wordings[self._shape[a]]) < _SERIES:
                yield a, b, cosine
                if not (room := room - 1):
                    return

    def copies(self, fresh: Iterable[int]) -> Iterator[Link]:
        """Ties each copy to the first and to the one before it: enough to hold them in one cluster."""
        groups = defaultdict(list)
        for index in sorted(self._wording, key=lambda index: (index in fresh, index)):
            groups[self._wording[index]].append(index)
        for group in groups.values():
            for previous, index in zip(group, group[1:], strict=False):
                for other in {group[0], previous} if index in fresh else ():
                    yield Link(min(index, other), max(index, other), "duplicate", 1.0, "the same words")


def _bit(word: str) -> int:
    from zlib import crc32

    return 1 << (crc32(word.encode(errors="replace")) & 511)
