"""Finds the texts that say again what a retired one said."""

from __future__ import annotations

from collections.abc import Sequence

from memtui.analysis.pairs import candidates
from memtui.analysis.pairs.candidates import Vectors
from memtui.analysis.pairs.judge import judge


def came_back(
    texts: Sequence[str], vectors: Vectors | None, retired: Sequence[str], retired_vectors: Vectors | None
) -> list[tuple[int, int]]:
    if not texts or not retired:
        return []
    found = []
    for near in candidates.between(candidates.word_vectors(texts), candidates.word_vectors(retired), 0.3):
        for other in near.others:
            link = judge(texts[near.row], retired[other], None)
            if link and link.kind == "duplicate":
                found.append((near.row, other))
                break
    return found
