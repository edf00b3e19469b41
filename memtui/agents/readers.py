"""Tells which agents read a store."""

from __future__ import annotations

import os
from collections.abc import Container
from pathlib import Path
from typing import NamedTuple

from memtui.agents import editors, gemini, memory_bank
from memtui.agents.start.agents import AGENTS, files_of
from memtui.agents.store import AgentFile
from memtui.stores.base import Store
from memtui.stores.places import Places
from memtui.stores.shapes.markdown_file import MarkdownFileStore

_BY_OWNER = {agent.name: name for name, agent in AGENTS.items()}
_BY_RULE = {
    editors.CursorFile: "cursor",
    editors.KiroFile: "kiro",
    editors.WindsurfFile: "windsurf",
    memory_bank.MemoryBankFile: "cline",
    memory_bank.KiloBankFile: "kilo",
    gemini.GeminiNote: "gemini",
}
OTHER_READERS = {
    "cursor": "Cursor",
    "kiro": "Kiro",
    "windsurf": "Windsurf",
    "cline": "Cline or Roo",
    "kilo": "Kilo",
    "hermes": "Hermes",
    "openclaw": "OpenClaw",
}
"""The agents that read instruction files or skills, and whose start memtui cannot work out."""


class _Loaded(NamedTuple):
    """Real paths."""

    at_start: set[str]
    later: set[str]
    left_out: Container[str]


class Readers:
    """Remembers each folder's starts, so make a new one to see a change on the disk."""

    def __init__(self, places: Places) -> None:
        self._places = places
        self._loaded: dict[Path, dict[str, _Loaded]] = {}
        self._found: dict[Store, list[str]] = {}

    def of(self, store: Store) -> list[str]:
        """Return the agents that get text of this store, at the start or when they need it."""
        if not isinstance(store, MarkdownFileStore):
            return self.at_start(store)
        if store not in self._found:
            folders = folders_of(store, self._places)
            own_rule = store.rule if isinstance(store, AgentFile) else None
            if (
                isinstance(store, AgentFile)
                and store.scope != "user"
                and (store.rule.nested or not store.found_rule)
            ):
                folders.append(_folder_served_by(store.path))
            real, starts = store.identity, (each for folder in folders for each in self._in(folder).items())
            found = {name for name, files in starts if real in files.at_start or real in files.later}
            found |= {name for rule, name in _BY_RULE.items() if isinstance(own_rule, rule)}
            self._found[store] = [name for name in (*AGENTS, *OTHER_READERS) if name in found]
        return self._found[store]

    def at_start(self, store: Store) -> list[str]:
        """Like `of`, but without those that load an instruction file only for some of their work."""
        if store.readers or store.entries_are_folders:
            return list(store.readers)
        if not isinstance(store, MarkdownFileStore):
            name = _BY_OWNER.get(store.owner, store.format)
            folders = folders_of(store, self._places) if name in AGENTS else []
            is_off = folders and all(store.identity in self._in(folder)[name].left_out for folder in folders)
            return [] if is_off else [name]
        starts = [self._in(folder) for folder in folders_of(store, self._places)]
        return [name for name in AGENTS if any(store.identity in each[name].at_start for each in starts)]

    def _in(self, folder: Path) -> dict[str, _Loaded]:
        if folder not in self._loaded:
            starts = {name: files_of(name, Places.around(folder)) for name in AGENTS}
            self._loaded[folder] = {
                name: _Loaded(
                    {os.path.realpath(part.path) for part in start.parts}, start.later, start.left_out
                )
                for name, start in starts.items()
            }
        return self._loaded[folder]


def folders_of(store: Store, places: Places) -> list[Path]:
    """Return the folders in which an agent is likely to be started for this store."""
    top = store.project or places.cwd
    return [top, places.cwd] if places.cwd.is_relative_to(top) else [top]


def _folder_served_by(path: Path) -> Path:
    """Return the folder that a file holds the instructions for: its own, or the one above its `.claude`."""
    rules = (folder.parent for folder in path.parents if folder.match(".claude/rules"))
    holder = next(rules, path.parent)
    return holder.parent if holder.name == ".claude" else holder


def name_of(agent: str) -> str:
    """Return an agent's name for a person. An owner known only by its format keeps that name."""
    return AGENTS[agent].name if agent in AGENTS else OTHER_READERS.get(agent, agent)
