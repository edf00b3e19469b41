"""The flags that still stand: findings that need a decision and were not dismissed."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from memtui.ledger.states import TrackedEntry
from memtui.model import Finding
from memtui.scan.findings import Findings
from memtui.workspace.open_store import OpenStore

_URGENCY = {"high": 0, "medium": 1, "low": 2}


def standing_flags(findings: Findings, open_store: OpenStore, tracked: TrackedEntry) -> list[Finding]:
    """Return the entry's findings that have not been dismissed, the gravest first."""
    fingerprint = tracked.entry.fingerprint
    found = findings.flags.get(fingerprint, ())
    if tracked.state != "reviewed" and (back := findings.came_back.get((tracked.store, fingerprint))):
        found = (*found, back)
    if not found or tracked.state == "removed":
        return []
    if tracked.entry.superseded_by:  # No agent is given it, but a secret in it is still on disk.
        found = tuple(finding for finding in found if finding.kind == "secret")
    dismissed = open_store.dismissed_kinds(tracked.entry)
    standing = (finding for finding in found if finding.kind not in dismissed)
    return sorted(standing, key=lambda finding: _URGENCY[finding.severity])


def flagged_among(
    living: Sequence[TrackedEntry], findings: Findings, open_stores: Mapping[str, OpenStore]
) -> list[TrackedEntry]:
    """Return the entries with a standing flag, the gravest first."""
    suspect = {key for key, found in findings.flags.items() if found}
    suspect.update(fingerprint for _, fingerprint in findings.came_back)
    ranked = [
        (_URGENCY[standing[0].severity], tracked)
        for tracked in (living if suspect else ())
        if tracked.entry.fingerprint in suspect
        if (standing := standing_flags(findings, open_stores[tracked.store], tracked))
    ]
    return [tracked for _, tracked in sorted(ranked, key=lambda pair: pair[0])]
