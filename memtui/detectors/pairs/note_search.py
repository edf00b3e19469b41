"""Finds the links that involve a note or an item of a Markdown file. It needs no model."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from math import sqrt

import numpy as np

from memtui.detectors.pairs.claim_index import ClaimIndex
from memtui.detectors.pairs.claims import Claim, SplitNote
from memtui.detectors.pairs.conflicts import conflict_between
from memtui.detectors.pairs.coverage import covered_share, gist_of, weight_of
from memtui.detectors.pairs.facts import are_other_events, compare_facts
from memtui.detectors.pairs.links import REASONS, PairLink, Span
from memtui.detectors.pairs.words import LIGHT, SECTIONS, are_other_subjects, joined, vocabulary

_CLAIMS_TRIED = 3
_LEAST_SHARED = 0.35
_CONFLICTS_OF_A_CLAIM = 2
_NOTES_TRIED = 4
_LEAST_IN_COMMON, _IN_COMMON_OF_ITEMS, _IN_COMMON_IN_A_LIST = 0.3, 0.5, 0.6
_WHOLE, _REPEAT, _REWORDED, _OVERLAP = 0.96, 0.92, 0.7, 0.47
"""Shares of a note that the other covers. The last two are of the mean, taken both ways."""
_OVERLAP_WITH_TOPIC = 1.35
_PART_OF_REPEAT = 0.2
_SURE_OF_ITEMS = 0.9
_TELLING_ALONE = 5
"""An item that names this many things says the same under any heading."""


def find_note_links(
    notes: Sequence[SplitNote], fresh: Container[int], cancelled: Callable[[], bool]
) -> list[PairLink]:
    """Return the links that have one of the fresh notes. Two facts are left to the search among facts."""
    index = ClaimIndex(notes)
    claim_pairs, note_pairs = candidates(index, notes, fresh, cancelled)
    links = _conflicts(index, (pair for pair in claim_pairs if not cancelled()))
    at_odds = {(link.a, link.b) for link in links}
    alike = [
        link
        for a, b in sorted(note_pairs - at_odds)
        if not cancelled() and (link := _likeness(notes, a, b, index))
    ]
    repeats = {link.a: link for link in sorted(alike, key=lambda link: link.score) if link.kind == "repeat"}
    return [*links, *repeats.values(), *(link for link in alike if link.kind != "repeat")]


def candidates(
    index: ClaimIndex, notes: Sequence[SplitNote], fresh: Container[int], cancelled: Callable[[], bool]
) -> tuple[list[tuple[int, int]], set[tuple[int, int]]]:
    """Return the pairs of claims that may conflict, and the pairs of notes that may say the same."""
    claims, note_of = index.claims, index.note_of
    is_fact = np.array([claim.note.source.is_fact for claim in claims], bool)
    has_number, has_literal, has_negation = (
        np.array([claim.has_number for claim in claims], bool),
        np.array([claim.has_literal for claim in claims], bool),
        np.array([claim.has_negation for claim in claims], bool),
    )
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


def _copies(notes: Sequence[SplitNote], fresh: Container[int]) -> Iterator[tuple[int, int]]:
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
        if (point not in told and min(raised[a], raised[b]) == 0) or (
            point not in told and max(raised[a], raised[b]) < _CONFLICTS_OF_A_CLAIM
        ):
            told.add(point)
            raised.update((a, b))
            sentences = ours.passage[:2], theirs.passage[:2]
            links.append(
                PairLink(*notes, "conflict", round(score, 2), REASONS[difference.kind], *spans, *sentences)
            )
    return links


def _spans(claim: Claim, positions: Sequence[int]) -> tuple[Span, ...]:
    spans = joined(claim.statement.text, (claim.statement.terms[at].span for at in positions))
    return tuple((claim.passage.start + start, claim.passage.start + end) for start, end in spans)


def _likeness(notes: Sequence[SplitNote], a: int, b: int, index: ClaimIndex) -> PairLink | None:
    one, other, weights = notes[a], notes[b], index.weights
    smaller, larger = sorted(weight_of(note.vocabulary, weights) for note in (one, other))
    shared = weight_of(one.vocabulary & other.vocabulary, weights)
    if shared < _LEAST_IN_COMMON * smaller or not shared or _stand_apart(one, other):
        return None
    if one.source.is_short and other.source.is_short:
        # The items of one list are meant to differ, however much they share.
        in_one_list = (one.source.file, one.source.context) == (other.source.file, other.source.context)
        is_near = shared >= (
            _IN_COMMON_IN_A_LIST * larger if in_one_list else _IN_COMMON_OF_ITEMS * sqrt(smaller * larger)
        )
        link = compare_facts(one.source.text, other.source.text, None) if is_near else None
        return (
            link._replace(a=a, b=b)
            if link and link.kind == "duplicate" and link.score >= _SURE_OF_ITEMS
            else None
        )
    if bool(one.source.file) != bool(other.source.file):
        note, item = (b, a) if one.source.file else (a, b)
        return _repeat(notes, note, item, index)
    if shared < _WHOLE * smaller and shared < _LEAST_IN_COMMON * sqrt(smaller * larger):
        return None
    less, more = sorted(covered_share(x.claims, y.claims, weights) for x, y in ((one, other), (other, one)))
    are_items = bool(one.source.file)
    is_copied_whole = (
        more >= _WHOLE and shared >= _WHOLE * smaller and not are_items and _says_enough(one, other)
    )
    if is_copied_whole or less + more >= (2 * _WHOLE if are_items else 2 * _REWORDED):
        return PairLink(a, b, "duplicate", round(min(more, 0.99), 2), "they say the same in other words")
    topics = weight_of(one.topic & other.topic, weights) / (
        min(weight_of(x.topic, weights) for x in (one, other)) or 1
    )
    if less + more >= 2 * _OVERLAP and less + more + topics >= _OVERLAP_WITH_TOPIC and not are_items:
        return PairLink(a, b, "overlap", round(more, 2), "they say much the same")
    return None


def _says_enough(*notes: SplitNote) -> bool:
    return all(
        len(frozenset().union(*(c.prose for c in note.claims)) - LIGHT) >= _TELLING_ALONE for note in notes
    )


def _repeat(notes: Sequence[SplitNote], note: int, item: int, index: ClaimIndex) -> PairLink | None:
    """Link a note to an item if the item's file says all that the note does. The score is the item's part."""
    gist = gist_of(notes[note])
    part = covered_share(gist, notes[item].claims, index.weights)
    if part < _PART_OF_REPEAT or not _says_enough(notes[note]):
        return None
    file = [claim for each in notes if each.source.file == notes[item].source.file for claim in each.claims]
    # A long file has most words somewhere, so the less the one item says, the more the whole must.
    is_repeat = covered_share(gist, file, index.weights) >= (_REPEAT if part >= 0.5 else _WHOLE)
    return PairLink(note, item, "repeat", round(part, 2), "a note repeats this file") if is_repeat else None


def _stand_apart(one: SplitNote, other: SplitNote) -> bool:
    """Whether their headings make them say different things, as "Frontend" and "Backend" do."""
    if not (one.claims and other.claims) or one.claims[0].is_forbidden != other.claims[0].is_forbidden:
        return True
    if one.source.is_beside(other.source) or are_other_events(one.source.text, other.source.text):
        return True
    ours, theirs = (vocabulary(" ".join(note.source.context)) - LIGHT - SECTIONS for note in (one, other))
    both_own = bool(ours - theirs - other.vocabulary and theirs - ours - one.vocabulary)
    leans_on_heading = both_own and one.source.file == other.source.file and not _says_enough(one, other)
    return leans_on_heading or are_other_subjects(ours, theirs)
