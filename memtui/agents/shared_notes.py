"""Loose files in `.agents/memory`. With an index the folder is one store, of the format `dot-agents`."""

from __future__ import annotations

from pathlib import Path

from memtui.agents.rule import LoadRule
from memtui.agents.search import FileSearch
from memtui.stores.shapes.loaded_file import LoadedFile

FOLDER = ".agents/memory"


class SharedNote(LoadRule):
    def trim(self, file: LoadedFile) -> None:
        file.leave_out("read only when an instruction or a skill sends the agent to it")


def rule_by_place(path: Path) -> type[LoadRule] | None:
    return SharedNote if f"/{FOLDER}/" in str(path) else None


def find(search: FileSearch) -> None:
    home, project = search.places.home, search.places.project
    for root, folder in {project: project, home: None}.items():
        if not search.places.look(root / FOLDER / "MEMORY.md"):
            for path in search.files_in(root / FOLDER, ".md", folder):
                search.offer_if_new(path, SharedNote(), folder)
