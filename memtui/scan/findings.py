"""What the scan has found so far. Each scan step makes a new one, so that other threads may read it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from memtui.model import Advice, Finding
from memtui.provenance.traces import Traces

Spans = tuple[tuple[int, int], ...]


class TextKey(NamedTuple):
    """A text in its place. Unlike a fingerprint, it lasts through a pin or a new type."""

    store: str
    text: str
    context: tuple[str, ...]


class ConflictSide(NamedTuple):
    places: tuple[TextKey, ...]
    """All that hold the text."""
    sentence: tuple[int, int]
    spans: Spans
    """The words at odds."""


class Conflict(NamedTuple):
    """Two sentences that cannot both hold."""

    why: str
    sides: tuple[ConflictSide, ConflictSide]


@dataclass(frozen=True)
class Findings:
    flags: Mapping[str, tuple[Finding, ...]] = field(default_factory=dict)
    """By fingerprint. One that is absent has not been scanned."""
    came_back: Mapping[tuple[str, str], Finding] = field(default_factory=dict)
    """By store and fingerprint."""
    stale: Mapping[tuple[str, str], tuple[Advice, ...]] = field(default_factory=dict)
    pair_advice: Mapping[tuple[str, str], tuple[Advice, ...]] = field(default_factory=dict)
    """By store and fingerprint: a lesson that other projects have too, an item that a mirror lacks."""
    duplicates: Sequence[Sequence[TextKey]] = ()
    overlaps: Sequence[tuple[TextKey, TextKey]] = ()
    repeats: Sequence[tuple[TextKey, TextKey]] = ()
    """A note, and the nearest item of the file that it repeats."""
    conflicts: Sequence[Conflict] = ()
    traces: Traces = field(default_factory=Traces)
    compared: bool = False
    """The search for duplicates and conflicts has run at least once."""


@dataclass
class ScanResults:
    """Holds the newest `Findings`, for the parts of the scan to replace."""

    findings: Findings = field(default_factory=Findings)
