"""CLAUDE.md, AGENTS.md, GEMINI.md, Cursor rules and any other Markdown file: each file is a store.

The format only parses and edits. `memtui.agents` finds the files and says what each agent loads of them.
"""

from __future__ import annotations

import os
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Self

from memtui.model import Entry
from memtui.stores.base import Image, Snapshot
from memtui.stores.places import Places, repository_root
from memtui.stores.shapes.markdown_file import MarkdownFileStore

if TYPE_CHECKING:
    from memtui.stores.markdown import MarkdownFile
    from memtui.stores.shapes.loaded_file import LoadedFile

_MARKDOWN = (".md", ".mdc", ".markdown", ".cursorrules", ".windsurfrules")
_COPIES = (".sample", ".example", ".template", ".orig", ".bak", ".txt")


class InstructionFile(MarkdownFileStore):
    ledger_id = "InstructionFile"
    format = "instruction-files"
    follows_branches = True
    owner = "the agent"

    @classmethod
    def discover(cls, places: Places) -> Iterable[Self]:
        return ()

    @classmethod
    def recognise(cls, path: Path) -> Iterable[Self]:
        return [cls(path, "project", repository_root(path))] if can_be_opened(path) else []

    @property
    def label(self) -> str:
        if self.project and self.path.is_relative_to(self.project):
            return f"{self.path.relative_to(self.project)} ({self.scope})"
        return f"{self.path.parent.name}/{self.path.name} ({self.scope})"

    def document(self, data: bytes | None) -> MarkdownFile:
        from memtui.formats.instruction_files.dated_lines import split_dated
        from memtui.stores.markdown import MarkdownFile

        return MarkdownFile(self.path, data, adjust=split_dated)

    def parse(self, image: Image) -> Snapshot[LoadedFile]:
        from memtui.formats.instruction_files.dated_lines import has_dated_lines, recut

        snapshot = super().parse(image)
        snapshot.recut = recut if has_dated_lines(snapshot.parsed.document.text) else None
        return snapshot

    def caveat(self, entry: Entry | None) -> str | None:
        return "the agent sees this from its next session"

    def erase_traces(self) -> list[str]:
        return [f"any commits of {self.path}"] if repository_root(self.path.parent) else []


def can_be_opened(path: Path) -> bool:
    """Whether the path is an existing text file, or a Markdown file that is yet to be made."""
    return not os.path.isdir(path) and (is_text(path) if os.path.lexists(path) else is_markdown(path))


def plain_name(path: Path) -> str:
    """Return the file's name in lower case, without the ending of a copy such as CLAUDE.md.sample."""
    stem, ending = os.path.splitext(path.name.lower())
    return stem if ending in _COPIES and stem.endswith(_MARKDOWN) else stem + ending


def is_markdown(path: Path) -> bool:
    return plain_name(path).endswith(_MARKDOWN)


def is_text(path: Path) -> bool:
    return is_markdown(path) or path.suffix.lower() == ".txt"
