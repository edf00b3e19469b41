"""Keeps the run index up to date, and works out the traces of the open stores."""

from __future__ import annotations

import sqlite3
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from itertools import groupby

from memtui.agents.transcripts.registry import READERS
from memtui.errors import MemtuiError
from memtui.provenance.history import FileHistory
from memtui.provenance.indexer import Indexer
from memtui.provenance.run_index import FILE_NAME, RunIndex
from memtui.provenance.store_trace import MemoryFiles, StoreTracer
from memtui.provenance.traces import Traces
from memtui.provenance.write import line_hash
from memtui.workspace.open_store import OpenStore
from memtui.workspace.workspace import Workspace


class Tracer:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self.traces = Traces()
        self._made_from: object = None

    @cached_property
    def _index(self) -> RunIndex:
        ledger = self._workspace.ledger
        return RunIndex(None if ledger.in_memory else ledger.path.parent)

    @property
    def _is_kept(self) -> bool:
        return self._workspace.ledger.path.with_name(FILE_NAME).exists()

    def close(self) -> None:
        if "_index" in vars(self):
            self._index.close()

    def steps(self, open_stores: Sequence[OpenStore]) -> Iterator[float]:
        """Read what is new in the transcripts, yielding the share done. Then `traces` is up to date."""
        places = self._workspace.places
        if not (self._is_kept or any(any(reader.transcripts(places)) for reader in READERS.values())):
            return
        files = MemoryFiles(open_stores)
        with self._reporting_errors():
            try:
                yield from self._update(open_stores, files)
            except (sqlite3.OperationalError, sqlite3.ProgrammingError):
                raise
            except sqlite3.DatabaseError:
                self._index.start_again()
                yield from self._update(open_stores, files)

    def _update(self, open_stores: Sequence[OpenStore], files: MemoryFiles) -> Iterator[float]:
        index = self._index
        yield from Indexer(index, self._workspace.places, files.__contains__).steps()
        if (made_from := (index.version(), list(open_stores))) == self._made_from:
            return
        histories = {
            files.spelt(path): FileHistory(list(writes))
            for path, writes in groupby(index.writes(files.__contains__), key=lambda write: write.path)
        }
        told = list(index.told_texts(files.__contains__))
        reads = [read for read in index.reads() if str(read.what) in files or "*" in str(read.what)]
        entries = {
            (tracked.store, tracked.key, tracked.entry.fingerprint): trace
            for open_store in open_stores
            for tracked, trace in StoreTracer(open_store, files, histories, told, reads).traces()
        }
        self.traces, self._made_from = Traces(histories, entries), made_from

    def erase(self, replaced: Callable[[str], str], lines: Iterable[str], with_prompts: bool) -> None:
        """Take secrets out of the kept prompts and sources. The lines' hashes go too: one can be guessed."""
        if self._is_kept:
            with self._reporting_errors():
                self._index.erase(replaced, set(map(line_hash, lines)), with_prompts)
            self.traces = Traces()

    @contextmanager
    def _reporting_errors(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            raise MemtuiError(f"{self._index.path}: cannot be used ({error})") from error
