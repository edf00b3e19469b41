"""Lists folders as the agents do: one that cannot be listed has nothing in it."""

from __future__ import annotations

import os
from contextlib import suppress
from pathlib import Path

from memtui.disk.files import walk
from memtui.errors import Unreadable


def files_below(folder: Path, ending: str) -> list[Path]:
    """Return the files with this ending, or as many as were listed before the limit on files."""
    files: list[Path] = []
    with suppress(Unreadable):
        files.extend(walk(folder, ending))
    return files


def names_in(folder: Path) -> list[str]:
    """Return a folder's names in the file system's own order; none if it cannot be listed."""
    with suppress(OSError, ValueError):
        return os.listdir(folder)
    return []
