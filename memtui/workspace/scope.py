"""What a run opens, and where its new entries go."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from memtui.errors import MemtuiError
from memtui.formats.agent_memory import AgentMemory
from memtui.stores.base import Store
from memtui.stores.places import Places
from memtui.stores.shapes.markdown_file import MarkdownFileStore
from memtui.workspace.discovery import default_store, project_store

# Those that can be part of a larger store, such as an OpenClaw workspace or a plain folder.
_INSTRUCTION_FILES = ("AGENTS.MD", "CLAUDE.MD", "GEMINI.MD", "SOUL.MD", "IDENTITY.MD", "BOOTSTRAP.MD")


def _working_folder() -> Path:
    try:
        return Path.cwd()
    except FileNotFoundError:
        raise MemtuiError("the working folder no longer exists") from None


@dataclass(frozen=True)
class Scope:
    """What to open, and how."""

    paths: Sequence[str] = ()
    """Open only these. With none, all that discovery and the settings give."""
    all_projects: bool = False
    offline: bool = False
    force: bool = False
    folder: Path = field(default_factory=_working_folder)
    """Discovery searches the project round it."""
    widens: bool = False
    """Outside any project, open all projects."""
    may_create: bool = False
    """A path that does not exist is a store to be made, not a mistake."""
    base: str | None = None
    """A git revision. Open only the repository's own stores, and count what it had then as reviewed."""
    for_agent: bool = False
    """An agent's client started this process, and may have changed its environment."""
    only_reports: bool = False
    """A path that does not exist is named as unread, and the others are opened."""

    def is_out_of_reach(self, store: Store, file: str = "") -> bool:
        """Whether an agent may not write to the store, or this file of it: instructions go unreviewed."""
        named = {os.path.realpath(os.path.expanduser(path)) for path in self.paths}
        if os.path.basename(file).upper() in _INSTRUCTION_FILES:
            return self.for_agent and os.path.realpath(file) not in named
        is_obeyed = isinstance(store, MarkdownFileStore) or store.entries_are_folders
        return self.for_agent and is_obeyed and store.identity not in named


def store_for_new_entries(scope: Scope, stores: Sequence[Store], places: Places) -> Store:
    """Return the only one of `stores`, or else the project's agent-memory store, which need not exist yet."""
    sent = [Path(os.path.realpath(os.path.expanduser(path))) for path in scope.paths]
    stores = [
        store
        for store in stores
        if not (store.entries_are_folders or store.format == "gemini-inbox")
        or any(path.is_relative_to(store.identity) for path in sent)
    ]
    if len(stores) == 1 and not scope.is_out_of_reach(stores[0]):
        return stores[0]
    default = default_store(places)
    if len(scope.paths) == 1:
        folder = Path(os.path.abspath(os.path.expanduser(scope.paths[0])))
        first = (*stores, project_store(folder))[0]
        one_agents = all(store.format == first.format and not store.follows_branches for store in stores)
        if (one_agents or first.path == folder) and not scope.is_out_of_reach(first):
            return first
        default = project_store(folder)
    named = [store for store in stores if scope.paths and isinstance(store, AgentMemory)]
    return next((store for store in stores if store.identity == default.identity), (*named, default)[0])
