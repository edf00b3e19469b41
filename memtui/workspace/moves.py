"""Makes review state follow a project that has moved, and keeps it from one that has taken its place.

Undo follows only a folder that is known to be the same. Weaker evidence earns a copy of the marks.
"""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from memtui.disk.folder_id import FolderId, folder_id
from memtui.errors import MemtuiError
from memtui.ledger.ledger import Ledger
from memtui.ledger.marks import MarkKind
from memtui.ledger.refile import NO_STORE, Refiling, copy_marks, move_history, move_state
from memtui.stores.base import Store
from memtui.workspace.known_stores import remembered
from memtui.workspace.project_marks import ProjectMark, can_move, mark_project, project_marks, put_mark
from memtui.workspace.projects import subfolders


class Moves:
    """The ledger's projects and stores, brought up to date with the folders that it is shown."""

    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self.marks: dict[Path, ProjectMark] = {}
        self.stores: list[Store] = []
        self.changed = False
        with suppress(MemtuiError):
            self._load()

    def _load(self) -> None:
        self.marks, self.stores = project_marks(self._ledger), remembered(self._ledger)

    @contextmanager
    def _changing(self) -> Iterator[None]:
        """Change the ledger in one transaction, having read it again: another window may have been first."""
        with self._ledger.exclusively(), self._ledger.atomically():
            self._load()
            yield
        self._load()
        self.changed = True

    def follow(self, project: Path) -> None:
        """Bring a project's state here if it has moved. A ledger that cannot be written is left as it is."""
        now = folder_id(project) if (self.marks or self.stores) and can_move(project) else None
        if now and self._needs_following(project, now):
            with suppress(MemtuiError), self._changing():
                self._follow(project, now)

    def follow_gone(self) -> None:
        """Look near the old place of each project that was acted on and is gone, and follow it there."""
        for old in sorted({store.project for store in self.stores if store.project} & self.marks.keys()):
            mark = self.marks.get(old)  # It may have moved with a folder above it.
            if mark and not os.path.isdir(old) and (new := find_nearby(old, mark.folder)):
                self.follow(new)

    def follow_links(self) -> None:
        """Move the state of a store that has become a link to a file with none, as CLAUDE.md to AGENTS.md."""
        known = self._ledger.values(NO_STORE, MarkKind.STORE) if self.stores else {}
        for old in filter(os.path.islink, known):
            new = os.path.realpath(old)
            store = next((store for store in self.stores if store.identity == new), None)
            if store and new not in known and os.path.exists(new) and store.may_follow(Path(new)):
                with suppress(MemtuiError), self._changing():
                    move_state(self._ledger, Refiling(old, new))

    def _needs_following(self, project: Path, now: FolderId) -> bool:
        if mark := self.marks.get(project):
            return mark.folder != now
        has_marks = any(store.project == project for store in self.stores)
        return has_marks or bool(self._earlier_path(project, now) or self._gone_candidates(now))

    def _follow(self, project: Path, now: FolderId) -> None:
        mark = self.marks.get(project)
        if mark and not mark.folder.is_same_folder(now):
            if original := find_nearby(project, mark.folder):
                self._move(project, original)
            elif mark.folder.is_surely_another(now):
                # A fresh clone in the old one's place keeps the approvals, but must not undo its actions.
                copy_marks(self._ledger, Refiling(self._set_aside(project), str(project)))
            self._load()
        if old := self._earlier_path(project, now):
            self._move(old, project)
            return
        mark = self.marks.get(project)
        earlier = mark.earlier_paths if mark else self._adopt(project, now)
        mark_project(self._ledger, project, earlier)

    def _earlier_path(self, project: Path, now: FolderId) -> Path | None:
        """Return the path at which this very folder was recorded, unless it is still there too."""
        for path, mark in self.marks.items():
            if path != project and mark.folder.is_same_folder(now):
                there = folder_id(path)
                if not (there and there.is_same_folder(now)) or os.path.realpath(path) == str(project):
                    return path
        return None

    def _move(self, old: Path, new: Path) -> None:
        earlier = (*self.marks[old].earlier_paths, str(old))
        refiling = Refiling(str(old), str(new))
        # A folder that was named through a link has had its state under its real path all along.
        is_link = os.path.realpath(old) == str(new)
        was_a_link = is_link and not any(map(refiling.covers, self._ledger.marked_stores()))
        if not (old.is_relative_to(new) or was_a_link):
            self._set_aside(new)
        self._move_state(refiling)
        mark_project(self._ledger, new, earlier)

    def _move_state(self, refiling: Refiling) -> None:
        move_state(self._ledger, refiling)
        for worktree, mark in project_marks(self._ledger).items():
            if refiling.covers(mark.main_checkout):
                put_mark(self._ledger, worktree, mark._replace(main_checkout=refiling(mark.main_checkout)))

    def _set_aside(self, project: Path) -> str:
        """Move the state at a path to a name that no folder has. Its own folder can claim it from there."""
        aside = f"{project}.replaced-{os.urandom(4).hex()}"
        self._move_state(Refiling(str(project), aside))
        return aside

    def _gone_candidates(self, now: FolderId) -> list[Path]:
        """List the projects that are gone, and that a folder with this id might be a copy or a rename of."""
        projects = {store.project for store in self.stores if store.project and _lies_in_project(store)}
        return sorted(
            project
            for project in projects
            if not os.path.exists(project)
            if not (mark := self.marks.get(project)) or mark.folder.cloned == now.cloned
        )

    def _adopt(self, project: Path, now: FolderId) -> tuple[str, ...]:
        """Give a project with no state that of a gone one whose files it has. Return that one's path."""
        from memtui.workspace.likeness import Likeness

        if any(store.project == project and _lies_in_project(store) for store in self.stores):
            return ()
        likenesses = [
            Likeness(self._ledger, self.stores, old, project)
            for old in self._gone_candidates(now)
            if not ((mark := self.marks.get(old)) and find_nearby(old, mark.folder))
        ]
        alike = [each for each in likenesses if each.has_its_entries and each.is_older(now.cloned)]
        if not (best := max(alike, key=lambda each: each.entries_held, default=None)):
            return ()
        copy_marks(self._ledger, best.refiling)
        # 0.1.0 recorded no folder ids, so the folder's age and its files have to tell.
        if best.old not in self.marks and best.is_older(now.born or now.cloned) and best.shows_last_write():
            move_history(self._ledger, best.refiling)
        return (str(best.old),)


def _lies_in_project(store: Store) -> bool:
    return bool(store.project and store.path.is_relative_to(store.project))


def find_nearby(old: Path, wanted: FolderId) -> Path | None:
    """Find a folder where a rename of it or of a folder above, or a move down one level, would leave it."""
    above = next(folder for folder in old.parents if os.path.isdir(folder))
    below = old.relative_to(above).parts[1:]
    for folder in subfolders(above):
        for candidate in (folder.joinpath(*below), folder / old.name):
            with suppress(OSError):
                found = folder_id(candidate) if os.stat(candidate).st_ino == wanted.inode else None
                if found and found.is_same_folder(wanted):
                    return Path(os.path.realpath(candidate))
    return None
