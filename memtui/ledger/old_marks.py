"""The approvals of Markdown entries that 0.1.0 wrote. They hold no context, so it is worked out from them."""

from __future__ import annotations

from collections.abc import Sequence

from memtui.ledger.ledger import Ledger
from memtui.ledger.marked import marked_entries
from memtui.model import Entry
from memtui.stores.markdown import old_entries


class OldMarks:
    def __init__(self, ledger: Ledger, store: str, approved: dict[str, str], same: dict[str, Entry]) -> None:
        """`same` has the entries whose content is as it was marked, by key."""
        self._ledger, self._store, self._approved, self._same = ledger, store, approved, same
        self._texts = {entry.text for entry in same.values() if entry.governs}
        """Of the labels and lead-ins that have a mark."""
        self.keys = {
            key for key, entry in same.items() if entry.is_markdown and approved.get(key) == entry.fingerprint
        }
        """Those of `same` that 0.1.0 approved."""
        self.headings = {
            words for key in self.keys for words in old_entries.headings_in_fingerprint(same[key])
        }
        """The words of the headings that 0.1.0 approved."""

    def with_places(self, earlier: dict[str, Entry], stored: Sequence[Entry]) -> dict[str, Entry]:
        """Give `earlier` contexts, and add those of `same` that have left a lead-in or changed order."""
        blocks = {key: self._same[key] for key in self.keys if "gaps" in self._same[key].raw}
        self._texts.update(old.text for old in earlier.values())
        if not earlier and not any(entry.lead_in or entry.step or entry.governs for entry in blocks.values()):
            blocks = {}
        marked = earlier | marked_entries(self._ledger, self._store, list(blocks))
        olds = old_entries.with_places(marked, {entry.text for entry in stored if entry.governs})
        for key in earlier:
            if not olds[key].line and key in self._approved:
                self.headings.update(old_entries.old_headings(olds[key]))
        for key, entry in blocks.items():
            old = self.completed(olds[key], entry)
            if (old.context, old.step) == (entry.context, entry.step):
                del olds[key]
        return olds

    def completed(self, old: Entry, now: Entry) -> Entry:
        return old_entries.completed(old, now, self._texts)
