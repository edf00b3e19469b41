"""The journal: each action is written down before it is carried out, and kept so that it can be undone."""

from __future__ import annotations

import json
import time
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, NamedTuple

from memtui.errors import MemtuiError
from memtui.formats.registry import store_class
from memtui.ledger.checksum import encode_checked
from memtui.ledger.ledger import Ledger, restored, storable
from memtui.ledger.marks import Address, Mark, pack, unpack
from memtui.ledger.patch import Patch
from memtui.model import Entry
from memtui.stores.base import Store

ActionKind = Literal["person", "agent", "final", "undo", "redo"]
"""An agent's write is journalled only to survive a crash. A final action cannot be undone."""

EVERYWHERE = "*"
"""In place of a store: an action that marks it is in the history of every store."""


class PastAction(NamedTuple):
    """One row of the journal, without its record."""

    number: int
    at: float
    kind: ActionKind
    state: Literal["open", "done", "reversed"]
    verb: str
    summary: str
    """Names entries by id and never quotes them, so that a purge need not rewrite it."""
    reverses: int | None


class EntryChange(NamedTuple):
    """One entry before and after an action. None means that it was absent."""

    before: Entry | None
    after: Entry | None
    twins_left: int = 0
    """How many entries identical to `before` the action left in the store."""

    @property
    def versions(self) -> list[Entry]:
        """`before` and `after`, whichever exist."""
        return [entry for entry in (self.before, self.after) if entry]

    def reversed(self) -> EntryChange:
        return EntryChange(self.after, self.before)


@dataclass
class StoreRecord:
    """What an action did to one store, as changed entries and as byte patches."""

    store: Store
    changes: list[EntryChange] = field(default_factory=list)
    patches: list[Patch] = field(default_factory=list)
    copies: list[str] = field(default_factory=list)
    """The patched files that are no part of the store."""


@dataclass
class Erasure:
    """What a purge or redaction takes out of the ledger once the stores are written."""

    replacements: dict[str, str] = field(default_factory=dict)
    entries: list[tuple[str, str]] = field(default_factory=list)
    """By store and key."""
    texts: list[str] = field(default_factory=list)

    def encode(self) -> dict[str, Any]:
        return {"replacements": self.replacements, "entries": self.entries, "texts": self.texts}

    @classmethod
    def decode(cls, stored: dict[str, Any]) -> Erasure:
        return cls(stored["replacements"], stored["entries"], stored["texts"])


@dataclass
class ActionRecord:
    """What an action did to stores and marks, in enough detail to finish or undo it."""

    stores: list[StoreRecord] = field(default_factory=list)
    marks: dict[Address, tuple[Mark | None, Mark | None]] = field(default_factory=dict)
    erasure: Erasure | None = None

    @property
    def modes(self) -> dict[str, int]:
        return {patch.part: patch.mode for part in self.stores for patch in part.patches if patch.mode}

    def marked_entries(self) -> list[Entry]:
        """List the entries whose content the action's marks hold."""
        details = (mark.detail for values in self.marks.values() for mark in values if mark)
        packed = (detail["entry"] for detail in details if isinstance(detail, dict) and "entry" in detail)
        return list({entry.fingerprint: entry for entry in map(unpack, packed)}.values())

    def encode(self) -> str:
        stores = [
            {
                "class": part.store.ledger_id,
                "scope": part.store.scope,
                "paths": [path and str(path) for path in _paths(part.store)],
                "changes": [[old and pack(old), new and pack(new), left] for old, new, left in part.changes],
                "patches": part.patches,
                "copies": part.copies,
            }
            for part in self.stores
        ]
        marks = [[address, *values] for address, values in self.marks.items()]
        return encode_checked(
            {"stores": stores, "marks": marks, "erasure": self.erasure and self.erasure.encode()}
        )

    @classmethod
    def decode(cls, stored: dict[str, Any]) -> ActionRecord:
        marks = {
            Address(*address): (before and Mark(*before), after and Mark(*after))
            for address, before, after in stored["marks"]
        }
        erasure = stored["erasure"] and Erasure.decode(stored["erasure"])
        return cls([_store_record(part) for part in stored["stores"]], marks, erasure)


def _paths(store: Store) -> tuple[Path | None, ...]:
    return store.path, store.project, store.boundary


def _store_record(stored: dict[str, Any]) -> StoreRecord:
    if (kind := store_class(stored["class"])) is None:
        raise MemtuiError(f"this action is on a {stored['class']} store, which needs a newer memtui")
    path, project, boundary = (name and Path(name) for name in stored["paths"])
    return StoreRecord(
        kind(path, stored["scope"], project, boundary),
        [EntryChange(old and unpack(old), new and unpack(new), left) for old, new, left in stored["changes"]],
        [Patch(*patch) for patch in stored["patches"]],
        stored["copies"],
    )


_COLUMNS = "id, at, kind, state, verb, summary, reverses"
_COLUMN_TYPES = (int, float, str, str, str, str, int | None)
_YEAR_9999 = 253e9
_ON_STORES = "id IN (SELECT action FROM journal_stores WHERE store IN (SELECT value FROM json_each(?)))"


class Journal:
    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger

    def begin(
        self, kind: ActionKind, verb: str, summary: str, record: ActionRecord, reverses: int | None
    ) -> PastAction:
        """Record an action as open, before any store is written. Call it within a transaction."""
        values = (
            time.time(),
            kind,
            verb,
            summary.encode("utf-8", "replace").decode(),
            reverses,
            record.encode(),
        )
        self._ledger.run("INSERT INTO journal VALUES (NULL, ?, ?, 'open', ?, ?, ?, ?)", values)
        added = self._actions("id = last_insert_rowid()")
        self._ledger.expect(len(added) == 1)
        action = added[0]
        stores = {part.store.identity for part in record.stores} | {mark.store for mark in record.marks}
        for store in stores:
            self._ledger.run("INSERT INTO journal_stores VALUES (?, ?)", (storable(store), action.number))
        return action

    def close(self, action: PastAction) -> None:
        """Record an action as done. Call it within a transaction."""
        self._ledger.run("UPDATE journal SET state = 'reversed' WHERE id = ?", (action.reverses,))
        if action.kind == "agent":
            self.drop(action)
        else:
            self._ledger.run("UPDATE journal SET state = 'done' WHERE id = ?", (action.number,))

    def drop(self, action: PastAction) -> None:
        self._ledger.run("DELETE FROM journal WHERE id = ?", (action.number,))
        self._ledger.run("DELETE FROM journal_stores WHERE action = ?", (action.number,))

    def record(self, action: PastAction) -> ActionRecord:
        rows = self._ledger.run("SELECT record FROM journal WHERE id = ?", (action.number,))
        return ActionRecord.decode(self._ledger.decode(rows[0][0])) if rows else ActionRecord()

    def size(self, action: PastAction) -> int:
        """Return the size of an action's record in bytes, so that a caller can avoid loading a huge one."""
        rows = self._ledger.run(
            "SELECT length(CAST(record AS BLOB)) FROM journal WHERE id = ?", (action.number,)
        )
        return int(rows[0][0]) if rows else 0

    def rewrite(self, action: PastAction, record: ActionRecord, final: bool) -> None:
        """Replace a record that held erased text. A `final` one has lost too much to be undone."""
        kind = "final" if final else action.kind
        statement = "UPDATE journal SET record = ?, kind = ? WHERE id = ?"
        self._ledger.run(statement, (record.encode(), kind, action.number))

    def stands(self, action: PastAction) -> bool:
        """Whether the action is done and can still be undone."""
        return bool(self._actions(f"id = {action.number:d} AND state = 'done' AND kind != 'final'"))

    def unfinished(self) -> list[PastAction]:
        return self._actions("state = 'open' ORDER BY id")

    def everything(self) -> list[PastAction]:
        return self._actions("1")

    def history(self, stores: Collection[str], limit: int = -1) -> list[PastAction]:
        """List the finished actions on these stores, newest first."""
        return self._on(stores, f"state != 'open' ORDER BY id DESC LIMIT {limit:d}")

    def on(self, stores: Collection[str]) -> list[PastAction]:
        """List every action on these stores, finished or not, oldest first."""
        return self._on(stores, "1 ORDER BY id")

    def stores(self) -> list[str]:
        """List the stores that any action was on."""
        return [restored(store) for (store,) in self._ledger.run("SELECT DISTINCT store FROM journal_stores")]

    def rename_stores(self, names: Mapping[str, str]) -> None:
        """List the actions on each of these stores under its new identity."""
        for old, new in names.items():
            statement = "UPDATE OR REPLACE journal_stores SET store = ? WHERE store = ?"
            self._ledger.run(statement, (storable(new), storable(old)))

    def last_undoable(self, stores: Collection[str]) -> PastAction | None:
        """Return the user's last action that has not been undone. It may be a final one."""
        condition = "state = 'done' AND kind IN ('person', 'redo', 'final') ORDER BY id DESC LIMIT 1"
        return next(iter(self._on(stores, condition)), None)

    def last_redoable(self, stores: Collection[str]) -> PastAction | None:
        """Return the last undo that has not been redone, unless a new action came after it."""
        condition = (
            "(kind IN ('person', 'final') OR kind = 'undo' AND state = 'done') ORDER BY id DESC LIMIT 1"
        )
        return next((action for action in self._on(stores, condition) if action.kind == "undo"), None)

    def _on(self, stores: Iterable[str], condition: str) -> list[PastAction]:
        return self._actions(
            f"{_ON_STORES} AND {condition}", json.dumps([storable(name) for name in (*stores, EVERYWHERE)])
        )

    def _actions(self, condition: str, *values: str) -> list[PastAction]:
        rows = self._ledger.run(f"SELECT {_COLUMNS} FROM journal WHERE {condition}", values)
        for row in rows:
            self._ledger.expect(all(map(isinstance, row, _COLUMN_TYPES)) and 0 <= row[1] < _YEAR_9999)
        return [PastAction(*row) for row in rows]
