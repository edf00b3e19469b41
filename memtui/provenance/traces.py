"""What the transcripts say of the open stores, as a value. Asking it reads no file."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

from memtui.model import Advice

if TYPE_CHECKING:
    from memtui.ledger.tracked import TrackedEntry
    from memtui.provenance.history import FileHistory
    from memtui.provenance.write import Origin

OUTSIDE_SOURCE = "outside-source"
NEVER_READ = "never-read"


class TracedPart(NamedTuple):
    """Lines of an entry that have one origin. The ends count code points."""

    start: int
    end: int
    origin: Origin | None


class LaterRuns(NamedTuple):
    """How many runs met an entry after it was written. Deleted transcripts may have held more."""

    told: int = 0
    """Were given its text, or an index line that points at it."""
    read: int = 0


class EntryTrace(NamedTuple):
    parts: Sequence[TracedPart] = ()
    later: LaterRuns = LaterRuns()
    advice: tuple[Advice, ...] = ()


@dataclass(frozen=True)
class Traces:
    files: Mapping[str, FileHistory] = field(default_factory=dict)
    """By path, as the stores spell it. A file that no run wrote is absent."""
    entries: Mapping[tuple[str, str, str], EntryTrace] = field(default_factory=dict)
    """By store, key and fingerprint."""

    def of(self, tracked: TrackedEntry) -> EntryTrace:
        return self.entries.get((tracked.store, tracked.key, tracked.entry.fingerprint), _UNTRACED)

    def advice(self, tracked: TrackedEntry, kind: str) -> tuple[Advice, ...]:
        return tuple(each for each in self.of(tracked).advice if each.kind == kind) if self.entries else ()


_UNTRACED = EntryTrace()


def parts_of(text: str, origins: Sequence[Origin | None]) -> list[TracedPart]:
    """Join the lines of `text` into parts that cover it. A blank line goes with the part before it."""
    parts: list[TracedPart] = []
    for (start, line), origin in zip(_lines_with_starts(text), origins, strict=True):
        if line.strip() and (not parts or parts[-1].origin != origin):
            if parts:
                parts[-1] = parts[-1]._replace(end=start)
            parts.append(TracedPart(start if parts else 0, len(text), origin))
    return parts or [TracedPart(0, len(text), None)]


def _lines_with_starts(text: str) -> Iterator[tuple[int, str]]:
    start = 0
    for line in text.split("\n"):
        yield start, line
        start += len(line) + 1
