"""Tells whether one store's copy of a rule reaches everyone who reads another's."""

from __future__ import annotations

from memtui.agents.discovery import rule_class_of
from memtui.formats.instruction_files import InstructionFile
from memtui.stores.base import Store


def is_wider(store: Store, kept: Store) -> bool:
    """Whether `store` is read in projects where `kept` is not."""
    if kept.scope == "user" or store.identity == kept.identity:
        return False
    return store.scope == "user" or bool(store.project and kept.project and store.project != kept.project)


def who_would_lose(store: Store, kept: Store) -> str | None:
    """Name those who get a rule from `store`, and would not get it from `kept`, of the same agent or kind."""
    if store.owner != kept.owner and not isinstance(store, InstructionFile):
        return None
    if is_wider(store, kept):
        return "other projects" if store.scope == "user" or not store.project else store.project.name
    are_files = isinstance(store, InstructionFile) and isinstance(kept, InstructionFile)
    if are_files and rule_class_of(store.path) is not rule_class_of(kept.path):
        return f"the agents that read {store.path.name}"
    return None
