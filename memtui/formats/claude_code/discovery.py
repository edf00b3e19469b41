"""The memory folders in Claude Code's known places."""

from __future__ import annotations

import json
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Literal, NamedTuple

from memtui.disk import limits
from memtui.disk.files import decode, is_within, read_file
from memtui.errors import Unreadable
from memtui.formats.claude_code.slugs import project_behind, slug_of
from memtui.stores.agent_folders import (
    chosen_claude_folder,
    claude_folder,
    claude_state_file,
)
from memtui.stores.places import Places

SUBAGENT_FOLDERS = ("agent-memory", "agent-memory-local")
DOT_AGENTS = ".agents/memory"
_PROJECT_SETTINGS = ("settings.local.json", "settings.json")


class Folder(NamedTuple):
    path: Path
    scope: Literal["project", "user"] = "project"
    project: Path | None = None
    boundary: Path | None = None


def discover(places: Places) -> list[Folder]:
    """Return the memory folders that exist, each once however many paths lead to it."""
    found: dict[str, Folder] = {}
    for folder in _candidates(places):
        if places.look(folder.path):
            found.setdefault(os.path.realpath(folder.path), folder)
    return list(found.values())


def _candidates(places: Places) -> Iterator[Folder]:
    config, checkout = claude_folder(places), places.main_checkout
    name = places.environ.get("CLAUDE_CODE_PROJECT_DIR_NAME", "") if chosen_claude_folder(places) else ""
    if name in ("", ".", "..") or "/" in name:
        name = slug_of(places.repository)
    yield Folder(config / "projects" / name / "memory", project=checkout)
    if moved := _chosen_folder(places, config / "settings.json"):
        yield Folder(moved, "user")
    for root in dict.fromkeys((config, places.home / ".claude")):
        yield from (Folder(path, "user") for path in places.folders_in(root / "agent-memory"))
    yield from _inside(places, places.project)
    if places.cwd != places.project:  # A subagent's memory is under the folder where Claude Code started.
        below = (places.folders_in(places.cwd / ".claude" / name) for name in SUBAGENT_FOLDERS)
        project = places.project
        yield from (Folder(path, project=project, boundary=project) for paths in below for path in paths)
    if places.all_projects:
        yield from _of_other_projects(places, config, claude_state_file(places))


def _inside(places: Places, project: Path) -> Iterator[Folder]:
    root = project / ".claude"
    paths = [path for name in SUBAGENT_FOLDERS for path in places.folders_in(root / name)]
    for name in _PROJECT_SETTINGS:
        moved = _chosen_folder(places, root / name) if is_within(root / name, project) else None
        # A cloned setting must not turn the whole project into a memory folder.
        if moved and is_within(moved, project) and not is_within(project, moved):
            paths.append(moved)
    if places.look(root / "memory" / "MEMORY.md"):
        paths.append(root / "memory")
    return (Folder(path, project=project, boundary=project) for path in paths)


def _of_other_projects(places: Places, config: Path, state_file: Path) -> Iterator[Folder]:
    listed = _read_object(state_file).get("projects") if places.look(state_file) else None
    names = listed if isinstance(listed, dict) else {}
    known = {slug_of(name): Path(name) for name in names if _is_path(name)}
    for folder in places.folders_in(config / "projects"):
        if places.look(folder / "memory"):
            yield Folder(folder / "memory", project=project_behind(folder.name, known))


def _chosen_folder(places: Places, settings: Path) -> Path | None:
    value = _read_object(settings).get("autoMemoryDirectory") if places.look(settings) else None
    if not isinstance(value, str):
        return None
    value = f"{places.home}/{value[2:]}" if value.startswith("~/") else value
    if not _is_path(value):
        return None
    folder = Path(os.path.normpath(value))
    return None if places.home.is_relative_to(folder) else folder


def _is_path(value: str) -> bool:
    return os.path.isabs(value) and value.isprintable()


def _read_object(path: Path) -> dict[str, Any]:
    try:
        value = json.loads(decode(path, read_file(path, 8 * limits.TEXT_BYTES) or b"{}").text)
    except (Unreadable, ValueError, RecursionError):
        return {}
    return value if isinstance(value, dict) else {}


def why_not_loaded(folder: Path, project: Path | None) -> str | None:
    """Why Claude Code may not load this folder at all, going by its place and the settings around it."""
    if folder.parts[-2:] == (".claude", "memory"):
        return "Claude Code loads .claude/memory only through a setting, a link or an import"
    if folder.name != "memory" or folder.parent.parent.name != "projects":
        return None
    files = [project / ".claude" / name for name in _PROJECT_SETTINGS] if project else []
    files = [file for file in files if project and is_within(file, project)]
    settings: dict[str, Any] = {}
    for file in (*files, folder.parents[2] / "settings.json"):
        settings = _read_object(file) | settings
    if settings.get("autoMemoryEnabled") is False:
        return "a setting turns auto memory off (autoMemoryEnabled), so none of this may be loaded"
    if settings.get("autoMemoryDirectory"):
        return "a setting names the memory folder (autoMemoryDirectory), so this one may not be loaded"
    return None
