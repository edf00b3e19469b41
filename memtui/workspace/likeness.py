"""Compares a folder with what the ledger holds of a project that is gone."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from memtui.errors import Unreadable
from memtui.ledger.journal import Journal
from memtui.ledger.ledger import Ledger
from memtui.ledger.marks import MarkKind
from memtui.ledger.refile import Refiling
from memtui.stores.base import Store
from memtui.stores.reader import Reader


class Likeness:
    def __init__(self, ledger: Ledger, known: Iterable[Store], old: Path, new: Path) -> None:
        self.old, self.refiling = old, Refiling(str(old), str(new))
        self._journal = Journal(ledger)
        self._texts: dict[str, set[str]] = {}
        """By the identity of each old store, the texts that its counterpart in the new folder has."""
        self.entries_held = self._entries_marked = 0
        for store in known:
            if store.path.is_relative_to(old):
                path = Path(self.refiling(str(store.path)))
                texts = self._texts[store.identity] = _texts_in(
                    replace(store, path=path, project=new, boundary=new)
                )
                marks = ledger.marks(store.identity, MarkKind.PINNED) | ledger.marks(
                    store.identity, MarkKind.APPROVED
                )
                marked = [mark.detail["entry"] for mark in marks.values()]
                marked = [entry["text"] for entry in marked if not entry.get("scaffold")]
                self._entries_marked += len(marked)
                self.entries_held += sum(text in texts for text in marked)
        self._history = self._journal.history(self._texts)

    @property
    def has_its_entries(self) -> bool:
        """Whether the folder holds at least half of what was approved or pinned, in the same files."""
        return self.entries_held > 0 and 2 * self.entries_held >= self._entries_marked

    def is_older(self, made_ns: int) -> bool:
        """Whether something made at that time was there before the first action on the old project."""
        return not self._history or made_ns / 1e9 <= self._history[-1].at

    def shows_last_write(self) -> bool:
        """Whether the folder lacks what memtui last took out of the old one. Another checkout has it."""
        for action in self._history:
            parts = [
                part for part in self._journal.record(action).stores if part.store.identity in self._texts
            ]
            if changed := [(part.store.identity, change) for part in parts for change in part.changes]:
                return not any(
                    change.before.text in self._texts[store]
                    for store, change in changed
                    if change.before and not change.twins_left
                    if not change.after or change.after.text != change.before.text
                )
        return True


def _texts_in(store: Store) -> set[str]:
    with suppress(Unreadable):
        return {entry.text for entry in Reader(store).read().entries}
    return set()
