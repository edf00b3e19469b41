"""Scans entries for threats and secrets, the inbox first, and caches the findings."""

from __future__ import annotations

import time
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import replace

from memtui.detectors import flags
from memtui.model import Entry, Finding, Pattern, digest
from memtui.scan.entries import entries_to_scan
from memtui.scan.findings import ScanResults
from memtui.scan.findings_cache import FindingsCache
from memtui.workspace.open_store import OpenStore

_STEP_SECONDS = 0.25


class FlagScan:
    def __init__(self, results: ScanResults, cache: FindingsCache, patterns: Sequence[Pattern]) -> None:
        self._results, self._cache, self._patterns = results, cache, patterns
        self._found: dict[str, tuple[Finding, ...]] = {}
        """By `cache_key`."""

    def load_cached(self, open_stores: Sequence[OpenStore]) -> None:
        """Take up what earlier runs found. No detector runs."""
        self._load(_wanted(open_stores))

    def _load(self, wanted: dict[str, Entry]) -> None:
        keys = [key for key in wanted if key not in self._found]
        for key, listed in self._cache.get(flags.version(self._patterns), keys).items():
            self._found[key] = tuple(Finding(*values) for values in listed)
        self._publish(wanted)

    def flag_quickly(self, open_stores: Sequence[OpenStore]) -> Iterator[str]:
        """Scan the entries never seen. Yields its progress between steps."""
        self._load(wanted := _wanted(open_stores))
        waiting = deque(key for key in wanted if key not in self._found)
        total = len(waiting)
        while waiting:
            yield f"scanning {total - len(waiting):,} of {total:,}"
            step_ends = time.monotonic() + _STEP_SECONDS
            found: dict[str, tuple[Finding, ...]] = {}
            while waiting and not (found and time.monotonic() > step_ends):
                key = waiting.popleft()
                found[key] = flags.entry_flags(wanted[key], self._patterns)
            self._cache.put(flags.version(self._patterns), found)
            self._found |= found
            self._publish(wanted)

    def _publish(self, wanted: dict[str, Entry]) -> None:
        """List the findings by fingerprint. A text that stands in two contexts gets those of both."""
        found = self._found
        listed: dict[str, tuple[Finding, ...]] = {}
        for key, entry in wanted.items():
            if key in found:
                known = listed.get(entry.fingerprint)
                listed[entry.fingerprint] = tuple(dict.fromkeys(known + found[key])) if known else found[key]
        flagged = {**self._results.findings.flags, **listed}
        for key in wanted.keys() - found.keys():
            flagged.pop(wanted[key].fingerprint, None)
        if flagged != self._results.findings.flags:
            self._results.findings = replace(self._results.findings, flags=flagged)


def cache_key(entry: Entry) -> str:
    """Return a hash of all that an entry's findings depend on."""
    return digest(ascii((entry.fingerprint, entry.context))) if entry.context else entry.fingerprint


def _wanted(open_stores: Sequence[OpenStore]) -> dict[str, Entry]:
    """Return the entries by `cache_key`, the unreviewed first, once for each context that they stand in."""
    living: dict[str, list[Entry]] = {}
    for open_store in open_stores:
        for entry in open_store.snapshot.entries:
            living.setdefault(entry.fingerprint, []).append(entry)
    return {
        cache_key(entry): entry
        for fingerprint, listed in entries_to_scan(open_stores).items()
        for entry in living.get(fingerprint, (listed,))
    }
