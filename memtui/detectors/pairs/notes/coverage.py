"""Measures how much of what one note says is said by others, sentence by sentence."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping, Sequence
from heapq import nlargest
from math import fsum

from memtui.detectors.pairs.notes.claims import Claim, NoteClaims
from memtui.detectors.pairs.senses import SYNONYMS

_PARTNERS = 2
"""A rewording may spread one sentence over two."""
_BY_CHANCE, _COVERED = 0.15, 0.55
"""The shares of a sentence's terms that any note on its topic has, and that a rewording keeps."""
_MOST_CLAIMS = 150


def weight_of(terms: Iterable[str], weights: Mapping[str, float]) -> float:
    return fsum(map(weights.__getitem__, terms))  # Exact, so that the order of a set changes nothing.


def covered_share(claims: Sequence[Claim], others: Sequence[Claim], weights: Mapping[str, float]) -> float:
    """Return the share of the claims, by weight, that the others repeat in any words."""
    wordings = dict.fromkeys(claim.vocabulary for claim in others)
    rest = [claim.vocabulary for claim in claims if claim.vocabulary not in wordings]
    if len(rest) > _MOST_CLAIMS:
        return 1 - len(rest) / len(claims)
    missing = sum(weight_of(terms, weights) * (1 - _covered(terms, wordings, weights)) for terms in rest)
    size = sum(weight_of(claim.vocabulary, weights) for claim in claims)
    return 1 - missing / size if size else 0


def _covered(
    wanted: frozenset[str], others: Collection[frozenset[str]], weights: Mapping[str, float]
) -> float:
    """Return from 0 to 1 how well the nearest of the other sentences say what this one says."""
    said = frozenset().union(
        *nlargest(_PARTNERS, others, key=lambda terms: weight_of(wanted & terms, weights))
    )
    found = (
        term for term in wanted if term in said or not (said - wanted).isdisjoint(SYNONYMS.get(term, ()))
    )
    share = weight_of(found, weights) / (weight_of(wanted, weights) or 1)
    return min(max((share - _BY_CHANCE) / (_COVERED - _BY_CHANCE), 0), 1)


def point_of(note: NoteClaims) -> list[Claim]:
    """Return the claims that make the note's point: all but its headings and the reasons that it gives."""
    return [claim for claim in note.claims if not claim.is_reason and claim.passage.kind != "heading"]
