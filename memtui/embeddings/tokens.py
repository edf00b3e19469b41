"""Counting tokens: exactly with cl100k_base, or by an estimate until its table is loaded."""

from __future__ import annotations

import re
import threading
from collections.abc import Iterator
from typing import TYPE_CHECKING

from memtui.embeddings.offline import is_offline

if TYPE_CHECKING:
    from tiktoken import Encoding

_WORD_OR_SYMBOL = re.compile(r"\w+|[^\w\s]")
# The last place in a window where cl100k_base would start a new token in any case.
_LAST_BOUNDARY = re.compile(r".*(?:\S(?= )|\n(?=\S))", re.DOTALL)
_WINDOW = 20_000
_MAX_CACHED_COUNTS = 300_000


def estimate(text: str) -> int:
    """Estimate a token count as agent-memory does when it has no tokenizer."""
    return round(len(_WORD_OR_SYMBOL.findall(text)) * 1.3)


class TokenCounter:
    """Counts tokens, by the estimate until `load` has found the table. Thread-safe."""

    def __init__(self, offline: bool = False) -> None:
        self._offline = offline
        self._loading = threading.Lock()
        self._tried = False
        self._encoding: Encoding | None = None
        self._counts: dict[int, int] = {}

    @property
    def exact(self) -> bool:
        return self._encoding is not None

    @property
    def name(self) -> str:
        return "cl100k_base" if self.exact else "estimate"

    def load(self) -> None:
        """Find or fetch the table, once. If there is none, `exact` stays false."""
        from memtui.embeddings import token_table

        with self._loading:
            if not self._tried:
                self._tried = True
                self._encoding = token_table.load(is_offline(self._offline))

    def count(self, text: str) -> int:
        encoding = self._encoding
        # Keyed by hash, so that no text is kept alive; estimates and exact counts never mix.
        key = hash((text, encoding is None))
        count = self._counts.get(key)
        if count is None:
            if encoding is None:
                count = estimate(text)
            else:
                count = sum(len(encoding.encode_ordinary(part)) for part in _windows(text))
            if len(self._counts) >= _MAX_CACHED_COUNTS:
                self._counts.clear()
            self._counts[key] = count
        return count


def _windows(text: str) -> Iterator[str]:
    """Cut a long text between tokens, since tiktoken stalls or panics on a huge unbroken run.

    Only a run longer than a window is cut blindly, which can move its count by a token or two.
    """
    start = 0
    while len(text) - start > _WINDOW:
        boundary = _LAST_BOUNDARY.match(text, start, start + _WINDOW)
        end = boundary.end() if boundary else start + _WINDOW
        yield text[start:end]
        start = end
    yield text[start:]
