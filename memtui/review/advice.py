"""The advice that still stands on an entry, and the entries that need upkeep because of it or of age."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from memtui.detectors.decay import FADING_BELOW, SWEEP_BELOW, decay_of
from memtui.ledger.states import TrackedEntry
from memtui.model import Advice
from memtui.provenance.traces import NEVER_READ
from memtui.review.dismissals import is_dismissed
from memtui.scan.findings import Findings
from memtui.workspace.open_store import OpenStore

FAULTS_FROM_FORMATS = frozenset({"orphan", "dangling", "front-matter"})
"""The kinds of a format's advice that ask for upkeep. The others only inform."""


def decay_in(open_store: OpenStore, tracked: TrackedEntry, now: float) -> float:
    return decay_of(tracked.entry, open_store.abilities.decays, now)


def standing_advice(findings: Findings, open_store: OpenStore, tracked: TrackedEntry) -> list[Advice]:
    """Return the advice that asks for upkeep, less what was dismissed."""
    entry = tracked.entry
    key = tracked.store, entry.fingerprint
    found = findings.stale.get(key, ()) + findings.pair_advice.get(key, ())
    if entry.advice and tracked.state != "removed":
        found += tuple(advice for advice in entry.advice if advice.kind in FAULTS_FROM_FORMATS)
    found += findings.traces.advice(tracked, NEVER_READ)
    if tracked.pinned:  # The person has said that it is worth keeping.
        found = tuple(advice for advice in found if advice.kind not in ("finished", NEVER_READ))
    return [advice for advice in found if not is_dismissed(advice, entry, open_store.dismissed)]


def quoted_sentence(advice: Advice, text: str) -> str:
    """Return the sentence of `text` that holds the advice's words, or nothing if it points at none."""
    from memtui.text.passages import passages

    touched = (
        [each for each in passages(text) if each.start < advice.end and each.end > advice.start]
        if advice.end
        else []
    )
    return touched[0].text if touched else text[advice.start : advice.end]


def has_faded(open_store: OpenStore, tracked: TrackedEntry, now: float) -> bool:
    """Where the owner lets nothing fade, age costs an entry nothing, so only a very old one counts."""
    bound = FADING_BELOW if tracked.entry.half_life else SWEEP_BELOW
    return decay_in(open_store, tracked, now) < bound


def fading_among(
    living: Sequence[TrackedEntry], findings: Findings, open_stores: Mapping[str, OpenStore], now: float
) -> list[TrackedEntry]:
    """Return the most faded first. A pin does not stop the owner's decay, so pinned entries are here too."""
    listed = [
        tracked
        for tracked in living
        if not tracked.entry.superseded_by
        if has_faded(open_stores[tracked.store], tracked, now)
        or standing_advice(findings, open_stores[tracked.store], tracked)
    ]
    return sorted(listed, key=lambda tracked: decay_in(open_stores[tracked.store], tracked, now))
