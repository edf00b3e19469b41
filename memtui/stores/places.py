"""The folders and environment that discovery searches, and the record of where it looked."""

from __future__ import annotations

import fnmatch
import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from memtui.disk.files import read_file
from memtui.errors import Unreadable


def repository_root(folder: Path) -> Path | None:
    """The nearest folder at or above `folder` that holds a `.git`."""
    return next((place for place in (folder, *folder.parents) if os.path.exists(place / ".git")), None)


@dataclass
class Places:
    home: Path
    cwd: Path
    project: Path
    """The repository around `cwd`, or else `cwd`."""
    environ: Mapping[str, str]
    all_projects: bool = False
    looked: list[Path] = field(default_factory=list)
    has_seen_home: bool = False
    """What agents file under the home for each project has been found already, in one search for all."""

    @classmethod
    def around(cls, folder: Path, all_projects: bool = False) -> Places:
        cwd = Path(os.path.realpath(folder))
        return cls(Path.home(), cwd, repository_root(cwd) or cwd, os.environ, all_projects)

    def look(self, path: Path) -> bool:
        """Whether something is at `path`. `memtui stores` lists every path asked about."""
        self.looked.append(path)
        return os.path.lexists(path)

    def shows(self, sign: str) -> bool:
        """Whether a sign of a format is here.

        A sign is a path in the project or the working folder, `~/path`, `$VARIABLE/path`, or a `$VARIABLE`
        that is set. A path under the home, or a variable by itself, may have a `*`.
        """
        start, _, rest = sign.partition("/")
        if start == "~":
            return any(self.home.glob(rest)) if "*" in rest else self.look(self.home / rest)
        if not start.startswith("$"):
            return any(self.look(folder / sign) for folder in dict.fromkeys((self.project, self.cwd)))
        if not rest:
            return bool(fnmatch.filter(self.environ, start[1:]))
        folder = self.from_environment(start[1:])
        return folder is not None and self.look(folder / rest)

    def folders_in(self, path: Path) -> list[Path]:
        """The folders directly inside `path`, sorted; none if it cannot be listed."""
        self.looked.append(path / "*")
        try:
            with os.scandir(path) as children:
                return sorted(Path(child.path) for child in children if child.is_dir())
        except OSError:
            return []

    def holds(self, folder: Path) -> bool:
        """Whether a folder is the working one, the project, or another of the project's repository."""
        if folder in (self.project, self.cwd):
            return True
        is_below = folder.is_relative_to(self.project) and not self.home.is_relative_to(self.project)
        return is_below and repository_root(folder) == self.project

    def from_environment(self, name: str) -> Path | None:
        value = self.environ.get(name, "").strip()
        if value == "~" or value.startswith("~/"):
            return self.home / value[2:]
        return self.cwd / value if value else None

    @property
    def main_checkout(self) -> Path:
        """The project, or for a linked git worktree the checkout that it belongs to."""
        shared = self._shared_git_folder()
        return shared.parent if shared and shared.name == ".git" else self.project

    @property
    def repository(self) -> Path:
        """The main checkout, or for a worktree of a bare repository the bare folder."""
        shared = self._shared_git_folder()
        return shared if shared and shared.name != ".git" else self.main_checkout

    def _shared_git_folder(self) -> Path | None:
        if not os.path.isfile(self.project / ".git"):
            return None
        try:
            pointer = os.fsdecode(read_file(self.project / ".git", 4096) or b"")
            git_folder = Path(os.path.normpath(self.project / pointer.removeprefix("gitdir:").strip()))
            if git_folder.parent.name != "worktrees":
                return None
            # A cloned project could name any checkout here, so the checkout must point back to it.
            back = os.fsdecode(read_file(git_folder / "gitdir", 4096) or b"").strip()
        except (Unreadable, ValueError):
            return None
        linked = os.path.realpath(git_folder / back) == os.path.realpath(self.project / ".git")
        return git_folder.parents[1] if linked else None
