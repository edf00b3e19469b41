"""Memories that the person threw out and an agent has saved again."""

from __future__ import annotations

import time
from collections.abc import Sequence

from memtui.detectors import pairs
from memtui.embeddings.text_tools import TextTools
from memtui.ledger.ledger import Ledger
from memtui.ledger.marks import Address, Mark, MarkKind, pack, unpack
from memtui.ledger.states import TrackedEntry
from memtui.model import Finding, digest
from memtui.workspace.open_store import OpenStore


def retirement(tracked: TrackedEntry, how: str) -> Mark:
    return Mark(
        repr(time.time()), {"entry": pack(tracked.entry), "how": how, "id": tracked.id, "key": tracked.key}
    )


def retired_entries(ledger: Ledger, open_stores: Sequence[OpenStore], name: str) -> list[TrackedEntry]:
    """The entries of this id that the person took out of their store. History still has their text."""
    return [
        TrackedEntry(
            open_store.identity, mark.detail["key"], name, unpack(mark.detail["entry"]), "removed", False, 0
        )
        for open_store in open_stores
        for mark in ledger.marks(open_store.identity, MarkKind.RETIRED).values()
        if mark.detail["id"] == name
    ]


def note_present(ledger: Ledger, open_stores: Sequence[OpenStore], leaving: set[tuple[str, str]]) -> None:
    """Record what waits in the inbox now: a twin that was here all along has not come back."""
    marks: dict[Address, Mark | None] = {}
    now = Mark(repr(time.time()))
    for open_store in open_stores:
        seen = ledger.values(open_store.identity, MarkKind.SEEN)
        waiting = {
            digest(tracked.entry.full_text)
            for tracked in open_store.entries
            if tracked.state in ("new", "changed") and (tracked.store, tracked.key) not in leaving
        }
        for text in waiting ^ seen.keys():
            marks[Address(open_store.identity, MarkKind.SEEN, text)] = now if text in waiting else None
    with ledger.atomically():
        ledger.put(marks)


def find_came_back(
    ledger: Ledger, open_stores: Sequence[OpenStore], text_tools: TextTools
) -> dict[tuple[str, str], Finding]:
    retired = [
        mark
        for open_store in open_stores
        for mark in ledger.marks(open_store.identity, MarkKind.RETIRED).values()
    ]
    if not retired:
        return {}
    earliest = min(float(mark.value) for mark in retired)
    suspects = []
    for open_store in open_stores:
        seen = ledger.values(open_store.identity, MarkKind.SEEN)
        for tracked in open_store.entries:
            if (
                tracked.state in ("new", "changed")
                and not tracked.entry.superseded_by
                and not tracked.entry.scaffold
            ):
                since = float(seen.get(digest(tracked.entry.full_text), "inf"))
                if since > earliest and not (
                    tracked.before and tracked.before.full_text == tracked.entry.full_text
                ):
                    suspects.append((tracked, since))
    if not suspects:
        return {}
    texts = [tracked.entry.full_text for tracked, _ in suspects]
    old_texts = [unpack(mark.detail["entry"]).full_text for mark in retired]
    vectors = text_tools.matrix(texts)
    old_vectors = (
        text_tools.matrix(old_texts) if vectors is not None and text_tools.fetch(old_texts) else None
    )
    found = {}
    for index, old in pairs.came_back(
        texts, None if old_vectors is None else vectors, old_texts, old_vectors
    ):
        (tracked, since), at = suspects[index], float(retired[old].value)
        if since > at:
            day = time.strftime("%-d %b %Y", time.localtime(at))
            why = f"came back: you {retired[old].detail['how']} this on {day}"
            found[tracked.store, tracked.entry.fingerprint] = Finding(
                "came-back", "medium", 0, len(tracked.entry.text), why
            )
    return found
