"""The queues that a reviewer works through, at one moment."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

from memtui.detectors.decay import FADING_BELOW, decay_of
from memtui.ledger.states import TrackedEntry
from memtui.model import Advice, Finding, digest
from memtui.scan.findings import Findings, Spans
from memtui.scan.scanner import comparable
from memtui.workspace.open_store import OpenStore

_URGENCY = {"high": 0, "medium": 1, "low": 2}
_STATE_ORDER = {"changed": 0, "new": 1, "removed": 2, "reviewed": 3}


class Group(NamedTuple):
    """A cluster of duplicates, or the two sides of a conflict."""

    entries: Sequence[TrackedEntry]
    why: str = ""
    spans: Sequence[Spans] = ()
    """For each side of a conflict, the words that disagree, counted in its gist."""

    @property
    def signature(self) -> str:
        return digest("".join(sorted(tracked.entry.fingerprint for tracked in self.entries)))


class Queues:
    """Never changes: a write or a scan step makes a new one."""

    def __init__(self, open_stores: Sequence[OpenStore], findings: Findings, now: float) -> None:
        self.open_stores = {open_store.identity: open_store for open_store in open_stores}
        self.findings = findings
        self.now = now

    @cached_property
    def entries(self) -> list[TrackedEntry]:
        return [tracked for open_store in self.open_stores.values() for tracked in open_store.entries]

    @cached_property
    def living(self) -> list[TrackedEntry]:
        return [tracked for tracked in self.entries if tracked.state != "removed"]

    def work_out(self) -> None:
        """Make every queue now, so that whoever reads one later does not wait."""
        for name in ("inbox", "fading", "_memberships"):
            getattr(self, name)

    def current(self, tracked: TrackedEntry) -> TrackedEntry | None:
        """The same entry as it stands on this board."""
        open_store = self.open_stores.get(tracked.store)
        return open_store.by_key.get(tracked.key) if open_store else None

    def is_scanned(self, tracked: TrackedEntry) -> bool:
        return tracked.entry.fingerprint in self.findings.flags

    def flags(self, tracked: TrackedEntry) -> list[Finding]:
        """The findings that have not been dismissed, the gravest first."""
        fingerprint = tracked.entry.fingerprint
        found = self.findings.flags.get(fingerprint, ())
        if tracked.state != "reviewed" and (
            back := self.findings.came_back.get((tracked.store, fingerprint))
        ):
            found = (*found, back)
        if not found or tracked.state == "removed":
            return []
        if tracked.entry.superseded_by:  # No agent is given it, but a secret in it is still on disk.
            found = tuple(finding for finding in found if finding.kind == "secret")
        dismissed = self._dismissed(tracked)
        standing = (finding for finding in found if finding.kind not in dismissed)
        return sorted(standing, key=lambda finding: _URGENCY[finding.severity])

    def stale_advice(self, tracked: TrackedEntry) -> list[Advice]:
        notes = self.findings.stale.get((tracked.store, tracked.entry.fingerprint), ())
        return [note for note in notes if note.kind not in self._dismissed(tracked)]

    def advice(self, tracked: TrackedEntry) -> list[Advice]:
        return [*tracked.entry.advice, *self.stale_advice(tracked)]

    def _dismissed(self, tracked: TrackedEntry) -> list[str]:
        return self.open_stores[tracked.store].dismissed.get(tracked.entry.fingerprint, "").split()

    def decay(self, tracked: TrackedEntry) -> float:
        return decay_of(tracked.entry, self.open_stores[tracked.store].abilities.decays, self.now)

    @cached_property
    def flagged(self) -> list[TrackedEntry]:
        suspect = {key for key, found in self.findings.flags.items() if found}
        suspect.update(fingerprint for _, fingerprint in self.findings.came_back)
        entries = (
            [
                tracked
                for tracked in self.living
                if tracked.entry.fingerprint in suspect and self.flags(tracked)
            ]
            if suspect
            else []
        )
        return sorted(entries, key=lambda tracked: _URGENCY[self.flags(tracked)[0].severity])

    @cached_property
    def inbox(self) -> list[TrackedEntry]:
        """The flagged, approved or not; then pins that an agent touched; then the rest, newest first."""
        flagged = set(map(id, self.flagged))
        waiting = [
            tracked for tracked in self.entries if tracked.state != "reviewed" and id(tracked) not in flagged
        ]
        waiting.sort(key=lambda tracked: -(tracked.entry.time or 0.0))
        waiting.sort(
            key=lambda tracked: (
                -1 if tracked.pinned and tracked.state != "new" else _STATE_ORDER[tracked.state]
            )
        )
        return self.flagged + waiting

    @cached_property
    def _by_full_text(self) -> dict[str, list[TrackedEntry]]:
        holders: dict[str, list[TrackedEntry]] = {}
        for tracked in self.living if self.findings.compared else ():
            if comparable(tracked.entry):
                holders.setdefault(tracked.entry.full_text, []).append(tracked)
        return holders

    def _standing(self, groups: Iterable[Group]) -> list[Group]:
        unrelated = {
            signature for open_store in self.open_stores.values() for signature in open_store.unrelated
        }
        return [
            group
            for group in groups
            if len(group.entries) > 1 and not (unrelated and group.signature in unrelated)
        ]

    @cached_property
    def duplicates(self) -> list[Group]:
        holders = self._by_full_text
        reworded = {full_text for full_texts in self.findings.rewordings for full_text in full_texts}
        groups = [
            Group([tracked for full_text in full_texts for tracked in holders.get(full_text, ())])
            for full_texts in self.findings.rewordings
        ]
        groups += [
            Group(entries)
            for full_text, entries in holders.items()
            if len(entries) > 1 and full_text not in reworded
        ]
        return sorted(self._standing(groups), key=lambda group: -len(group.entries))

    @cached_property
    def conflicts(self) -> list[Group]:
        """The older side first."""
        groups = []
        for conflict in self.findings.conflicts:
            if conflict.first in self._by_full_text and conflict.second in self._by_full_text:
                sides = [
                    (max(self._by_full_text[conflict.first], key=recency), conflict.first_spans),
                    (max(self._by_full_text[conflict.second], key=recency), conflict.second_spans),
                ]
                (older, old_spans), (newer, new_spans) = sorted(sides, key=lambda side: recency(side[0]))
                if (older.entry.time is None) != (newer.entry.time is None) and older.state != "reviewed":
                    (older, old_spans), (newer, new_spans) = (newer, new_spans), (older, old_spans)
                groups.append(Group((older, newer), conflict.why, (old_spans, new_spans)))
        return self._standing(groups)

    @cached_property
    def fading(self) -> list[TrackedEntry]:
        """The most faded first. A pin does not stop the owner's decay, so pinned entries are here too."""
        stale = self.findings.stale
        scored = [
            (score, tracked)
            for tracked in self.living
            if not tracked.entry.superseded_by
            if (score := self.decay(tracked)) < FADING_BELOW
            or (stale and (tracked.store, tracked.entry.fingerprint) in stale and self.stale_advice(tracked))
        ]
        return [tracked for _, tracked in sorted(scored, key=lambda pair: pair[0])]

    @cached_property
    def _memberships(self) -> dict[tuple[str, str], list[Group]]:
        found: dict[tuple[str, str], list[Group]] = {}
        for group in (*self.duplicates, *self.conflicts):
            for tracked in group.entries:
                found.setdefault((tracked.store, tracked.key), []).append(group)
        return found

    def with_copies(self, tracked: TrackedEntry) -> list[TrackedEntry]:
        """The entry, then the others that say the same."""
        cluster = next((group.entries for group in self.groups_of(tracked) if not group.why), ())
        return [tracked, *(other for other in cluster if other[:2] != tracked[:2])]

    def groups_of(self, tracked: TrackedEntry) -> list[Group]:
        """The cluster (no `why`) and the conflicts that it is in."""
        return self._memberships.get((tracked.store, tracked.key), [])


def recency(tracked: TrackedEntry) -> tuple[float, bool, int]:
    """Orders by date; with no dates, what is not yet reviewed and what stands further down is newer."""
    return tracked.entry.time or 0.0, tracked.state != "reviewed", tracked.position
