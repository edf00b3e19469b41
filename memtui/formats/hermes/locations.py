"""Where Hermes keeps its files, and how to tell one from other agents' `MEMORY.md`."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from pathlib import Path

from memtui.disk.files import peek
from memtui.formats.hermes.settings import MEMORY, USER
from memtui.stores.places import Places

FOLDER = "memories"
_NAMES = (MEMORY.file_name, USER.file_name)
_INSTRUCTION_FILES = ("agents.md", "claude.md", "gemini.md")


def known_files(places: Places) -> Iterator[Path]:
    roots = filter(None, (places.from_environment("HERMES_HOME"), places.home / ".hermes"))
    for root in dict.fromkeys(roots):
        yield from files_in(places, root)


def files_in(places: Places, root: Path) -> Iterator[Path]:
    """Yield the memory files of a Hermes home and of its profiles."""
    for home in (root, *places.folders_in(root / "profiles")):
        yield from (path for name in _NAMES if places.look(path := home / FOLDER / name))


def files_meant_by(path: Path) -> list[Path]:
    if not os.path.isdir(path):
        return [path] if _is_store(path) else []
    folders = [path, path / FOLDER, *(profile / FOLDER for profile in _children(path / "profiles"))]
    files = [folder / name for folder in folders for name in _NAMES]
    found = [file for file in files if os.path.lexists(file) and _is_store(file)]
    return found or [file for file in files if _is_in_a_home(file) and os.path.isdir(file.parent)][:1]


def copies_of(path: Path) -> Iterator[Path]:
    """Hermes' backups of the file, and the writes that wait for approval."""
    yield from (child for child in _children(path.parent) if child.name.startswith(f"{path.name}.bak."))
    if path.parent.name == FOLDER:
        pending = _children(path.parent.parent / "pending" / "memory")
        yield from (child for child in pending if child.suffix == ".json")


def lock_of(path: Path) -> Path:
    return path.with_name(f"{path.name}.lock")


def _children(folder: Path) -> list[Path]:
    try:
        return [folder / name for name in sorted(os.listdir(folder))]
    except OSError:
        return []


def _is_store(path: Path) -> bool:
    if path.name not in _NAMES:
        if path.name.lower() in _INSTRUCTION_FILES:
            return False
        # A copy that has been edited down to one entry has no separator left, but has its lock file.
        return _has_separator(path) or (path.suffix == ".md" and os.path.exists(lock_of(path)))
    pair = [path.with_name(name) for name in _NAMES]
    if _is_in_a_home(path) or _has_separator(path) or os.path.exists(lock_of(path)):
        return True
    if path.parent.name == FOLDER:
        return any(map(_has_separator, pair)) or os.path.exists(path.with_name("USER.md"))
    return any(map(_has_separator, pair)) and not peek(path).lstrip().startswith(b"#")


def _is_in_a_home(path: Path) -> bool:
    home = path.parent.parent
    known = home.name in (".hermes", "hermes") or home.parent.name == "profiles"
    return path.parent.name == FOLDER and (known or os.path.exists(home / "config.yaml"))


def _has_separator(path: Path) -> bool:
    # In Latin-1 the mark is one byte. Such a file is recognised too, so that its fault is reported.
    return bool(re.search(rb"[\r\n]\xc2?\xa7[ \t]{0,9}[\r\n]", peek(path, 64 * 1024)))
