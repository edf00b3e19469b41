"""The ledger's record of which folder each project was, so that it is known again under another name."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from memtui.disk.folder_id import FolderId, folder_id
from memtui.ledger.ledger import Ledger
from memtui.ledger.marks import Address, Mark, MarkKind
from memtui.ledger.refile import NO_STORE
from memtui.stores.places import Places


class ProjectMark(NamedTuple):
    folder: FolderId
    main_checkout: str = ""
    """Set for a linked git worktree."""
    earlier_paths: tuple[str, ...] = ()


def project_marks(ledger: Ledger) -> dict[Path, ProjectMark]:
    return {
        Path(path): ProjectMark(
            FolderId(*mark.detail["folder"]), mark.detail["main"], tuple(mark.detail["was"])
        )
        for path, mark in ledger.marks(NO_STORE, MarkKind.PROJECT).items()
    }


def mark_project(ledger: Ledger, project: Path, earlier_paths: Iterable[str] = ()) -> None:
    """Record the folder that is now at this path. Call it within a transaction."""
    if folder := folder_id(project):
        main = main_checkout_of(project)
        put_mark(
            ledger, project, ProjectMark(folder, "" if main == project else str(main), (*earlier_paths,))
        )


def put_mark(ledger: Ledger, project: Path, mark: ProjectMark) -> None:
    detail = {"folder": mark.folder, "main": mark.main_checkout, "was": mark.earlier_paths}
    ledger.put({Address(NO_STORE, MarkKind.PROJECT, str(project)): Mark("", detail)})


def mark_new_projects(ledger: Ledger, projects: Iterable[Path | None]) -> None:
    """Record those of these projects that have no record yet."""
    known = ledger.values(NO_STORE, MarkKind.PROJECT)
    new = [
        each for each in set(projects) if each and str(each) not in known and can_move(each) and each.is_dir()
    ]
    if new:
        with ledger.atomically():
            for project in new:
                mark_project(ledger, project)


def can_move(project: Path) -> bool:
    """Whether its moves are followed. An agent may be started in the home folder, but that is no project."""
    return not Path.home().is_relative_to(project)


def main_checkout_of(project: Path) -> Path:
    return Places(Path.home(), project, project, {}).main_checkout
