"""CLAUDE.md, AGENTS.md, GEMINI.md, Cursor rules and any other Markdown file: each file is a store.

The format only parses and edits. `memtui.agents` finds the files and says what each agent loads of them.
"""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Self

from memtui.model import Edit, Entry
from memtui.stores.base import Abilities, Image, Snapshot
from memtui.stores.places import Places, repository_root
from memtui.stores.shapes.markdown_file import MarkdownFileStore

if TYPE_CHECKING:
    from memtui.stores.markdown import MarkdownFile
    from memtui.stores.shapes.loaded_file import LoadedFile

_MARKDOWN = (".md", ".mdc", ".markdown", ".cursorrules", ".windsurfrules")
_COPIES = (".sample", ".example", ".template", ".orig", ".bak", ".txt")
_PROSE = (".txt", ".text", ".rst", ".adoc", ".org")
# A name with no ending may as well be a script, a Makefile or .env.
_PROSE_NAMES = ("readme", "rules", "notes", "instructions", "conventions", "contributing")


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

        if not is_text(self.path):
            from memtui.formats.instruction_files.whole_file import whole_document

            return whole_document(self.path, data)
        return MarkdownFile(self.path, data, adjust=split_dated)

    def parse(self, image: Image) -> Snapshot[LoadedFile]:
        from memtui.formats.instruction_files.dated_lines import has_dated_lines, recut

        snapshot = super().parse(image)
        if not is_text(self.path):
            snapshot.abilities = Abilities(own_ids=True)
        elif has_dated_lines(snapshot.parsed.document.text):
            snapshot.recut = recut
        return snapshot

    def apply(self, snapshot: Snapshot[LoadedFile], edits: Sequence[Edit], now: float) -> Image:
        if is_text(self.path):
            return super().apply(snapshot, edits, now)
        from memtui.formats.instruction_files.whole_file import restored

        return {str(self.path): restored(snapshot.parsed.document, edits)}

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
    return is_markdown(path) or path.suffix.lower() in _PROSE or path.name.lower() in _PROSE_NAMES
