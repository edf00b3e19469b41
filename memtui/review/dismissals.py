"""Ties a dismissal to the passage that the finding points at, so that it lasts through edits elsewhere.

A `dismissed` mark is keyed by a passage's hash and lists what was dismissed in it. One keyed by a
fingerprint lists kinds, and covers the whole entry. That is for findings with no passage, and is all that
0.1.0 wrote.
"""

from __future__ import annotations

from collections.abc import Mapping
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from memtui.detectors.threats import THREAT_KINDS
from memtui.model import Advice, Entry, Finding, digest

_THREAT = "threat"
_OF_THE_WHOLE_ENTRY = frozenset({"came-back"})


class _Stretch(NamedTuple):
    start: int
    end: int
    key: str


def dismissal_of(finding: Finding | Advice, entry: Entry) -> dict[str, str]:
    """Return the word to list under each key, to dismiss the finding."""
    text = dict(entry.readable()).get(finding.field, "") if isinstance(finding, Finding) else entry.text
    has_passage = finding.end > finding.start and finding.kind not in _OF_THE_WHOLE_ENTRY
    stretches = _stretches(text) if has_passage else ()
    keys = [each.key for each in stretches if each.start < finding.end and finding.start < each.end]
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


@lru_cache(maxsize=512)
def _stretches(text: str) -> tuple[_Stretch, ...]:
    """Cut a text into its passages and whatever stands between them, such as invisible characters."""
    from memtui.text.passages import passages

    edges = sorted({0, len(text), *(edge for each in passages(text) for edge in (each.start, each.end))})
    return tuple(
        _Stretch(start, end, f"passage:{digest(words)}")
        for start, end in pairwise(edges)
        if (words := " ".join(text[start:end].split()))
    )
