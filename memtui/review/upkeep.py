"""The entries that have faded or gone out of date."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from memtui.detectors.decay import FADING_BELOW, decay_of
from memtui.ledger.states import TrackedEntry
from memtui.model import Advice
from memtui.scan.findings import Findings
from memtui.workspace.open_store import OpenStore


def decay_in(open_store: OpenStore, tracked: TrackedEntry, now: float) -> float:
    return decay_of(tracked.entry, open_store.abilities.decays, now)


def standing_advice(findings: Findings, open_store: OpenStore, tracked: TrackedEntry) -> list[Advice]:
    """Return the signs that the entry is out of date, less those that were dismissed."""
    found = findings.stale.get((tracked.store, tracked.entry.fingerprint), ())
    return [advice for advice in found if advice.kind not in open_store.dismissed_kinds(tracked.entry)]


def fading_among(
    living: Sequence[TrackedEntry], findings: Findings, open_stores: Mapping[str, OpenStore], now: float
) -> list[TrackedEntry]:
    """Return the most faded first. A pin does not stop the owner's decay, so pinned entries are here too."""
    scored = [
        (score, tracked)
        for tracked in living
        if not tracked.entry.superseded_by
        if (score := decay_in(open_stores[tracked.store], tracked, now)) < FADING_BELOW
        or (findings.stale and standing_advice(findings, open_stores[tracked.store], tracked))
    ]
    return [tracked for _, tracked in sorted(scored, key=lambda pair: pair[0])]
