"""A document's vectors as one matrix."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from memtui.formats.agent_memory.document import StoreFile
from memtui.formats.agent_memory.hash_embedder import signed_counts
from memtui.formats.agent_memory.schema import HASHING_DIM, is_memory
from memtui.formats.agent_memory.stored_columns import stored_columns

Matrix = NDArray[np.float32]
_BLOCK = 256


class HashingEmbedder:
    """agent-memory's own embedder: words, word pairs and letter triples, hashed. It needs no model."""

    def __init__(self, dim: int = HASHING_DIM):
        self.dim = dim

    def embed(self, texts: Sequence[str]) -> Matrix:
        vectors = np.zeros((len(texts), self.dim), np.float32)
        for vector, text in zip(vectors, texts, strict=True):
            counts = signed_counts(text, self.dim)
            vector[list(counts)] = list(counts.values())
        return _to_unit(vectors, _lengths(vectors))


def _lengths(vectors: Matrix) -> Matrix:
    lengths: Matrix = np.sqrt(np.einsum("ij,ij->i", vectors, vectors))
    return lengths


def _to_unit(vectors: Matrix, lengths: Matrix) -> Matrix:
    vectors /= np.where(lengths > 0, lengths, np.float32(1))[:, None]
    return vectors


class Space(NamedTuple):
    """Identifies the embedder whose vectors are compared."""

    dim: int
    stored: bool
    """Whether the vectors stored in the file were made by it."""
    name: str


class StoredVectors:
    """A matrix with a row for each record. Rows of unchanged records are copied from `earlier`.

    It is laid out by column, so that a hashed query, which is mostly zeros, reads little of it.
    """

    def __init__(self, document: StoreFile, space: Space, earlier: StoredVectors | None = None):
        self.records = document.records
        self.space = space
        self._sizes = document.items.vector_sizes
        count = len(self.records)
        self.matrix: Matrix
        self._known: NDArray[np.bool_]
        self.damaged: NDArray[np.bool_]
        """The rows whose stored vector has the right length but is not `dim` finite numbers."""
        if earlier and earlier.space == space and earlier.records:
            rows = {id(record): row for row, record in enumerate(earlier.records)}
            sources = np.array([rows.get(id(record), -1) for record in self.records], np.intp)
            # Copy the flags before the rows: another thread may be filling in `earlier`.
            self._known, self.damaged = earlier._known[sources], earlier.damaged[sources]
            self.matrix = earlier.matrix.T.take(sources, axis=1).T
            fresh = np.flatnonzero(sources < 0).tolist()
            self.matrix[fresh], self._known[fresh], self.damaged[fresh] = 0, False, False
        else:
            self.matrix = np.zeros((count, space.dim), np.float32, order="F")
            self._known, self.damaged = np.zeros(count, np.bool_), np.zeros(count, np.bool_)
            fresh = list(range(count))
        sizes, dim = self._sizes, space.dim
        wanted = [row for row in fresh if sizes[row] == dim] if space.stored else []
        for start in range(0, len(wanted), _BLOCK):
            self._decode(document, wanted[start : start + _BLOCK])

    def _decode(self, document: StoreFile, rows: list[int]) -> None:
        block = stored_columns(document, rows).T
        lengths = _lengths(block)
        sound = np.isfinite(lengths)
        block[~sound] = 0
        where = slice(rows[0], rows[-1] + 1) if rows[-1] - rows[0] < len(rows) else rows
        self.matrix[where] = _to_unit(block, lengths)
        self._known[where], self.damaged[where] = sound, ~sound

    def stored_rows(self) -> list[int]:
        return [row for row in np.flatnonzero(~self.damaged).tolist() if self._sizes[row] == self.space.dim]

    def missing(self) -> dict[int, str]:
        """The texts that have no vector yet, by row."""
        rows = np.flatnonzero(~self._known).tolist()
        return {row: self.records[row]["text"] for row in rows if is_memory(self.records[row])}

    def fill(self, embed: Callable[[list[str]], Matrix | None]) -> bool:
        """Work out the missing vectors, as the owner does on loading. False if `embed` cannot."""
        missing = self.missing()
        rows = list(missing)
        for start in range(0, len(rows), _BLOCK):
            block = rows[start : start + _BLOCK]
            if (vectors := embed([missing[row] for row in block])) is None:
                return False
            self.matrix[block] = vectors
            self._known[block] = True
        return True

    def at(self, row: int) -> Matrix | None:
        return self.matrix[row] if self._known[row] else None

    def cosines(self, vector: Matrix) -> Matrix:
        # Not `@`: its threads wait for each other, which takes ten times as long on a busy machine.
        used = np.flatnonzero(vector) if 3 * np.count_nonzero(vector) < len(vector) else slice(None)
        cosines: Matrix = np.einsum("ji,j->i", self.matrix.T[used], vector[used])
        return cosines

    def nearest(self, vector: Matrix, threshold: float, among: NDArray[np.bool_]) -> int | None:
        """The closest of these rows, if its cosine reaches `threshold`."""
        cosines = self.cosines(vector)
        close = np.flatnonzero(among & self._known & (cosines >= threshold))
        return int(close[cosines[close].argmax()]) if len(close) else None
