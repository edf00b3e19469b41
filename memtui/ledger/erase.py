"""Taking a secret or a purged entry out of everything that the ledger has kept."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any

from memtui.disk.spellings import replace_in_bytes, spellings
from memtui.ledger.journal import ActionRecord, EntryChange, Erasure, Journal, PastAction
from memtui.ledger.ledger import Ledger
from memtui.ledger.marks import Address, Mark, MarkKind, pack, unpack
from memtui.ledger.proposals import proposal_at
from memtui.model import Entry

_PAST_TEXTS = (MarkKind.RETIRED, MarkKind.VERSION)


class Replacer:
    """Replaces secrets in every string of a JSON value."""

    def __init__(self, replacements: Mapping[str, str]) -> None:
        self._replacements = replacements
        self._secrets = {form: secret for secret in replacements for form in spellings(secret)}
        self._shortest = min(map(len, self._secrets), default=0)
        self._done: dict[str, str] = {}
        """Cached results, since the ledger holds the same texts many times over."""

    def __call__(self, value: Any) -> Any:
        if isinstance(value, str):
            return self._text(value) if len(value) >= self._shortest else value
        if isinstance(value, dict):
            return {self(key): self(child) for key, child in value.items()}
        if isinstance(value, list | tuple):
            return type(value)(map(self, value))
        return value

    def _text(self, text: str) -> str:
        if text not in self._done:
            held = (self._secrets[form] for form in filter(text.__contains__, self._secrets))
            found = {secret: self._replacements[secret] for secret in held}
            data = replace_in_bytes(text.encode("utf-8", "surrogatepass"), found)
            self._done[text] = data.decode("utf-8", "surrogatepass")
        return self._done[text]


class _Eraser:
    def __init__(self, erasure: Erasure) -> None:
        self._replaced = Replacer(erasure.replacements)
        self._keys = {(store, key) for store, key in erasure.entries}
        self._purged_texts = set(erasure.texts)
        self._purged_ids = {key for _, key in erasure.entries}
        self._cleaned_fingerprints: dict[str, str] = {}
        self.erased_texts = set(erasure.texts)

    def is_purged(self, store: str, entry: Entry | None) -> bool:
        if entry and ((store, entry.key) in self._keys or entry.text in self._purged_texts):
            self._purged_texts.update(filter(None, [entry.text]))
            self._purged_ids.add(entry.id)
            self.erased_texts.add(entry.full_text)
            return True
        return False

    def address(self, address: Address) -> Address:
        return address._replace(key=self._replaced(address.key))

    def summary(self, summary: str) -> str:
        """Clean an action's summary, including any id that was made from a purged entry's words."""
        for name in (name for name in self._purged_ids if name and name in summary):
            words = re.findall(r"[^\W\d_]{4,}", name.lower())
            if any(word in text.lower() for text in self._purged_texts for word in words):
                summary = summary.replace(name, "a purged entry")
        return str(self._replaced(summary))

    def entry(self, entry: Entry | None) -> Entry | None:
        if entry is None:
            return None
        packed = pack(entry)
        if (replaced := self._replaced(packed)) == packed:
            return entry
        clean = unpack(replaced)
        self._cleaned_fingerprints[entry.fingerprint] = clean.fingerprint
        if clean.full_text != entry.full_text:
            self.erased_texts.add(entry.full_text)
        return clean

    def mark(self, address: Address, mark: Mark | None, is_current: bool = False) -> Mark | None:
        if mark and address.kind == MarkKind.PROPOSAL:
            return self._proposal(address, mark)
        if mark and address.kind == MarkKind.LAST_VERSION:
            value = self._cleaned_fingerprints.get(mark.value, mark.value)
            return None if (address.store, address.key) in self._keys else mark._replace(value=value)
        if mark is None or not (isinstance(mark.detail, dict) and "entry" in mark.detail):
            return mark
        entry = unpack(mark.detail["entry"])
        # Another entry with the same text that is still in its store keeps its approval.
        in_use = is_current and address.kind not in _PAST_TEXTS
        if (address.store, mark.detail.get("key", address.key)) in self._keys or (
            not in_use and self.is_purged(address.store, entry)
        ):
            self.erased_texts.add(entry.full_text)
            return None
        clean = self.entry(entry)
        if clean is entry or clean is None:
            return mark
        value = mark.value if address.kind in _PAST_TEXTS else clean.placed_fingerprint
        return Mark(value, self._replaced(mark.detail))

    def _proposal(self, address: Address, mark: Mark) -> Mark | None:
        """Drop a proposal about a purged entry, whose text it may repeat. Clean any other."""
        if any((seen.store, seen.key) in self._keys for seen in proposal_at(address, mark).entries):
            return None
        detail = self._replaced(mark.detail)
        return mark if detail == mark.detail else Mark(mark.value, detail)

    def record(self, record: ActionRecord) -> bool:
        """Clean the record in place. True if it lost a change, and so can no longer be undone in full."""
        lost = False
        for part in record.stores:
            store = part.store.identity
            kept = [
                change
                for change in part.changes
                if not any([self.is_purged(store, change.before), self.is_purged(store, change.after)])
            ]
            lost |= len(kept) < len(part.changes)
            part.changes = [EntryChange(self.entry(old), self.entry(new), left) for old, new, left in kept]
        marks = {
            self.address(address): (self.mark(address, before), self.mark(address, after))
            for address, (before, after) in record.marks.items()
        }
        record.marks = {address: pair for address, pair in marks.items() if pair != (None, None)}
        return lost


def erase(ledger: Ledger, journal: Journal, action: PastAction, record: ActionRecord) -> list[str]:
    """Carry out a record's erasure and return the erased texts. Call it within a transaction."""
    assert record.erasure
    eraser = _Eraser(record.erasure)
    tainted = {part.store.identity for part in record.stores} | {store for store, _ in record.erasure.entries}
    standing = {address for address, _ in ledger.every_mark() if address.kind == MarkKind.DISMISSED}
    for earlier in sorted(journal.everything(), reverse=True):
        old = journal.record(earlier)
        stored = old.encode()
        stores = {part.store.identity for part in old.stores} | {address.store for address in old.marks}
        lost = eraser.record(old)
        # A dismissal that no longer stands may be keyed by a hash of the erased text.
        old.marks = {
            at: pair for at, pair in old.marks.items() if at.kind != MarkKind.DISMISSED or at in standing
        }
        if earlier.number == action.number:
            old = ActionRecord()
        if old.encode() != stored:
            tainted |= stores
            journal.rewrite(earlier, old, final=lost)
    for earlier in journal.everything():
        if (summary := eraser.summary(earlier.summary)) != earlier.summary:
            ledger.run("UPDATE journal SET summary = ? WHERE id = ?", (summary, earlier.number))
        _drop_patches(journal, earlier, tainted)
    cleaned: dict[Address, Mark | None] = {}
    # The marks that point at versions come last, when the cleaned fingerprints are known.
    for address, mark in sorted(ledger.every_mark(), key=lambda pair: pair[0].kind == MarkKind.LAST_VERSION):
        renamed, clean = eraser.address(address), eraser.mark(address, mark, True)
        if clean is not mark or renamed != address:
            cleaned |= {address: None, renamed: clean}
    ledger.put(cleaned)
    return sorted(eraser.erased_texts)


def _drop_patches(journal: Journal, action: PastAction, stores: set[str]) -> None:
    """Drop byte patches, which can hold scraps of the text. Undo then works entry by entry."""
    record = journal.record(action)
    if parts := [part for part in record.stores if part.patches and part.store.identity in stores]:
        for part in parts:
            part.patches = []
        journal.rewrite(action, record, final=False)
