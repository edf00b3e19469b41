"""Decides about one pair."""

from __future__ import annotations

from memtui.analysis.pairs.contrast import signs
from memtui.analysis.pairs.links import Link
from memtui.analysis.pairs.reading import Reading


def judge(first: str, second: str, cosine: float | None) -> Link | None:
    a, b = Reading(first[:2000]), Reading(second[:2000])
    share = len(a.said & b.said) / max(1, min(len(a.said), len(b.said)))
    if share < 0.75:
        return None
    for sign in signs(a, b).values():
        return Link(0, 1, "conflict", share, sign.why, a.mark(sign.a), b.mark(sign.b))
    if share < 1:
        return None
    return Link(
        0,
        1,
        "duplicate",
        1,
        "one has all the words of the other",
        a.mark(a.said - b.said),
        b.mark(b.said - a.said),
    )
