"""Finds the instruction files in a repository's subfolders, without walking all its tree or starting git.

Tracked files come from git's index, wherever they are. Others are looked for in the folders nearest the top.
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
_IN_OWN_FOLDER = ".claude/CLAUDE.md"
_NOT_SOURCES = {"node_modules", "venv", "vendor", "target", "build", "dist", "__pycache__"}
_MOST_FOLDERS = 400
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
    folders = [""]
    for folder in islice(folders, _MOST_FOLDERS + 1):  # The list grows as it is read.
        children = _listed(f"{project}/{folder}")
        present = {child.name.lower() for child in children}
        if folder and ".git" in present:  # Another repository inside this one is a project of its own.
            continue
        for name in (*names, _IN_OWN_FOLDER) if folder else ():
            # Whether another letter case counts is for the disk to say.
            if name.lower().partition("/")[0] in present and os.access(f"{project}/{folder}{name}", os.F_OK):
                yield folder + name
        below = (child.name for child in children if child.is_dir(follow_symlinks=False))
        folders += sorted(f"{folder}{name}/" for name in below if name[0] != "." and name not in _NOT_SOURCES)


def _listed(folder: str) -> list[os.DirEntry[str]]:
    with suppress(OSError), os.scandir(folder) as children:
        return list(islice(children, _MOST_LISTED))
    return []
