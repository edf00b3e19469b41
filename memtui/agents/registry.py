"""The formats as a person opens them: with the agents' rules for instruction files."""

from __future__ import annotations

from memtui.agents.store import AgentFile
from memtui.formats import registry
from memtui.formats.codex.layout import FOLDERS
from memtui.formats.instruction_files import InstructionFile
from memtui.stores.base import Store
from memtui.stores.places import Places


def store_classes(places: Places | None = None) -> list[type[Store]]:
    """Return the formats' store classes, with `AgentFile` in place of the plain `InstructionFile`."""
    return [AgentFile if known is InstructionFile else known for known in registry.store_classes(places)]


def with_agent(store: Store) -> Store:
    """Give its agent's rule to an instruction file that the ledger has rebuilt. Other stores pass through."""
    if type(store) is not InstructionFile:
        return store
    if store.path.parent.name in FOLDERS.values():  # Earlier releases opened Codex's memories as such files.
        from memtui.formats.codex.store import CodexMemories

        for memories in CodexMemories.recognise(store.path):
            if memories.identity == store.identity:
                return memories
    return AgentFile(store.path, store.scope, store.project, store.boundary)
