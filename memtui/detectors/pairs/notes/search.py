"""Finds the links that involve a note or an item of a Markdown file. It needs no model."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Container, Iterable, Iterator, Sequence

import numpy as np

from memtui.detectors.pairs.links import REASONS, PairLink, Span
from memtui.detectors.pairs.notes.claims import Claim, NoteClaims
from memtui.detectors.pairs.notes.conflicts import conflict_between
from memtui.detectors.pairs.notes.index import ClaimIndex
from memtui.detectors.pairs.notes.likeness import likeness
from memtui.detectors.pairs.words import joined

_CLAIMS_TRIED = 3
_LEAST_SHARED = 0.35
_CONFLICTS_OF_A_CLAIM = 2
_NOTES_TRIED = 4


def find_note_links(
    notes: Sequence[NoteClaims], fresh: Container[int], cancelled: Callable[[], bool]
) -> list[PairLink]:
    """Return the links that have one of the fresh notes. Two facts are left to the search among facts."""
    index = ClaimIndex(notes)
    claim_pairs, note_pairs = candidates(index, notes, fresh, cancelled)
    links = _conflicts(index, (pair for pair in claim_pairs if not cancelled()))
    at_odds = {(link.a, link.b) for link in links}
    alike = [
        link
        for a, b in sorted(note_pairs - at_odds)
        if not cancelled() and (link := likeness(notes, a, b, index.weights))
    ]
    repeats = {link.a: link for link in sorted(alike, key=lambda link: link.score) if link.kind == "repeat"}
    return [*links, *repeats.values(), *(link for link in alike if link.kind != "repeat")]


def candidates(
    index: ClaimIndex, notes: Sequence[NoteClaims], fresh: Container[int], cancelled: Callable[[], bool]
) -> tuple[list[tuple[int, int]], set[tuple[int, int]]]:
    """Return the pairs of claims that may conflict, and the pairs of notes that may say the same."""
    claims, note_of = index.claims, index.note_of
    is_fact = np.array([claim.note.source.is_fact for claim in claims], bool)
    has_number = np.array([claim.has_number for claim in claims], bool)
    has_literal = np.array([claim.has_literal for claim in claims], bool)
    has_negation = np.array([claim.has_negation for claim in claims], bool)
    claim_pairs: set[tuple[int, int]] = set()
    votes: dict[int, Counter[int]] = defaultdict(Counter)
    for row, (claim, note) in enumerate(zip(claims, note_of.tolist(), strict=True)):
        if note not in fresh or cancelled():
            continue
        others = index.similar(row, _LEAST_SHARED)
        others = others[~is_fact[others]] if is_fact[row] else others
        votes[note].update(dict.fromkeys(note_of[others[:_NOTES_TRIED]].tolist(), len(claim.vocabulary)))
        for able in (
            has_number[others] & claim.has_number,
            has_literal[others] & claim.has_literal,
            has_negation[others] | claim.has_negation,
        ):
            claim_pairs.update(
                (min(row, other), max(row, other)) for other in others[able][:_CLAIMS_TRIED].tolist()
            )
    note_pairs = {
        (min(a, b), max(a, b)) for a, counts in votes.items() for b, _ in counts.most_common(_NOTES_TRIED)
    }
    return sorted(claim_pairs), note_pairs | set(_copies(notes, fresh))


def _copies(notes: Sequence[NoteClaims], fresh: Container[int]) -> Iterator[tuple[int, int]]:
    """Tie each note to the first with the same terms. The index passes over terms that very many share."""
    first: dict[frozenset[str], int] = {}
    for b, note in enumerate(notes):
        a = first.setdefault(note.vocabulary, b)
        if a != b and (a in fresh or b in fresh) and not (notes[a].source.is_fact and note.source.is_fact):
            yield a, b


def _conflicts(index: ClaimIndex, pairs: Iterable[tuple[int, int]]) -> list[PairLink]:
    """Keep the surest few conflicts of each claim, so that one stale sentence does not fill the queue."""
    claims = index.claims
    found = [(best, a, b) for a, b in pairs if (best := conflict_between(claims[a], claims[b], index))]
    links, raised = [], Counter[int]()
    told = set[tuple[int, int, str, str]]()
    for (score, difference), a, b in sorted(found, key=lambda item: -item[0].score):
        ours, theirs = claims[a], claims[b]
        spans = _spans(ours, difference.ours), _spans(theirs, difference.theirs)
        notes = int(index.note_of[a]), int(index.note_of[b])
        point = (
            *notes,
            ours.statement.keys[difference.ours[-1]],
            theirs.statement.keys[difference.theirs[-1]],
        )
        counts = raised[a], raised[b]
        if point not in told and (min(counts) == 0 or max(counts) < _CONFLICTS_OF_A_CLAIM):
            told.add(point)
            raised.update((a, b))
            here, there = ((claim.passage.start, claim.passage.end) for claim in (ours, theirs))
            why = REASONS[difference.kind]
            links.append(PairLink(*notes, "conflict", round(score, 2), why, *spans, here, there))
    return links


def _spans(claim: Claim, positions: Sequence[int]) -> tuple[Span, ...]:
    spans = joined(claim.statement.text, (claim.statement.terms[at].span for at in positions))
    return tuple((claim.passage.start + start, claim.passage.start + end) for start, end in spans)
