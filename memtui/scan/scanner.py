"""Runs the detectors over the open entries, the inbox first, and remembers the results by fingerprint."""

from __future__ import annotations

import contextlib
import os
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from memtui.detectors import flags
from memtui.embeddings.text_tools import Meaning
from memtui.ledger.ledger import Ledger
from memtui.model import Entry, Finding, Note, Pattern, digest
from memtui.scan.came_back import find_comebacks
from memtui.scan.comparison import Comparison
from memtui.scan.findings import Findings
from memtui.scan.findings_cache import FindingsCache
from memtui.workspace.open_store import Shelf

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

_CHUNK = 256
_STALE_SECONDS = 600


class _ModelLost(Exception):
    pass


def comparable(entry: Entry) -> bool:
    """Whether it makes a claim that another entry could repeat or contradict."""
    silent = entry.superseded_by or entry.scaffold or entry.archived
    return not (silent or entry.gist.rstrip()[-1:] in ("", ":"))


class Scanner:
    def __init__(self, ledger: Ledger, meaning: Meaning, patterns: Sequence[Pattern]) -> None:
        self.findings = Findings()
        self.cache = FindingsCache()
        self._ledger = ledger
        self._meaning = meaning
        self._patterns = patterns
        self._comparison = Comparison(self.cache, meaning)
        self._thorough: set[str] = set()
        """Fingerprints that were scanned with the model."""
        self._embedded: Sequence[Shelf] | None = None
        """The shelves whose vectors are all held."""
        self._stale: dict[tuple[str, str], tuple[Note, ...]] = {}
        self._stale_at = 0.0
        self._checkouts: dict[Path, int] | None = None

    def recollect(self, shelves: Sequence[Shelf]) -> None:
        """Take up what earlier runs found. No detector runs."""
        version = flags.version(self._patterns)
        found = dict(self.findings.flags)
        for depth in "+-":
            wanted = [key for key in _entries(shelves) if key not in found]
            stored = self.cache.get(version + depth, wanted)
            found |= {key: tuple(Finding(*values) for values in listed) for key, listed in stored.items()}
            self._thorough.update(stored if depth == "+" else ())
        self.findings = replace(self.findings, flags=found)

    def flag_quickly(self, shelves: Sequence[Shelf]) -> Iterator[str]:
        """Rules and words, for entries never seen. Like every step, it yields its progress between chunks."""
        self.recollect(shelves)
        yield from self._flag(
            [entry for key, entry in _entries(shelves).items() if key not in self.findings.flags], False
        )

    def flag_thoroughly(self, shelves: Sequence[Shelf]) -> Iterator[str]:
        self.recollect(shelves)
        if self._meaning.vectors.ready:
            with contextlib.suppress(_ModelLost):
                yield from self._flag(
                    [entry for key, entry in _entries(shelves).items() if key not in self._thorough], True
                )
        yield from self.flag_quickly(shelves)

    def _flag(self, entries: list[Entry], with_model: bool) -> Iterator[str]:
        version = flags.version(self._patterns) + ("+" if with_model else "-")
        size = max(_CHUNK, len(entries) // 40) if not with_model else _CHUNK
        for start in range(0, len(entries), size):
            yield f"{'reading closely' if with_model else 'scanning'} {start:,} of {len(entries):,}"
            chunk = entries[start : start + size]
            results = flags.flags_of(chunk, self._patterns, self._embed if with_model else None)
            found = {entry.fingerprint: result for entry, result in zip(chunk, results, strict=True)}
            self.cache.put(version, found)
            self._thorough.update(found if with_model else ())
            self.findings = replace(self.findings, flags={**self.findings.flags, **found})

    def _embed(self, texts: Sequence[str]) -> NDArray[np.float32]:
        if (matrix := self._meaning.vectors.embed(texts)) is None:
            raise _ModelLost
        return matrix

    def embed_entries(self, shelves: Sequence[Shelf]) -> Iterator[str]:
        meaning = self._meaning
        if not meaning.vectors.ready or shelves is self._embedded:
            return
        missing = meaning.missing(list(dict.fromkeys(entry.gist for entry in _entries(shelves).values())))
        if len(missing) > _CHUNK:
            for shelf in shelves:
                own = shelf.store.stored_vectors(shelf.snapshot) if shelf.items else {}
                meaning.take_over({entry.gist: vector for entry, vector in own.items()})
            missing = meaning.missing(missing)
        done, size = 0, _CHUNK
        while done < len(missing):
            yield f"embedding {done:,} of {len(missing):,}"
            began = time.monotonic()
            if not meaning.fetch(missing[done : done + size]):
                return
            done += size
            size = (
                min(size * 2, _CHUNK * 16) if time.monotonic() - began < 0.2 else _CHUNK
            )  # Cached ones fly.
        self._embedded = shelves

    def compare(
        self, shelves: Sequence[Shelf], cancelled: Callable[[], bool] = lambda: False
    ) -> Iterator[str]:
        texts = list(
            dict.fromkeys(entry.gist for entry in _entries(shelves, False).values() if comparable(entry))
        )
        scope = digest(ascii(sorted(shelf.identity for shelf in shelves)))
        if not self._comparison.is_current(scope, texts):
            yield from self.embed_entries(shelves)
            yield "comparing"
        rewordings, clashes = self._comparison.update(scope, texts, cancelled)
        self.findings = replace(self.findings, rewordings=rewordings, clashes=clashes, compared=True)

    def find_comebacks(self, shelves: Sequence[Shelf]) -> None:
        self.findings = replace(self.findings, came_back=find_comebacks(self._ledger, shelves, self._meaning))

    def checkout_has_moved(self, shelves: Sequence[Shelf]) -> bool:
        """Whether git may have brought or taken files since the last look for missing ones."""
        return self._checkouts is not None and self._checkouts != _checkouts(shelves)

    def find_stale(self, shelves: Sequence[Shelf], now: float) -> None:
        from memtui.detectors.staleness import stale_notes

        if abs(now - self._stale_at) > _STALE_SECONDS or self.checkout_has_moved(shelves):
            self._stale, self._stale_at, self._checkouts = {}, now, _checkouts(shelves)
        for shelf in shelves:
            is_gone = cache(_gone_from(shelf.store.project))
            for entry in shelf.snapshot.entries:
                if (key := (shelf.identity, entry.fingerprint)) not in self._stale:
                    self._stale[key] = tuple(stale_notes(entry.text, entry.time, now, is_gone))
        self.findings = replace(
            self.findings, stale={key: notes for key, notes in self._stale.items() if notes}
        )


def _entries(shelves: Sequence[Shelf], with_removed: bool = True) -> dict[str, Entry]:
    """By fingerprint, the unreviewed first."""
    items = [item for shelf in shelves for item in shelf.items if with_removed or item.state != "removed"]
    waiting = {item.entry.fingerprint: item.entry for item in items if item.state != "reviewed"}
    # The approved text of a changed entry is scanned too, since `--reviewed-only` serves it.
    earlier = {item.before.fingerprint: item.before for item in items if with_removed and item.before}
    return waiting | {item.entry.fingerprint: item.entry for item in items} | earlier


def _checkouts(shelves: Sequence[Shelf]) -> dict[Path, int]:
    """When each project's git index was written."""
    written = {}
    for project in {shelf.store.project for shelf in shelves if shelf.store.project}:
        with contextlib.suppress(OSError):
            written[project] = os.lstat(project / ".git" / "index").st_mtime_ns
    return written


def _gone_from(project: Path | None) -> Callable[[str], bool]:
    from memtui.detectors.staleness import missing_from

    return missing_from(project) if project and os.path.isdir(project) else lambda name: False
