"""Finds memories that the person threw out and an agent has saved again."""

from __future__ import annotations

import time
from collections.abc import Iterator, Sequence
from math import inf
from typing import NamedTuple

from memtui.embeddings.text_tools import TextTools
from memtui.ledger.ledger import Ledger
from memtui.ledger.marks import Mark, MarkKind, unpack
from memtui.ledger.states import TrackedEntry
from memtui.model import Finding, digest
from memtui.scan.pair_texts import project_of
from memtui.workspace.open_store import OpenStore


def find_came_back(
    ledger: Ledger, open_stores: Sequence[OpenStore], text_tools: TextTools
) -> dict[tuple[str, str], Finding]:
    """Return the findings by store and fingerprint. What left one project does not come back in another."""
    retired = [
        (project_of(open_store.store), mark)
        for open_store in open_stores
        for mark in ledger.marks(open_store.identity, MarkKind.RETIRED).values()
    ]
    found: dict[tuple[str, str], Finding] = {}
    for project in {project_of(open_store.store) for open_store in open_stores} if retired else ():
        marks = [mark for left, mark in retired if None in (left, project) or left == project]
        stores = [open_store for open_store in open_stores if project_of(open_store.store) == project]
        earliest = min((float(mark.value) for mark in marks), default=inf)
        suspects = [each for store in stores for each in _arrivals(ledger, store) if each.since > earliest]
        if suspects:
            found |= _returns(suspects, marks, text_tools)
    return found


class _Arrival(NamedTuple):
    tracked: TrackedEntry
    since: float
    """When its text was first seen waiting. Infinite if it has come since the last retirement."""


def _arrivals(ledger: Ledger, open_store: OpenStore) -> Iterator[_Arrival]:
    seen = ledger.values(open_store.identity, MarkKind.SEEN)
    for tracked in open_store.entries:
        entry = tracked.entry
        is_waiting = tracked.state in ("new", "changed") and not (entry.superseded_by or entry.scaffold)
        if is_waiting and not (tracked.before and tracked.before.full_text == entry.full_text):
            yield _Arrival(tracked, float(seen.get(digest(entry.full_text), inf)))


def _returns(
    suspects: Sequence[_Arrival], retired: Sequence[Mark], text_tools: TextTools
) -> dict[tuple[str, str], Finding]:
    from memtui.detectors.pairs.returns import find_returns

    texts = [suspect.tracked.entry.full_text for suspect in suspects]
    old_texts = [unpack(mark.detail["entry"]).full_text for mark in retired]
    found = {}
    for index, old in find_returns(
        texts, old_texts, lambda short: text_tools.matrix(short) if text_tools.fetch(short) else None
    ):
        (tracked, since), at = suspects[index], float(retired[old].value)
        if since > at:
            day = time.strftime("%-d %b %Y", time.localtime(at))
            why = f"came back: you {retired[old].detail['how']} this on {day}"
            finding = Finding("came-back", "medium", 0, len(tracked.entry.text), why)
            found[tracked.store, tracked.entry.fingerprint] = finding
    return found
