"""Duplicates and conflicts among the open entries, comparing only the texts that are new since last time."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any

from memtui.detectors import pairs
from memtui.embeddings.text_tools import TextTools
from memtui.model import digest
from memtui.scan.entries import comparable, entries_to_scan
from memtui.scan.entry_vectors import EntryVectors
from memtui.scan.findings import Conflict, ScanResults
from memtui.scan.findings_cache import FindingsCache
from memtui.workspace.open_store import OpenStore

_HASH = 16


class PairScan:
    def __init__(
        self, results: ScanResults, cache: FindingsCache, text_tools: TextTools, vectors: EntryVectors
    ) -> None:
        self._results, self._vectors = results, vectors
        self._cache = cache
        self._text_tools = text_tools
        self._hashes: dict[str, str] = {}
        self._loaded: tuple[str, str] | None = None
        self._compared: set[str] = set()
        self._links: list[list[Any]] = []
        """Each is a `Link` with hashes in place of indexes."""

    def compare(
        self, open_stores: Sequence[OpenStore], cancelled: Callable[[], bool] = lambda: False
    ) -> Iterator[str]:
        texts = list(
            dict.fromkeys(
                entry.full_text for entry in entries_to_scan(open_stores, False).values() if comparable(entry)
            )
        )
        scope = digest(ascii(sorted(open_store.identity for open_store in open_stores)))
        if not self.is_current(scope, texts):
            yield from self._vectors.embed_entries(open_stores)
            yield "comparing"
        rewordings, conflicts = self.update(scope, texts, cancelled)
        self._results.findings = replace(
            self._results.findings, rewordings=rewordings, conflicts=conflicts, compared=True
        )

    def is_current(self, scope: str, texts: Sequence[str]) -> bool:
        """Whether the answer is at hand without any vectors."""
        self._load(scope, self._text_tools.vectors.ready)
        return self._compared == set(self._hash(texts))

    def update(
        self, scope: str, texts: Sequence[str], cancelled: Callable[[], bool]
    ) -> tuple[list[list[str]], list[Conflict]]:
        """`scope` names the set of open stores, whose last comparison is kept."""
        if not self.is_current(scope, texts):
            self._compare(scope, texts, cancelled)
        rows = {name: row for row, name in enumerate(self._hash(texts))}
        links = [
            pairs.Link(rows[a], rows[b], kind, score, why, tuple(map(tuple, here)), tuple(map(tuple, there)))
            for a, b, kind, score, why, here, there in self._links
            if a in rows and b in rows
        ]
        conflicts = [
            Conflict(texts[link.a], texts[link.b], link.why, link.a_spans, link.b_spans)
            for link in links
            if link.kind == "conflict"
        ]
        ordered = (
            link
            if link.a < link.b
            else link._replace(a=link.b, b=link.a, a_spans=link.b_spans, b_spans=link.a_spans)
            for link in links
        )
        return [[texts[row] for row in group] for group in pairs.clusters(ordered)], conflicts

    def _compare(self, scope: str, texts: Sequence[str], cancelled: Callable[[], bool]) -> None:
        matrix = self._text_tools.matrix(texts)
        version = self._load(scope, matrix is not None)
        names = self._hash(texts)
        present = set(names)
        # A text is linked only to its nearest, so the partners of one that has gone must look again.
        bereft = {name for link in self._links if not present.issuperset(link[:2]) for name in link[:2]}
        fresh = [row for row, name in enumerate(names) if name not in self._compared or name in bereft]
        found = (
            pairs.find_links(texts, matrix, None if len(fresh) == len(texts) else fresh, cancelled)
            if fresh
            else []
        )
        if cancelled():
            return
        kept = {frozenset(link[:2]): link for link in self._links if present.issuperset(link[:2])}
        for link in found:
            kept[frozenset((names[link.a], names[link.b]))] = [names[link.a], names[link.b], *link[2:]]
        self._compared, self._links = present, list(kept.values())
        self._cache.put(version, {scope: ["".join(names), self._links]})

    def _load(self, scope: str, with_model: bool) -> str:
        version = f"{pairs.VERSION}{'+' if with_model else '-'}"
        if self._loaded != (scope, version):
            joined, self._links = self._cache.get(version, [scope]).get(scope, ("", []))
            self._compared = {joined[at : at + _HASH] for at in range(0, len(joined), _HASH)}
            self._loaded = scope, version
        return version

    def _hash(self, texts: Sequence[str]) -> list[str]:
        known = self._hashes
        self._hashes = {text: known.get(text) or digest(text)[:_HASH] for text in texts}
        return list(self._hashes.values())
