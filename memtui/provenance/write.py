"""A run's write to a file, as memtui keeps it: hashes of the lines, and a short, masked background."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from hashlib import blake2b
from typing import NamedTuple

from memtui.agents.transcripts.events import Run, Source

HASH_BYTES = 8
_STAMP = re.compile(r" *(?:node_type|originSessionId|modified): \S+\s*")


def line_hash(line: str) -> bytes:
    """White space at either end does not count. Every other character does."""
    return blake2b(line.strip().encode("utf-8", "surrogatepass"), digest_size=HASH_BYTES).digest()


def is_stamp(line: str) -> bool:
    """Whether Claude Code put this line in a note's front matter by itself. No run is its author."""
    return bool(_STAMP.fullmatch(line))


def seconds_of(stamp: str) -> float | None:
    try:
        moment = datetime.fromisoformat(stamp)
        return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()
    except (ValueError, OverflowError):
        return None


@dataclass(frozen=True)
class Background:
    """What led to a write."""

    prompt: str | None = None
    read_before: Sequence[Source] = ()
    outside: Mapping[bytes, Source] = field(default_factory=dict)
    """By hash, the lines whose words came from something that the run read, and not from the person."""
    repeated: frozenset[bytes] = frozenset()
    """The lines that the run had already seen in the file."""


@dataclass(frozen=True, eq=False)
class Write:
    number: int
    path: str
    """With links resolved."""
    run: Run
    call: str
    tool: str
    stamp: str
    """The time as the transcript gives it."""
    time: float
    added: Sequence[bytes]
    removed: Sequence[bytes]
    replaces_all: bool
    is_certain: bool
    transcript: str
    end: int
    """The byte of the transcript at which its record ends."""
    background: Background = field(default_factory=Background)


class Origin(NamedTuple):
    """Where one line came from."""

    write: Write
    outside: Source | None = None
