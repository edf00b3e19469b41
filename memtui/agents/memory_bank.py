"""The memory bank of Cline, Roo and Kilo: Markdown files that a rule tells the agent to read and keep up."""

from __future__ import annotations

import os
from contextlib import suppress
from pathlib import Path

from memtui.agents.rule import LoadRule
from memtui.agents.search import FileSearch
from memtui.stores.shapes.loaded_file import LoadedFile

FOLDER = "memory-bank"
_KILO_PARENTS = (".kilocode/rules", ".kilo/rules")
_USUAL_STEMS = {
    "projectbrief", "productcontext", "activecontext", "systempatterns",
    "techcontext", "progress", "decisionlog", "brief", "context",
}  # fmt: skip


class _BankFile(LoadRule):
    caveat = "a running agent can write back the text that it has already read"

    def trim(self, file: LoadedFile) -> None:
        super().trim(file)
        file.inexact = "no program loads a memory bank; the agent reads it only if a rule tells it to"


class MemoryBankFile(_BankFile):
    """At the top of a project, where Cline and Roo keep theirs."""


class KiloBankFile(_BankFile):
    """In Kilo's folder of rules."""


def rule_by_place(path: Path) -> type[LoadRule] | None:
    """For a file in a bank, or in a folder directly inside one."""
    bank = next((folder for folder in path.parents[:2] if folder.name.lower() == FOLDER), None)
    return _rule_in(bank) if bank else None


def _rule_in(bank: Path) -> type[LoadRule]:
    return KiloBankFile if any(map(bank.parent.match, _KILO_PARENTS)) else MemoryBankFile


def is_bank(folder: Path, files: list[Path]) -> bool:
    """Whether it has one of the usual files, and is not a checkout that happens to have this name."""
    return any(file.stem.lower() in _USUAL_STEMS for file in files) and not os.path.lexists(folder / ".git")


def find(search: FileSearch) -> None:
    for root in search.project_folders:
        for folder in (bank for parent in (".", *_KILO_PARENTS) for bank in _named_so(root / parent)):
            files = search.files_in(folder, ".md", root)
            for path in files if is_bank(folder, files) else ():
                search.offer_if_new(path, _rule_in(folder)(), root)


def _named_so(parent: Path) -> list[Path]:
    """Return the folders of that name in any letter case, or else the usual spelling."""
    with suppress(OSError):
        if names := sorted(name for name in os.listdir(parent) if name.lower() == FOLDER):
            return [parent / name for name in names]
    return [parent / FOLDER]
