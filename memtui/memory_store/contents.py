"""What a `MemoryStore` holds, kept in step with its file."""

from __future__ import annotations

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path

from memtui.disk import limits
from memtui.disk.files import read_file
from memtui.disk.write import write_parts
from memtui.errors import Refused
from memtui.formats.agent_memory.changes import Changes
from memtui.formats.agent_memory.document import StoreFile
from memtui.formats.agent_memory.locks import both_locks
from memtui.formats.agent_memory.rank import RecallIndex
from memtui.formats.agent_memory.schema import NEWEST_FORMAT
from memtui.formats.agent_memory.vectors import Matrix, StoredVectors
from memtui.memory_store.embedders import ChosenEmbedder, Embedders

_NO_FILE = Path("(in memory)")
_EMBEDDING_ROUNDS = 3


class Contents:
    def __init__(self, path: Path | None, embedders: Embedders):
        self.path = path
        self._name = path or _NO_FILE
        self._embedders = embedders
        self._on_disk: bytes | None = None
        self._stamp: object = None
        self._vectors: StoredVectors | None = None
        self._hold(None)

    def _hold(self, document: StoreFile | None) -> None:
        self._is_new = document is None
        self.document = document or StoreFile.empty(self._name)
        self._index: RecallIndex | None = None

    def refresh(self, distrust_dates: bool = False) -> None:
        """Pick up outside changes. A malformed file raises, now and at every call until it is mended."""
        if self.path is None:
            return
        stamp = _stamp_of(self.path)
        if stamp != self._stamp or distrust_dates:
            data = read_file(self.path, limits.JSON_BYTES)
            if data != self._on_disk:
                self._hold(None if data is None else StoreFile.read(self.path, data, self.document))
                self._on_disk = data
            self._stamp = stamp

    def load(self, path: Path) -> None:
        data = read_file(path, limits.JSON_BYTES)
        if data is None and path != self.path:
            raise FileNotFoundError(f"{path}: there is no such store")
        document = None if data is None else StoreFile.read(path, data)
        self.refresh(distrust_dates=True)
        self._hold(document)

    @property
    def index(self) -> RecallIndex:
        self._index = self._index or RecallIndex(self.document)
        return self._index

    @property
    def choice(self) -> ChosenEmbedder:
        """Return the embedder for this store. This may load the model."""
        return (
            self._embedders.for_new_store()
            if self._is_new
            else self._embedders.for_header(self.document.header)
        )

    def vectors(self, choice: ChosenEmbedder) -> StoredVectors:
        """Return the vectors that are stored or already computed, embedding nothing."""
        vectors = self._vectors
        if vectors is None or vectors.records is not self.document.records or vectors.space != choice.space:
            vectors = self._vectors = StoredVectors(self.document, choice.space, vectors)
        return vectors

    def all_vectors(self, choice: ChosenEmbedder) -> StoredVectors:
        vectors = self.vectors(choice)
        vectors.fill(choice.embed)
        return vectors

    @contextmanager
    def locked(self) -> Iterator[bool]:
        """Take both of the owner's locks and read the file again. Yields whether the header is unchanged."""
        before = self._is_new, self.document.header.members
        with both_locks(self.path) if self.path else nullcontext():
            self.refresh(distrust_dates=True)
            yield before == (self._is_new, self.document.header.members)

    @contextmanager
    def writing(self, text: str | None) -> Iterator[tuple[ChosenEmbedder | None, Matrix | None]]:
        """Embed, then lock. If entries that need embedding arrived meanwhile, unlock and try again.

        If other writers keep adding entries, the last try goes ahead anyway: missing vectors are left for
        the owner to compute, and the embedder is None if it was chosen for a header that has since changed.
        """
        for rounds_left in reversed(range(_EMBEDDING_ROUNDS)):
            choice = self.choice
            self.all_vectors(choice)
            vector = None if text is None else choice.embed([text])[0]
            with self.locked() as same_header:
                if not rounds_left or (same_header and not self.vectors(choice).missing()):
                    yield (choice, vector) if same_header else (None, None)
                    return

    def duplicate(
        self, text: str, choice: ChosenEmbedder | None, vector: Matrix | None, threshold: float
    ) -> int | None:
        """Return the row that duplicates `text`. Without usable vectors, only equal text counts."""
        live, records = self.index.live, self.document.records
        if choice and vector is not None:
            vectors = self.vectors(choice)
            row = vectors.nearest(vector, threshold, live)
            if row is not None or ((choice.matches or choice.takes_over) and not vectors.missing()):
                return row
        equal = (row for row, record in enumerate(records) if live[row] and record["text"] == text)
        return next(equal, None) if threshold <= 1 else None

    def named_embedder(self) -> tuple[str, int]:
        header = self.document.header
        if self._is_new or self._embedders.given is not None:
            return self.choice.name, self.choice.embedder.dim
        return header.embedder, header.dim

    def as_saved(self) -> bytes:
        choice = self.choice
        if choice.takes_over:
            self.all_vectors(choice)
        return self.changes(choice).data()

    def changes(self, choice: ChosenEmbedder | None = None) -> Changes:
        """Start changes to the file, in the form it will be written. With no `choice` the vectors stay."""
        document, version = self.document, self.document.header.version
        _refuse_newer(self._name, document)
        if choice and self._is_new:
            document = StoreFile.empty(self._name, choice.header(version))
        elif choice and choice.takes_over:
            vectors = self.vectors(choice)
            rows = {row: choice.stored(vectors.at(row)) for row in range(len(document.records))}
            document = document.with_header(self._name, choice.header(max(version, 2)), rows)
        return Changes(document.writable(self._name), time.time())

    def commit(self, changes: Changes) -> None:
        data = changes.data()
        if len(data) > limits.JSON_BYTES:
            raise Refused(f"{self._name}: would pass the limit of {limits.JSON_BYTES // limits.MIB} MiB")
        document = StoreFile.read(self._name, data, changes.document)
        if self.path and data != self._on_disk:
            write_parts({str(self.path): (self._on_disk, data)})
            self._on_disk, self._stamp = data, _stamp_of(self.path)
        self._hold(document)


def write_copy(path: Path, data: bytes) -> None:
    """Overwrite the store at `path` with `data`, unless it is malformed or of a newer format."""
    with both_locks(path):
        before = read_file(path, limits.JSON_BYTES)
        if before is not None:
            _refuse_newer(path, StoreFile.read(path, before))
        write_parts({str(path): (before, data)})


def _refuse_newer(path: Path, document: StoreFile) -> None:
    if document.header.version > NEWEST_FORMAT:
        raise Refused(
            f"{path} is read-only: format {document.header.version} is newer than this memtui knows"
        )


def _stamp_of(path: Path) -> object:
    try:
        status = os.stat(path)
    except OSError as error:
        return error.errno
    return status.st_mtime_ns, status.st_ctime_ns, status.st_size, status.st_ino
