"""The store: one memory folder, of a project or a subagent. Imports are late, for start-up time."""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar, Self

from memtui.disk.files import walk
from memtui.errors import Unreadable
from memtui.formats.claude_code import discovery
from memtui.formats.claude_code.slugs import is_slug, slug_of
from memtui.model import Edit, Entry
from memtui.stores.base import Abilities, Gauge, Image, Snapshot, Store
from memtui.stores.notes import IndexedNotes, KeepsNotes
from memtui.stores.places import Places
from memtui.stores.served import Request, Served, Tools

if TYPE_CHECKING:
    from memtui.formats.claude_code.parse import ParsedFolder

_ABILITIES = Abilities(
    titles=True,
    types=("project", "user", "feedback", "reference"),
    fields=("description", "hook", "index title"),
    pin="moves",
    pin_effect="its line moves to the top of the index, where it is always loaded",
)


class ClaudeCode(Store["ParsedFolder"], KeepsNotes):
    ledger_id = "ClaudeCode"
    format = "claude-code"
    owner = "Claude Code"
    entries_travel = True
    read_by_claude: ClassVar[bool] = True
    _last_reading: ParsedFolder | None = None
    """Kept so that only the files whose bytes changed are parsed again."""

    @classmethod
    def discover(cls, places: Places) -> Iterable[Self]:
        return [cls(*folder) for folder in discovery.discover(places)]

    @classmethod
    def recognise(cls, path: Path) -> Iterable[Self]:
        from memtui.formats.claude_code.recognition import recognise

        return [cls(*folder) for folder in recognise(path)]

    @property
    def label(self) -> str:
        parent = self.path.parent
        if parent.name in discovery.SUBAGENT_FOLDERS:
            reach = "local" if parent.name.endswith("-local") else self.scope
            return f"{self.format} ({self.path.name}, {reach})"
        if parent.parent.name == "projects":
            name = self.project.name if self.project and os.path.isdir(self.project) else parent.name
            return f"{self.format} ({name})"
        return f"{self.format} ({parent.name}/{self.path.name})"

    def for_project(self, project: Path) -> Self | None:
        projects = self.path.parent.parent
        if projects.name != "projects" or not is_slug(self.path.parent.name):
            return None
        return type(self)(projects / slug_of(project) / self.path.name, "project", project)

    def files(self) -> Iterable[Path]:
        return list(walk(self.path, ".md"))

    def read(self) -> Image:
        for path in (self.path, self.path / "MEMORY.md"):
            if not self.may_follow(path):
                raise Unreadable(path, "is a link out of the project; name its target to open it")
        if os.path.exists(self.path) and not (os.path.isdir(self.path) and os.access(self.path, os.R_OK)):
            raise Unreadable(self.path, "is not a folder that can be listed")
        if os.path.isdir(self.path / "MEMORY.md"):
            raise Unreadable(self.path / "MEMORY.md", "is a folder, not a regular file")
        return super().read()

    def parse(self, image: Image) -> Snapshot[ParsedFolder]:
        from memtui.formats.claude_code.index import MOST_LINES, MOST_UNITS
        from memtui.formats.claude_code.parse import ParsedFolder

        memory = self._last_reading = ParsedFolder(self.path, image, self._last_reading, self.read_by_claude)
        loaded, when_full = memory.index.loaded, "the rest of the index is not loaded"
        gauges = (
            Gauge(loaded.lines, MOST_LINES, "lines", when_full),
            Gauge(loaded.units, MOST_UNITS, "characters", when_full),
        )
        snapshot = Snapshot(image, memory.entries, _ABILITIES, gauges, parsed=memory)
        if memory.index.document.decoded.encoding != "utf-8":
            snapshot.owner_error = f"{memory.index_name} is UTF-16, and is loaded as UTF-8"
            snapshot.repair = f"save {memory.index_name} as UTF-8"
        return snapshot

    def apply(self, snapshot: Snapshot[ParsedFolder], edits: Sequence[Edit], now: float) -> Image:
        from memtui.formats.claude_code.edit import FolderEditor

        return self.within_bounds(FolderEditor(snapshot, now).apply(edits), snapshot)

    def notes(self, snapshot: Snapshot[ParsedFolder]) -> IndexedNotes:
        from memtui.formats.claude_code.rearrange import MemoryNotes

        return MemoryNotes(snapshot)

    def repair(self, image: Image) -> Image:
        document = self.parse(image).parsed.index.document
        return {**image, str(document.path): document.text.encode()}

    def serve(self, snapshot: Snapshot[ParsedFolder], request: Request, tools: Tools) -> Served:
        from memtui.formats.claude_code.serve import serve

        if snapshot.owner_error:
            return Served(remark=snapshot.owner_error)
        return serve(snapshot.parsed, tools, discovery.why_not_loaded(self.path, self.project))

    def caveat(self, entry: Entry | None) -> str | None:
        return "a running or resumed session keeps its old index"

    def rewrite_caveat(self, before: Entry, after: Entry) -> str | None:
        old_hook, hook = (dict(entry.fields).get("hook") for entry in (before, after))
        if hook and hook == old_hook:
            return "its index line, all that a run starts with, is unchanged"
        return None

    def dependants(self, snapshot: Snapshot[ParsedFolder], entry: Entry) -> Iterable[Entry]:
        """Return the entries that link to a note, including a dangling index line of one being restored."""
        memory = snapshot.parsed
        file = entry.raw.get("topic") if isinstance(entry.raw, dict) else None
        keys = [file, *memory.notes[file].names] if file in memory.notes else [file]
        linking = (other for key in keys if key for other in memory.referrers.get(key, ()))
        return [other for other in dict.fromkeys(linking) if other is not entry]
