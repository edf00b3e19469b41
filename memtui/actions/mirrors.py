"""Tells whether one store's copy of a rule reaches everyone who reads another's."""

from __future__ import annotations

from memtui.agents.readers import Readers, name_of
from memtui.agents.start.agents import AGENTS, in_use, likely_agents
from memtui.formats.instruction_files import InstructionFile
from memtui.stores.base import Store
from memtui.stores.places import Places


def is_wider(store: Store, kept: Store) -> bool:
    """Whether `store` is read in projects where `kept` is not."""
    if kept.scope == "user" or store.identity == kept.identity:
        return False
    return store.scope == "user" or bool(store.project and kept.project and store.project != kept.project)


def who_would_lose(store: Store, kept: Store, places: Places, before: Readers | None = None) -> str | None:
    """Name those who get a rule from `store`, and would not get it from `kept`, of the same agent or kind.

    After a write, `before` tells who read `store` until then.
    """
    if store.identity == kept.identity or (
        store.owner != kept.owner and not isinstance(store, InstructionFile)
    ):
        return None
    if is_wider(store, kept):
        return "other projects" if store.scope == "user" or not store.project else store.project.name
    readers = Readers(places)
    before = before or readers
    now, then = before.of(store), readers.of(kept)
    if not (isinstance(kept, InstructionFile) or kept.owner == store.owner or set(then) & set(AGENTS)):
        return None
    always = set(before.at_start(store)) - set(readers.at_start(kept))
    losers = [name for name in _named(now, store) if name not in then or name in always]
    # OpenCode falls back on the other agents' files, which matters only to those who use it.
    if "opencode" in losers and len(now) > 1 and "opencode" not in in_use(places):
        losers.remove("opencode")
    return " and ".join(map(name_of, losers)) or None


def _named(readers: list[str], store: Store) -> list[str]:
    """A plain folder is listed as read by its format, which is no one that could lose a rule."""
    return [name for name in readers if name != store.format or store.owner != InstructionFile.owner]


def who_else_had_it(store: Store, kept: Store, places: Places) -> str | None:
    """Like `who_would_lose`, for the pairs that it passes over: the stores of different programs."""
    if store.owner == kept.owner:
        return None
    readers = Readers(places)
    now, then = readers.of(store), readers.of(kept)
    if isinstance(store, InstructionFile) and set(then) & set(AGENTS):
        return None
    losers = [name for name in _named(now, store) if name not in then]
    if losers == [store.format] and store.format not in AGENTS:
        return store.owner
    losers = [name for name in losers if name in likely_agents(places)] or losers
    return " and ".join(map(name_of, losers)) or ("other projects" if is_wider(store, kept) else None)
