"""Matches the entries of one store to the writes, reads and loadings of its files."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from fnmatch import fnmatchcase
from functools import cache
from pathlib import Path
from typing import NamedTuple

from memtui.agents.transcripts.events import Source
from memtui.disk.files import decode
from memtui.errors import Unreadable
from memtui.ledger.tracked import TrackedEntry
from memtui.model import Advice, Entry
from memtui.provenance.history import FileHistory
from memtui.provenance.indexer import link_hash
from memtui.provenance.run_index import Sighting, ToldText
from memtui.provenance.traces import NEVER_READ, OUTSIDE_SOURCE, EntryTrace, LaterRuns, TracedPart, parts_of
from memtui.provenance.write import Origin, line_hash
from memtui.stores.entry_files import is_note
from memtui.workspace.open_store import OpenStore

SOURCE_NAMES = {
    "web": "a web page",
    "mcp": "an MCP result",
    "file": "a file",
    "command": "a command's output",
}
RUNS_TO_CALL_IT_UNREAD = 20
_CLOCK_SLACK = 0.001


class MemoryFiles:
    """Tells which real paths belong to the open stores, and how the stores spell them."""

    def __init__(self, open_stores: Iterable[OpenStore]) -> None:
        self._roots: dict[str, str] = {}
        self.real: dict[str, str] = {}
        for open_store in open_stores:
            self._roots[open_store.identity] = str(open_store.store.path)
            paths = (part for part in open_store.snapshot.image if part.endswith((".md", ".mdc")))
            self.real |= {path: os.path.realpath(path) for path in paths}
        self._spelt = {real: path for path, real in self.real.items()}

    def __contains__(self, real: str) -> bool:
        return bool(self.spelt(real))

    def spelt(self, real: str) -> str:
        """Return the path under which a store has this file, or had it. Nothing if none does."""
        if real in self._spelt:
            return self._spelt[real]
        above = real
        while above and above not in self._roots:
            above = above.rpartition("/")[0]
        return above and self._roots[above] + real.removeprefix(above)


def file_of(open_store: OpenStore, entry: Entry) -> str:
    """Return the file that holds the entry. One from the ledger may know only its name."""
    root = str(open_store.store.path)
    name = entry.where.partition(":")[0]
    return entry.file or (f"{root}/{name}" if name.endswith(".md") and not root.endswith(".md") else root)


class _Line(NamedTuple):
    text: str
    origin: Origin | None


class StoreTracer:
    def __init__(
        self,
        open_store: OpenStore,
        files: MemoryFiles,
        histories: Mapping[str, FileHistory],
        told: Sequence[ToldText],
        reads: Sequence[Sighting],
    ) -> None:
        self._open_store, self._files, self._histories = open_store, files, histories
        own = {files.real[path] for path in open_store.snapshot.image if path in files.real}
        self._told = [text for text in told if text.path in own]
        self._reads: dict[str, list[Sighting]] = {}
        for read in reads:
            name = str(read.what)
            for path in (p for p in own if fnmatchcase(p, name)) if "*" in name else own & {name}:
                self._reads.setdefault(path, []).append(read)
        self._file_lines = cache(self._lines_in)

    def traces(self) -> Iterator[tuple[TrackedEntry, EntryTrace]]:
        for tracked in self._open_store.by_key.values():
            path = file_of(self._open_store, tracked.entry)
            if path.endswith((".md", ".mdc")) and (path in self._histories or self._told or self._reads):
                lines = self._lines_of(tracked, path)
                parts = parts_of(tracked.entry.text, [line.origin for line in lines])
                later = self._later_runs(lines, self._files.real.get(path, path))
                advice = () if tracked.state == "removed" else self._advice(tracked, path, parts, later)
                yield tracked, EntryTrace(parts, later, tuple(advice))

    def _lines_in(self, path: str) -> list[_Line]:
        try:
            text = decode(Path(path), self._open_store.snapshot.image.get(path, b"")).text
        except Unreadable:
            return []
        return self._traced(text.replace("\r\n", "\n").split("\n"), self._histories.get(path, FileHistory()))

    def _traced(self, texts: Sequence[str], history: FileHistory) -> list[_Line]:
        return [_Line(*line) for line in zip(texts, history.origins(texts), strict=True)]

    def _lines_of(self, tracked: TrackedEntry, path: str) -> Sequence[_Line]:
        """Return the entry's lines as its file has them, where they may start with a bullet."""
        texts, history = tracked.entry.text.split("\n"), self._histories.get(path, FileHistory())
        if tracked.state == "removed":
            texts = history.as_written(texts)
            times = [remover.time for text in texts if (remover := history.remover(text))]
            return self._traced(texts, history.until(max(times) - _CLOCK_SLACK) if times else history)
        start = max(tracked.entry.line - 1, 0)
        there = self._file_lines(path)[start : start + len(texts)] if tracked.entry.line else []
        is_there = len(there) == len(texts) and all(
            text.strip() in line.text for text, line in zip(texts, there, strict=True)
        )
        return there if is_there else self._traced(texts, history)

    def _later_runs(self, lines: Sequence[_Line], real: str) -> LaterRuns:
        writes = [line.origin.write for line in lines if line.origin]
        first = min(writes, key=lambda write: write.time, default=None)

        def later(runs: Iterable[tuple[str, float]]) -> int:
            return len(
                {run for run, time in runs if not first or (time > first.time and run != first.run.id)}
            )

        longest, link = line_hash(max((line.text for line in lines), key=len)), link_hash(real)
        told = (text for text in self._told if (longest if text.path == real else link) in text.lines)
        return LaterRuns(
            later(run for text in told for run in text.runs.items()),
            later((read.run, read.time) for read in self._reads.get(real, ())),
        )

    def _advice(
        self, tracked: TrackedEntry, path: str, parts: Sequence[TracedPart], later: LaterRuns
    ) -> Iterator[Advice]:
        entry = tracked.entry
        for part in parts:
            if part.origin and part.origin.outside:
                end = part.start + len(entry.text[part.start : part.end].rstrip())
                yield Advice(OUTSIDE_SOURCE, _why_outside(part.origin.outside), part.start, end)
        real = self._files.real.get(path, path)
        is_on_demand = is_note(path, entry) and all(text.path != real for text in self._told)
        # Where no note at all is on record as read, the agent may get them in a way that is not recorded.
        is_passed_over = self._reads and real not in self._reads and later.told >= RUNS_TO_CALL_IT_UNREAD
        if is_on_demand and is_passed_over and tracked.state == "reviewed":
            yield Advice(NEVER_READ, f"{later.told:,} runs were given its index line, and none opened it")


def _why_outside(source: Source) -> str:
    return f"these words came from {SOURCE_NAMES[source.kind]}, and not from your prompts: {source.what}"
