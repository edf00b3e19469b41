"""Vectors for texts: from the cache where it has them, otherwise from the model's process."""

from __future__ import annotations

import threading
import weakref
from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING

from memtui.embeddings import model_files
from memtui.embeddings.model_files import DIMENSIONS, MODEL_NAME
from memtui.embeddings.vector_cache import VectorCache, key_of
from memtui.errors import MemtuiError
from memtui.paths import cache_folder

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    from memtui.embeddings.model_process import ModelProcess

PATIENCE_SECONDS = 180.0
"""A model that takes longer over one batch is taken to have hung."""

_BATCH = 64
_POLL_SECONDS = 0.05
_ROW_BYTES = DIMENSIONS * 4


class Vectors:
    """Embeds texts through the cache. Thread-safe. On a failure, `ready` is false and `problem` says why.

    The model's process starts with the first text that is not in the cache, or with `warm`.
    """

    def __init__(self, offline: bool = False) -> None:
        self._problem: str | None = None
        self._offline = offline
        self._folder = cache_folder()
        self._cache = VectorCache(self._folder / f"vectors-{MODEL_NAME}.sqlite")
        self._loading = threading.Lock()
        self._starting = threading.Lock()
        self._has_files = False
        self._closed = False
        self._process: ModelProcess | None = None

    @property
    def ready(self) -> bool:
        return self._has_files and self.problem is None and not self._closed

    @property
    def problem(self) -> str | None:
        return self._problem or (self._process.ended if self._process and not self._closed else None)

    def load(self, progress: Callable[[str], None] | None = None) -> bool:
        """Check the model's files once, downloading them if need be. Returns `ready`."""
        with self._loading:
            if not (self._has_files or self.problem or self._closed):
                try:
                    model_files.ensure(self._offline, progress)
                    self._has_files = True
                except MemtuiError as error:
                    self._problem = str(error)
        return self.ready

    def warm(self) -> None:
        """Start the model without waiting for it, so that the first query is quick."""
        if process := self._started():
            process.submit([""], urgent=True)

    def embed(
        self,
        texts: Sequence[str],
        progress: Callable[[int, int], None] | None = None,
        cancelled: Callable[[], bool] | None = None,
    ) -> NDArray[np.float32] | None:
        """Return a unit row for each text, or None if there is no model or the caller cancelled.

        Earlier texts are done first. `progress` gets the texts done and to do, of those not in the cache.
        """
        if not self.ready:
            return None
        import numpy as np

        keys = [key_of(text) for text in texts]
        rows = {key: row for row, key in enumerate(keys)}
        matrix = np.empty((len(keys), DIMENSIONS), np.float32)
        cells = matrix.reshape(-1).view(np.uint8).data
        missing = dict(rows)

        def fill(vectors: Iterable[tuple[bytes, bytes]]) -> None:
            for key, vector in vectors:
                if len(vector) == _ROW_BYTES and (row := missing.pop(key, None)) is not None:
                    cells[row * _ROW_BYTES : (row + 1) * _ROW_BYTES] = vector

        fill(self._cache.find(list(rows)))
        to_do = list(missing)
        for start in range(0, len(to_do), _BATCH):
            if progress:
                progress(start, len(to_do))
            batch = to_do[start : start + _BATCH]
            data = self._request([texts[rows[key]] for key in batch], urgent=False, cancelled=cancelled)
            if data is None:
                return None
            fresh = {key: data[at * _ROW_BYTES : (at + 1) * _ROW_BYTES] for at, key in enumerate(batch)}
            self._cache.save(fresh)
            fill(fresh.items())
        if progress and to_do:
            progress(len(to_do), len(to_do))
        if len(rows) < len(keys):
            repeats = [row for row, key in enumerate(keys) if rows[key] != row]
            matrix[repeats] = matrix[[rows[keys[row]] for row in repeats]]
        return matrix

    def query(self, text: str) -> NDArray[np.float32] | None:
        """Embed one text ahead of any bulk work, without caching it."""
        data = self._request([text], urgent=True)
        if data is None:
            return None
        import numpy as np

        return np.frombuffer(data, np.float32).copy()

    def remember(self, texts: Sequence[str], matrix: NDArray[np.float32]) -> None:
        """Put vectors that were made elsewhere into the cache."""
        if matrix.shape != (len(texts), DIMENSIONS):
            raise ValueError(f"expected {len(texts)} rows of {DIMENSIONS}, not {matrix.shape}")
        rows = matrix.astype("float32", copy=False)
        self._cache.save({key_of(text): row.tobytes() for text, row in zip(texts, rows, strict=True)})

    def forget(self, texts: Iterable[str]) -> None:
        """Erase these texts' vectors. Raises MemtuiError only if one is on a disk that cannot be changed."""
        self._cache.erase([key_of(text) for text in texts])

    def close(self) -> None:
        """End the model's process. Calls that are waiting for it return None."""
        with self._starting:
            self._closed = True
        if self._process:
            self._process.kill()

    def _started(self) -> ModelProcess | None:
        with self._starting:
            if self.ready and self._process is None:
                from memtui.embeddings.model_process import ModelProcess

                try:
                    self._process = ModelProcess(self._folder)
                    weakref.finalize(self, self._process.kill)
                except OSError as error:
                    self._problem = f"the model's process could not start: {error.strerror}"
            return self._process if self.ready else None

    def _request(
        self, texts: Sequence[str], urgent: bool, cancelled: Callable[[], bool] | None = None
    ) -> bytes | None:
        if (cancelled and cancelled()) or not (process := self._started()):
            return None
        reply = process.submit(texts, urgent)
        # Turns are counted, not the clock, so that a suspended laptop is not taken for a hang.
        for _ in range(int(PATIENCE_SECONDS / _POLL_SECONDS)):
            try:
                return reply.result(_POLL_SECONDS)
            except MemtuiError:
                return None
            except TimeoutError:
                if cancelled and cancelled():
                    return None
        self._problem = "the model stopped answering"
        process.kill()
        return None
