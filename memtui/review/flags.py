"""The flags that still stand: findings that need a decision and were not dismissed."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from memtui.detectors.mask import masked, masked_field
from memtui.ledger.states import TrackedEntry
from memtui.model import Entry, Finding
from memtui.review.dismissals import is_dismissed, stretches_under
from memtui.scan.findings import Findings
from memtui.workspace.open_store import OpenStore

_URGENCY = {"high": 0, "medium": 1, "low": 2}
_QUOTED_AROUND, _LONGEST_QUOTE = 160, 600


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
    standing = (each for each in found if not is_dismissed(each, tracked.entry, open_store.dismissed))
    return sorted(standing, key=lambda finding: _URGENCY[finding.severity])


def quote_of(finding: Finding, entry: Entry, reveal: bool = False) -> str:
    """Return the sentence that the finding points at, masked. A very long one is cut round the span."""
    if finding.end <= finding.start or finding.kind == "came-back":
        return ""
    text = dict(entry.readable()).get(finding.field, "")
    touched = stretches_under(text, finding.start, finding.end)
    start = max(min([finding.start, *(each.start for each in touched)]), finding.start - _QUOTED_AROUND)
    end = min(max([finding.end, *(each.end for each in touched)]), finding.end + _QUOTED_AROUND)
    if not reveal:  # The whole text is masked first, since what gives a secret away may be outside the quote.
        text = masked(text) if finding.field == "text" else masked_field(finding.field, text)
    return text[start : min(end, start + _LONGEST_QUOTE)].strip()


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
