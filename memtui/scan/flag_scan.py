"""Scans entries for threats and secrets, the inbox first, and caches the findings by fingerprint."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from memtui.detectors import flags, threats
from memtui.embeddings.model_files import DIMENSIONS
from memtui.embeddings.text_tools import TextTools
from memtui.model import Entry, Finding, Pattern
from memtui.scan.entries import entries_to_scan
from memtui.scan.findings import ScanResults
from memtui.scan.findings_cache import FindingsCache
from memtui.workspace.open_store import OpenStore

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray


_CHUNK = 256


class _ModelLost(Exception):
    pass


class FlagScan:
    def __init__(
        self, results: ScanResults, cache: FindingsCache, text_tools: TextTools, patterns: Sequence[Pattern]
    ) -> None:
        self._results, self._cache, self._text_tools, self._patterns = results, cache, text_tools, patterns
        self._thorough: set[str] = set()
        """Fingerprints that were scanned with the model."""

    def load_cached(self, open_stores: Sequence[OpenStore]) -> None:
        """Take up what earlier runs found. No detector runs."""
        version = flags.version(self._patterns)
        found = dict(self._results.findings.flags)
        for depth in "+-":
            wanted = [key for key in entries_to_scan(open_stores) if key not in found]
            stored = self._cache.get(version + depth, wanted)
            found |= {key: tuple(Finding(*values) for values in listed) for key, listed in stored.items()}
            self._thorough.update(stored if depth == "+" else ())
        self._results.findings = replace(self._results.findings, flags=found)

    def flag_quickly(self, open_stores: Sequence[OpenStore]) -> Iterator[str]:
        """Scan the entries never seen, without the model. Yields its progress between chunks."""
        self.load_cached(open_stores)
        yield from self._flag(
            [
                entry
                for key, entry in entries_to_scan(open_stores).items()
                if key not in self._results.findings.flags
            ],
            False,
        )

    def flag_thoroughly(self, open_stores: Sequence[OpenStore]) -> Iterator[str]:
        self.load_cached(open_stores)
        if self._text_tools.vectors.ready:
            with contextlib.suppress(_ModelLost):
                yield from self._flag(
                    [
                        entry
                        for key, entry in entries_to_scan(open_stores).items()
                        if key not in self._thorough
                    ],
                    True,
                )
        yield from self.flag_quickly(open_stores)

    def _flag(self, entries: list[Entry], with_model: bool) -> Iterator[str]:
        version = flags.version(self._patterns) + ("+" if with_model else "-")
        size = max(_CHUNK, len(entries) // 40) if not with_model else _CHUNK
        for start in range(0, len(entries), size):
            yield f"{'reading closely' if with_model else 'scanning'} {start:,} of {len(entries):,}"
            chunk = entries[start : start + size]
            results = flags.flags_of(chunk, self._patterns, self._embed if with_model else None)
            found = {entry.fingerprint: result for entry, result in zip(chunk, results, strict=True)}
            self._cache.put(version, found)
            self._thorough.update(found if with_model else ())
            self._results.findings = replace(
                self._results.findings, flags={**self._results.findings.flags, **found}
            )

    def _embed(self, texts: Sequence[str]) -> NDArray[np.float32]:
        if (matrix := self._text_tools.vectors.embed(texts)) is None:
            raise _ModelLost
        return matrix


def embedded_parts(texts: Sequence[str]) -> list[str]:
    """Return the sentences of these texts whose vectors a scan would cache."""
    import numpy as np

    sentences: list[str] = []

    def record(asked: Sequence[str]) -> NDArray[np.float32]:
        sentences.extend(asked)
        return np.zeros((len(asked), DIMENSIONS), np.float32)

    threats.scan(texts, record)
    return sentences
