"""Tells whether two claims are about the same thing: by their words, their headings and their time."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from memtui.detectors.pairs import senses
from memtui.detectors.pairs.notes.claims import Claim
from memtui.detectors.pairs.words import LIGHT, PARTS, SILENT, are_other_subjects, is_character, is_number

TELLING_ALONE = 3
"""A sentence that names this many things is about the same under any heading."""
_LONG_CLAIM = 14
"""Two sentences that each name more things than this are sure to differ somewhere."""
_IN_CONTEXT, _BY_SENSE, _BY_PARTS, _IN_NOTE = 0.85, 0.8, 0.7, 0.4
"""What a word is worth that the other claim has only in a heading, by sense, in pieces, or in its note."""


def are_apart(a: Claim, b: Claim) -> bool:
    """Whether they tell of the past, of two events, or of two things of a kind."""
    if a.is_past or b.is_past or (a.is_record and b.is_record) or a.note.source.is_beside(b.note.source):
        return True
    ours, theirs = a.statement, b.statement
    other_labels = bool(ours.labels() - theirs.numbers and theirs.labels() - ours.numbers)
    return other_labels or are_other_subjects(a.prose | a.above, b.prose | b.above)


def cannot_tell(a: Claim, b: Claim) -> bool:
    """Whether both say too much to be matched, or one too little to be read apart from its heading."""
    fewest = min(len(named_by(a)), len(named_by(b)))
    other_sections = all(
        one.heading and one.heading.isdisjoint(other.above | other.vocabulary)
        for one, other in ((a, b), (b, a))
    )
    return fewest > _LONG_CLAIM or (fewest < TELLING_ALONE and other_sections)


def named_by(claim: Claim) -> set[str]:
    """Return the terms that tell what the claim is about."""
    return {key for key in claim.prose - LIGHT if not (is_number(key) or is_character(key))}


def have_other_headings(a: Claim, b: Claim) -> bool:
    return _has_own_heading(a, b) and _has_own_heading(b, a)


def one_leans_on_its_heading(a: Claim, b: Claim) -> bool:
    """As "Listens on port 80" under "Shop" does, beside "The printer listens on port 90"."""
    return any(len(named_by(one)) < 2 and _has_own_heading(one, other) for one, other in ((a, b), (b, a)))


def _has_own_heading(claim: Claim, other: Claim) -> bool:
    return bool(claim.heading) and claim.heading.isdisjoint(other.vocabulary | other.context)


def are_in_work_logs(a: Claim, b: Claim) -> bool:
    return a.note.is_work_log and b.note.is_work_log


def are_in_one_file(a: Claim, b: Claim) -> bool:
    return bool(a.note.source.file) and a.note.source.file == b.note.source.file


class WordMatch(NamedTuple):
    """How well another claim answers the words of this one. Rare words count for more."""

    answered: float
    nearby: float
    """The same, of the words near the difference."""
    widest_gap: float
    shared: float
    """The weight of the words that both have."""


def word_match(
    claim: Claim, at_odds: Sequence[int], is_value: bool, other: Claim, weights: Mapping[str, float]
) -> WordMatch:
    """Match the claim's words, but for the value at odds, against the other claim."""
    terms = claim.statement.terms
    places = [
        at
        for at, term in enumerate(terms)
        if not (term.key in SILENT or is_number(term.key) or (is_value and at in at_odds))
    ]
    clauses = {terms[at_odds[0]].clause, terms[at_odds[-1]].clause}
    for wider in [*range(min(clauses) - 1, -1, -1), max(clauses) + 1]:
        if sum(terms[at].clause in clauses and terms[at].key not in LIGHT for at in places) < 2:
            clauses.add(wider)
    near = [at for at in places if terms[at].clause in clauses]
    answers = dict(zip(places, _answers(claim, places, other), strict=True))
    weight = {at: weights[terms[at].key] for at in places}
    gaps = {at: weight[at] * (1 - answers[at]) for at in places}

    def answered(among: Sequence[int]) -> float:
        return sum(weight[at] * answers[at] for at in among) / (sum(weight[at] for at in among) + 0.01)

    return WordMatch(
        answered(places),
        answered(near),
        max(gaps.values(), default=0),
        sum({terms[at].key: weight[at] for at in places if answers[at] >= _IN_CONTEXT}.values()),
    )


def _answers(claim: Claim, places: Sequence[int], other: Claim) -> Iterator[float]:
    """Yield for each term how well the other claim has it: in its words, its headings, or its note."""
    statement = claim.statement
    by_sense = senses.answers([statement.keys[at] for at in places], other.vocabulary - claim.vocabulary)
    for at, sense in zip(places, by_sense, strict=True):
        key = statement.keys[at]
        parts = () if key.isalpha() else PARTS[statement.text[slice(*statement.terms[at].span)]] - {key}
        yield max(
            key in other.vocabulary,
            _IN_CONTEXT * (key in other.context),
            _BY_SENSE * sense,
            _BY_PARTS
            * sum(part in other.vocabulary or part in other.context for part in parts)
            / max(1, len(parts)),
            _IN_NOTE * (key in other.note.vocabulary),
        )
