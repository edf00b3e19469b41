"""Collects the instruction files that the agents' `find` functions offer, and the files that those import."""

from __future__ import annotations

import os
from collections import deque
from collections.abc import Callable
from pathlib import Path
from typing import Literal, NamedTuple

from memtui.agents.imports import imported_by
from memtui.agents.listing import files_below
from memtui.agents.rule import LoadRule
from memtui.agents.start.agents import AGENTS
from memtui.agents.start.start import Start
from memtui.disk.files import is_within
from memtui.formats.instruction_files import is_text
from memtui.stores.places import Places

_IMPORTS_TRIED = 500


class FoundFile(NamedTuple):
    """The fields of a `Store`, and the file's rule if the search has worked it out."""

    path: Path
    scope: Literal["project", "user"]
    project: Path | None
    boundary: Path | None
    rule: LoadRule | None = None


class _Importer(NamedTuple):
    file: FoundFile
    real_path: Path
    rule_of_imports: LoadRule
    hops_left: int


class FileSearch:
    """The search of one project. `found` has each file once, by its real path."""

    def __init__(
        self,
        places: Places,
        rule_class_of: Callable[[Path], type[LoadRule]],
        store_path: Callable[[Path], Path],
    ) -> None:
        self.places = places
        self.found: dict[str, FoundFile] = {}
        self._rule_class_of, self._store_path = rule_class_of, store_path
        self.folders = [*reversed(places.cwd.parents), places.cwd]
        """From the root of the disk down to the working folder."""
        self.project_folders = [folder for folder in self.folders if folder.is_relative_to(places.project)]
        self.nested_names: dict[str, LoadRule] = {}
        """The names that an agent loads from subfolders besides the usual ones, going by its settings."""
        self._importers: deque[_Importer] = deque()

    def start_for(self, agent: str) -> Start:
        """Return an empty start, through which that agent's settings are read."""
        return Start(
            self.places, files_only=True, own_folder=AGENTS[agent].own_folder(self.places), looks=True
        )

    def offer(self, path: Path, rule: LoadRule, folder: Path | None = None) -> None:
        """Keep a file if it exists. `folder` is the one of `folders` that led to it, if any."""
        if self.places.look(path):
            self.keep(self._scoped(path, folder), rule)

    def offer_if_new(self, path: Path, rule: LoadRule, folder: Path | None) -> None:
        """Like `offer`, but a file that was found another way keeps the rule that it has."""
        if os.path.realpath(path) not in self.found:
            self.offer(path, rule, folder)

    def keep(self, file: FoundFile, rule: LoadRule, hops_left: int | None = None) -> None:
        """Keep a file that exists. `hops_left` is given for an imported one."""
        real = os.path.realpath(file.path)
        inside = file.boundary is None or is_within(file.path, file.boundary)
        path = self._store_path(file.path) if inside else file.path
        known = self.found.get(real)
        # If links give a file several names, its real name decides which agent it counts for.
        is_real_name = (
            hops_left is None and str(file.path) == real and self._rule_class_of(path) is type(rule)
        )
        if not known or (is_real_name and type(known.rule) is not type(rule)):
            self.found[real] = (known or file)._replace(path=path, rule=rule)
        hops = rule.import_hops if hops_left is None else hops_left
        if inside and hops and not known and not rule.skipped:
            self._importers.append(_Importer(file, Path(real), rule.for_imports(), hops))

    def files_in(self, directory: Path, ending: str, folder: Path | None) -> list[Path]:
        """Return the files below a directory of rules; none if it is a link out of its boundary."""
        boundary = self._scoped(directory, folder).boundary
        may_enter = self.places.look(directory) and (boundary is None or is_within(directory, boundary))
        return files_below(directory, ending) if may_enter else []

    def follow_imports(self) -> None:
        """Keep the imported files. Breadth first, so that each is reached with the most hops left."""
        project, home = self.places.project, self.places.home
        while self._importers:
            importer = self._importers.popleft()
            boundary = importer.file.boundary
            for name in imported_by(importer.real_path)[:_IMPORTS_TRIED]:
                written = home / name[2:] if name.startswith("~/") else importer.real_path.parent / name
                path = Path(os.path.normpath(written))
                is_loaded = is_text(path) or importer.rule_of_imports.loads_import(path)
                if not is_loaded or (boundary and not is_within(path, boundary)):
                    continue
                file = importer.file._replace(path=path)
                if path.is_relative_to(project) and not home.is_relative_to(project):
                    file = self._scoped(path, project)
                if self.places.look(path) and os.path.isfile(path):
                    self.keep(file, importer.rule_of_imports, importer.hops_left - 1)

    def _scoped(self, path: Path, folder: Path | None) -> FoundFile:
        project = self.places.project
        if folder and folder.is_relative_to(project):
            return FoundFile(path, "project", project, project)
        is_trusted = folder is None or self.places.home.is_relative_to(folder)
        return FoundFile(path, "user", None, None if is_trusted else folder)
