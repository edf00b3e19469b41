"""Redacting and purging: the two actions that leave no copy, and so cannot be undone."""

from __future__ import annotations

import glob
import os
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from memtui.actions.edit import update_of
from memtui.actions.run import Operation, Outcome, by_store, carry_out, name_of
from memtui.actions.secret_forms import replacements_for
from memtui.detectors import threats
from memtui.disk.database import is_row
from memtui.errors import Refused
from memtui.ledger.earlier_texts import EarlierTexts, earlier_texts_of
from memtui.ledger.erase import Replacer
from memtui.ledger.journal import Erasure
from memtui.ledger.marks import Address, MarkKind
from memtui.ledger.states import TrackedEntry
from memtui.ledger.unsaved import discard_all_unsaved
from memtui.model import Delete, Entry
from memtui.stores.base import Image, Store
from memtui.stores.places import repository_root
from memtui.text.plural import counted
from memtui.workspace.open_store import OpenStore

if TYPE_CHECKING:
    from memtui.core import Core

_ROTATE = "Rotate the key: agents have read it, and their transcripts and any backups are out of reach."
_PURGED = "[purged]"
_DISTINCT_TEXT = 16


class Secrecy:
    def __init__(self, core: Core) -> None:
        self._core = core

    def redact(self, entries: Sequence[TrackedEntry]) -> Outcome:
        replacements = self._secrets_of(earlier_texts_of(self._core.journal, entries))
        if not replacements:
            raise Refused(f"{name_of(entries)}: no secret found; to take out other text, edit or purge it")
        stores, unreached = self._holders(entries, replacements)
        replaced = Replacer(replacements)

        def build(operation: Operation) -> str:
            for tracked in entries:
                if tracked.state != "removed":
                    operation.find(tracked)
                operation.results.append((tracked.store, replaced(tracked.key)))
            for store in stores:
                self._scrub(operation, store, replacements)
                named = {tracked.entry.key for tracked in entries if tracked.store == store}
                changes = operation.plan.drafts[store].changes
                if others := sum(1 for before, _ in changes if before and before.key not in named):
                    place = self._core.open_store(store).store.label
                    operation.remarks.append(
                        f"also redacted {counted(others, 'entry', 'entries')} in {place}"
                    )
            operation.plan.erasure = Erasure(replacements)
            operation.count = len(entries)
            return f"redacted {name_of(entries)}"

        outcome = carry_out(self._core, "redact", stores, build, "final")
        outcome.remarks += [*unreached, *self._copies(stores), _ROTATE]
        return outcome

    def purge(self, entries: Sequence[TrackedEntry]) -> Outcome:
        """Delete, and erase from the ledger, the caches and the owner's history. A bulk spares pins."""
        doomed = entries if len(entries) == 1 else [tracked for tracked in entries if not tracked.pinned]
        if not doomed:
            return Outcome("purge", "purged nothing", remarks=["pinned entries are left alone"])
        earlier_texts = earlier_texts_of(self._core.journal, doomed)
        replacements = self._secrets_of(earlier_texts)
        stores, unreached = self._holders(doomed, replacements)
        texts = list({entry.text for entry in earlier_texts.wordings if entry.text})

        def build(operation: Operation) -> str:
            for store, group in by_store(tracked for tracked in doomed if tracked.state != "removed").items():
                operation.edit(store, [Delete(operation.find(tracked)) for tracked in group])
            for tracked in doomed:
                operation.forget(tracked)
            for store in by_store(doomed):
                for entry in earlier_texts.wordings:
                    operation.plan.marks[Address(store, MarkKind.ONCE_APPROVED, entry.fingerprint)] = None
            # Another living entry with the same words is a memory of its own, and is left whole.
            living = self._all_that_is_served(operation)
            echoes = {text: _PURGED for text in texts if len(text) >= _DISTINCT_TEXT and text not in living}
            for store in stores:
                self._scrub(operation, store, echoes | replacements)
            if any(tracked.entry.text and tracked.entry.text in living for tracked in doomed):
                operation.remarks.append("Not reached: another entry says the same")
            operation.plan.erasure = Erasure(
                echoes | replacements, [(tracked.store, tracked.key) for tracked in doomed], texts
            )
            operation.count = len(doomed)
            return f"purged {name_of(doomed)}"

        outcome = carry_out(self._core, "purge", stores, build, "final")
        outcome.remarks += [*unreached, *self._copies(stores), *([_ROTATE] if replacements else [])]
        return outcome

    def _all_that_is_served(self, operation: Operation) -> str:
        snapshots = [
            operation.plan.drafts.get(open_store.identity, open_store).snapshot
            for open_store in self._core.open_stores
        ]
        served = (entry for snapshot in snapshots for entry in snapshot.entries if not entry.superseded_by)
        return "\0".join(value for entry in served for _, value in entry.readable())

    def _secrets_of(self, earlier_texts: EarlierTexts) -> dict[str, str]:
        ids = [tracked.entry.id for open_store in self._core.open_stores for tracked in open_store.entries]
        return replacements_for([*earlier_texts.wordings, *earlier_texts.predecessors], ids)

    def _holders(
        self, entries: Sequence[TrackedEntry], replacements: Mapping[str, str]
    ) -> tuple[list[str], list[str]]:
        """The stores to clean, and a line for each that holds a secret but may not be written."""
        stores, unreached = list(by_store(entries)), []
        for open_store in self._core.open_stores:
            if open_store.identity in stores or not replacements:
                continue
            if open_store.error:
                unreached.append(f"Not reached: {open_store.store.path}, which cannot be read")
            elif _holds(open_store, replacements):
                if open_store.read_only:
                    unreached.append(f"Not reached: {open_store.store.path}, which is read-only")
                else:
                    stores.append(open_store.identity)
        return stores, unreached

    def _scrub(self, operation: Operation, store: str, replacements: Mapping[str, str]) -> None:
        if not replacements:
            return
        draft, replaced = operation.plan.drafts[store], Replacer(replacements)
        # First as ordinary edits, so that revisions, indexes and vectors follow; then whatever remains.
        served = [entry for entry in draft.snapshot.entries if not entry.superseded_by]
        updates = [
            update
            for entry in served
            if any(secret in entry.text for secret in replacements)
            if (update := update_of(entry, replaced(entry.text), None, None, {}))
        ]
        count = len(draft.snapshot.entries)
        with suppress(Refused):  # A cap, or an entry that cannot be edited. The secret goes all the same.
            draft.edit(updates)
        draft.replace(_renamed(draft.store, draft.store.scrub(draft.snapshot, replacements), replacements))
        if len(draft.snapshot.entries) < count - len(updates):
            raise Refused(f"{draft.store.path}: taking that out would damage other entries; edit it instead")
        for entry in draft.snapshot.entries:
            if _mentions(entry, replacements):
                operation.remarks.append(f"Not reached: {entry.where or entry.id} in {draft.store.path}")
        operation.follow(store, (change for change in draft.changes if change.before and change.after))

    def _copies(self, stores: Iterable[str]) -> list[str]:
        copies = [str(path) for path in self._core.ledger.path.parent.glob("ledger.damaged-*")]
        for store in stores:
            copies += glob.glob(f"{glob.escape(store)}.damaged-*") + glob.glob(
                f"{glob.escape(store)}/*.damaged-*"
            )
            if root := repository_root(Path(store if os.path.isdir(store) else os.path.dirname(store))):
                copies.append(f"the git history of {root}, if this was ever committed")
        return [f"Not reached: {copy}" for copy in dict.fromkeys(copies)]


def _renamed(store: Store, image: Image, replacements: Mapping[str, str]) -> Image:
    """With no secret in the name of a file."""
    folder, replaced = f"{store.path}/", Replacer(replacements)
    names = {
        part: folder + replaced(part.removeprefix(folder))
        for part in image
        if part.startswith(folder) and not is_row(part)
    }
    renamed = {names.get(part, part): data for part, data in image.items()}
    return renamed if len(renamed) == len(image) else image


def _mentions(entry: Entry, replacements: Mapping[str, str]) -> bool:
    return any(secret in value for _, value in entry.readable() for secret in replacements)


def _holds(open_store: OpenStore, replacements: Mapping[str, str]) -> bool:
    snapshot = open_store.snapshot
    return bool(snapshot.image) and (
        any(_mentions(entry, replacements) for entry in snapshot.entries)
        or open_store.store.scrub(snapshot, replacements) != snapshot.image
    )


def forget_texts(core: Core, texts: Sequence[str]) -> None:
    """Take erased texts out of the caches. A hash or a vector can betray a text too."""
    import numpy as np

    sentences: list[str] = []

    def note(asked: Sequence[str]) -> Any:
        sentences.extend(asked)
        return np.zeros((len(asked), 384), np.float32)

    threats.scan(texts, note)
    core.text_tools.vectors.forget([*texts, *sentences])
    core.scanner.cache.clear()
    discard_all_unsaved(texts)
