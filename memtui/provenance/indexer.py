"""Reads what is new in the transcripts, and files each write, read and loading of a Markdown file."""

from __future__ import annotations

import os
import stat
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from functools import lru_cache
from hashlib import blake2b
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from memtui.agents.transcripts.events import Event, FileWrite, Told, ToolCall
from memtui.agents.transcripts.reader import TranscriptReader
from memtui.agents.transcripts.registry import READERS
from memtui.provenance.background import backgrounds_of
from memtui.provenance.line_filter import Search, lines_that_matter, search_for
from memtui.provenance.run_index import Bookmark, News, RunIndex, Sighting, ToldText
from memtui.provenance.transcript_file import Block, TranscriptFile
from memtui.provenance.write import Background, Write, is_stamp, line_hash, seconds_of
from memtui.stores.places import Places
from memtui.text.linked_paths import linked_paths

_SAVE_SECONDS = 1.0
_MOST_AWAITED = 16
"""Calls that never got a result are given up, oldest first."""


def link_hash(path: str) -> bytes:
    """Return what stands for a link to this file among the hashes of a text that a run was told."""
    return line_hash(f"\0{path}")


class _Unread(NamedTuple):
    changed: float
    path: str
    agent: str
    state: str
    size: int


class Indexer:
    """One pass over the transcripts."""

    def __init__(self, index: RunIndex, places: Places, is_memory: Callable[[str], bool]) -> None:
        self._index, self._places = index, places
        self._real = lru_cache(maxsize=4096)(_real_path)
        self._is_memory = is_memory
        self._news = News()
        self._texts_seen: set[bytes] = set()

    def steps(self) -> Iterator[float]:
        """Yield the share that is done. If the caller stops early, each finished transcript is kept."""
        states = self._index.states()
        known = set(states)
        unread = sorted(self._unread(states))
        self._index.forget_transcripts([path for path in states if not os.path.exists(path)])
        total, done, saved_at = sum(each.size for each in unread) or 1, 0, time.monotonic()
        search = search_for(sum(each.size for each in unread if each.path not in known))
        try:
            for each in unread:
                bookmark = self._index.bookmark(each.path) if each.path in known else None
                with suppress(OSError), closing(TranscriptFile(each.path)) as file:
                    for _ in self._read(each, file, bookmark, search):
                        yield min((done + file.read_to) / total, 1.0)
                done += each.size
                if time.monotonic() - saved_at > _SAVE_SECONDS:
                    self._save()
                    saved_at = time.monotonic()
        finally:
            self._save()
        yield from self._explain_earlier_writes()

    def _unread(self, states: dict[str, str]) -> Iterator[_Unread]:
        """Yield the transcripts that have changed. Those that exist are taken out of `states`."""
        for agent, reader in READERS.items():
            for path in reader.transcripts(self._places):
                with suppress(OSError):
                    status = os.stat(path)
                    state = f"{status.st_ino} {status.st_size} {status.st_mtime_ns}"
                    if states.pop(path, None) != state and stat.S_ISREG(status.st_mode):
                        yield _Unread(status.st_mtime, path, agent, state, status.st_size)

    def _save(self) -> None:
        news, self._news = self._news, News()
        if news.bookmarks:
            self._index.add(news)

    def _read(
        self, unread: _Unread, file: TranscriptFile, bookmark: Bookmark | None, search: Search
    ) -> Iterator[None]:
        if bookmark and not _has_only_grown(bookmark, unread, file):
            bookmark = None
        reader = READERS[unread.agent](Path(unread.path), bookmark.run if bookmark else None)
        starts: dict[str, int] = {}
        writes: list[Write] = []

        def take(line: Block) -> None:
            for event in reader.events(line.data):
                writes.extend(self._file(event, reader, line.end))
            for call in reader.awaited:
                starts.setdefault(call, line.start)
            while len(reader.awaited) > _MOST_AWAITED:
                del reader.awaited[next(iter(reader.awaited))]

        for start in bookmark.awaited if bookmark else ():
            take(Block(start, file.line_at(start)))
        for block in file.blocks(bookmark.read_to if bookmark else 0):
            for line in lines_that_matter(block, reader, search):
                take(line)
            yield
        read_to = file.read_to
        wanted = [write for write in writes if self._is_memory(write.path)]
        self._news.backgrounds |= self._backgrounds(wanted, file)
        self._news.writes += writes
        awaited = sorted({starts[call] for call in reader.awaited})
        self._news.bookmarks[unread.path] = Bookmark(
            unread.state, read_to, file.seal(read_to), reader.run, awaited
        )

    def _file(self, event: Event, reader: TranscriptReader, end: int) -> Iterator[Write]:
        """Note what a run was told or read, and yield what it wrote."""
        if not isinstance(event, Told | ToolCall) or not reader.run.id:
            return
        if (seconds := seconds_of(event.time)) is None:
            return
        if isinstance(event, Told):
            for path in filter(None, map(self._real, event.paths)):
                if len(event.paths) == 1 or self._exists(path):
                    self._news.told.append(
                        Sighting(self._told_text(path, event.text), reader.run.id, seconds)
                    )
            return
        run = reader.run._replace(id=event.copied_from or reader.run.id)
        self._news.reads += [Sighting(path, run.id, seconds) for path in map(self._real, event.reads) if path]
        for path, change in _by_file(event, self._real).items():
            added, removed = (
                Counter(line_hash(line) for line in lines if line.strip() and not is_stamp(line))
                for lines in (change.added, change.removed)
            )
            write = Write(
                0,
                path,
                run,
                event.id,
                event.tool,
                event.time,
                seconds,
                list((added - removed).elements()),
                list((removed - added).elements()),
                change.replaces_all,
                change.is_certain,
                str(reader.path),
                end,
            )
            if event.copied_from:
                self._news.copies.add(write)
            yield write

    def _exists(self, path: str) -> bool:
        return self._is_memory(path) or os.path.exists(path)

    def _told_text(self, path: str, text: str) -> bytes:
        key = blake2b(f"{path}\0{text}".encode("utf-8", "surrogatepass"), digest_size=8).digest()
        if key not in self._texts_seen:
            self._texts_seen.add(key)
            lines = text.split("\n")
            links = (link for line in lines if "](" in line for link in linked_paths(path, line))
            hashes = {*map(line_hash, lines), *map(link_hash, links)}
            self._news.texts[key] = ToldText(path, b"".join(hashes), {})
        return key

    def _backgrounds(self, writes: list[Write], file: TranscriptFile) -> dict[Write, Background]:
        return backgrounds_of(writes, file, self._real, self._is_memory) if writes else {}

    def _explain_earlier_writes(self) -> Iterator[float]:
        """Go back for the writes to stores that were not open when their transcripts were read."""
        writes = sorted(self._index.writes(self._is_memory, unexplained=True), key=lambda w: w.transcript)
        for transcript, group in groupby(writes, key=lambda write: write.transcript):
            with suppress(OSError), closing(TranscriptFile(transcript)) as file:
                self._index.set_backgrounds(self._backgrounds(list(group), file))
                yield 1.0


def _real_path(path: str) -> str:
    """Return a Markdown file's path with links resolved. Any other path gives nothing."""
    if os.path.isabs(path) and path.endswith((".md", ".mdc")):
        with suppress(ValueError, OSError):
            return os.path.realpath(path)
    return ""


def _by_file(call: ToolCall, real: Callable[[str], str]) -> dict[str, FileWrite]:
    """Join the writes that one command makes to one file."""
    found: dict[str, FileWrite] = {}
    for write in () if call.failed else call.writes:
        if (earlier := found.get(path := real(write.path))) and not write.replaces_all:
            write = earlier._replace(added=[*earlier.added, *write.added])
        found[path] = write
    found.pop("", None)
    return found


def _has_only_grown(bookmark: Bookmark, unread: _Unread, file: TranscriptFile) -> bool:
    is_same_file = bookmark.state.split()[0] == unread.state.split()[0]
    return is_same_file and unread.size >= bookmark.read_to and file.seal(bookmark.read_to) == bookmark.seal
