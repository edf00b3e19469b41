"""The values that `MemoryStore` hands out."""

from __future__ import annotations

from copy import deepcopy
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from memtui.embeddings.tokens import TokenCounter
from memtui.formats.agent_memory.schema import Record, StoreHeader, is_superseded


@cache
def _counter() -> TokenCounter:
    counter = TokenCounter()
    counter.load()
    return counter


def count_tokens(text: str) -> int:
    return _counter().count(text)


@dataclass
class MemoryEntry:
    """A copy of one memory: changing it does not change the store."""

    id: str
    type: str
    text: str
    metadata: dict[str, Any] = field(default_factory=dict)
    created_at: str = ""
    agent: str = ""
    superseded_by: str | None = None
    """In format 3, the id of the entry that is recalled in its place."""

    @property
    def tokens(self) -> int:
        return count_tokens(self.text)


@dataclass
class RecallHit:
    entry: MemoryEntry
    score: float


def entry_of(record: Record, header: StoreHeader) -> MemoryEntry:
    metadata = record.get("metadata")
    return MemoryEntry(
        record["id"],
        record["type"],
        record["text"],
        deepcopy(metadata) if metadata and isinstance(metadata, dict) else {},
        record.get("created_at") or "",
        record.get("agent") or "",
        record.get("superseded_by") if is_superseded(record, header) else None,
    )
