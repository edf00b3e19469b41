"""Instruction files that say the same to different agents, such as a CLAUDE.md beside an AGENTS.md."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import permutations

from memtui.model import Advice, Entry
from memtui.scan.entries import comparable
from memtui.scan.findings import TextKey
from memtui.stores.base import Store
from memtui.workspace.open_store import OpenStore

_AGENT_OF_FILE = re.compile(r"(?i)(?:^|/)\.?(claude|agents|gemini|cursor)(?:rules|[./])")
_AGENT_NAMES = re.compile(
    r"(?i)claude(?:[ .](?:code|ai/code))?|codex(?: cli)?|gemini(?: cli)?|agents(?=\.md)"
)
_NO_WORD = re.compile(r"\W+")


def agent_of(store: Store) -> str:
    """Return a name for the agent that an instruction file is meant for. Empty for any other store."""
    return agent_of_path("/".join(store.path.parts[-3:])) if store.format == "instruction-files" else ""


def agent_of_path(path: str) -> str:
    names: list[str] = _AGENT_OF_FILE.findall(path)
    return names[-1].lower() if names else ""


def split_by_agent(copies: Sequence[TextKey], agents: Mapping[str, str]) -> list[list[TextKey]]:
    """Part copies in the files of different agents, since each agent needs its own.

    `agents` is by store. Copies that are in no agent's file stay with the first part.
    """
    parts = defaultdict(list)
    for key in copies:
        parts[agents[key.store]].append(key)
    others = parts.pop("", [])
    first, *rest = [parts[agent] for agent in sorted(parts, key=lambda agent: agent != "claude")] or [[]]
    return [[*others, *first], *rest]


def drift_advice(open_stores: Sequence[OpenStore]) -> Iterator[tuple[str, Entry, Advice]]:
    """Yield the store, entry and advice for each item of a file that the file's mirror lacks."""
    folders = defaultdict(list)
    for open_store in open_stores:
        if agent_of(open_store.store):
            folders[open_store.store.path.parent].append(open_store)
    for files in folders.values():
        items = {file: _items(file) for file in files} if len(files) > 1 else {}
        for file, mirror in permutations(items, 2):
            ours, theirs = items[file], items[mirror]
            is_mirror = 2 * len(ours.keys() & theirs.keys()) >= max(len(ours), len(theirs))
            if is_mirror and agent_of(file.store) != agent_of(mirror.store):
                why = f"{mirror.store.path.name} mirrors this file, but does not say this"
                for entry in (entry for words, entry in ours.items() if words not in theirs):
                    yield file.identity, entry, Advice("mirror-drift", why, 0, len(entry.text))


def _items(file: OpenStore) -> dict[str, Entry]:
    """Return the entries by their words. Each file may call its own agent by name."""
    entries = filter(comparable, file.snapshot.entries)
    return {_NO_WORD.sub(" ", _AGENT_NAMES.sub("", entry.text)).strip().lower(): entry for entry in entries}
