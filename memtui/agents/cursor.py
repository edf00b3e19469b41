"""Cursor's instruction files: `.cursorrules`, and the rules under `.cursor/rules`."""

from __future__ import annotations

from pathlib import Path

from memtui.agents.imports import first_few
from memtui.agents.rule import LoadRule, drop_hidden_blocks
from memtui.agents.search import FileSearch
from memtui.formats.instruction_files import plain_name
from memtui.stores.markdown import front_matter
from memtui.stores.shapes.loaded_file import LoadedFile


class CursorFile(LoadRule):
    def trim(self, file: LoadedFile) -> None:
        super().trim(file)
        file.inexact = "Cursor does not document how it loads rules"


class CursorRuleFile(CursorFile):
    def trim(self, file: LoadedFile) -> None:
        settings = front_matter.read(file.text)
        super().trim(file)
        if settings.get("alwaysApply", "").partition(" #")[0].strip().lower() == "true":
            drop_hidden_blocks(file, comments=False)
        elif globs := front_matter.items(settings.get("globs", "")):
            file.leave_out(f"only for files that match {first_few(globs)}")
        elif settings.get("description"):
            file.leave_out("only when the agent picks it by its description")
        else:
            file.leave_out("only when you mention the rule")


RULES_BY_NAME = {".cursorrules": CursorFile}


def rule_by_place(path: Path) -> type[LoadRule] | None:
    return CursorRuleFile if plain_name(path).endswith(".mdc") else None


def find(search: FileSearch) -> None:
    project = search.places.project
    search.offer(project / ".cursorrules", CursorFile(), project)
    for folder in search.project_folders:
        for path in search.files_in(folder / ".cursor/rules", ".mdc", folder):
            search.offer(path, CursorRuleFile(), folder)
