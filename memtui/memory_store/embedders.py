"""Which embedder serves a store, and what its header then says."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple, Protocol

import numpy as np

from memtui.errors import MemtuiError
from memtui.formats.agent_memory.hash_embedder import pack
from memtui.formats.agent_memory.schema import HASHING, MODEL, MODEL_DIM, MODEL_NAME, StoreHeader
from memtui.formats.agent_memory.vectors import HashingEmbedder, Matrix, Space

_CONFIGS: dict[str, dict[str, Any]] = {
    HASHING: {"backend": "hashing", "features_version": 1, "hash": "blake2b-64"},
    MODEL: {"backend": "sentence-transformers", "model": MODEL_NAME, "revision": None},
}


class Embedder(Protocol):
    @property
    def dim(self) -> int: ...

    def embed(self, texts: list[str]) -> Matrix:
        """One unit row for each text."""


class FastEmbedEmbedder:
    """all-MiniLM-L6-v2, whose vectors agent-memory knows as `SentenceTransformerEmbedder`'s.

    The model is downloaded on first use. `MemtuiError` says why, if it cannot be had.
    """

    dim = MODEL_DIM

    def __init__(self, offline: bool = False):
        from memtui.embeddings.minilm import MiniLM

        self._model = MiniLM(offline)

    def embed(self, texts: Sequence[str]) -> Matrix:
        return self._model.embed(texts)


class ChosenEmbedder(NamedTuple):
    """The embedder in use for one header."""

    embedder: Embedder
    name: str
    matches: bool
    """The header names it, so the stored vectors are its own."""
    takes_over: bool = False
    """The caller passed it and the header names another: the next write embeds the whole file anew."""

    @property
    def space(self) -> Space:
        return Space(self.embedder.dim, self.matches, self.name)

    def embed(self, texts: list[str]) -> Matrix:
        vectors = np.asarray(self.embedder.embed(texts), np.float32)
        if vectors.shape != (len(texts), self.embedder.dim) or not np.isfinite(vectors).all():
            raise ValueError(f"{self.name}.embed must give {self.embedder.dim} finite numbers for each text")
        return vectors

    def stored(self, vector: Matrix | None) -> str | None:
        """Return the vector to write to the file; None if it comes from a substitute embedder."""
        return pack(vector.tolist()) if vector is not None and (self.matches or self.takes_over) else None

    def header(self, version: int) -> dict[str, Any]:
        members: dict[str, Any] = {"format": version, "embedder": self.name, "dim": int(self.embedder.dim)}
        if version >= 3:
            config = _CONFIGS.get(self.name, {"backend": self.name})
            members["embedding_config"] = {**config, "dim": members["dim"], "normalization": "l2"}
        return members


class Embedders:
    def __init__(self, given: Embedder | None):
        self.given = given

    @cached_property
    def _model(self) -> FastEmbedEmbedder | None:
        try:
            return FastEmbedEmbedder()
        except MemtuiError:
            return None

    def for_new_store(self) -> ChosenEmbedder:
        embedder = self._model or HashingEmbedder() if self.given is None else self.given
        return ChosenEmbedder(embedder, _name_of(embedder), matches=True)

    def for_header(self, header: StoreHeader) -> ChosenEmbedder:
        if self.given is not None:
            name = _name_of(self.given)
            known = {MODEL: header.is_minilm, HASHING: header.is_hashing}.get(name, header.embedder == name)
            matches = known and header.dim == self.given.dim
            return ChosenEmbedder(self.given, name, matches, takes_over=not matches)
        if header.is_hashing:
            return ChosenEmbedder(HashingEmbedder(header.dim), HASHING, matches=True)
        if header.is_minilm and self._model:
            return ChosenEmbedder(self._model, MODEL, matches=True)
        return ChosenEmbedder(HashingEmbedder(), HASHING, matches=False)


def _name_of(embedder: Embedder) -> str:
    return MODEL if isinstance(embedder, FastEmbedEmbedder) else type(embedder).__name__
