"""One agent's start as rows: a file to a row, in the order in which the agent gets them."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from memtui.ledger.states import TrackedEntry
from memtui.recall.answers import Answer, GivenFile
from memtui.text.plural import counted

_LISTS = ("skills", "skill", "commands", "agents")


class FileRow(NamedTuple):
    name: str
    tokens: int | None
    """None if the file is not loaded."""
    why: str
    """Why it, or the rest of it, is not given."""
    entries: Sequence[TrackedEntry] = ()

    @property
    def tracked(self) -> TrackedEntry | None:
        return next(iter(self.entries), None)


def file_rows(answer: Answer, project: Path, home: Path) -> list[FileRow]:
    """The descriptions from one folder share a row. The files that are passed over come last."""
    passed_over = (
        FileRow(_short(path, project, home), None, why) for path, why in answer.passed_over.items()
    )
    return [*_given(answer.files, project, home), *passed_over]


def _given(files: Sequence[GivenFile], project: Path, home: Path) -> Iterator[FileRow]:
    for path, grouped in groupby(files, _place):
        group, name = list(grouped), _short(path, project, home)
        if group[0].kind == "description":
            name += f" ({counted(len(group), 'description')})"
        elif path != group[0].path:
            name += f" (an index of {counted(len(group), 'note')})"
        entries = [row.tracked for file in group for row in file.rows]
        yield FileRow(name, sum(file.tokens for file in group), group[0].cut, entries)


def _place(file: GivenFile) -> Path:
    if file.kind == "description":
        return next((folder for folder in file.path.parents if folder.name in _LISTS), file.path.parent)
    return file.path.parent if file.kind == "index" and file.path.name != "MEMORY.md" else file.path


def _short(path: Path, project: Path, home: Path) -> str:
    if path.is_relative_to(project) and not home.is_relative_to(project):
        return os.path.relpath(path, project)
    if not path.is_relative_to(home):
        return str(path)
    parts = path.relative_to(home).parts
    # Claude Code's name for a project's folder is as long as the project's path.
    return "/".join(("~", *("…" if part.startswith("-") else part for part in parts)))
