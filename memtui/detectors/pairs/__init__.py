"""Duplicates, overlaps and conflicts among texts. docs/detection/pairs.md tells the method.

Only the value types and the grouping load with the package: start-up needs them, and does not need numpy.
"""

from __future__ import annotations

from collections.abc import Sequence

from memtui.detectors.pairs.links import PairLink, PairText, Span, clusters

__all__ = ["VERSION", "PairLink", "PairText", "Span", "best_to_keep", "clusters", "unique_spans"]

VERSION = "5"
"""Results are cached by this: change it whenever the judging changes."""


def best_to_keep(texts: Sequence[str]) -> int:
    """The index of the fullest text; of equals, the tidiest, then the first."""
    from memtui.detectors.pairs import merge

    return merge.best_to_keep(texts)


def unique_spans(text: str, others: Sequence[str]) -> list[Span]:
    """Where `text` has words that none of the others has."""
    from memtui.detectors.pairs import merge

    return merge.unique_spans(text, others)
