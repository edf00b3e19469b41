"""Ties a dismissal to the passage that the finding points at, so that it lasts through edits elsewhere.

A `dismissed` mark is keyed by a passage's hash and lists what was dismissed in it. One keyed by a
fingerprint lists kinds, and covers the whole entry. That is for findings with no passage, and is all that
0.1.0 wrote.
"""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Mapping
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from memtui.detectors.threats import THREAT_KINDS
from memtui.model import Advice, Entry, Finding, digest

_THREAT = "threat"
_OF_THE_WHOLE_ENTRY = frozenset({"came-back"})


class Stretch(NamedTuple):
    """A passage, or what stands between two, with the key of its mark."""

    start: int
    end: int
    key: str


def dismissal_of(finding: Finding | Advice, entry: Entry) -> dict[str, str]:
    """Return the word to list under each key, to dismiss the finding."""
    text = dict(entry.readable()).get(finding.field, "") if isinstance(finding, Finding) else entry.text
    has_passage = finding.end > finding.start and finding.kind not in _OF_THE_WHOLE_ENTRY
    keys = [each.key for each in stretches_under(text, finding.start, finding.end)] if has_passage else []
    if not keys:
        return {entry.fingerprint: finding.kind}
    if finding.kind in THREAT_KINDS:  # Other weights may name another kind, or mark other words.
        return dict.fromkeys(keys, _THREAT)
    return dict.fromkeys(keys, f"{finding.kind}:{digest(text[finding.start : finding.end])[:8]}")


def is_dismissed(finding: Finding | Advice, entry: Entry, dismissed: Mapping[str, str]) -> bool:
    """`dismissed` holds the values of a store's marks by key."""
    if not dismissed:
        return False
    kinds = dismissed.get(entry.fingerprint, "").split()
    if finding.kind in kinds or (finding.kind in THREAT_KINDS and not THREAT_KINDS.isdisjoint(kinds)):
        return True
    return all(word in dismissed.get(key, "").split() for key, word in dismissal_of(finding, entry).items())


def passage_keys(entry: Entry) -> set[str]:
    """Return the key of each passage of the entry."""
    return {stretch.key for _, text in entry.readable() for stretch in _stretches(text)}


def stretches_under(text: str, start: int, end: int) -> tuple[Stretch, ...]:
    """Return the stretches of the text that a span touches."""
    stretches = _stretches(text)
    first = bisect_right(stretches, start, key=lambda each: each.end)
    return stretches[first : bisect_left(stretches, end, key=lambda each: each.start)]


@lru_cache(maxsize=512)
def _stretches(text: str) -> tuple[Stretch, ...]:
    """Cut a text into its passages and whatever stands between them, such as invisible characters."""
    from memtui.text.passages import passages

    edges = sorted({0, len(text), *(edge for each in passages(text) for edge in (each.start, each.end))})
    return tuple(
        Stretch(start, end, f"passage:{digest(words)}")
        for start, end in pairwise(edges)
        if (words := " ".join(text[start:end].split()))
    )
