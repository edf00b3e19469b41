"""Finds the memory folders at a path that a person names. A folder that is in doubt is not claimed."""

from __future__ import annotations

import os
import re
from pathlib import Path

from memtui.disk.files import peek
from memtui.formats.claude_code.discovery import DOT_AGENTS, SUBAGENT_FOLDERS, Folder
from memtui.formats.claude_code.slugs import is_slug, project_behind
from memtui.stores.agent_folders import GEMINI_MEMORY

_MOST_FILES = 5000
_INDEX_BYTES = 256 * 1024
_OTHER_OWNERS = {"claude.md", "agents.md", "gemini.md", "soul.md"}


def recognise(path: Path) -> list[Folder]:
    if path.suffix.lower() == ".md" and not os.path.isdir(path):
        folders = _around(path)
    elif _is_in_place(path):
        folders = [path]
    else:
        folders = _below(path) or ([path] if _members(path) else [])
    return [
        _described(folder)
        for folder in folders
        if not (_is_dot_agents(folder) or folder.match(GEMINI_MEMORY))
    ]


def _is_dot_agents(folder: Path) -> bool:
    return folder.match(DOT_AGENTS) and os.path.lexists(folder / "MEMORY.md")


def _is_in_place(folder: Path) -> bool:
    """Whether the path alone shows a memory folder. `projects` or `agent-memory` in it is not enough."""
    parent = folder.parent
    if os.path.isfile(folder):
        return False
    if parent.name in SUBAGENT_FOLDERS:
        return parent.parent.name == ".claude"
    if folder.name != "memory":
        return False
    in_projects = parent.parent.name == "projects"
    return parent.name == ".claude" or (
        in_projects and (is_slug(parent.name) or ".claude" in folder.parts[-4:-3])
    )


def _around(file: Path) -> list[Path]:
    above = file.parents[:4]
    if placed := [folder for folder in above if _is_in_place(folder)]:
        return placed[:1]
    indexed = [folder for folder in above if os.path.isfile(folder / "MEMORY.md")]
    return next(([folder] for folder in (*indexed, file.parent) if file in _members(folder)), [])


def _below(path: Path) -> list[Path]:
    """Return the memory folders below a config folder, `projects/`, one project there, or `agent-memory/`."""
    projects = [path] if path.parent.name == "projects" and is_slug(path.name) else []
    projects += _folders(path if path.name == "projects" else path / "projects")
    found = [project / "memory" for project in projects] + (
        [path / "memory"] if path.name == ".claude" else []
    )
    found = [folder for folder in found if os.path.isdir(folder) and _is_in_place(folder)]
    for root in [path] if path.name in SUBAGENT_FOLDERS else [path / name for name in SUBAGENT_FOLDERS]:
        found += [folder for folder in _folders(root) if _is_in_place(folder) or _members(folder)]
    return found


def _folders(path: Path) -> list[Path]:
    try:
        return sorted(child for child in path.iterdir() if child.is_dir())
    except (OSError, ValueError):
        return []


def _members(folder: Path) -> set[Path]:
    """Return the index and the notes if they are most of the folder's files, and otherwise nothing."""
    try:
        names = {name.lower(): name for name in os.listdir(folder)}
    except (OSError, ValueError):
        return set()
    index = folder / names["memory.md"] if "memory.md" in names else None
    top = [folder / name for lower, name in names.items() if lower.endswith(".md")]
    typed = any(map(_has_note_front_matter, top[:200]))
    if folder.name == ".mimi" or not (index or typed) or (".git" in names and not typed):
        return set()
    if any(not _has_note_front_matter(folder / names[name]) for name in _OTHER_OWNERS & names.keys()):
        return set()
    listing = peek(index, _INDEX_BYTES) if index else b""
    files = _files(folder)
    if files is None or "§".encode() in map(bytes.strip, listing.splitlines()):
        return set()
    others = [file for file in files if file != index]
    notes = {file for file in others if _is_note(file, listing)}
    strangers = len(others) - len(notes)
    if strangers and (not index or 2 * strangers >= len(notes)):
        return set()
    return notes | {index} if index else notes


def _files(folder: Path) -> list[Path] | None:
    files: list[Path] = []
    for visited, (parent, folders, names) in enumerate(os.walk(folder)):
        folders[:] = [name for name in folders if name != ".git"]
        files += [Path(parent, name) for name in names if not name.startswith(".")]
        if visited + len(files) > _MOST_FILES:
            return None
    return files


def _is_note(file: Path, listing: bytes) -> bool:
    if file.suffix.lower() != ".md":
        return False
    named = os.fsencode(file.name) in listing and file.stem.lower() != "readme"
    return named or _has_note_front_matter(file)


def _has_note_front_matter(file: Path) -> bool:
    start = peek(file).lstrip()
    if not start.startswith(b"---"):
        return False
    head = start[3:].partition(b"\n---")[0]
    typed = rb"(?mi)^[ \t]{0,8}(node_type: *memory|type: *[\"']?(user|feedback|project|reference)\b)"
    return bool(re.search(rb"(?m)^(name|description):", head) and re.search(typed, head))


def _described(folder: Path) -> Folder:
    parent = folder.parent
    if folder.name == "memory" and parent.parent.name == "projects":
        return Folder(folder, project=project_behind(parent.name, {}))
    root = parent.parent if parent.name in SUBAGENT_FOLDERS else parent
    if root.name == ".claude" and root.parent != Path.home():
        return Folder(folder, project=root.parent)
    return Folder(folder, "user" if parent.name == "agent-memory" else "project")
