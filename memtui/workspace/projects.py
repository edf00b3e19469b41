"""Which folders are projects, and which project a store belongs to."""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from memtui.stores.base import Store
from memtui.stores.places import Places, repository_root

# Only an agent's work leaves one of these. Instruction files are no such sign: people write them.
_MEMORY_IN_A_PROJECT = (
    ".agent_memory",
    ".aim",
    ".agents/memory",
    ".claude/agent-memory",
    ".claude/agent-memory-local",
    ".claude/memory",
    ".hermes/memories",
    ".mimi",
    ".openclaw/workspace",
    ".serena/memories",
    "memory-bank",
    "memory.jsonl",
)
_MOST_NEIGHBOURS = 1000


def project_of(store: Store) -> Path | None:
    """Return the checkout that a store belongs to, which may be gone. The user's own stores have none."""
    if store.scope != "project":
        return None
    inside = store.project is None or store.path.is_relative_to(store.project)
    start = store.path if inside else store.project
    if start is None or (store.project and not os.path.isdir(store.project)):
        return store.project
    root = repository_root(start)
    return root if root and not Path.home().is_relative_to(root) else store.project


def is_outside_projects(places: Places, stores: Sequence[Store]) -> bool:
    """Whether the working folder is in no project. `stores` are those that were found from it."""
    if places.home.is_relative_to(places.project) or places.cwd == Path(os.path.realpath(places.home)):
        return True
    has_own = any(store.scope == "project" and store.project == places.project for store in stores)
    return not (has_own or os.path.exists(places.project / ".git"))


def known_projects(places: Places, recorded: Iterable[Path]) -> list[Path]:
    """Return the recorded folders that exist, and the folders beside them that hold an agent's memory.

    The second kind is for the agents that keep no list of their projects.
    """
    folders = [Path(name) for name in dict.fromkeys(map(os.path.realpath, recorded)) if os.path.isdir(name)]
    roots = dict.fromkeys(repository_root(folder) or folder for folder in folders)
    parents = [root.parent for root in roots if not places.home.is_relative_to(root)]
    if not repository_root(places.cwd):
        parents.append(places.cwd)
    # A folder that all users can write to, such as /tmp, holds other people's projects.
    own = (parent for parent in dict.fromkeys((places.home, *parents)) if _is_private(parent))
    neighbours = (folder for parent in own for folder in subfolders(parent) if folder not in roots)
    return [*folders, *filter(_holds_memory, neighbours)]


def subfolders(parent: Path) -> list[Path]:
    """List the folders directly inside one, leaving out links and hidden ones."""
    with suppress(OSError), os.scandir(parent) as children:
        names = sorted(child.name for child in children if child.is_dir(follow_symlinks=False))
        return [parent / name for name in names[:_MOST_NEIGHBOURS] if not name.startswith(".")]
    return []


def _is_private(folder: Path) -> bool:
    try:
        status = os.stat(folder)
    except OSError:
        return False
    return status.st_uid == os.getuid() and not status.st_mode & 0o002


def _holds_memory(folder: Path) -> bool:
    return any(os.path.lexists(f"{folder}/{name}") for name in _MEMORY_IN_A_PROJECT)
