"""Who reads each open store, and which rules reach only one of the agents that the person uses."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from memtui.agents.imports import first_few
from memtui.agents.readers import Readers, name_of
from memtui.agents.start.agents import AGENTS, in_use
from memtui.formats.instruction_files import InstructionFile
from memtui.review.store_facts import Fact
from memtui.stores.places import Places
from memtui.text.plural import counted
from memtui.workspace.open_store import OpenStore


class Agent(NamedTuple):
    id: str
    """What `boot --for`, `Question.agent` and `read_by` call it."""
    name: str


class Readership:
    """Holds for one reading of the stores."""

    def __init__(self, places: Places, open_stores: Sequence[OpenStore]) -> None:
        self.open_stores, self._places, self._readers = open_stores, places, Readers(places)

    @cached_property
    def _in_use(self) -> list[str]:
        return in_use(self._places)

    def read_by(self, open_store: OpenStore) -> list[str]:
        return self._readers.of(open_store.store)

    def agents(self) -> list[Agent]:
        """Return the agents on this machine, and then the owners of the other open stores."""
        owners = {
            name: name_of(name) if each.store.entries_are_folders else each.store.owner
            for each in self.open_stores
            if each.entries and not isinstance(each.store, InstructionFile)
            for name in self.read_by(each)
        }
        known = [Agent(name, name_of(name)) for name in AGENTS if name in self._in_use or name in owners]
        return known + [Agent(name, owner) for name, owner in owners.items() if name not in AGENTS]

    def facts(self, open_store: OpenStore) -> list[Fact]:
        names = ", ".join(map(name_of, self.read_by(open_store)))
        lines = (
            f"read by {names or 'no agent that memtui knows, as things are set'}",
            self.lone_rules(open_store),
        )
        return [Fact(line) for line in lines if line]

    def missed_by(self, agent: str, folder: Path) -> str | None:
        """Name a folder's files whose rules one of the person's agents sees, and this agent does not."""
        labels = [
            each.store.label
            for each in self.open_stores
            if each.project and folder.is_relative_to(each.store.project or each.project)
            if agent not in self.read_by(each) and self.lone_rules(each)
        ]
        return f"only another of your agents sees the rules in {first_few(labels)}" if labels else None

    def lone_rules(self, open_store: OpenStore) -> str | None:
        """Say how many entries of an instruction file reach one of the person's agents and no other."""
        if len(self._in_use) < 2 or not isinstance(open_store.store, InstructionFile):
            return None
        readers = [name for name in self.read_by(open_store) if name in self._in_use]
        if len(readers) != 1:
            return None
        others = [name for name in self._in_use if name not in readers]
        elsewhere = {
            _words(entry.text)
            for each in self.open_stores
            if each.project in (None, open_store.project) and set(self.read_by(each)) & set(others)
            for entry in each.snapshot.entries
        }
        lone = [
            entry
            for entry in open_store.snapshot.entries
            if entry.place.kind not in ("comment", "front matter") and _words(entry.text) not in elsewhere
        ]
        if not lone:
            return None
        count, (*most, last) = counted(len(lone), "entry", "entries"), map(name_of, others)
        rest = f"{', '.join(most)} or {last}" if most else last
        return f"only {name_of(readers[0])} sees {count} of it, not {rest}"


def _words(text: str) -> str:
    return " ".join(text.casefold().split()).rstrip(".")
