"""Duplicates and conflicts, as groups of open entries."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from memtui.ledger.states import TrackedEntry
from memtui.model import digest
from memtui.scan.entries import comparable
from memtui.scan.findings import Findings, Spans
from memtui.workspace.open_store import OpenStore


class Group(NamedTuple):
    """A cluster of duplicates, or the two sides of a conflict."""

    entries: Sequence[TrackedEntry]
    why: str = ""
    spans: Sequence[Spans] = ()
    """For each side of a conflict, the words that disagree, counted in its full text."""

    @property
    def signature(self) -> str:
        return digest("".join(sorted(tracked.entry.fingerprint for tracked in self.entries)))


Holders = Mapping[str, Sequence[TrackedEntry]]


def holders_by_text(living: Sequence[TrackedEntry], findings: Findings) -> Holders:
    """Return the entries that hold each text, once the scan has compared them."""
    holders: dict[str, list[TrackedEntry]] = {}
    for tracked in living if findings.compared else ():
        if comparable(tracked.entry):
            holders.setdefault(tracked.entry.full_text, []).append(tracked)
    return holders


def duplicates_among(holders: Holders, findings: Findings, open_stores: Iterable[OpenStore]) -> list[Group]:
    """Return the largest group first."""
    reworded = {text for texts in findings.rewordings for text in texts}
    groups = [
        Group([tracked for text in texts for tracked in holders.get(text, ())])
        for texts in findings.rewordings
    ]
    groups += [
        Group(entries) for text, entries in holders.items() if len(entries) > 1 and text not in reworded
    ]
    return sorted(_not_dismissed(groups, open_stores), key=lambda group: -len(group.entries))


def conflicts_among(holders: Holders, findings: Findings, open_stores: Iterable[OpenStore]) -> list[Group]:
    """Return each conflict with its older side first."""
    groups = []
    for conflict in findings.conflicts:
        if conflict.first in holders and conflict.second in holders:
            sides = [
                (max(holders[conflict.first], key=recency), conflict.first_spans),
                (max(holders[conflict.second], key=recency), conflict.second_spans),
            ]
            (older, old_spans), (newer, new_spans) = sorted(sides, key=lambda side: recency(side[0]))
            if (older.entry.time is None) != (newer.entry.time is None) and older.state != "reviewed":
                (older, old_spans), (newer, new_spans) = (newer, new_spans), (older, old_spans)
            groups.append(Group((older, newer), conflict.why, (old_spans, new_spans)))
    return _not_dismissed(groups, open_stores)


def _not_dismissed(groups: Iterable[Group], open_stores: Iterable[OpenStore]) -> list[Group]:
    unrelated = {signature for open_store in open_stores for signature in open_store.unrelated}
    return [
        group
        for group in groups
        if len(group.entries) > 1 and not (unrelated and group.signature in unrelated)
    ]


def recency(tracked: TrackedEntry) -> tuple[float, bool, int]:
    """Orders by date; with no dates, what is not yet reviewed and what stands further down is newer."""
    return tracked.entry.time or 0.0, tracked.state != "reviewed", tracked.position
