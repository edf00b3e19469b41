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
from memtui.embeddings.text_tools import TextTools
from memtui.ledger.ledger import Ledger
from memtui.model import Advice, Entry, Finding, Pattern, digest
from memtui.scan.came_back import find_came_back
from memtui.scan.comparison import PairScan
from memtui.scan.findings import Findings
from memtui.scan.findings_cache import FindingsCache
from memtui.workspace.open_store import OpenStore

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
    return not (silent or entry.full_text.rstrip()[-1:] in ("", ":"))


class Scanner:
    def __init__(self, ledger: Ledger, text_tools: TextTools, patterns: Sequence[Pattern]) -> None:
        self.findings = Findings()
        self.cache = FindingsCache()
        self._ledger = ledger
        self._text_tools = text_tools
        self._patterns = patterns
        self._comparison = PairScan(self.cache, text_tools)
        self._thorough: set[str] = set()
        """Fingerprints that were scanned with the model."""
        self._embedded: Sequence[OpenStore] | None = None
        """The shelves whose vectors are all held."""
        self._stale: dict[tuple[str, str], tuple[Advice, ...]] = {}
        self._stale_at = 0.0
        self._checkouts: dict[Path, int] | None = None

    def recollect(self, open_stores: Sequence[OpenStore]) -> None:
        """Take up what earlier runs found. No detector runs."""
        version = flags.version(self._patterns)
        found = dict(self.findings.flags)
        for depth in "+-":
            wanted = [key for key in _entries(open_stores) if key not in found]
            stored = self.cache.get(version + depth, wanted)
            found |= {key: tuple(Finding(*values) for values in listed) for key, listed in stored.items()}
            self._thorough.update(stored if depth == "+" else ())
        self.findings = replace(self.findings, flags=found)

    def flag_quickly(self, open_stores: Sequence[OpenStore]) -> Iterator[str]:
        """Rules and words, for entries never seen. Like every step, it yields its progress between chunks."""
        self.recollect(open_stores)
        yield from self._flag(
            [entry for key, entry in _entries(open_stores).items() if key not in self.findings.flags], False
        )

    def flag_thoroughly(self, open_stores: Sequence[OpenStore]) -> Iterator[str]:
        self.recollect(open_stores)
        if self._text_tools.vectors.ready:
            with contextlib.suppress(_ModelLost):
                yield from self._flag(
                    [entry for key, entry in _entries(open_stores).items() if key not in self._thorough], True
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
            self.cache.put(version, found)
            self._thorough.update(found if with_model else ())
            self.findings = replace(self.findings, flags={**self.findings.flags, **found})

    def _embed(self, texts: Sequence[str]) -> NDArray[np.float32]:
        if (matrix := self._text_tools.vectors.embed(texts)) is None:
            raise _ModelLost
        return matrix

    def embed_entries(self, open_stores: Sequence[OpenStore]) -> Iterator[str]:
        text_tools = self._text_tools
        if not text_tools.vectors.ready or open_stores is self._embedded:
            return
        missing = text_tools.missing(
            list(dict.fromkeys(entry.full_text for entry in _entries(open_stores).values()))
        )
        if len(missing) > _CHUNK:
            for open_store in open_stores:
                own = open_store.store.stored_vectors(open_store.snapshot) if open_store.entries else {}
                text_tools.take_over({entry.full_text: vector for entry, vector in own.items()})
            missing = text_tools.missing(missing)
        done, size = 0, _CHUNK
        while done < len(missing):
            yield f"embedding {done:,} of {len(missing):,}"
            began = time.monotonic()
            if not text_tools.fetch(missing[done : done + size]):
                return
            done += size
            size = (
                min(size * 2, _CHUNK * 16) if time.monotonic() - began < 0.2 else _CHUNK
            )  # Cached ones fly.
        self._embedded = open_stores

    def compare(
        self, open_stores: Sequence[OpenStore], cancelled: Callable[[], bool] = lambda: False
    ) -> Iterator[str]:
        texts = list(
            dict.fromkeys(
                entry.full_text for entry in _entries(open_stores, False).values() if comparable(entry)
            )
        )
        scope = digest(ascii(sorted(open_store.identity for open_store in open_stores)))
        if not self._comparison.is_current(scope, texts):
            yield from self.embed_entries(open_stores)
            yield "comparing"
        rewordings, conflicts = self._comparison.update(scope, texts, cancelled)
        self.findings = replace(self.findings, rewordings=rewordings, conflicts=conflicts, compared=True)

    def find_came_back(self, open_stores: Sequence[OpenStore]) -> None:
        self.findings = replace(
            self.findings, came_back=find_came_back(self._ledger, open_stores, self._text_tools)
        )

    def checkout_has_moved(self, open_stores: Sequence[OpenStore]) -> bool:
        """Whether git may have brought or taken files since the last look for missing ones."""
        return self._checkouts is not None and self._checkouts != _checkouts(open_stores)

    def find_stale(self, open_stores: Sequence[OpenStore], now: float) -> None:
        from memtui.detectors.staleness import stale_advice

        if abs(now - self._stale_at) > _STALE_SECONDS or self.checkout_has_moved(open_stores):
            self._stale, self._stale_at, self._checkouts = {}, now, _checkouts(open_stores)
        for open_store in open_stores:
            is_gone = cache(_gone_from(open_store.store.project))
            for entry in open_store.snapshot.entries:
                if (key := (open_store.identity, entry.fingerprint)) not in self._stale:
                    self._stale[key] = tuple(stale_advice(entry.text, entry.time, now, is_gone))
        self.findings = replace(
            self.findings, stale={key: notes for key, notes in self._stale.items() if notes}
        )


def _entries(open_stores: Sequence[OpenStore], with_removed: bool = True) -> dict[str, Entry]:
    """By fingerprint, the unreviewed first."""
    entries = [
        tracked
        for open_store in open_stores
        for tracked in open_store.entries
        if with_removed or tracked.state != "removed"
    ]
    waiting = {tracked.entry.fingerprint: tracked.entry for tracked in entries if tracked.state != "reviewed"}
    # The approved text of a changed entry is scanned too, since `--reviewed-only` serves it.
    earlier = {
        tracked.before.fingerprint: tracked.before for tracked in entries if with_removed and tracked.before
    }
    return waiting | {tracked.entry.fingerprint: tracked.entry for tracked in entries} | earlier


def _checkouts(open_stores: Sequence[OpenStore]) -> dict[Path, int]:
    """When each project's git index was written."""
    written = {}
    for project in {open_store.store.project for open_store in open_stores if open_store.store.project}:
        with contextlib.suppress(OSError):
            written[project] = os.lstat(project / ".git" / "index").st_mtime_ns
    return written


def _gone_from(project: Path | None) -> Callable[[str], bool]:
    from memtui.detectors.staleness import missing_from

    return missing_from(project) if project and os.path.isdir(project) else lambda name: False
