"""The queues that a reviewer works through, at one moment."""

from __future__ import annotations

import time
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from memtui.ledger.entry_ref import EntryRef
from memtui.ledger.ledger import LedgerReplaced
from memtui.ledger.proposals import proposals_on
from memtui.ledger.states import TrackedEntry
from memtui.model import Advice, Finding
from memtui.provenance.traces import OUTSIDE_SOURCE
from memtui.review.advice import FAULTS_FROM_FORMATS, decay_in, fading_among, standing_advice
from memtui.review.changes import InboxChange, inbox_changes
from memtui.review.dismissals import is_dismissed
from memtui.review.flags import flagged_among, standing_flags
from memtui.review.groups import (
    Group,
    Holders,
    conflicts_among,
    duplicates_among,
    holders_by_text,
    overlaps_among,
)
from memtui.review.proposals import OpenProposal, OwnerProposal
from memtui.scan.findings import Findings, ScanResults
from memtui.workspace.open_store import OpenStore
from memtui.workspace.workspace import Workspace

if TYPE_CHECKING:
    from memtui.review.lost_text import LostSentence

_STATE_ORDER = {"changed": 0, "new": 1, "removed": 2, "reviewed": 3}
_FRESH_SECONDS = 600


class Queues:
    """Never changes: a write or a scan step makes a new one."""

    def __init__(
        self,
        open_stores: Sequence[OpenStore],
        findings: Findings,
        now: float,
        proposals: Sequence[OpenProposal] = (),
    ) -> None:
        self.proposals = proposals
        self.open_stores = {open_store.identity: open_store for open_store in open_stores}
        self.findings = findings
        self.now = now
        self._lost: dict[InboxChange, list[LostSentence]] = {}

    @cached_property
    def entries(self) -> list[TrackedEntry]:
        """Every listed entry. A heading or lead-in that is flagged is listed too."""
        stores = self.open_stores.values()
        structure = [tracked for open_store in stores for tracked in open_store.structure]
        flagged = flagged_among(structure, self.findings, self.open_stores) if structure else []
        return [*(tracked for open_store in stores for tracked in open_store.entries), *flagged]

    @cached_property
    def living(self) -> list[TrackedEntry]:
        return [tracked for tracked in self.entries if tracked.state != "removed"]

    def work_out(self) -> None:
        """Make every queue now, so that whoever reads one later does not wait."""
        _ = self.changes, self.fading, self._memberships

    def current(self, tracked: TrackedEntry) -> TrackedEntry | None:
        """Return the same entry as these queues have it."""
        open_store = self.open_stores.get(tracked.store)
        return open_store.by_key.get(tracked.key) if open_store else None

    def is_scanned(self, tracked: TrackedEntry) -> bool:
        return tracked.entry.fingerprint in self.findings.flags

    def flags(self, tracked: TrackedEntry) -> list[Finding]:
        return standing_flags(self.findings, self.open_stores[tracked.store], tracked)

    def stale_advice(self, tracked: TrackedEntry) -> list[Advice]:
        return standing_advice(self.findings, self.open_stores[tracked.store], tracked)

    def advice(self, tracked: TrackedEntry) -> list[Advice]:
        remarks = (advice for advice in tracked.entry.advice if advice.kind not in FAULTS_FROM_FORMATS)
        return [
            *remarks,
            *self.outside_sources(tracked),
            *self.stale_advice(tracked),
        ]

    def outside_sources(self, tracked: TrackedEntry) -> Sequence[Advice]:
        found = self.findings.traces.advice(tracked, OUTSIDE_SOURCE)
        dismissed = self.open_stores[tracked.store].dismissed
        return [advice for advice in found if not is_dismissed(advice, tracked.entry, dismissed)]

    def decay(self, tracked: TrackedEntry) -> float:
        return decay_in(self.open_stores[tracked.store], tracked, self.now)

    @cached_property
    def flagged(self) -> list[TrackedEntry]:
        return flagged_among(self.living, self.findings, self.open_stores)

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
    def changes(self) -> list[InboxChange]:
        """The inbox by project and then by file. New words from outside come next after the flagged."""
        outside = [tracked for tracked in self.inbox if self._has_new_outside_words(tracked)]
        return inbox_changes(self.inbox, [*self.flagged, *outside], self.open_stores)

    def _has_new_outside_words(self, tracked: TrackedEntry) -> bool:
        approved = tracked.before.text if tracked.before else ""
        spans = self.outside_sources(tracked)
        return any(tracked.entry.text[advice.start : advice.end] not in approved for advice in spans)

    def lost(self, change: InboxChange) -> list[LostSentence]:
        """Return the sentences that a change took out, and that are now found nowhere."""
        if change not in self._lost:
            self._lost[change] = change.lost_among(self.open_stores.values())
        return self._lost[change]

    @cached_property
    def _holders(self) -> Holders:
        return holders_by_text(self.living, self.findings)

    @cached_property
    def duplicates(self) -> list[Group]:
        return duplicates_among(self._holders, self.findings, self.open_stores.values())

    @cached_property
    def overlaps(self) -> list[Group]:
        return overlaps_among(self._holders, self.findings, self.open_stores.values())

    @cached_property
    def conflicts(self) -> list[Group]:
        return conflicts_among(self._holders, self.findings, self.open_stores.values())

    @cached_property
    def fading(self) -> list[TrackedEntry]:
        return fading_among(self.living, self.findings, self.open_stores, self.now)

    @cached_property
    def _memberships(self) -> dict[EntryRef, list[Group]]:
        found: dict[EntryRef, list[Group]] = {}
        for group in (*self.duplicates, *self.conflicts):
            for tracked in group.entries:
                found.setdefault(tracked.ref, []).append(group)
        return found

    def with_copies(self, tracked: TrackedEntry) -> list[TrackedEntry]:
        """The entry, then the others that say the same."""
        cluster = next(
            (group.entries for group in self.groups_of(tracked) if not (group.why or group.repeats_file)), ()
        )
        return [tracked, *(other for other in cluster if other.ref != tracked.ref)]

    def groups_of(self, tracked: TrackedEntry) -> list[Group]:
        """The cluster (no `why`) and the conflicts that it is in."""
        return self._memberships.get(tracked.ref, [])


class CurrentQueues:
    """Gives the queues as they are now, and the same object for as long as nothing has changed."""

    def __init__(self, workspace: Workspace, results: ScanResults) -> None:
        self._workspace, self._results = workspace, results
        self._last = Queues((), results.findings, 0.0)

    def __call__(self, now: float | None = None) -> Queues:
        queues, open_stores, findings = self._last, self._workspace.open_stores, self._results.findings
        same_stores = list(queues.open_stores.values()) == list(open_stores)
        if (
            now is None
            and same_stores
            and queues.findings is findings
            and time.time() - queues.now <= _FRESH_SECONDS
        ):
            return queues
        proposals = queues.proposals if same_stores else self._proposals(open_stores)
        if now is not None:
            return Queues(open_stores, findings, now, proposals)
        self._last = queues = Queues(open_stores, findings, time.time(), proposals)
        return queues

    def _proposals(self, open_stores: Sequence[OpenStore]) -> list[OpenProposal]:
        by_identity = {open_store.identity: open_store for open_store in open_stores}
        try:
            filed = proposals_on(self._workspace.ledger, by_identity)
        except LedgerReplaced:  # The next refresh tells of it.
            filed = []
        patterns = self._workspace.settings.patterns
        return [OpenProposal(proposal, by_identity, patterns) for proposal in filed] + [
            OwnerProposal(open_store, suggestion, patterns)
            for open_store in open_stores
            for suggestion in open_store.store.suggestions(open_store.snapshot)
        ]
