"""The links of each set of texts, kept between runs, so that only new texts are compared."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

from memtui.detectors.pairs import VERSION, PairLink, PairText
from memtui.model import digest
from memtui.scan.findings_cache import FindingsCache

_HASH = 16


class _Compared(NamedTuple):
    version: str
    hashes: set[str]
    links: list[list[Any]]
    """Each is a `PairLink` with hashes in place of its indexes."""


class LinkCache:
    """One set of texts, such as a project's. It keeps hashes and spans, and no text."""

    def __init__(self, cache: FindingsCache, name: str) -> None:
        self._cache, self._name = cache, digest(name)
        self._hashes: dict[PairText, str] = {}
        self._compared = _Compared("", set(), [])
        self._doubtful: list[list[Any]] = []

    def fresh(self, texts: Sequence[PairText], with_model: bool) -> list[int]:
        """Make these the texts of the set, and return the indexes of those that have to be compared."""
        version = f"pairs {VERSION}{'+' if with_model else '-'}"
        if self._compared.version != version:
            joined, links = self._cache.get(version, [self._name]).get(self._name, ("", []))
            self._compared = _Compared(
                version, {joined[at : at + _HASH] for at in range(0, len(joined), _HASH)}, links
            )
        known = self._hashes
        self._hashes = {text: known.get(text) or _hash_of(text) for text in texts}
        present = set(self._hashes.values())
        # A text is linked only to its nearest, so the partners of one that has gone must look again.
        # So must a note that repeats a file, since any item of the file may have been a part of that.
        has_lost = not present.issuperset(self._compared.hashes)
        self._doubtful = [
            link
            for link in self._compared.links
            if not present.issuperset(link[:2]) or (has_lost and link[2] == "repeat")
        ]
        bereft = {name for link in self._doubtful for name in link[:2]}
        return [
            row
            for row, name in enumerate(self._hashes.values())
            if name not in self._compared.hashes or name in bereft
        ]

    def save(self, found: Sequence[PairLink]) -> None:
        """Keep the links that the fresh texts gave, beside the earlier ones that still stand."""
        names = list(self._hashes.values())
        links = [[names[link.a], names[link.b], *link[2:]] for link in found]
        judged = {frozenset(link[:2]) for link in (*links, *self._doubtful)}
        links += [old for old in self._compared.links if frozenset(old[:2]) not in judged]
        self._compared = _Compared(self._compared.version, set(names), links)
        self._cache.put(self._compared.version, {self._name: ["".join(names), links]})

    def links(self) -> list[PairLink]:
        rows = {name: row for row, name in enumerate(self._hashes.values())}
        return [
            PairLink(rows[a], rows[b], *map(_as_tuples, rest))
            for a, b, *rest in self._compared.links
            if a in rows and b in rows
        ]


def _as_tuples(value: Any) -> Any:
    """Undo JSON's turning of tuples into lists."""
    return tuple(map(_as_tuples, value)) if isinstance(value, list) else value


def _hash_of(text: PairText) -> str:
    return digest(text.text if text.is_fact else ascii(text))[:_HASH]
