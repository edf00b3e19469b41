"""Duplicates, overlaps and conflicts, as groups of open entries."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from memtui.detectors.pairs import Span
from memtui.ledger.states import TrackedEntry
from memtui.model import digest
from memtui.scan.entries import comparable
from memtui.scan.findings import ConflictSide, Findings, Spans, TextKey
from memtui.scan.pair_texts import key_of
from memtui.workspace.open_store import OpenStore


class Group(NamedTuple):
    """A cluster of duplicates, two notes that overlap, or the two sides of a conflict."""

    entries: Sequence[TrackedEntry]
    why: str = ""
    """Only a conflict has one."""
    spans: Sequence[Spans] = ()
    """For each side of a conflict, the words that disagree, counted in its full text."""
    sentences: Sequence[Span] = ()
    """For each side of a conflict, the sentence that holds those words."""
    is_overlap: bool = False
    """The two should be one note, though neither is a copy of the other."""
    repeats_file: bool = False
    """The first is a note that repeats an instruction file, and the second that file's nearest item."""

    @property
    def summary(self) -> str:
        if self.is_overlap:
            return "two notes say much the same"
        if self.repeats_file:
            return "a note repeats an instruction file"
        return self.why or f"{len(self.entries):,} entries say the same"

    def sentence(self, side: int) -> str:
        return self.entries[side].entry.full_text[slice(*self.sentences[side])]

    def sentence_in_text(self, side: int) -> Span:
        """Return the sentence's span in the entry's `text`, which its full text may have a subject before."""
        entry, (start, end) = self.entries[side].entry, self.sentences[side]
        before = len(entry.full_text) - len(entry.text)
        return max(0, start - before), max(0, end - before)

    @property
    def signature(self) -> str:
        """What a dismissal binds to. That of a conflict lasts through edits elsewhere in the two notes."""
        if not self.sentences:
            return self.signature_of_entries
        return digest(ascii(sorted(self.sentence(side).split() for side in (0, 1))))

    @property
    def signature_of_entries(self) -> str:
        """What memtui 0.1.0 bound every dismissal to."""
        return digest("".join(sorted(tracked.entry.fingerprint for tracked in self.entries)))


Holders = Mapping[TextKey, Sequence[TrackedEntry]]


def holders_by_text(living: Sequence[TrackedEntry], findings: Findings) -> Holders:
    """Return the entries that hold each text, once the scan has compared them."""
    holders: dict[TextKey, list[TrackedEntry]] = {}
    for tracked in living if findings.compared else ():
        if comparable(tracked.entry):
            holders.setdefault(key_of(tracked.store, tracked.entry), []).append(tracked)
    return holders


def _holding(holders: Holders, keys: Iterable[TextKey]) -> list[TrackedEntry]:
    return [tracked for key in keys for tracked in holders.get(key, ())]


def duplicates_among(holders: Holders, findings: Findings, open_stores: Iterable[OpenStore]) -> list[Group]:
    """Return the largest group first."""
    grouped = {key for keys in findings.duplicates for key in keys}
    groups = [Group(_holding(holders, keys)) for keys in findings.duplicates]
    groups += [Group(entries) for key, entries in holders.items() if len(entries) > 1 and key not in grouped]
    groups += [Group(pair, repeats_file=True) for pair in _pairs(holders, findings.repeats)]
    return sorted(_not_dismissed(groups, open_stores), key=lambda group: -len(group.entries))


def overlaps_among(holders: Holders, findings: Findings, open_stores: Iterable[OpenStore]) -> list[Group]:
    groups = (Group(pair, is_overlap=True) for pair in _pairs(holders, findings.overlaps))
    return _not_dismissed(groups, open_stores)


def _pairs(holders: Holders, pairs: Iterable[Sequence[TextKey]]) -> list[list[TrackedEntry]]:
    return [[holders[key][0] for key in pair if key in holders] for pair in pairs]


def conflicts_among(holders: Holders, findings: Findings, open_stores: Iterable[OpenStore]) -> list[Group]:
    """Return each conflict with its older side first."""
    groups = []
    for conflict in findings.conflicts:
        held = [(_holding(holders, side.places), side) for side in conflict.sides]
        if all(entries for entries, _ in held):
            sides = sorted(
                ((max(entries, key=recency), side) for entries, side in held),
                key=lambda each: recency(each[0]),
            )
            older, newer = (tracked for tracked, _ in sides)
            if (older.entry.time is None) != (newer.entry.time is None) and older.state != "reviewed":
                sides.reverse()
            spans = [_in_full_text(tracked, side, side.spans) for tracked, side in sides]
            sentences = [_in_full_text(tracked, side, [side.sentence])[0] for tracked, side in sides]
            groups.append(Group([tracked for tracked, _ in sides], conflict.why, spans, sentences))
    return _not_dismissed(groups, open_stores)


def _in_full_text(tracked: TrackedEntry, side: ConflictSide, spans: Iterable[Span]) -> Spans:
    """The full text may have a lead-in before the text that was compared."""
    before = len(tracked.entry.full_text) - len(side.places[0].text)
    return tuple((before + start, before + end) for start, end in spans)


def _not_dismissed(groups: Iterable[Group], open_stores: Iterable[OpenStore]) -> list[Group]:
    dismissed = {signature for open_store in open_stores for signature in open_store.unrelated}
    return [
        group
        for group in groups
        if len(group.entries) > 1
        if not dismissed or dismissed.isdisjoint((group.signature, group.signature_of_entries))
    ]


def recency(tracked: TrackedEntry) -> tuple[float, bool, int]:
    """Orders by date; with no dates, what is not yet reviewed and what stands further down is newer."""
    return tracked.entry.time or 0.0, tracked.state != "reviewed", tracked.position
