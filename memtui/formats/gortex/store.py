"""gortex's two kinds of store. Imports are late, for start-up time."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Self

from memtui.disk import limits
from memtui.disk.files import peek
from memtui.errors import Refused
from memtui.formats.gortex import locations
from memtui.formats.gortex.locations import DATABASE, GLOBAL_FOLDERS, GOB
from memtui.model import Edit, Entry
from memtui.stores.base import Image, Snapshot, Store
from memtui.stores.places import Places
from memtui.stores.served import Request, Served, Tools

if TYPE_CHECKING:
    from memtui.disk.write import PartChanges
    from memtui.formats.gortex.records import ParsedMemories


class _Gortex(Store["ParsedMemories"]):
    format = "gortex"
    owner = "gortex"

    def serve(self, snapshot: Snapshot[ParsedMemories], request: Request, tools: Tools) -> Served:
        from memtui.formats.gortex import rank

        return rank.serve(snapshot, request, tools)

    def score(
        self, snapshot: Snapshot[ParsedMemories], entry: Entry, request: Request, tools: Tools
    ) -> float | None:
        from memtui.formats.gortex import rank

        return rank.score(snapshot, entry, request)

    def hazard(self) -> str | None:
        if (pid := locations.running_daemon(self.path)) is None:
            return None
        return (
            f"the gortex daemon is running (process {pid}) and would undo the edit; "
            "run `gortex daemon stop`, edit, then `gortex daemon start`"
        )

    def caveat(self, entry: Entry | None) -> str | None:
        restart = "gortex sees this at its next start, and a running `gortex mcp` may write over it"
        return restart if entry else f"{restart}; a new memory joins the workspace of the latest one"


class GortexDatabase(_Gortex):
    """The `memories` table of one database, under all its repo keys."""

    ledger_id = "GortexDatabase"
    owner_writes_in_place = False

    @classmethod
    def discover(cls, places: Places) -> Iterable[Self]:
        data = locations.data_folder(places.home, places.environ)
        folders = (data, data / "memories", locations.cache_folder(places.home, places.environ))
        paths = dict.fromkeys(folder / DATABASE for folder in folders)
        return [cls(path, "user") for path in paths if places.look(path)]

    @classmethod
    def recognise(cls, path: Path) -> Iterable[Self]:
        if path.name == DATABASE:
            return [cls(path, "user")]
        if peek(path, 6) == b"SQLite":
            from memtui.formats.gortex import table

            return [cls(path, "user")] if table.is_gortex(path) else []
        paths = (folder / DATABASE for folder in (path, *locations.subfolders(path)))
        return [cls(found, "user") for found in paths if os.path.lexists(found)]

    @property
    def label(self) -> str:
        folder = self.path.parent
        if folder.name in GLOBAL_FOLDERS:
            return "gortex (global)"
        if folder.parts[-2:] in ((".gortex", "cache"), (".cache", "gortex"), ("cache", "gortex")):
            return "gortex (no daemon)"
        return "gortex (daemon)" if folder.name in (".gortex", "gortex") else f"gortex ({folder.name})"

    def _live_program(self) -> str | None:
        """The program through which to write, while the daemon runs."""
        return locations.program_for(self.path) if locations.running_daemon(self.path) else None

    def hazard(self) -> str | None:
        hazard = super().hazard()
        return None if hazard and locations.program_for(self.path) else hazard

    def caveat(self, entry: Entry | None) -> str | None:
        if not self._live_program():
            return super().caveat(entry)
        return "to undo this, stop the gortex daemon first" if entry and entry.superseded_by else None

    def write_rows(self, path: str, changes: PartChanges, force: bool) -> bool:
        from memtui.formats.gortex import daemon

        if program := self._live_program():
            try:
                return daemon.write_rows(program, self.path, changes)
            except Refused:
                if not force:
                    raise
        return super().write_rows(path, changes, force)

    def watched(self) -> Iterable[Path]:
        from memtui.formats.gortex import table

        return table.memories(self.path).watched()

    def read(self) -> Image:
        from memtui.formats.gortex import table

        return table.read(self.path)

    def parse(self, image: Image) -> Snapshot[ParsedMemories]:
        from memtui.formats.gortex import table

        return table.parse(self.path, image)

    def apply(self, snapshot: Snapshot[ParsedMemories], edits: Sequence[Edit], now: float) -> Image:
        from memtui.formats.gortex import table

        return table.apply(self.path, snapshot, edits, now, unites_links=not self._live_program())

    def repair(self, image: Image) -> Image:
        from memtui.formats.gortex import table

        return table.repair(self.path, image)

    def scrub(self, snapshot: Snapshot[ParsedMemories], replacements: Mapping[str, str]) -> Image:
        from memtui.formats.gortex import table

        return table.scrub(self.path, snapshot, replacements)

    def erase_traces(self) -> list[str]:
        from memtui.formats.gortex import table

        folder = self.path.parent
        folders = [folder, folder.parent / "memories-cache"] if folder.name == "memories" else [folder]
        backups = sorted(backup for place in folders for backup in place.glob(f"*/{GOB}.bak"))
        return table.memories(self.path).erase_traces() + [_named_backup(backup) for backup in backups]


class GortexGob(_Gortex):
    """One `memories.gob.gz`."""

    ledger_id = "GortexGob"
    file_limit = 64 * limits.MIB

    @classmethod
    def discover(cls, places: Places) -> Iterable[Self]:
        data = locations.data_folder(places.home, places.environ)
        roots = (data / "memories", places.home / ".gortex" / "memories-cache")
        paths = [folder / GOB for root in roots for folder in places.folders_in(root)]
        return [cls(path, "user") for path in paths if places.look(path)]

    @classmethod
    def recognise(cls, path: Path) -> Iterable[Self]:
        if path.name == GOB:
            return [cls._at(path)]
        if (start := peek(path)).startswith(b"\x1f\x8b"):
            from memtui.formats.gortex import gob_file

            return [cls._at(path)] if gob_file.is_gortex(start) else []
        children = locations.subfolders(path)
        keyed = [key for child in children for key in locations.subfolders(child) if "_latest" in key.name]
        paths = (folder / GOB for folder in (path, *children, *keyed))
        return [cls._at(found) for found in paths if os.path.lexists(found)]

    @classmethod
    def _at(cls, path: Path) -> Self:
        return cls(path, "user" if path.parent.parent.name in GLOBAL_FOLDERS else "project")

    @property
    def label(self) -> str:
        return f"gortex (gob {self.path.parent.name.removesuffix('_latest')})"

    def parse(self, image: Image) -> Snapshot[ParsedMemories]:
        from memtui.formats.gortex import gob_file

        return gob_file.parse(self.path, image)

    def apply(self, snapshot: Snapshot[ParsedMemories], edits: Sequence[Edit], now: float) -> Image:
        from memtui.formats.gortex import gob_file

        return gob_file.apply(self.path, snapshot, edits, now)

    def repair(self, image: Image) -> Image:
        from memtui.formats.gortex import gob_file

        return gob_file.repair(self.path, image)

    def scrub(self, snapshot: Snapshot[ParsedMemories], replacements: Mapping[str, str]) -> Image:
        from memtui.formats.gortex import gob_file

        return gob_file.scrub(self.path, snapshot, replacements)

    def erase_traces(self) -> list[str]:
        backup = Path(f"{self.path}.bak")
        return [_named_backup(backup)] if os.path.lexists(backup) else []


def _named_backup(path: Path) -> str:
    return f"{path}: an old copy that gortex no longer reads, which you can delete"
