"""Any folder of Markdown that a person names and that no other format claims."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Self

from memtui.disk.files import walk
from memtui.errors import Unreadable
from memtui.stores.base import Snapshot
from memtui.stores.places import Places, repository_root
from memtui.stores.served import Request, Served, Tools
from memtui.stores.shapes.markdown_folder import Documents, MarkdownFolder

_PROJECT_PAPERS = {"readme", "changelog", "contributing", "license", "licence"}
_ATTACHMENTS = {".png", ".jpg", ".jpeg", ".gif", ".webp", ".svg", ".pdf", ".canvas", ".mp3", ".mp4"}
_ENDINGS = (".md", ".markdown")


def is_note(file: Path) -> bool:
    return file.suffix.lower() in _ENDINGS and file.stem.lower() not in _PROJECT_PAPERS


class PlainFolder(MarkdownFolder):
    """Has no known place or name. `at` is asked last, of a folder that is known to hold no store."""

    ledger_id = "PlainFolder"
    format = "markdown-folder"
    owner = "the agent"
    _endings = _ENDINGS

    @classmethod
    def discover(cls, places: Places) -> Iterable[Self]:
        return ()

    @classmethod
    def recognise(cls, path: Path) -> Iterable[Self]:
        return ()

    @classmethod
    def at(cls, folder: Path) -> list[Self]:
        """Return the folder as a store if half its files or more are notes, attachments aside."""
        root = repository_root(folder)
        # A repository with a README is a project, even one of nothing but documents.
        is_project = folder == root and any(folder.glob("[rR][eE][aA][dD][mM][eE]*"))
        if not is_project and not Path.home().is_relative_to(folder):
            with suppress(Unreadable):
                files = [file for file in walk(folder, "") if "/." not in str(file)[len(str(folder)) :]]
                counted = [file for file in files if file.suffix.lower() not in _ATTACHMENTS]
                notes = sum(map(is_note, counted))
                if notes > (folder == root) and 2 * notes >= len(counted):
                    return [cls(folder, "project", root)]
        return []

    @property
    def label(self) -> str:
        return f"{self.format} ({self.path.name})"

    def serve(self, snapshot: Snapshot[Documents], request: Request, tools: Tools) -> Served:
        why = "memtui does not know which agent reads this folder, or when; shown whole"
        return replace(super().serve(snapshot, request, tools), inexact=why)
