"""Redacting and purging: the two actions that leave no copy, and so cannot be undone."""

from __future__ import annotations

import glob
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from memtui.analysis import threats
from memtui.analysis.masking import REDACTED, redactions
from memtui.desk.operation import Operation, Outcome, by_store, carry_out, naming
from memtui.desk.shelf import Shelf
from memtui.desk.unsaved import discard_all_unsaved
from memtui.desk.writing import update_of
from memtui.errors import Refused
from memtui.model import Delete, Entry
from memtui.review.erasing import replaced
from memtui.review.journal import Erasure
from memtui.review.states import Item
from memtui.stores.places import repository_root

if TYPE_CHECKING:
    from memtui.desk.desk import Desk

_ROTATE = "Rotate the key: agents have read it, and their transcripts and any backups are out of reach."
_PURGED = "[purged]"
_DISTINCT_TEXT = 16


class Secrecy:
    def __init__(self, desk: Desk) -> None:
        self._desk = desk

    def redact(self, items: Sequence[Item]) -> Outcome:
        replacements = self._secrets_of(items)
        if not replacements:
            raise Refused(f"{naming(items)}: no secret found; to take out other text, edit or purge it")
        stores, unreached = self._holders(items, replacements)

        def build(operation: Operation) -> str:
            for item in items:
                if item.state != "removed":
                    operation.find(item)
                operation.results.append((item.store, item.key))
            for store in stores:
                self._scrub(operation, store, replacements)
            operation.plan.erasure = Erasure(replacements)
            operation.count = len(items)
            return f"redacted {naming(items)}"

        outcome = carry_out(self._desk, "redact", stores, build, "final")
        outcome.remarks += [*unreached, *self._copies(stores), _ROTATE]
        return outcome

    def purge(self, items: Sequence[Item]) -> Outcome:
        """Delete, and erase from the ledger, the caches and the owner's history. A bulk spares pins."""
        doomed = items if len(items) == 1 else [item for item in items if not item.pinned]
        if not doomed:
            return Outcome("purge", "purged nothing", remarks=["pinned entries are left alone"])
        replacements = self._secrets_of(doomed)
        stores, unreached = self._holders(doomed, replacements)
        texts = list(
            {entry.text for item in doomed for entry in (item.entry, item.before) if entry and entry.text}
        )

        def build(operation: Operation) -> str:
            for store, group in by_store(item for item in doomed if item.state != "removed").items():
                operation.edit(store, [Delete(operation.find(item)) for item in group])
            for item in doomed:
                operation.forget(item)
            # Another living entry with the same words is a memory of its own, and is left whole.
            living = self._all_that_is_served(operation)
            echoes = {text: _PURGED for text in texts if len(text) >= _DISTINCT_TEXT and text not in living}
            for store in stores:
                self._scrub(operation, store, echoes | replacements)
            if any(text in living for text in texts):
                operation.remarks.append("Not reached: another entry says the same")
            operation.plan.erasure = Erasure(
                echoes | replacements, [(item.store, item.key) for item in doomed], texts
            )
            operation.count = len(doomed)
            return f"purged {naming(doomed)}"

        outcome = carry_out(self._desk, "purge", stores, build, "final")
        outcome.remarks += [*unreached, *self._copies(stores), *([_ROTATE] if replacements else [])]
        return outcome

    def _all_that_is_served(self, operation: Operation) -> str:
        snapshots = [
            operation.plan.drafts.get(shelf.identity, shelf).snapshot for shelf in self._desk.shelves
        ]
        served = (entry for snapshot in snapshots for entry in snapshot.entries if not entry.superseded_by)
        return "\0".join(value for entry in served for _, value in entry.readable())

    def _secrets_of(self, items: Sequence[Item]) -> dict[str, str]:
        """In these entries, in what they were approved as, and in what the person has edited out of them."""
        entries = [entry for item in items for entry in (item.entry, item.before) if entry]
        keys = {item.entry.key for item in items if self._desk.shelf(item.store).abilities.own_ids}
        prints = {entry.fingerprint for entry in entries}
        for action in self._desk.journal.history(list(by_store(items))):
            for part in self._desk.journal.record(action).stores if action.verb != "approve" else ():
                for old, new, _ in part.changes:
                    if old and new and (new.fingerprint in prints or new.key in keys):
                        entries.append(old)
                        prints.add(old.fingerprint)
        texts = [text for entry in entries for text in (entry.text, entry.title or "", *_strings(entry.raw))]
        found = redactions(texts)
        for name, value in {field for entry in entries for field in entry.fields}:
            for secret, clean in redactions([f"{name}: {value}"]).items():
                # The name is memtui's rendering; the store has the value between quotes.
                found |= {secret: clean} if secret in value else {f'"{value}"': f'"{REDACTED}"'}
        return found

    def _holders(self, items: Sequence[Item], replacements: Mapping[str, str]) -> tuple[list[str], list[str]]:
        """The stores to clean, and a line for each that holds a secret but may not be written."""
        stores, unreached = list(by_store(items)), []
        for shelf in self._desk.shelves:
            if shelf.identity not in stores and replacements and _holds(shelf, replacements):
                if shelf.read_only:
                    unreached.append(f"Not reached: {shelf.store.path}, which is read-only")
                else:
                    stores.append(shelf.identity)
        return stores, unreached

    def _scrub(self, operation: Operation, store: str, replacements: Mapping[str, str]) -> None:
        if not replacements:
            return
        draft = operation.plan.drafts[store]
        # First as ordinary edits, so that revisions, indexes and vectors follow; then whatever remains.
        served = [entry for entry in draft.snapshot.entries if not entry.superseded_by]
        updates = [
            update
            for entry in served
            if any(secret in entry.text for secret in replacements)
            if (update := update_of(entry, replaced(entry.text, replacements), None, None, {}))
        ]
        count = len(draft.snapshot.entries)
        with suppress(Refused):  # A cap, or an entry that cannot be edited. The secret goes all the same.
            draft.edit(updates)
        draft.replace(draft.store.scrub(draft.snapshot, replacements))
        if len(draft.snapshot.entries) < count - len(updates):
            raise Refused(f"{draft.store.path}: taking that out would damage other entries; edit it instead")
        for entry in draft.snapshot.entries:
            if _mentions(entry, replacements):
                operation.remarks.append(f"Not reached: {entry.where or entry.id} in {draft.store.path}")
        operation.follow(store, (change for change in draft.changes if change.before and change.after))

    def _copies(self, stores: Iterable[str]) -> list[str]:
        copies = [str(path) for path in self._desk.ledger.path.parent.glob("ledger.damaged-*")]
        for store in stores:
            copies += glob.glob(f"{glob.escape(store)}.damaged-*") + glob.glob(
                f"{glob.escape(store)}/*.damaged-*"
            )
            if root := repository_root(Path(store if os.path.isdir(store) else os.path.dirname(store))):
                copies.append(f"the git history of {root}, if this was ever committed")
        return [f"Not reached: {copy}" for copy in dict.fromkeys(copies)]


def _strings(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list | tuple):
        for part in value.values() if isinstance(value, dict) else value:
            yield from _strings(part)


def _mentions(entry: Entry, replacements: Mapping[str, str]) -> bool:
    return any(secret in value for _, value in entry.readable() for secret in replacements)


def _holds(shelf: Shelf, replacements: Mapping[str, str]) -> bool:
    snapshot = shelf.snapshot
    return bool(snapshot.image) and (
        any(_mentions(entry, replacements) for entry in snapshot.entries)
        or shelf.store.scrub(snapshot, replacements) != snapshot.image
    )


def forget_texts(desk: Desk, texts: Sequence[str]) -> None:
    """Take erased texts out of the caches. A hash or a vector can betray a text too."""
    import numpy as np

    sentences: list[str] = []

    def note(asked: Sequence[str]) -> Any:
        sentences.extend(asked)
        return np.zeros((len(asked), 384), np.float32)

    threats.scan(texts, note)
    desk.meaning.vectors.forget([*texts, *sentences])
    desk.scanner.cache.clear()
    discard_all_unsaved(texts)
