"""Finds the text that an action leaves on the disk and yet takes from an agent, whatever the action is."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from itertools import product
from pathlib import Path

from memtui.actions.mirrors import who_else_had_it, who_would_lose
from memtui.agents.imports import first_few
from memtui.agents.readers import Readers, folders_of, name_of
from memtui.agents.start.agents import files_of, likely_agents
from memtui.agents.start.start import Start
from memtui.ledger.plan import Draft
from memtui.model import Entry
from memtui.stores.base import Snapshot
from memtui.stores.places import Places
from memtui.stores.shapes.markdown_file import MarkdownFileStore
from memtui.text.plural import counted
from memtui.workspace.open_store import OpenStore


class LostRules:
    """Make it before the write, when it notes what the agents get, and ask it afterwards."""

    def __init__(self, places: Places, open_stores: Sequence[OpenStore], is_move: bool) -> None:
        self._places, self._is_move = places, is_move
        self._snapshots = {each.identity: each.snapshot for each in open_stores}
        files = [each.store for each in open_stores if isinstance(each.store, MarkdownFileStore)]
        folders = dict.fromkeys(folder for store in files for folder in folders_of(store, places))
        self._given = {
            (agent, folder): _lines_given(files_of(agent, Places.around(folder)))
            for agent in likely_agents(places)
            for folder in folders
        }
        self._readers = Readers(places)
        for each in open_stores if is_move else ():
            self._readers.of(each.store)

    def remarks(self, drafts: Sequence[Draft]) -> Iterator[str]:
        written = [draft for draft in drafts if draft.image != draft.original]
        told: set[str] = set()
        if written:
            yield from self._no_longer_loaded(told)
            yield from self._pushed_out([draft for draft in written if draft.store.identity not in told])
            yield from self._moved_away(written) if self._is_move else ()

    def _no_longer_loaded(self, told: set[str]) -> Iterator[str]:
        """An import is gone, a new file hides another, or the files before it have used up a budget."""
        losers: dict[str, dict[str, None]] = {}
        for (agent, folder), before in self._given.items():
            start = files_of(agent, Places.around(folder))
            given = set[str]().union(*_lines_given(start).values())
            lost = {
                path: kept
                for path, lines in before.items()
                if lines - given and (kept := (lines - given) & _lines(start.text(path) or ""))
            }
            if lost:
                told.update(map(os.path.realpath, lost))
                why = start.left_out.get(os.path.realpath(next(iter(lost))), "nothing loads it now")
                count = counted(sum(map(len, lost.values())), "line")
                what = f"{count} of {first_few([path.name for path in lost])}: {why}"
                losers.setdefault(what, {})[name_of(agent)] = None
        for what, names in losers.items():
            yield f"{' and '.join(names)} will no longer get {what}"

    def _pushed_out(self, drafts: Sequence[Draft]) -> Iterator[str]:
        for draft in drafts:
            cut, before = _cut(draft.snapshot), self._snapshots.get(draft.store.identity)
            if not (cut and before):
                continue
            whole = {entry.text for entry in before.entries} - {entry.text for entry in _cut(before)}
            if lost := [entry for entry in cut if entry.text in whole]:
                count, names = counted(len(lost), "entry", "entries"), first_few([each.id for each in lost])
                yield f"{draft.store.owner} will no longer get {count} ({names}): {cut[lost[0]]}"

    def _moved_away(self, drafts: Sequence[Draft]) -> Iterator[str]:
        sources = [draft.store for draft in drafts if any(not after for _, after in draft.changes)]
        targets = [draft.store for draft in drafts if any(not before for before, _ in draft.changes)]
        for source, target in product(sources, targets):
            who = who_would_lose(source, target, self._places, self._readers)
            if target not in sources and (who := who or who_else_had_it(source, target, self._places)):
                yield f"{who} will no longer get it from {source.label}: it is now in {target.label}"


def _cut(snapshot: Snapshot) -> dict[Entry, str]:
    return {entry: each.why for entry in snapshot.entries for each in entry.advice if each.kind == "cut"}


def _lines_given(start: Start) -> dict[Path, set[str]]:
    texts = {path: start.text(path) or "" for path in {part.path for part in start.parts}}
    pieces: dict[Path, list[str]] = {}
    for part in start.parts:
        pieces.setdefault(part.path, []).extend(texts[part.path][a:b] for a, b in part.spans)
    return {path: _lines("".join(each)) for path, each in pieces.items()}


def _lines(text: str) -> set[str]:
    """Return the lines that say something: not headings, fences or rules."""
    lines = map(str.strip, text.splitlines())
    return {line for line in lines if not line.startswith(("#", "```")) and any(map(str.isalnum, line))}
