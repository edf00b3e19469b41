"""The memory bank of Cline, Roo and Kilo: Markdown files that a rule tells the agent to read and keep up."""

from __future__ import annotations

import os
from pathlib import Path

from memtui.agents.rule import LoadRule
from memtui.agents.search import FileSearch
from memtui.stores.shapes.loaded_file import LoadedFile

FOLDER = "memory-bank"
_PARENTS = (".", ".kilocode/rules", ".kilo/rules")
_USUAL_STEMS = {
    "projectbrief", "productcontext", "activecontext", "systempatterns",
    "techcontext", "progress", "decisionlog", "brief", "context",
}  # fmt: skip


class MemoryBankFile(LoadRule):
    caveat = "a running agent can write back the text that it has already read"

    def trim(self, file: LoadedFile) -> None:
        super().trim(file)
        file.inexact = "no program loads a memory bank; the agent reads it only if a rule tells it to"


def is_bank(folder: Path, files: list[Path]) -> bool:
    """Whether it has one of the usual files, and is not a checkout that happens to have this name."""
    return any(file.stem.lower() in _USUAL_STEMS for file in files) and not os.path.lexists(folder / ".git")


def find(search: FileSearch) -> None:
    for root in search.project_folders:
        for folder in (root / parent / FOLDER for parent in _PARENTS):
            files = search.files_in(folder, ".md", root)
            for path in files if is_bank(folder, files) else ():
                search.offer_if_new(path, MemoryBankFile(), root)
