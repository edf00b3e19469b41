"""What the scan has found so far. Each scan step makes a new one, so that other threads may read it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from memtui.model import Advice, Finding
from memtui.provenance.traces import Traces

Spans = tuple[tuple[int, int], ...]


class Conflict(NamedTuple):
    """Two texts that contradict each other, and the words at which they do."""

    first: str
    second: str
    why: str
    first_spans: Spans
    second_spans: Spans


@dataclass(frozen=True)
class Findings:
    flags: Mapping[str, tuple[Finding, ...]] = field(default_factory=dict)
    """By fingerprint. One that is absent has not been scanned."""
    came_back: Mapping[tuple[str, str], Finding] = field(default_factory=dict)
    """By store and fingerprint."""
    stale: Mapping[tuple[str, str], tuple[Advice, ...]] = field(default_factory=dict)
    rewordings: Sequence[Sequence[str]] = ()
    """Groups of distinct texts that say the same."""
    conflicts: Sequence[Conflict] = ()
    traces: Traces = field(default_factory=Traces)
    compared: bool = False
    """The search for duplicates and conflicts has run at least once."""


@dataclass
class ScanResults:
    """Holds the newest `Findings`, for the parts of the scan to replace."""

    findings: Findings = field(default_factory=Findings)
