"""Decides whether two claims conflict: they differ in one way, and apart from that are about one thing.

Plain rules throw out what cannot be a conflict. What is left gets a score: the sum of its signs, each times
the weight that conflict_weights.json gives it by name. tools/training/conflicts.py fits those weights.
"""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from math import log
from pathlib import Path
from typing import NamedTuple

from memtui.detectors.pairs import senses
from memtui.detectors.pairs.claim_differences import (
    Difference,
    are_named_for_their_subjects,
    differences,
    only_difference,
)
from memtui.detectors.pairs.claim_index import ClaimIndex
from memtui.detectors.pairs.claims import Claim
from memtui.detectors.pairs.words import LIGHT, PARTS, SILENT, are_other_subjects, is_character, is_number

WEIGHTS = Path(__file__).with_name("conflict_weights.json")
_STORY = 0.12
"""A note in which more than this share of the claims is dated or in the past tense is a record of work."""
_TELLING_ALONE = 3
"""A sentence that names this many things is about the same under any heading."""
_LONG_CLAIM = 14
"""Two sentences that each name more things than this are sure to differ somewhere."""
_LEAST_ANSWERED, _OWN_SUBJECT = 0.45, 0.6
_IN_CONTEXT, _BY_SENSE, _BY_PARTS, _IN_NOTE = 0.85, 0.8, 0.7, 0.4
_TEST_TOTAL = re.compile(
    r"(?<![\w.,+/~-])(\d,?\d{2,3}|\d\d,?\d{3})\+? (?:passing |total )?(?:tests|specs)\b(?! fail)"
)


class ScoredDifference(NamedTuple):
    score: float
    difference: Difference


def conflict_between(a: Claim, b: Claim, index: ClaimIndex) -> ScoredDifference | None:
    """Return the difference that makes the two a conflict, if one does."""
    # A note that has the other's sentence as well as its own agrees with it.
    has_other = a.passage.text in b.note.sentences or b.passage.text in a.note.sentences
    if (has_other and a.is_forbidden == b.is_forbidden) or _are_apart(a, b):
        return None
    if certain := _certain_conflict(a, b):
        return ScoredDifference(100, certain)
    scored = (ScoredDifference(score(signs), found) for found, signs in suspects(a, b, index))
    best = max(scored, key=lambda found: found.score, default=None)
    return best if best and best.score >= 0 else None


def score(signs: Mapping[str, float]) -> float:
    return _weights()["start"] + sum(_weights().get(name, 0) * value for name, value in signs.items())


@cache
def _weights() -> dict[str, float]:
    weights: dict[str, float] = json.loads(WEIGHTS.read_text(encoding="utf-8"))
    return weights


def _certain_conflict(a: Claim, b: Claim) -> Difference | None:
    """Find what needs no weighing: one sentence with one thing changed, or two sizes of the test suite."""
    found = only_difference(a, b) if 3 * len(a.prose & b.prose) >= len(a.prose | b.prose) else None
    if found and (
        (found.kind == "denial" and a.is_forbidden != b.is_forbidden) or _are_one_sentence(a, b, found)
    ):
        return found
    ours, theirs = _test_total(a), _test_total(b)
    if ours is None or theirs is None:
        return None
    fewer, more = sorted((int(a.statement.keys[ours]), int(b.statement.keys[theirs])))
    return Difference("number", [ours], [theirs], {}) if fewer < more < 1.5 * fewer else None


def _are_one_sentence(a: Claim, b: Claim, found: Difference) -> bool:
    """Whether two claims with the same words are also about the same thing."""
    are_listed = _in_one_file(a, b) and found.kind in ("path", "command")
    if are_listed or _in_stories(a, b) or are_named_for_their_subjects(*found.values):
        return False
    in_one_list = _in_one_file(a, b) and a.governors == b.governors
    needed = (
        2
        if in_one_list
        else _TELLING_ALONE + (_in_one_file(a, b) and _has_own_heading(a, b) and _has_own_heading(b, a))
    )
    return len(_telling(a) & _telling(b)) >= needed


def _telling(claim: Claim) -> set[str]:
    return {key for key in claim.prose - LIGHT if not (is_number(key) or is_character(key))}


def _test_total(claim: Claim) -> int | None:
    """Return the position of the number, if the claim says how many tests the whole project has."""
    found = claim.has_number and _TEST_TOTAL.search(claim.passage.text)
    if not found or claim.note.story_share > _STORY:
        return None
    terms = claim.statement.terms
    at = next((at for at, term in enumerate(terms) if term.span[0] == found.start()), None)
    is_of_a_part = any(term.is_name and not (is_number(term.key) or term.key in LIGHT) for term in terms[:at])
    return None if is_of_a_part or at is None or not terms[at].key.isdecimal() else at


def _are_apart(a: Claim, b: Claim) -> bool:
    """Whether they tell of the past, of two events, or of two things of a kind."""
    if a.is_past or b.is_past or (a.is_record and b.is_record) or a.note.source.is_beside(b.note.source):
        return True
    ours, theirs = a.statement, b.statement
    other_labels = bool(ours.labels() - theirs.numbers and theirs.labels() - ours.numbers)
    return other_labels or are_other_subjects(a.prose | a.above, b.prose | b.above)


def suspects(a: Claim, b: Claim, index: ClaimIndex) -> Iterator[tuple[Difference, dict[str, float]]]:
    """Yield each difference that the rules let pass, with all the signs that are to be weighed."""
    if _are_apart(a, b):
        return
    telling = [_telling(a), _telling(b)]
    are_both_long = min(map(len, telling)) > _LONG_CLAIM
    is_thin = len(telling[0] & telling[1]) < _TELLING_ALONE and min(map(len, telling)) < _TELLING_ALONE
    if are_both_long or (
        is_thin
        and a.heading
        and b.heading
        and a.heading.isdisjoint(b.above | b.vocabulary)
        and b.heading.isdisjoint(a.above | a.vocabulary)
    ):
        return
    in_stories = _in_stories(a, b)
    for found in differences(a, b):
        is_value = found.kind != "denial"
        if in_stories and found.kind == "number" and not found.signs["setting"]:
            continue
        if is_value and _know_both_values(found, index):
            continue
        worse, better = sorted(
            [
                _match(a, found.ours, is_value, b, index.weights),
                _match(b, found.theirs, is_value, a, index.weights),
            ]
        )
        has_other_subject = worse.nearby < _OWN_SUBJECT and (
            _leans_on_other_heading(a, b) or _leans_on_other_heading(b, a)
        )
        if better.answered < _LEAST_ANSWERED or has_other_subject:
            continue
        yield (
            found,
            {
                found.kind: 1,
                **found.signs,
                "better_answered": better.answered,
                "better_answered_nearby": better.nearby,
                "better_widest_gap": better.widest_gap,
                "worse_answered": worse.answered,
                "worse_answered_nearby": worse.nearby,
                "shared_weight": log(0.3 + min(better.shared, 2.5)),
                "in_stories": in_stories,
                "dated": a.is_dated + b.is_dated,
                "not_prose": sum(claim.passage.kind in ("code", "row", "heading") for claim in (a, b)),
                "same_file": _in_one_file(a, b),
                "other_headings": _has_own_heading(a, b) and _has_own_heading(b, a),
            },
        )


def _has_own_heading(claim: Claim, other: Claim) -> bool:
    return bool(claim.heading) and claim.heading.isdisjoint(other.vocabulary | other.context)


def _leans_on_other_heading(claim: Claim, other: Claim) -> bool:
    """As "Listens on port 80" under "Shop", beside "The printer listens on port 90"."""
    return len(_telling(claim)) < 2 and _has_own_heading(claim, other)


def _in_stories(a: Claim, b: Claim) -> bool:
    return min(a.note.story_share, b.note.story_share) > _STORY


def _in_one_file(a: Claim, b: Claim) -> bool:
    return bool(a.note.source.file) and a.note.source.file == b.note.source.file


def _know_both_values(found: Difference, index: ClaimIndex) -> bool:
    """Whether a note names both values, which makes them two things and not two answers."""
    one, other = found.values
    if found.kind in ("number", "name"):
        pairs = (
            (value.claim.statement.keys[value.positions[0]], rival)
            for value, rival in ((one, other), (other, one))
        )
        return any(len(key) > 2 and key in rival.claim.note.vocabulary for key, rival in pairs)
    return not index.notes_naming(one).isdisjoint(index.notes_naming(other))


class _Match(NamedTuple):
    """How well another claim answers the words of this one. Rare words count for more."""

    answered: float
    nearby: float
    """The same, of the words near the difference."""
    widest_gap: float
    shared: float
    """The weight of the words that both have."""


def _match(
    claim: Claim, at_odds: Sequence[int], is_value: bool, other: Claim, weights: Mapping[str, float]
) -> _Match:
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

    return _Match(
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
