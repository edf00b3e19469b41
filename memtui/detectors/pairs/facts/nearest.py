"""Each text's few nearest others, found in blocks so that memory stays flat."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from memtui.detectors.pairs.words import content, terms

UnitRows = NDArray[np.float32]

NEIGHBOURS = 5
MEANING_FLOOR = 0.45
WORDS_FLOOR = 0.3
_BLOCK_CELLS = 8_000_000
_BLOCK_ROWS = 384
_WORD_DIMENSIONS = 192


class Neighbours(NamedTuple):
    """The neighbours of one text, nearest first."""

    row: int
    others: list[int]
    cosines: list[float]


def word_vectors(texts: Sequence[str]) -> UnitRows:
    """Stands in for the model: unit rows of hashed terms, whose products estimate the share in common."""
    vectors = np.zeros((len(texts), _WORD_DIMENSIONS), np.float32)
    for row, text in zip(vectors, texts, strict=True):
        for term in content(terms(text)):
            code = crc32(term.encode(errors="replace"))
            row[(code >> 1) % _WORD_DIMENSIONS] += 1 if code & 1 else -1
    vectors /= np.sqrt(np.einsum("ij,ij->i", vectors, vectors)).clip(1)[:, None]
    return vectors


def within(
    vectors: UnitRows, fresh: Sequence[int] | None, floor: float, cancelled: Callable[[], bool]
) -> Iterator[Neighbours]:
    """A fresh text looks at the old ones and the fresh ones before it, so that a pair comes up once."""
    rows = np.arange(len(vectors)) if fresh is None else np.unique(np.asarray(fresh, np.intp))
    all_fresh = len(rows) == len(vectors)
    step = _rows_per_block(len(vectors))
    room = np.empty(min(step, len(rows)) * len(vectors), np.float32)
    for start in range(0, len(rows), step):
        if cancelled():
            return
        block = rows[start : start + step]
        columns = vectors[: block[-1] + 1] if all_fresh else vectors
        products = room[: len(block) * len(columns)].reshape(len(block), len(columns))
        np.matmul(vectors[block], columns.T, out=products)
        later, earlier = np.triu_indices(len(block))
        products[later, block[earlier]] = -1
        if not all_fresh:
            products[:, rows[start + step :]] = -1
        yield from _nearest(block.tolist(), products, floor)


def between(vectors: UnitRows, others: UnitRows, floor: float) -> Iterator[Neighbours]:
    step = _rows_per_block(len(others))
    for start in range(0, len(vectors), step):
        products = vectors[start : start + step] @ others.T
        yield from _nearest(range(start, start + len(products)), products, floor)


def _rows_per_block(columns: int) -> int:
    return max(1, min(_BLOCK_ROWS, _BLOCK_CELLS // max(1, columns)))


def _nearest(rows: Sequence[int], products: UnitRows, floor: float) -> Iterator[Neighbours]:
    # A few passes of argmax cost far less than a partition, however many of the texts are near.
    for row, line in zip(rows, products, strict=True):
        near = Neighbours(row, [], [])
        for _ in range(NEIGHBOURS):
            other = int(line.argmax())
            cosine = line.item(other)
            if not cosine >= floor:
                break
            near.others.append(other)
            near.cosines.append(cosine)
            line[other] = -1
        if near.others:
            yield near
