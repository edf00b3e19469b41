"""Scans entries for threats and secrets, the inbox first, and caches the findings."""

from __future__ import annotations

import time
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property

from memtui.detectors import flags
from memtui.detectors.secrets.known import KnownSecrets, known_secrets_in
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
        """By cache key, as are the secrets."""
        self._secrets: dict[str, tuple[Finding, ...]] = {}
        self._last = _OpenEntries((), {}, KnownSecrets())

    def load_cached(self, open_stores: Sequence[OpenStore]) -> None:
        """Take up what earlier runs found. No detector runs."""
        self._publish(self._entries_of(open_stores, cached_only=True))

    def find_flags(self, open_stores: Sequence[OpenStore]) -> Iterator[str]:
        """Scan the entries never seen. Yields its progress between steps."""
        self._publish(entries := self._entries_of(open_stores))
        waiting = deque(key for key in entries.by_key if key not in self._found)
        total = len(waiting)
        while waiting:
            yield f"scanning {total - len(waiting):,} of {total:,}"
            step_ends = time.monotonic() + _STEP_SECONDS
            found: dict[str, tuple[Finding, ...]] = {}
            while waiting and not (found and time.monotonic() > step_ends):
                key = waiting.popleft()
                found[key] = (*flags.threats_of(entries.by_key[key], self._patterns), *self._secrets[key])
            self._cache.put(flags.version(self._patterns), found)
            self._found |= found
            self._publish(entries)

    def known_secrets(self, open_stores: Sequence[OpenStore]) -> KnownSecrets:
        """Return the secrets of all the entries. It does not wait for the scan, since masking cannot."""
        return self._entries_of(open_stores).known

    def _entries_of(self, open_stores: Sequence[OpenStore], cached_only: bool = False) -> _OpenEntries:
        last = self._last
        if list(open_stores) == list(last.open_stores):
            return last
        by_key = _by_cache_key(open_stores)
        new = [key for key in by_key if key not in self._secrets]
        for key, listed in self._cache.get(flags.version(self._patterns), new).items():
            self._found[key] = found = tuple(Finding(*values) for values in listed)
            self._secrets[key] = tuple(finding for finding in found if finding.kind == "secret")
        unread = [key for key in new if key not in self._secrets]
        for key in () if cached_only else unread:
            self._secrets[key] = tuple(flags.secrets_of(by_key[key]))
        secrets = {
            secret
            for key, entry in by_key.items()
            for finding in self._secrets.get(key, ())
            for secret in known_secrets_in(dict(entry.readable()).get(finding.field, ""), finding)
        }
        known = last.known if secrets == last.known.secrets else KnownSecrets(secrets)
        entries = _OpenEntries(open_stores, by_key, known)
        if not (cached_only and unread):
            self._last = entries
        return entries

    def _publish(self, entries: _OpenEntries) -> None:
        """List the findings by fingerprint. A text that stands in two contexts gets those of both."""
        listed: dict[str, tuple[Finding, ...]] = {}
        for key, entry in entries.by_key.items():
            if found := self._found.get(key):
                listed[entry.fingerprint] = tuple(dict.fromkeys(listed.get(entry.fingerprint, ()) + found))
            else:
                listed.setdefault(entry.fingerprint, ())
        for fingerprint, copies in entries.copies.items():
            own = {(each.field, each.start) for each in listed[fingerprint] if each.kind == "secret"}
            listed[fingerprint] += tuple(copy for copy in copies if (copy.field, copy.start) not in own)
        flagged = {**self._results.findings.flags, **listed}
        for key in entries.by_key.keys() - self._found.keys():
            flagged.pop(entries.by_key[key].fingerprint, None)
        if flagged != self._results.findings.flags:
            self._results.findings = replace(self._results.findings, flags=flagged)


class _OpenEntries:
    """The entries of one reading of the stores, by cache key, and the secrets that they hold."""

    def __init__(
        self, open_stores: Sequence[OpenStore], by_key: dict[str, Entry], known: KnownSecrets
    ) -> None:
        self.open_stores, self.by_key, self.known = tuple(open_stores), by_key, known

    @cached_property
    def copies(self) -> dict[str, list[Finding]]:
        """Where the known secrets stand, by fingerprint. It depends on other entries, so is not saved."""
        found = {
            entry.fingerprint: [
                copy._replace(field=name)
                for name, value in entry.readable()
                for copy in self.known.copies_in(value)
            ]
            for entry in (self.by_key.values() if self.known.secrets else ())
        }
        return {fingerprint: copies for fingerprint, copies in found.items() if copies}


def _by_cache_key(open_stores: Sequence[OpenStore]) -> dict[str, Entry]:
    """Return the entries by a hash of their fingerprint and context, the unreviewed first."""
    living: dict[str, list[Entry]] = {}
    for open_store in open_stores:
        for entry in open_store.snapshot.with_structure:
            living.setdefault(entry.fingerprint, []).append(entry)
    return {
        digest(ascii((fingerprint, entry.context))) if entry.context else fingerprint: entry
        for fingerprint, listed in entries_to_scan(open_stores).items()
        for entry in living.get(fingerprint, (listed,))
    }
