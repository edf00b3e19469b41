"""mimi's first layout: `.mimi/memory/`, a JSON file for each component, decision and session."""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Self

from memtui.disk.files import peek, walk
from memtui.errors import Unreadable
from memtui.formats.mimi.locations import project_of, started_in
from memtui.model import Edit, Entry
from memtui.stores.base import Abilities, Image, Snapshot, Store
from memtui.stores.places import Places
from memtui.stores.served import Request, Served, Tools

if TYPE_CHECKING:
    from memtui.formats.mimi.json_parse import JsonFolder

_ABILITIES = Abilities(own_ids=True, types=("component", "decision"), fields=("tags", "files"), ranks=True)
_FOLDERS = ("components", "decisions", "sessions")


class MimiJson(Store["JsonFolder"]):
    ledger_id = "MimiJson"
    format = "mimi"
    owner = "mimi"

    @classmethod
    def discover(cls, places: Places) -> Iterable[Self]:
        for folder in started_in(places):
            if places.look(path := folder / ".mimi" / "memory"):
                yield cls(path, project=folder, boundary=places.project)

    @classmethod
    def recognise(cls, path: Path) -> Iterable[Self]:
        candidates = [path, path / "memory", path / ".mimi" / "memory"]
        if path.name == ".mimi" and os.path.lexists(path / "MEMORY.md"):
            return []  # The folder then stands for the newer Markdown layout.
        if path.name == "index.json":
            candidates = [path.parent]
        elif path.suffix == ".json" or path.name in _FOLDERS:
            candidates += [
                folder for folder in path.parents[:4] if path.relative_to(folder).parts[0] in _FOLDERS
            ]
        for folder in candidates:
            named = folder.parts[-2:] == (".mimi", "memory")
            if (named and (os.path.isdir(folder) or folder in (path, path.parent))) or _has_layout(folder):
                return [cls(folder, project=project_of(folder.parent))]
        return []

    @property
    def label(self) -> str:
        return "mimi (JSON)"

    def files(self) -> Iterable[Path]:
        from memtui.formats.mimi.json_parse import is_store_file

        start = len(str(self.path)) + 1
        found = [path for path in walk(self.path, ".json") if is_store_file(str(path)[start:])]
        return dict.fromkeys((self.path / "index.json", *found))

    def read(self) -> Image:
        for path in (self.path, self.path / "index.json"):
            if not self.may_follow(path):
                raise Unreadable(path, "is a link out of the project; name its target to open it")
        return super().read()

    def parse(self, image: Image) -> Snapshot[JsonFolder]:
        from memtui.formats.mimi.json_parse import INDEX, JsonFolder, row_id

        memory = JsonFolder(self.path, image)
        snapshot = Snapshot(image, memory.entries, _ABILITIES, parsed=memory)
        marked = [name for name, (source, _) in memory.documents.items() if not source.is_plain_utf8]
        nameless = [number for number, row in enumerate(memory.rows, 1) if row_id(row) is None]
        if INDEX in marked:
            snapshot.owner_error = f"{INDEX} starts with a byte order mark, so mimi takes it for empty"
        elif nameless:
            snapshot.owner_error = f"row {nameless[0]} of {INDEX} has no id, which crashes mimi"
        repairs = {"save the files as plain UTF-8": marked, "give each row of the index an id": nameless}
        snapshot.repair = " and ".join(what for what, needed in repairs.items() if needed) or None
        return snapshot

    def apply(self, snapshot: Snapshot[JsonFolder], edits: Sequence[Edit], now: float) -> Image:
        from memtui.formats.mimi.json_edit import JsonFolderEditor

        return self.within_bounds(JsonFolderEditor(snapshot, now).apply(edits), snapshot)

    def repair(self, image: Image) -> Image:
        from memtui.formats.mimi.json_edit import repaired

        return repaired(self.parse(image).parsed, image)

    def serve(self, snapshot: Snapshot[JsonFolder], request: Request, tools: Tools) -> Served:
        from memtui.formats.mimi.json_serve import serve

        if snapshot.owner_error:
            return Served(remark=snapshot.owner_error)
        return serve(snapshot.parsed, self.project, request, tools)

    def caveat(self, entry: Entry | None) -> str | None:
        if os.path.exists(self.path.parent / "MEMORY.md"):
            return "mimi has moved on to MEMORY.md here, and probably no longer reads these files"
        if entry and entry.where.startswith("sessions/"):
            return "a running session rewrites its notes at each turn"
        if entry and "\n\n" in entry.text:
            return "a session is told only the summary, which is the first paragraph"
        return None


def _has_layout(folder: Path) -> bool:
    """Whether a folder of any name looks like mimi's: its index names files as mimi does."""
    start = peek(folder / "index.json")
    named = b'"components/' in start or b'"decisions/' in start
    return named and b'"summary"' in start and any(os.path.isdir(folder / name) for name in _FOLDERS)
