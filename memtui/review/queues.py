"""The queues that a reviewer works through, at one moment."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

from memtui.detectors.decay import FADING_BELOW, decay_of
from memtui.ledger.states import Item
from memtui.model import Finding, Note, digest
from memtui.scan.findings import Findings, Spans
from memtui.scan.scanner import comparable
from memtui.workspace.open_store import Shelf

_URGENCY = {"high": 0, "medium": 1, "low": 2}
_STATE_ORDER = {"changed": 0, "new": 1, "removed": 2, "reviewed": 3}


class Group(NamedTuple):
    """A cluster of duplicates, or the two sides of a conflict."""

    items: Sequence[Item]
    why: str = ""
    spans: Sequence[Spans] = ()
    """For each side of a conflict, the words that disagree, counted in its gist."""

    @property
    def signature(self) -> str:
        return digest("".join(sorted(item.entry.fingerprint for item in self.items)))


class Board:
    """Never changes: a write or a scan step makes a new one."""

    def __init__(self, shelves: Sequence[Shelf], findings: Findings, now: float) -> None:
        self.shelves = {shelf.identity: shelf for shelf in shelves}
        self.findings = findings
        self.now = now

    @cached_property
    def items(self) -> list[Item]:
        return [item for shelf in self.shelves.values() for item in shelf.items]

    @cached_property
    def living(self) -> list[Item]:
        return [item for item in self.items if item.state != "removed"]

    def work_out(self) -> None:
        """Make every queue now, so that whoever reads one later does not wait."""
        for name in ("inbox", "fading", "_memberships"):
            getattr(self, name)

    def current(self, item: Item) -> Item | None:
        """The same entry as it stands on this board."""
        shelf = self.shelves.get(item.store)
        return shelf.by_key.get(item.key) if shelf else None

    def is_scanned(self, item: Item) -> bool:
        return item.entry.fingerprint in self.findings.flags

    def flags(self, item: Item) -> list[Finding]:
        """The findings that have not been dismissed, the gravest first."""
        fingerprint = item.entry.fingerprint
        found = self.findings.flags.get(fingerprint, ())
        if item.state != "reviewed" and (back := self.findings.came_back.get((item.store, fingerprint))):
            found = (*found, back)
        if not found or item.state == "removed":
            return []
        if item.entry.superseded_by:  # No agent is given it, but a secret in it is still on disk.
            found = tuple(finding for finding in found if finding.kind == "secret")
        dismissed = self._dismissed(item)
        standing = (finding for finding in found if finding.kind not in dismissed)
        return sorted(standing, key=lambda finding: _URGENCY[finding.severity])

    def stale_notes(self, item: Item) -> list[Note]:
        notes = self.findings.stale.get((item.store, item.entry.fingerprint), ())
        return [note for note in notes if note.kind not in self._dismissed(item)]

    def notes(self, item: Item) -> list[Note]:
        return [*item.entry.notes, *self.stale_notes(item)]

    def _dismissed(self, item: Item) -> list[str]:
        return self.shelves[item.store].dismissed.get(item.entry.fingerprint, "").split()

    def decay(self, item: Item) -> float:
        return decay_of(item.entry, self.shelves[item.store].abilities.decays, self.now)

    @cached_property
    def flagged(self) -> list[Item]:
        suspect = {key for key, found in self.findings.flags.items() if found}
        suspect.update(fingerprint for _, fingerprint in self.findings.came_back)
        items = (
            [item for item in self.living if item.entry.fingerprint in suspect and self.flags(item)]
            if suspect
            else []
        )
        return sorted(items, key=lambda item: _URGENCY[self.flags(item)[0].severity])

    @cached_property
    def inbox(self) -> list[Item]:
        """The flagged, approved or not; then pins that an agent touched; then the rest, newest first."""
        flagged = set(map(id, self.flagged))
        waiting = [item for item in self.items if item.state != "reviewed" and id(item) not in flagged]
        waiting.sort(key=lambda item: -(item.entry.time or 0.0))
        waiting.sort(key=lambda item: -1 if item.pinned and item.state != "new" else _STATE_ORDER[item.state])
        return self.flagged + waiting

    @cached_property
    def _by_gist(self) -> dict[str, list[Item]]:
        holders: dict[str, list[Item]] = {}
        for item in self.living if self.findings.compared else ():
            if comparable(item.entry):
                holders.setdefault(item.entry.gist, []).append(item)
        return holders

    def _standing(self, groups: Iterable[Group]) -> list[Group]:
        unrelated = {signature for shelf in self.shelves.values() for signature in shelf.unrelated}
        return [
            group
            for group in groups
            if len(group.items) > 1 and not (unrelated and group.signature in unrelated)
        ]

    @cached_property
    def duplicates(self) -> list[Group]:
        holders = self._by_gist
        reworded = {gist for gists in self.findings.rewordings for gist in gists}
        groups = [
            Group([item for gist in gists for item in holders.get(gist, ())])
            for gists in self.findings.rewordings
        ]
        groups += [Group(items) for gist, items in holders.items() if len(items) > 1 and gist not in reworded]
        return sorted(self._standing(groups), key=lambda group: -len(group.items))

    @cached_property
    def conflicts(self) -> list[Group]:
        """The older side first."""
        groups = []
        for clash in self.findings.clashes:
            if clash.first in self._by_gist and clash.second in self._by_gist:
                sides = [
                    (max(self._by_gist[clash.first], key=recency), clash.first_spans),
                    (max(self._by_gist[clash.second], key=recency), clash.second_spans),
                ]
                (older, old_spans), (newer, new_spans) = sorted(sides, key=lambda side: recency(side[0]))
                if (older.entry.time is None) != (newer.entry.time is None) and older.state != "reviewed":
                    (older, old_spans), (newer, new_spans) = (newer, new_spans), (older, old_spans)
                groups.append(Group((older, newer), clash.why, (old_spans, new_spans)))
        return self._standing(groups)

    @cached_property
    def fading(self) -> list[Item]:
        """The most faded first. A pin does not stop the owner's decay, so pinned entries are here too."""
        stale = self.findings.stale
        scored = [
            (score, item)
            for item in self.living
            if not item.entry.superseded_by
            if (score := self.decay(item)) < FADING_BELOW
            or (stale and (item.store, item.entry.fingerprint) in stale and self.stale_notes(item))
        ]
        return [item for _, item in sorted(scored, key=lambda pair: pair[0])]

    @cached_property
    def _memberships(self) -> dict[tuple[str, str], list[Group]]:
        found: dict[tuple[str, str], list[Group]] = {}
        for group in (*self.duplicates, *self.conflicts):
            for item in group.items:
                found.setdefault((item.store, item.key), []).append(group)
        return found

    def with_copies(self, item: Item) -> list[Item]:
        """The entry, then the others that say the same."""
        cluster = next((group.items for group in self.groups_of(item) if not group.why), ())
        return [item, *(other for other in cluster if other[:2] != item[:2])]

    def groups_of(self, item: Item) -> list[Group]:
        """The cluster (no `why`) and the conflicts that it is in."""
        return self._memberships.get((item.store, item.key), [])


def recency(item: Item) -> tuple[float, bool, int]:
    """Orders by date; with no dates, what is not yet reviewed and what stands further down is newer."""
    return item.entry.time or 0.0, item.state != "reviewed", item.position
