"""An instruction file together with its agent's rule. Imports are late, for start-up time."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Self

from memtui.formats.instruction_files import InstructionFile
from memtui.model import Edit, Entry
from memtui.stores.agent_folders import GEMINI_MEMORY
from memtui.stores.base import Image, Snapshot
from memtui.stores.places import Places

if TYPE_CHECKING:
    from memtui.agents.rule import LoadRule
    from memtui.stores.shapes.loaded_file import LoadedFile


@dataclass(eq=False)
class AgentFile(InstructionFile):
    """Adds limits, advice and the preview. Its entries and `ledger_id` are those of the plain format."""

    found_rule: LoadRule | None = field(default=None, repr=False)
    """The rule that discovery worked out from settings and imports. Without it the path decides."""

    @classmethod
    def discover(cls, places: Places) -> Iterable[Self]:
        from memtui.agents.discovery import find_files

        return [
            cls(file.path, file.scope, file.project, file.boundary, file.rule) for file in find_files(places)
        ]

    @classmethod
    def recognise(cls, path: Path) -> Iterable[Self]:
        from memtui.agents.discovery import files_at

        return [cls(file.path, file.scope, file.project, file.boundary) for file in files_at(path)]

    @cached_property
    def rule(self) -> LoadRule:
        from memtui.agents.discovery import rule_class_of

        return self.found_rule or rule_class_of(self.path).for_path(self.path)

    @cached_property
    def _is_managed(self) -> bool:
        from memtui.agents.claude_code import is_managed

        return is_managed(self.path)

    @property
    def label(self) -> str:
        if self.path.parent.match(GEMINI_MEMORY):
            return f"{self.path.name} (Gemini, {self.path.parents[1].name})"
        return f"{self.path.name} (managed)" if self._is_managed else super().label

    def for_project(self, project: Path) -> Self | None:
        """Only Gemini's private notes are filed by project, and only it can give a project a folder."""
        from memtui.agents.gemini import known_projects

        folder = self.path.parent
        name = known_projects(Places.around(project)).get(str(project))
        if not name or not folder.match(GEMINI_MEMORY):
            return None
        folder = folder.parent.with_name(name) / folder.name
        return type(self)(folder / self.path.name, "project", project, folder, self.found_rule)

    def watched(self) -> Iterable[Path]:
        return (self.path, *self.rule.depends_on())

    def load(self, file: LoadedFile) -> None:
        self.rule.load(file)

    def parse(self, image: Image) -> Snapshot[LoadedFile]:
        snapshot = super().parse(image)
        if self._is_managed:
            snapshot.read_only = "your organisation manages it"
        return snapshot

    def apply(self, snapshot: Snapshot[LoadedFile], edits: Sequence[Edit], now: float) -> Image:
        placed = [self.rule.place(edit, snapshot.parsed.document) for edit in edits]
        return super().apply(snapshot, placed, now)

    def caveat(self, entry: Entry | None) -> str | None:
        return self.rule.caveat or super().caveat(entry)
