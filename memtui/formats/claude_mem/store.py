"""One project's memory as a store. Imports are late, for start-up time."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Self

from memtui.formats.claude_mem import settings
from memtui.model import Advice, Edit, Entry
from memtui.stores.base import Abilities, Image, Snapshot, Store
from memtui.stores.places import Places
from memtui.stores.served import LeftOut, Request, Served, Tools

if TYPE_CHECKING:
    from memtui.formats.claude_mem.tables import ClaudeMemTables
    from memtui.formats.claude_mem.timeline import Timeline

DATABASE = "claude-mem.db"
_FURTHER_COPIES = {
    "chroma": "the vector copy, which holds the text too",
    "corpora": "knowledge bases built from the memory",
    "backups": "backups of the database",
    "logs": "the worker's logs",
}


class ClaudeMem(Store["Timeline"]):
    """One database holds every project, so `path` is the database's with the project's name after it."""

    ledger_id = "ClaudeMem"
    format = "claude-mem"
    owner = "claude-mem"
    owner_writes_in_place = False
    owner_locks = True  # A row is written in one transaction, and only if it is as it was read.

    @classmethod
    def discover(cls, places: Places) -> Iterable[Self]:
        database, name = settings.data_folder(places) / DATABASE, places.main_checkout.name
        if not (places.look(database) and name):
            return []
        names = _tables(database).projects()
        # A damaged database is opened too, so that it says what is wrong.
        return [cls(database / name, "project", places.project)] if names is None or name in names else []

    @classmethod
    def recognise(cls, path: Path) -> Iterable[Self]:
        if os.path.isfile(path / DATABASE):
            path /= DATABASE
        database = _database_of(path)
        if database.name != DATABASE and not (database.suffix == ".db" and _tables(database).is_claude_mem()):
            return []
        if not os.path.lexists(database) or os.path.isdir(database):
            return []
        names = [path.name] if path != database else _tables(database).projects() or [""]
        here = Places.around(Path.cwd())
        stores = [
            cls(database / name, "project", here.project if name == here.main_checkout.name else None)
            for name in names
            if name.isprintable() and name not in (".", "..")
        ]
        return sorted(stores, key=lambda store: store.project is None)

    @property
    def _database(self) -> Path:
        return _database_of(self.path)

    @property
    def _name(self) -> str:
        return "" if self.path == self._database else self.path.name

    @property
    def readers(self) -> Sequence[str]:
        return "claude-code", self.format

    @property
    def label(self) -> str:
        return f"claude-mem ({self._name or 'no project'})"

    def files(self) -> Iterable[Path]:
        return (self._database,)

    def watched(self) -> Iterable[Path]:
        return (*_tables(self._database).observations.watched(), self._database.with_name(settings.FILE))

    def read(self) -> Image:
        return _tables(self._database).read(self._name)

    def parse(self, image: Image) -> Snapshot[Timeline]:
        from memtui.formats.claude_mem import edit, rows
        from memtui.formats.claude_mem.timeline import Timeline

        entries = rows.read_entries(_tables(self._database), image)
        chosen = settings.ClaudeMemSettings(self._database.parent, os.environ)
        timeline = Timeline(entries, self._names(), chosen)
        for entry, why in timeline.unfit.items():
            entry.advice += (Advice("info", f"Claude Code's start does not have it: {why}"),)
        for entry, count in timeline.older.items():
            entry.advice += (
                Advice("info", f"found only by a search, as it is not among the newest {count}"),
            )
        types = tuple(dict.fromkeys((edit.default_type(chosen.types), *chosen.mode.signs)))
        abilities = Abilities(own_ids=True, types=types, fields=tuple(rows.LISTS))
        snapshot = Snapshot(image, entries, abilities, read_only=chosen.why_read_only, parsed=timeline)
        for entry in (entry for entry in entries if rows.has_broken_concepts(rows.row_of(entry))):
            entry.advice += (Advice("odd", "its concepts are not JSON"),)
            snapshot.repair = "make a JSON list of each row's concepts"
            if entry.type in chosen.types and not timeline.why_elsewhere(entry):
                snapshot.owner_error = f"the concepts of {entry.id} are not JSON, so the start fails"
        return snapshot

    def _names(self) -> list[str]:
        checkout = Places.around(self.project) if self.project else None
        if checkout and checkout.main_checkout != checkout.project:
            return [self._name, f"{self._name}/{checkout.project.name}"]
        return [self._name]

    def apply(self, snapshot: Snapshot[Timeline], edits: Sequence[Edit], now: float) -> Image:
        from memtui.formats.claude_mem.edit import RowEditor

        return RowEditor(_tables(self._database), snapshot, now).apply(edits)

    def serve(self, snapshot: Snapshot[Timeline], request: Request, tools: Tools) -> Served:
        if snapshot.owner_error:
            left_out = [LeftOut(entry, "the start fails") for entry in snapshot.entries]
            return Served(left_out=left_out, remark=snapshot.owner_error)
        return snapshot.parsed.serve(request, tools)

    def caveat(self, entry: Entry | None) -> str | None:
        start = "the agent sees this from its next start"
        if os.path.exists(self._database.with_name("chroma")):
            return f"{start}; claude-mem's search by meaning does not learn words that memtui writes"
        return start

    def repair(self, image: Image) -> Image:
        from memtui.formats.claude_mem import edit

        return edit.repaired(_tables(self._database), image)

    def scrub(self, snapshot: Snapshot[Timeline], replacements: Mapping[str, str]) -> Image:
        from memtui.formats.claude_mem import edit

        return edit.scrubbed(_tables(self._database), snapshot.image, replacements)

    def erase_copies(self, replacements: Mapping[str, str]) -> list[str]:
        return _tables(self._database).erase_copies(replacements)

    def erase_traces(self) -> list[str]:
        copies = {self._database.with_name(name): what for name, what in _FURTHER_COPIES.items()}
        copies |= dict.fromkeys(
            sorted(self._database.parent.glob(f"{DATABASE}.bak*")), "a backup of the database"
        )
        named = [f"{folder}: {what}" for folder, what in copies.items() if os.path.exists(folder)]
        return _tables(self._database).observations.erase_traces() + named


def _database_of(path: Path) -> Path:
    return path.parent if path.parent.suffix == ".db" and path.name != DATABASE else path


def _tables(database: Path) -> ClaudeMemTables:
    from memtui.formats.claude_mem.tables import ClaudeMemTables

    return ClaudeMemTables(database)
