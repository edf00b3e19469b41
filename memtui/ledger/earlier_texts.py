"""Finding the earlier wordings of entries in the journal, so that a purge or redaction reaches them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from memtui.ledger.journal import ActionRecord, Journal
from memtui.ledger.ledger import Ledger
from memtui.ledger.marks import MarkKind, unpack
from memtui.ledger.states import TrackedEntry
from memtui.ledger.versions import versions_of
from memtui.model import Entry


class EarlierTexts(NamedTuple):
    wordings: list[Entry]
    """What the entries say and have said, in any store, and what was merged into them."""
    predecessors: list[Entry]
    """Other memories, which they superseded, in all their wordings."""


def _changes(record: ActionRecord) -> Iterator[tuple[str, Entry | None, Entry | None]]:
    for part in record.stores:
        store = part.store.identity
        yield from ((store, old, new) for old, new, _ in part.changes)


class _Versions:
    """All the known versions of some entries, gathered from the newest action to the oldest."""

    def __init__(self) -> None:
        self.entries: dict[tuple[str, str], Entry] = {}
        """By store and fingerprint."""
        self.keys: set[tuple[str, str]] = set()

    def has(self, store: str, entry: Entry | None) -> bool:
        return entry is not None and (store, entry.fingerprint) in self.entries

    def add(self, store: str, entry: Entry | None) -> None:
        if entry:
            self.entries.setdefault((store, entry.fingerprint), entry)

    def add_earlier(self, record: ActionRecord) -> None:
        """Add the versions that an action replaced, by an edit or by approving an agent's edit."""
        for store, old, new in _changes(record):
            if self.has(store, new):
                self.add(store, old)
        for (store, kind, key), marks in record.marks.items():
            if kind in (MarkKind.APPROVED, MarkKind.PINNED) and (store, key) in self.keys:
                for mark in filter(None, marks):
                    self.add(store, unpack(mark.detail["entry"]))

    def written_by(self, record: ActionRecord) -> list[Entry]:
        return [new for store, _, new in _changes(record) if new and self.has(store, new)]

    def add_removed(self, record: ActionRecord, texts: set[str] | None = None) -> None:
        """Add the entries that an action removed, either all or those that became one of `texts`."""
        for store, old, new in _changes(record):
            left = old and not old.scaffold and (not new or new.superseded_by)
            if old and left and (texts is None or old.text in texts or old.full_text in texts):
                self.add(store, old)
        for (store, kind, key), (before, _) in record.marks.items():
            if kind == MarkKind.APPROVED and before and (store, before.value) in self.entries:
                self.keys.add((store, key))


def earlier_texts_of(ledger: Ledger, journal: Journal, entries: Sequence[TrackedEntry]) -> EarlierTexts:
    own, superseded = _Versions(), _Versions()
    for tracked in entries:
        own.keys.add((tracked.store, tracked.key))
        own.add(tracked.store, tracked.entry)
        own.add(tracked.store, tracked.before)
    for store in {tracked.store for tracked in entries}:
        for version in versions_of(ledger, store).values():
            own.add(store, version.entry if (store, version.key) in own.keys else None)
    actions, original_verbs = sorted(journal.everything()), dict[int | None, str]()
    for action in actions:
        original_verbs[action.number] = original_verbs.get(action.reverses, action.verb)
    for action in reversed(actions):
        record, verb = journal.record(action), original_verbs[action.number]
        stands = action.state == "done" and action.kind != "undo"
        for versions in (superseded, own):
            written = versions.written_by(record)
            if written and verb == "move":
                versions.add_removed(record, {entry.text for entry in written})
            elif written and stands and verb in ("merge", "supersede"):
                (versions if verb == "merge" else superseded).add_removed(record)
            versions.add_earlier(record)
    return EarlierTexts(list(own.entries.values()), list(superseded.entries.values()))
