"""agent-memory's types, dates and file header."""

from __future__ import annotations

from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Any

Record = dict[str, Any]
"""One item of `entries`, as JSON has it."""

NEWEST_FORMAT = 3
TYPES = ("fact", "project", "decision", "issue", "state", "handoff", "worklog")
HALF_LIVES = {"state": 7.0, "handoff": 7.0, "worklog": 21.0}
HISTORY_LIMIT = 20
DUPLICATE_COSINE = 0.97

HASHING, HASHING_DIM = "HashingEmbedder", 512
MODEL, MODEL_DIM, MODEL_NAME = "SentenceTransformerEmbedder", 384, "all-MiniLM-L6-v2"
_WIDEST_HASHING = 2048

HEADER_KEYS = ("format", "embedder", "embedding_config", "dim")
NEW_HEADER = {"format": 2, "embedder": MODEL, "dim": MODEL_DIM}


def revision_defaults() -> Record:
    """The keys that format 3 adds to an entry, as they are until it is first revised."""
    return {
        "updated_at": None,
        "updated_by": "",
        "revision": 1,
        "status": "active",
        "superseded_by": None,
        "source": {},
        "history": [],
    }


class StoreHeader:
    """The top-level keys that say how to read the entries."""

    def __init__(self, members: Mapping[str, Any]):
        self.members = {key: members[key] for key in HEADER_KEYS if key in members}
        self.version: int = members.get("format", 1)
        self.embedder = str(members.get("embedder") or "")
        dim, config = members.get("dim"), members.get("embedding_config")
        self.dim: int = dim if type(dim) is int and dim > 0 else 0
        config = config if isinstance(config, dict) else {}
        name, _, model = self.embedder.partition(":")
        model = str(config.get("model") or model or MODEL_NAME).removeprefix("sentence-transformers/")
        self.is_minilm = (name, model, self.dim) == (MODEL, MODEL_NAME, MODEL_DIM)
        self.is_hashing = (
            name == HASHING and 0 < self.dim <= _WIDEST_HASHING and config.get("features_version", 1) == 1
        )
        self.has_revisions = self.version >= 3


def timestamp(now: float) -> str:
    return datetime.fromtimestamp(now, UTC).isoformat(timespec="seconds")


def seconds(date: Any) -> float | None:
    """A stored date as Unix time, or None if it cannot be read. No zone means UTC."""
    try:
        moment = datetime.fromisoformat(date)
        return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()
    except (TypeError, ValueError, OverflowError):
        return None


def last_touched(record: Record, header: StoreHeader) -> Any:
    """The stored date that an entry's age runs from."""
    return (header.has_revisions and record.get("updated_at")) or record.get("created_at")


def is_memory(record: Any) -> bool:
    """Whether a record has the id, text and type that it needs to be served."""
    return type(record) is dict and (
        type(record.get("id")) is type(record.get("text")) is type(record.get("type")) is str
    )


def is_superseded(record: Record, header: StoreHeader) -> bool:
    return header.has_revisions and record.get("status") == "superseded"
