"""Runs the detectors for upkeep: finished work, faults of structure, and signs of being out of date."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Sequence
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING

from memtui.ledger.git import run_git
from memtui.model import Advice, Entry
from memtui.scan.findings import ScanResults
from memtui.stores.entry_files import is_note
from memtui.workspace.open_store import OpenStore

if TYPE_CHECKING:
    from memtui.detectors.staleness import Checkout

_STALE_SECONDS = 600


class UpkeepScan:
    def __init__(self, results: ScanResults) -> None:
        self._results = results
        self._stale: dict[tuple[str, str], tuple[Advice, ...]] = {}
        self._stale_at = 0.0
        self._checkouts: dict[Path, int] | None = None

    def checkout_has_moved(self, open_stores: Sequence[OpenStore]) -> bool:
        """Whether git may have brought or taken files since the last look for missing ones."""
        return self._checkouts is not None and self._checkouts != _index_times(open_stores)

    def find_stale(self, open_stores: Sequence[OpenStore], now: float) -> None:
        if abs(now - self._stale_at) > _STALE_SECONDS or self.checkout_has_moved(open_stores):
            self._stale, self._stale_at, self._checkouts = {}, now, _index_times(open_stores)
        checkout_of = cache(_checkout_of)
        for open_store in open_stores:
            checkout = checkout_of(open_store.store.project)
            for entry in open_store.snapshot.entries:
                if (key := (open_store.identity, entry.fingerprint)) not in self._stale:
                    self._stale[key] = _advice_on(entry, open_store, checkout, now)
        self._results.findings = replace(
            self._results.findings, stale={key: advice for key, advice in self._stale.items() if advice}
        )


def _advice_on(
    entry: Entry, open_store: OpenStore, checkout: Checkout | None, now: float
) -> tuple[Advice, ...]:
    from memtui.detectors.finished import finished_work
    from memtui.detectors.staleness import stale_advice
    from memtui.detectors.structure import conflict_markers, index_line_faults

    if entry.is_skill:  # Its dates and paths are examples, or are relative to its own folder.
        return tuple(conflict_markers(entry))
    # A paragraph of a page is part of something larger, and no record by itself.
    stands_alone = open_store.abilities.own_ids or is_note(entry.file, entry)
    return (
        *conflict_markers(entry),
        *(finished_work(entry) if stands_alone and not entry.archived else ()),
        *stale_advice(entry.text, entry.time, now, checkout),
        *index_line_faults(entry),
    )


def _index_times(open_stores: Sequence[OpenStore]) -> dict[Path, int]:
    """Return when each project's git index was written."""
    written = {}
    for project in {open_store.store.project for open_store in open_stores if open_store.store.project}:
        with contextlib.suppress(OSError):
            written[project] = os.lstat(project / ".git" / "index").st_mtime_ns
    return written


def _checkout_of(project: Path | None) -> Checkout | None:
    from memtui.detectors.staleness import Checkout

    return Checkout(project, partial(run_git, str(project))) if project and os.path.isdir(project) else None
