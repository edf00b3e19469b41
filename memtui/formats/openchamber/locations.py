"""Where OpenChamber keeps its files, and how to tell one."""

from __future__ import annotations

import os
import re
from base64 import b64decode, urlsafe_b64encode
from collections.abc import Iterator
from hashlib import sha256
from pathlib import Path

from memtui.disk.files import peek
from memtui.formats.openchamber import rules
from memtui.stores.places import Places

NAME = "memory.json"
DREAM = "memory-dream.json"
_LONGEST_ID = 200
_PEEK_BYTES = 1024 * 1024


def folder_names(project: Path) -> list[str]:
    """The project's id, and the hash that later builds use in place of a long one."""
    spelled = str(project).replace("\\", "/").rstrip("/").strip() or "/"
    name = "path_" + urlsafe_b64encode(os.fsencode(spelled)).decode().rstrip("=")
    return [name] if len(name) <= _LONGEST_ID else [name, "path_sha256_" + sha256(name.encode()).hexdigest()]


def project_of(folder_name: str) -> Path | None:
    encoded = folder_name.removeprefix("path_")
    try:
        path = b64decode(encoded + "=" * (-len(encoded) % 4), b"-_", validate=True).decode()
    except ValueError:
        return None
    return Path(path) if path.startswith("/") and "\0" not in path else None


def known_files(places: Places) -> Iterator[tuple[Path, Path | None]]:
    """Each existing file, with its project where the search itself tells that."""
    roots = (places.home / ".config" / "openchamber", places.from_environment("OPENCHAMBER_DATA_DIR"))
    for root in dict.fromkeys(filter(None, roots)):
        wanted: dict[Path, Path | None] = {root / NAME: None}
        projects = [places.cwd, places.project, places.main_checkout]
        if places.cwd.is_relative_to(root / "chats"):
            projects.append(root / "chats")
        for project in projects:
            wanted |= {root / "projects" / name / NAME: project for name in folder_names(project)}
        for folder in places.folders_in(root / "projects") if places.all_projects else ():
            wanted.setdefault(folder / NAME, None)
        yield from ((path, project) for path, project in wanted.items() if places.look(path))


def settings_of(path: Path) -> Path | None:
    """The settings that govern a store. A loose copy has none."""
    root = path.parents[2] if _is_project_folder(path.parent) else path.parent
    moved = os.environ.get("OPENCHAMBER_DATA_DIR", "").strip()
    if moved and root == Path.home() / ".config" / "openchamber":
        root = Path(moved)
    return root / "settings.json" if path.name == NAME else None


def files_meant_by(path: Path) -> list[Path]:
    if not os.path.isdir(path):
        return [path] if _is_store(path) else []
    found = _stores_in(path) or _stores_in(path / "config")
    # A source checkout may be called "openchamber" too, so a name alone claims no folder.
    unused = (path.parent.name, path.name) == (".config", "openchamber") or _is_project_folder(path)
    return found or ([path / NAME] if unused else [])


def _stores_in(root: Path) -> list[Path]:
    candidates = [root / NAME, *_project_files(root if root.name == "projects" else root / "projects")]
    return [file for file in candidates if os.path.lexists(file) and _is_store(file)]


def is_project_file(path: Path) -> bool:
    """A loose copy is taken for the global store, unless it holds more than that can."""
    if path.parent.name.startswith("path_") or path.parent.parent.name == "projects":
        return True
    if path.name == NAME and _is_root(path.parent):
        return False
    return peek(path, _PEEK_BYTES).count(b'"body"') > rules.CAPACITY["user"]


def _project_files(projects: Path) -> list[Path]:
    try:
        return [projects / name / NAME for name in sorted(os.listdir(projects))]
    except OSError:
        return []


def _is_project_folder(folder: Path) -> bool:
    return folder.name.startswith("path_") and folder.parent.name == "projects"


def _is_root(folder: Path) -> bool:
    files = _project_files(folder / "projects")
    return folder.name == "openchamber" or any(_is_project_folder(file.parent) for file in files)


def _is_store(path: Path) -> bool:
    start = b"".join(peek(path, 64 * 1024).split())
    is_json = start.startswith(b"{") or path.suffix.lower() == ".json"
    keys = set(re.findall(rb'"(\w{1,12})":', start)) if is_json else set()
    if keys >= {b"entries", b"title", b"body"} and b"embedder" not in keys:
        return True
    if keys == {b"version", b"entries"} and b'"entries":[]' in start:
        return True
    in_place = path.name == NAME and (_is_project_folder(path.parent) or _is_root(path.parent))
    return in_place and b"embedder" not in keys  # That key marks agent-memory's file of the same name.
