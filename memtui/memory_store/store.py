"""`MemoryStore`, with the method names and arguments of agent-memory's class."""

from __future__ import annotations

import json
import os
import sys
import threading
import time
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from memtui.disk import limits
from memtui.errors import Refused, Unreadable
from memtui.formats.agent_memory import default_path, global_path
from memtui.formats.agent_memory.rank import Budget
from memtui.formats.agent_memory.schema import DUPLICATE_COSINE, TYPES, is_memory
from memtui.memory_store.contents import Contents, write_copy
from memtui.memory_store.embedders import Embedder, Embedders
from memtui.memory_store.entries import MemoryEntry, RecallHit, count_tokens, entry_of
from memtui.stores import jsondoc
from memtui.stores.places import Places


class MemoryStore:
    """Memories in an agent-memory `store.json`, or with no path in this process alone.

    Every call first picks up what other processes wrote. Threads may share one.
    """

    def __init__(self, path: str | os.PathLike[str] | None = None, embedder: Embedder | None = None):
        self._contents = Contents(_absolute(path) if path else None, Embedders(embedder))
        self._mutex = threading.RLock()
        self._contents.refresh()

    @staticmethod
    def default_path(start: str | os.PathLike[str] = ".") -> Path:
        """The file that agent-memory uses when it runs in the folder `start`."""
        places = Places.around(Path(start))
        path, elsewhere = default_path(places), global_path(places)
        if not path.exists() and not places.from_environment("AGENT_MEMORY_PATH"):
            with suppress(Unreadable):
                if count := len(MemoryStore(elsewhere).all()):
                    held = "1 memory" if count == 1 else f"{count} memories"
                    print(f"This project has no memories yet; {elsewhere} holds {held}.", file=sys.stderr)
        return path

    @property
    def path(self) -> Path | None:
        return self._contents.path

    @property
    def embedder(self) -> Embedder:
        with self._reading() as contents:
            return contents.choice.embedder

    def write(
        self,
        text: str,
        type: str = "fact",
        metadata: dict[str, Any] | None = None,
        id: str | None = None,
        dedup_threshold: float = DUPLICATE_COSINE,
        agent: str = "",
    ) -> MemoryEntry:
        """Save a memory. Returns the new entry, or the existing one that it duplicates."""
        return self.write_with_status(text, type, metadata, id, dedup_threshold, agent)[0]

    def write_with_status(
        self,
        text: str,
        type: str = "fact",
        metadata: dict[str, Any] | None = None,
        id: str | None = None,
        dedup_threshold: float = DUPLICATE_COSINE,
        agent: str = "",
    ) -> tuple[MemoryEntry, bool]:
        """Like `write`, but also returns whether the memory was stored."""
        _check_arguments(type, text=text, id=id or "", agent=agent)
        values = {"type": type, "text": text, "metadata": _plain_json(metadata or {}), "agent": agent}
        with self._reading() as contents, contents.writing(text) as (choice, vector):
            if (twin := contents.duplicate(text, choice, vector, dedup_threshold)) is not None:
                return self._entry(twin), False
            changes = contents.changes(choice)
            if id and id in changes.ids:
                raise ValueError(f"the id {id!r} is taken")
            with _as_value_error():
                changes.append(values, choice.stored(vector) if choice else None, id)
            contents.commit(changes)
            return self._entry(-1), True

    def update(self, entry_id: str, text: str | None = None, type: str | None = None) -> MemoryEntry | None:
        """Change an entry and return it, or return None if there is no such id."""
        values = {key: value for key, value in (("text", text), ("type", type)) if value is not None}
        _check_arguments(values.get("type", TYPES[0]), text=values.get("text", ""))
        with self._reading():
            if self._row_of(entry_id) is None:
                return None
        with self._reading() as contents, contents.writing(text) as (choice, vector):
            if (row := self._row_of(entry_id)) is None:
                return None
            changes = contents.changes(choice)
            with _as_value_error():
                changes.update(row, values, choice.stored(vector) if choice else None)
            contents.commit(changes)
            return self._entry(row)

    def forget(self, entry_id: str) -> bool:
        """Delete an entry. Returns whether it existed."""
        with self._reading() as contents:
            if self._row_of(entry_id) is None:
                return False
            with contents.locked():
                if (row := self._row_of(entry_id)) is not None:
                    changes = contents.changes()
                    changes.removed.add(row)
                    contents.commit(changes)
            return row is not None

    def recall(
        self,
        query: str,
        k: int = 5,
        type_filter: str | None = None,
        budget_tokens: int | None = None,
        exclude_ids: Collection[str] | None = None,
        min_score: float = 0.0,
        decay: bool = True,
    ) -> list[RecallHit]:
        """Return the best matches first. Their texts together never cost more than `budget_tokens`."""
        with self._reading() as contents:
            index, records = contents.index, contents.document.records
            if not records:
                return []
            choice = contents.choice
            cosines = contents.all_vectors(choice).cosines(choice.embed([query])[0])
            scores = index.score(cosines, time.time(), decay)
            wanted = index.live & (scores.scores >= min_score)
            if type_filter:
                wanted &= index.of_type(type_filter)
            rows = (
                row
                for row in scores.best_first_lazily(wanted)
                if not exclude_ids or records[row]["id"] not in exclude_ids
            )
            budget = Budget(budget_tokens, len if budget_tokens is None else count_tokens)
            chosen = budget.fill(rows, k, lambda row: records[row]["text"])
            return [RecallHit(self._entry(row), float(scores.scores[row])) for row in chosen]

    def boot(
        self,
        task: str,
        k: int = 5,
        budget_tokens: int | None = 300,
        min_score: float = 0.0,
        decay: bool = True,
    ) -> tuple[MemoryEntry | None, list[RecallHit]]:
        """The last handoff, if it fits, and the hits for `task` within what is left of the budget."""
        handoff = self.latest("handoff")
        excluded = [handoff.id] if handoff else []
        if handoff and budget_tokens is not None:
            if handoff.tokens <= budget_tokens:
                budget_tokens -= handoff.tokens
            else:
                handoff = None
        return handoff, self.recall(task, k, None, budget_tokens, excluded, min_score, decay)

    def latest(self, type: str) -> MemoryEntry | None:
        with self._reading() as contents:
            row = contents.index.latest(type)
            return None if row is None else self._entry(row)

    def all(self) -> list[MemoryEntry]:
        with self._reading() as contents:
            document = contents.document
            return [entry_of(record, document.header) for record in document.records if is_memory(record)]

    def stats(self) -> dict[str, Any]:
        """Return the store's statistics. `embedder` is the header's, or the one that the next write sets."""
        with self._reading() as contents:
            entries, (name, dim) = self.all(), contents.named_embedder()
        return {
            "count": len(entries),
            "by_type": dict(Counter(entry.type for entry in entries)),
            "total_tokens": sum(entry.tokens for entry in entries),
            "embedding_dim": dim,
            "embedder": name,
        }

    def save(self, path: str | os.PathLike[str] | None = None) -> None:
        """Write the store, or a copy of it at `path`. Every change is saved as it is made."""
        target = _absolute(path) if path else self.path
        if target is None:
            raise ValueError("this store has no file: pass a path")
        with self._reading() as contents:
            if target != self.path:
                write_copy(target, contents.as_saved())
                return
            with contents.writing(None) as (choice, _):
                contents.commit(contents.changes(choice))

    def load(self, path: str | os.PathLike[str] | None = None) -> None:
        """Read the file again, or hold another file's entries in place of this store's."""
        source = _absolute(path) if path else self.path
        if source is None:
            raise ValueError("this store has no file: pass a path")
        with self._mutex:
            self._contents.load(source)

    @contextmanager
    def _reading(self) -> Iterator[Contents]:
        with self._mutex:
            self._contents.refresh()
            yield self._contents

    def _row_of(self, entry_id: str) -> int | None:
        records = enumerate(self._contents.document.records)
        return next((row for row, record in records if is_memory(record) and record["id"] == entry_id), None)

    def _entry(self, row: int) -> MemoryEntry:
        return entry_of(self._contents.document.records[row], self._contents.document.header)


def _absolute(path: str | os.PathLike[str]) -> Path:
    return Path(path).expanduser().absolute()


def _check_arguments(kind: str, **texts: object) -> None:
    if kind not in TYPES:
        raise ValueError(f"unknown type {kind!r}; choose from {', '.join(TYPES)}")
    for name, value in texts.items():
        if not isinstance(value, str):
            raise TypeError(f"{name} must be a string, not {type(value).__name__}")
        if len(value) > limits.ENTRY_CHARS:
            raise ValueError(f"{name} is over the limit of {limits.ENTRY_CHARS:,} characters")


def _plain_json(metadata: object) -> Any:
    if not isinstance(metadata, dict):
        raise TypeError(f"metadata must be a dict, not {type(metadata).__name__}")
    plain = json.loads(json.dumps(metadata, allow_nan=False))
    # Checked at the depth that it will have in a history.
    jsondoc.check_nesting("metadata", {"history": [{"metadata": plain}]})
    return plain


@contextmanager
def _as_value_error() -> Iterator[None]:
    try:
        yield
    except Refused as error:
        raise ValueError(str(error)) from None
