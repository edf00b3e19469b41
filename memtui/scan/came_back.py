"""Finds memories that the person threw out and an agent has saved again."""

from __future__ import annotations

import time
from collections.abc import Sequence

from memtui.detectors import pairs
from memtui.embeddings.text_tools import TextTools
from memtui.ledger.ledger import Ledger
from memtui.ledger.marks import MarkKind, unpack
from memtui.model import Finding, digest
from memtui.workspace.open_store import OpenStore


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
