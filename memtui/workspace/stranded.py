"""Finds memory that agents keep under the path of a project that is gone, and where it may be now."""

from __future__ import annotations

import os
import re
import shlex
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from memtui.disk.folder_id import folder_id
from memtui.errors import Unreadable
from memtui.stores.base import Store
from memtui.stores.reader import Reader, stamps
from memtui.text.plural import counted
from memtui.workspace.project_marks import can_move
from memtui.workspace.projects import subfolders
from memtui.workspace.search import StoreSearch

_RELATIVE_PATH = re.compile(r"(?<![\w./~-])[\w-][\w.-]*(?:/[\w.-]+)+\.\w{1,5}\b")
_PATHS_TRIED = 20


@dataclass(frozen=True)
class Stranded:
    """The memory of one project that is gone. No agent is given it."""

    old: Path
    entries: int
    likely: Path | None
    """Where the project seems to be now."""

    def __str__(self) -> str:
        new = shlex.quote(str(self.likely)) if self.likely else "NEW"
        return (
            f"{self.old} is gone, so no agent is given its {counted(self.entries, 'memory', 'memories')}. "
            f"If it moved: memtui relink {shlex.quote(str(self.old))} {new}"
        )

    def as_json(self) -> dict[str, object]:
        return {"old": str(self.old), "entries": self.entries, "likely": self.likely and str(self.likely)}


def is_kept_for(store: Store, project: Path) -> bool:
    """Whether an agent keeps this store outside the project, under that project's path."""
    if store.project and store.path.is_relative_to(store.project):
        return False
    there = store.for_project(project)  # A slug can stand for several paths.
    return store.project == project or bool(there and there.path == store.path)


def find_stranded(search: StoreSearch, only_for: Path | None) -> list[Stranded]:
    """List the stranded memory: all of it, or only what seems to be one project's."""
    gone: dict[Path, list[Store]] = {}
    for store in search.of_no_project(()).stores:
        if store.project and not os.path.exists(store.project):
            gone.setdefault(store.project, []).append(store)
    projects = [search.places.project, *search.other_projects()] if gone else []
    found = []
    for guess, stores in sorted(gone.items()):
        memory = _LeftBehind(guess, stores, search)
        if only_for and not memory.evidence_for(only_for):
            continue
        likely = memory.likely(projects)
        if memory.texts and (not only_for or likely == only_for):
            found.append(Stranded(memory.old, len(memory.texts), likely))
    return found


class _LeftBehind:
    def __init__(self, guess: Path, stores: Sequence[Store], search: StoreSearch) -> None:
        self._stores, self._marks, self._here = stores, search.moves.marks, search.places.project
        self._moved_to = {
            Path(old): path
            for path, mark in self._marks.items()
            for old in mark.earlier_paths
            if is_kept_for(stores[0], Path(old)) and os.path.isdir(path)
        }
        self.old = next(iter(self._moved_to), guess)
        self._last_write = max((stamp.mtime_ns for store in stores for stamp in stamps(store)), default=0)
        self._texts: list[str] | None = None

    @property
    def texts(self) -> list[str]:
        if self._texts is None:
            self._texts = []
            for store in self._stores:
                with suppress(Unreadable):
                    self._texts += [
                        entry.text for entry in Reader(store).read().entries if not entry.scaffold
                    ]
        return self._texts

    def likely(self, projects: Sequence[Path]) -> Path | None:
        candidates = {*self._moved_to.values(), *projects, *subfolders(self.old.parent)}
        scores = {candidate: self.evidence_for(candidate) for candidate in candidates}
        most = max(scores.values())
        best = [candidate for candidate, score in scores.items() if score and score == most]
        return best[0] if len(best) == 1 else self._here if self._here in best else None

    def evidence_for(self, candidate: Path) -> int:
        """Count the signs that the project is now this folder. 0 means none, or a sign that it is not."""
        if self._moved_to:
            return int(candidate in self._moved_to.values())
        folder = folder_id(candidate) if can_move(candidate) else None
        if not folder or self._had_its_own_memory(candidate):
            return 0
        same_name = candidate.name == self.old.name
        if (mark := self._marks.get(self.old)) and mark.folder.is_surely_another(folder):
            return int(same_name)
        # A rename keeps a folder's birth, and sets its change time.
        renamed = folder.born <= self._last_write <= os.stat(candidate).st_ctime_ns
        near = same_name or candidate.parent == self.old.parent
        signs = 2 * same_name + (near and renamed)
        return signs + 2 * ((near or renamed) and self._has_the_files_named(candidate))

    def _had_its_own_memory(self, candidate: Path) -> bool:
        """Whether an agent worked in it while the old project was still in use."""
        homes = (there.path.parent for store in self._stores if (there := store.for_project(candidate)))
        return any(0 < made.born < self._last_write for made in map(folder_id, homes) if made)

    def _has_the_files_named(self, candidate: Path) -> bool:
        named = list(dict.fromkeys(name for text in self.texts for name in _RELATIVE_PATH.findall(text)))
        there = sum(os.path.exists(candidate / name) for name in named[:_PATHS_TRIED])
        return there >= 2 and 3 * there >= len(named[:_PATHS_TRIED])
