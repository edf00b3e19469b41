"""Memories that the person threw out and an agent has saved again."""

from __future__ import annotations

import time
from collections.abc import Sequence

from memtui.detectors import pairs
from memtui.embeddings.text_tools import Meaning
from memtui.ledger.ledger import Ledger
from memtui.ledger.marks import Address, Kind, Mark, pack, unpack
from memtui.ledger.states import Item
from memtui.model import Finding, digest
from memtui.workspace.open_store import Shelf


def retirement(item: Item, how: str) -> Mark:
    return Mark(repr(time.time()), {"entry": pack(item.entry), "how": how, "id": item.id, "key": item.key})


def retired_items(ledger: Ledger, shelves: Sequence[Shelf], name: str) -> list[Item]:
    """The entries of this id that the person took out of their store. History still has their text."""
    return [
        Item(shelf.identity, mark.detail["key"], name, unpack(mark.detail["entry"]), "removed", False, 0)
        for shelf in shelves
        for mark in ledger.marks(shelf.identity, Kind.RETIRED).values()
        if mark.detail["id"] == name
    ]


def note_present(ledger: Ledger, shelves: Sequence[Shelf], leaving: set[tuple[str, str]]) -> None:
    """Record what waits in the inbox now: a twin that was here all along has not come back."""
    marks: dict[Address, Mark | None] = {}
    now = Mark(repr(time.time()))
    for shelf in shelves:
        seen = ledger.values(shelf.identity, Kind.SEEN)
        waiting = {
            digest(item.entry.gist)
            for item in shelf.items
            if item.state in ("new", "changed") and (item.store, item.key) not in leaving
        }
        for text in waiting ^ seen.keys():
            marks[Address(shelf.identity, Kind.SEEN, text)] = now if text in waiting else None
    with ledger.atomically():
        ledger.put(marks)


def find_comebacks(
    ledger: Ledger, shelves: Sequence[Shelf], meaning: Meaning
) -> dict[tuple[str, str], Finding]:
    retired = [mark for shelf in shelves for mark in ledger.marks(shelf.identity, Kind.RETIRED).values()]
    if not retired:
        return {}
    earliest = min(float(mark.value) for mark in retired)
    suspects = []
    for shelf in shelves:
        seen = ledger.values(shelf.identity, Kind.SEEN)
        for item in shelf.items:
            if item.state in ("new", "changed") and not item.entry.superseded_by and not item.entry.scaffold:
                since = float(seen.get(digest(item.entry.gist), "inf"))
                if since > earliest and not (item.before and item.before.gist == item.entry.gist):
                    suspects.append((item, since))
    if not suspects:
        return {}
    texts = [item.entry.gist for item, _ in suspects]
    old_texts = [unpack(mark.detail["entry"]).gist for mark in retired]
    vectors = meaning.matrix(texts)
    old_vectors = meaning.matrix(old_texts) if vectors is not None and meaning.fetch(old_texts) else None
    found = {}
    for index, old in pairs.came_back(
        texts, None if old_vectors is None else vectors, old_texts, old_vectors
    ):
        (item, since), at = suspects[index], float(retired[old].value)
        if since > at:
            day = time.strftime("%-d %b %Y", time.localtime(at))
            why = f"came back: you {retired[old].detail['how']} this on {day}"
            found[item.store, item.entry.fingerprint] = Finding(
                "came-back", "medium", 0, len(item.entry.text), why
            )
    return found
