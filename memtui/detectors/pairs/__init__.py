"""Duplicates and conflicts between texts. Cosine finds candidates, then the words that differ decide.

Only the links and their grouping load with the package: they are needed at start-up, and numpy is not.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from memtui.detectors.pairs.links import PairLink, Span, clusters

if TYPE_CHECKING:
    from memtui.detectors.pairs.candidates import Vectors

__all__ = [
    "VERSION",
    "Link",
    "PairLink",
    "best_to_keep",
    "came_back",
    "clusters",
    "find_links",
    "unique_spans",
]

Link = PairLink
"""The name that scan/ still uses."""

VERSION = "3"
"""Results are cached by this: change it whenever the judging changes."""


def find_links(
    texts: Sequence[str],
    vectors: Vectors | None,
    fresh: Sequence[int] | None = None,
    cancelled: Callable[[], bool] = lambda: False,
) -> list[PairLink]:
    """Links among distinct texts; with `fresh`, only those that have one of these indexes.

    A text is linked to its few nearest, not to every copy, so when a text goes, pass its partners as
    fresh again. A cancelled search gives no links.
    """
    from memtui.detectors.pairs import search

    return search.find_links(texts, vectors, fresh, cancelled)


def came_back(
    texts: Sequence[str],
    vectors: Vectors | None,
    retired_texts: Sequence[str],
    retired_vectors: Vectors | None,
) -> list[tuple[int, int]]:
    """(index, retired index) for each text that says again what a retired one said."""
    from memtui.detectors.pairs import saved_again

    return saved_again.came_back(texts, vectors, retired_texts, retired_vectors)


def best_to_keep(texts: Sequence[str]) -> int:
    """The index of the fullest text; of equals, the tidiest, then the first."""
    from memtui.detectors.pairs import merge

    return merge.best_to_keep(texts)


def unique_spans(text: str, others: Sequence[str]) -> list[Span]:
    """Where `text` has words that none of the others has."""
    from memtui.detectors.pairs import merge

    return merge.unique_spans(text, others)
