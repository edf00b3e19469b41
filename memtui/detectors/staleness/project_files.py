"""Checks whether a project lacks a file, and what shows that it belongs there. In doubt it is present."""

from __future__ import annotations

import os
import posixpath
import re
import stat
from enum import IntEnum
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from memtui.detectors.staleness.git_history import GitHistory
from memtui.detectors.staleness.list_files import GENERATED, IgnoreRules, Listing, ending_of, list_files

_NOT_PLAIN = re.compile(
    r"^[/~@]|[*?\[\]{}<>$%:\\\0]|(?:^|/)\.\.(?:/|$)|(?:^|[./])(?:min|local|generated|pb|env)(?:\.|$)|_pb2\."
)
# Names that many files have, so that another file of the name says nothing.
_COMMON_NAME = re.compile(
    r"(?:_*(?:index|main|init|mod|lib|app|base|utils?|helpers?|types?|models?|views?|routes?|config|settings"
    r"|constants|client|server|api|cli|parser|schema|setup|tests?|conftest|page|layout|styles?|package|plan"
    r"|readme|claude|agents|skill|memory|changelog|makefile|dockerfile)_*)(?:\.\w+)?"
)
_TESTS = re.compile(r"/_*(?:tests?|specs?|fixtures?|mocks?|fakes?|stubs?)_*(?:/|$)")
_KINDRED_ENDINGS = (("js", "jsx", "ts", "tsx", "mjs", "cjs"), ("yml", "yaml"), ("css", "scss"), ("md", "mdx"))


class Evidence(IntEnum):
    """What shows that a missing file is this project's, and not another's or an example."""

    NONE = 0
    FOLDER = 1
    """Its folder is here and holds files of its kind."""
    EXISTED = 2
    """Git had it, or it is now elsewhere in the project."""


class Absence(NamedTuple):
    evidence: Evidence
    moved_to: str = ""


class ProjectFiles:
    """Looks only inside the project, and lists it once, when the first name is not where it says."""

    def __init__(self, project: Path, history: GitHistory) -> None:
        self._project = project
        self._history = history
        self._absences: dict[str, Absence | None] = {}

    def absence_of(self, name: str) -> Absence | None:
        """Return None if the project has the file, or may have it."""
        if name not in self._absences:
            self._absences[name] = self._look_for(name)
        return self._absences[name]

    def _look_for(self, name: str) -> Absence | None:
        parts = [part for part in name.split("/") if part not in ("", ".")]
        if not parts or _NOT_PLAIN.search(name) or not GENERATED.isdisjoint(parts[:-1]):
            return None
        if (
            self._may_have(parts)
            or self._may_have(["node_modules", parts[0]])
            or not (listing := self._listing)
        ):
            return None
        if parts[0].lower() == self._project.name.lower() and not self._may_have(parts[:1]):
            parts = parts[1:] or parts
        path = "/".join(parts)
        folder, _, file = f"/{path.lower()}".rpartition("/")
        if not listing.closed.isdisjoint(folder.split("/")) or self._ignored.cover(path):
            return None
        namesakes = [found for form in _forms_of(file) for found in listing.paths.get(form, ())]
        if any(_folder_of(found) == folder for found in namesakes) or (namesakes and not folder):
            return None
        if self._history.once_had(path):
            later = (name for name in self._history.later_names(path) if self._may_have(name.split("/")))
            return Absence(Evidence.EXISTED, next(later, "") or self._new_place(listing, folder, file))
        from_top = bool(folder) and self._may_have(parts[:1])
        if any(_is_short_for(folder, _folder_of(found), from_top) for found in namesakes):
            return None
        homes = [
            home for home in listing.endings.get(ending_of(file), ()) if folder and home.endswith(folder)
        ]
        if any(self._ignored.cover(f"{home[1:]}/{parts[-1]}") for home in homes):
            return None
        if homes and (self._project / path.rpartition(".")[0]).is_dir():
            return Absence(Evidence.EXISTED)  # It was split up into a folder of its name.
        moved_to = self._new_place(listing, folder, file)
        if moved_to and (from_top or homes or _folder_of(moved_to).endswith(folder)):
            return Absence(Evidence.EXISTED, moved_to)
        return Absence(Evidence.FOLDER if homes else Evidence.NONE, moved_to)

    def _new_place(self, listing: Listing, folder: str, file: str) -> str:
        """Return the one file that has this name elsewhere, or this name with a kindred ending here."""
        stem, _, ending = file.rpartition(".")
        kindred = (f"{stem}.{other}" for group in _KINDRED_ENDINGS if ending in group for other in group)
        distinct = not _COMMON_NAME.fullmatch(file)
        found = [
            path
            for name in kindred
            for path in listing.paths.get(name, ())
            if _folder_of(path).endswith(folder) and (folder or distinct)
        ]
        if not found and distinct:
            in_tests = bool(_TESTS.search(folder))
            found = [p for p in listing.paths.get(file, ()) if in_tests or not _TESTS.search(_folder_of(p))]
        found = [path for path in found if not self._ignored.cover(path)]
        return found[0] if len(found) == 1 else ""

    def _may_have(self, parts: list[str]) -> bool:
        path = str(self._project)
        for part in parts:
            path = os.path.join(path, part)
            try:
                if stat.S_ISLNK(os.lstat(path).st_mode):
                    return True  # Links are never followed.
            except FileNotFoundError:
                return False
            except (OSError, ValueError):
                return True
        return True

    @cached_property
    def _listing(self) -> Listing | None:
        return list_files(self._project)

    @cached_property
    def _ignored(self) -> IgnoreRules:
        return IgnoreRules(self._project)


def _forms_of(file: str) -> list[str]:
    """TypeScript imports `x.ts` as `x.js`, and a template stands for the file that is copied from it."""
    stem, _, ending = file.rpartition(".")
    marks = ("example", "sample", "template", "dist")
    templates = [form for mark in marks for form in (f"{file}.{mark}", f"{stem}.{mark}.{ending}")]
    return [file, *templates, *([f"{stem}.ts"] if ending == "js" else [])]


def _folder_of(path: str) -> str:
    return posixpath.dirname(f"/{path.lower()}").rstrip("/")


def _is_short_for(written: str, real: str, from_top: bool) -> bool:
    """Whether a folder is written from a subfolder or, if not from the top, with parts left out."""
    if real.endswith((written, f" {written[1:]}")):
        return True
    rest = iter(real.split("/"))
    return not from_top and all(any(part in other for other in rest) for part in written.split("/"))
