"""Finds the instruction files in a repository's subfolders, without walking its tree or starting git.

Tracked files come from git's index, at any depth. Others are looked for two folders deep.
"""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import islice
from pathlib import Path

from memtui.disk import limits
from memtui.disk.files import read_file

USUAL_NAMES = ("CLAUDE.md", "CLAUDE.local.md", "AGENTS.override.md", "AGENTS.md", "GEMINI.md")
_NOT_SOURCES = {"node_modules", "venv", "vendor", "target", "build", "dist", "__pycache__"}
_MOST_FOLDERS = 200
_MOST_LISTED = 1000


def nested_files(project: Path, more_names: Iterable[str] = ()) -> list[Path]:
    """Return the files in order of path. Tracked ones may be gone from the disk."""
    if not os.path.lexists(project / ".git"):
        return []
    names = (*USUAL_NAMES, *more_names)
    found = {*_tracked(project, names), *_near_the_top(str(project), names)}
    return [project / name for name in sorted(found)]


def _tracked(project: Path, names: tuple[str, ...]) -> tuple[str, ...]:
    git = project / ".git"
    try:
        if git.is_file():  # A worktree or submodule.
            git = project / os.fsdecode(read_file(git, 4096) or b"").removeprefix("gitdir:").strip()
        status = os.stat(git / "index")
        return _names_in_index(git / "index", (status.st_ctime_ns, status.st_size), names)
    except (OSError, ValueError):
        return ()


@lru_cache(maxsize=256)
def _names_in_index(index: Path, version: object, wanted: tuple[str, ...]) -> tuple[str, ...]:
    """In index formats 2 and 3, a path under 256 bytes follows a NUL and its length, and ends with a NUL."""
    data, names = read_file(index, 256 * limits.MIB) or b"", []
    for match in re.finditer(rb"/(?:%s)\0" % b"|".join(re.escape(name).encode() for name in wanted), data):
        end = match.end() - 1
        start = data.rfind(b"\0", 0, end) + 2
        name = os.fsdecode(data[start:end])
        if data[start - 1] == end - start and not {"", "..", ".git"} & set(name.split("/")):
            names.append(name)
    return tuple(names)


def _near_the_top(project: str, names: tuple[str, ...]) -> Iterator[str]:
    first = _subfolders(project, "")[:_MOST_FOLDERS]
    second = (below for folder in first for below in _subfolders(project, folder))
    for folder in (*first, *islice(second, _MOST_FOLDERS)):
        found = [folder + name for name in names if os.access(f"{project}/{folder}{name}", os.F_OK)]
        # Another repository inside this one is a project of its own.
        if found and not any(
            os.path.lexists(f"{project}/{top}/.git") for top in (folder, folder.split("/")[0])
        ):
            yield from found


def _subfolders(project: str, folder: str) -> list[str]:
    with suppress(OSError), os.scandir(f"{project}/{folder}") as children:
        names = (
            child.name for child in islice(children, _MOST_LISTED) if child.is_dir(follow_symlinks=False)
        )
        return sorted(f"{folder}{name}/" for name in names if name[0] != "." and name not in _NOT_SOURCES)
    return []
