"""Looks for entries that name a missing file or a date that has passed."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

from memtui.model import Advice
from memtui.scan.findings import ScanResults
from memtui.workspace.open_store import OpenStore

_STALE_SECONDS = 600


class UpkeepScan:
    def __init__(self, results: ScanResults) -> None:
        self._results = results
        self._stale: dict[tuple[str, str], tuple[Advice, ...]] = {}
        self._stale_at = 0.0
        self._checkouts: dict[Path, int] | None = None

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
        self._results.findings = replace(
            self._results.findings, stale={key: notes for key, notes in self._stale.items() if notes}
        )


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
