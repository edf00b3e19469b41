"""The model and the tokenizer, with the vectors of the open entries held in one matrix."""

from __future__ import annotations

import threading
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING

from memtui.embeddings.model_files import DIMENSIONS, MODEL_NAME
from memtui.embeddings.tokens import TokenCounter
from memtui.embeddings.vectors import Vectors

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

_MAX_INLINE = 12
"""Up to this many missing vectors are made while the user waits. More are left to the scan."""


class TextTools:
    """Embeds and counts texts for formats, the scan and recall. Thread-safe."""

    def __init__(self, offline: bool) -> None:
        self.vectors = Vectors(offline)
        self.tokens = TokenCounter(offline)
        self.patient = False
        """Whether to wait for missing vectors, as commands do. The app answers without them."""
        self._mutex = threading.Lock()
        self._rows: dict[str, int] = {}
        self._held: NDArray[np.float32] | None = None
        self._last_query: tuple[str, NDArray[np.float32]] | None = None

    @property
    def embedder_name(self) -> str:
        return MODEL_NAME if self.vectors.ready else "keywords"

    @property
    def exact_tokens(self) -> bool:
        return self.tokens.exact

    @property
    def vectors_held(self) -> int:
        return len(self._rows)

    def count(self, text: str) -> int:
        return self.tokens.count(text)

    def query(self, text: str) -> NDArray[np.float32] | None:
        """Embed a query. The last is cached, since moving the cursor or the date repeats it."""
        if (last := self._last_query) and last[0] == text:
            return last[1]
        if (vector := self.vectors.query(text)) is not None:
            self._last_query = text, vector
        return vector

    def embed(self, texts: Sequence[str]) -> NDArray[np.float32] | None:
        """Embed texts with the model or from its cache, never using vectors that a store supplied."""
        if self.patient:
            self.vectors.load()
        if len(texts) > _MAX_INLINE:
            return self.vectors.embed(texts)
        import numpy as np

        rows = [vector for text in texts if (vector := self.query(text)) is not None]
        return np.array(rows, np.float32).reshape(-1, DIMENSIONS) if len(rows) == len(texts) else None

    def missing(self, texts: Sequence[str]) -> list[str]:
        return [text for text in texts if text not in self._rows]

    def take_over(self, vectors: Mapping[str, NDArray[np.float32]]) -> None:
        """Hold a store's own vectors in memory. They may be stale or forged, so they are never cached."""
        if vectors:
            import numpy as np

            self._hold(list(vectors), np.array(list(vectors.values()), np.float32))

    def fetch(self, texts: Sequence[str], cancelled: Callable[[], bool] | None = None) -> bool:
        """Embed the texts that are not held yet. False if there is no model."""
        if missing := self.missing(texts):
            if (matrix := self.vectors.embed(missing, cancelled=cancelled)) is None:
                return False
            self._hold(missing, matrix)
        return True

    def matrix(self, texts: Sequence[str]) -> NDArray[np.float32] | None:
        """Return a row for each text, or None if the caller would have to wait for the model."""
        if not texts or not self.vectors.ready:
            return None
        if missing := self.missing(texts):
            if self.patient:
                self.fetch(missing)
            elif len(missing) <= _MAX_INLINE and (made := self.embed(missing)) is not None:
                self._hold(missing, made)
        with self._mutex:
            rows = [self._rows.get(text, -1) for text in texts]
            if self._held is None or -1 in rows:
                return None
            # Rows never change once held, so the usual case needs no copy.
            return self._held[: len(rows)] if rows == list(range(len(rows))) else self._held[rows]

    def _hold(self, texts: Sequence[str], matrix: NDArray[np.float32]) -> None:
        import numpy as np

        with self._mutex:
            fresh = list({text: at for at, text in enumerate(texts) if text not in self._rows}.values())
            used, needed = len(self._rows), len(self._rows) + len(fresh)
            if self._held is None or needed > len(self._held):
                grown = np.empty((needed * 2, DIMENSIONS), np.float32)  # Untouched pages cost nothing.
                if self._held is not None:
                    grown[:used] = self._held[:used]
                self._held = grown
            self._held[used:needed] = matrix[fresh]
            self._rows.update((texts[at], row) for row, at in enumerate(fresh, used))
