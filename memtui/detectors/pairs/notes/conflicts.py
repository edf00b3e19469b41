"""Decides whether two claims conflict: they differ in one way, and apart from that are about one thing.

Plain rules throw out what cannot be a conflict. What is left gets a score: the sum of its signs, each times
the weight that weights.json gives it by name. tools/training/conflicts.py fits those weights.
"""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Mapping
from functools import cache
from math import log
from pathlib import Path
from typing import NamedTuple

from memtui.detectors.pairs.notes import subject
from memtui.detectors.pairs.notes.claims import Claim
from memtui.detectors.pairs.notes.differences import (
    ClaimDifference,
    are_named_for_their_subjects,
    differences,
    only_difference,
)
from memtui.detectors.pairs.notes.index import ClaimIndex
from memtui.detectors.pairs.words import LIGHT, is_number

WEIGHTS = Path(__file__).with_name("weights.json")
_CERTAIN = 100
_LEAST_ANSWERED = 0.45
_ANSWERED_DESPITE_HEADING = 0.6
_TEST_TOTAL = re.compile(
    r"(?<![\w.,+/~-])(\d,?\d{2,3}|\d\d,?\d{3})\+? (?:passing |total )?(?:tests|specs)\b(?! fail)"
)


class ScoredDifference(NamedTuple):
    score: float
    difference: ClaimDifference


def conflict_between(a: Claim, b: Claim, index: ClaimIndex) -> ScoredDifference | None:
    """Return the difference that makes the two a conflict, if one does."""
    # A note that has the other's sentence as well as its own agrees with it.
    has_other = a.passage.text in b.note.sentences or b.passage.text in a.note.sentences
    if (has_other and a.is_forbidden == b.is_forbidden) or subject.are_apart(a, b):
        return None
    if certain := _one_thing_changed(a, b) or _other_test_total(a, b):
        return ScoredDifference(_CERTAIN, certain)
    scored = (ScoredDifference(score(signs), found) for found, signs in suspects(a, b, index))
    best = max(scored, key=lambda found: found.score, default=None)
    return best if best and best.score >= 0 else None


def score(signs: Mapping[str, float]) -> float:
    return _weights()["start"] + sum(_weights().get(name, 0) * value for name, value in signs.items())


@cache
def _weights() -> dict[str, float]:
    weights: dict[str, float] = json.loads(WEIGHTS.read_text(encoding="utf-8"))
    return weights


def _one_thing_changed(a: Claim, b: Claim) -> ClaimDifference | None:
    """Return the difference if the two are one sentence but for it, and that sentence names its subject."""
    found = only_difference(a, b) if 3 * len(a.prose & b.prose) >= len(a.prose | b.prose) else None
    if not found or (found.kind == "denial" and a.is_forbidden != b.is_forbidden):
        return found
    in_one_file = subject.are_in_one_file(a, b)
    are_listed = in_one_file and found.kind in ("path", "command")
    if are_listed or subject.are_in_work_logs(a, b) or are_named_for_their_subjects(*found.values):
        return None
    needed = subject.TELLING_ALONE
    if in_one_file:  # One list has one subject, and two sections may well have two.
        needed += subject.have_other_headings(a, b) - (a.governors == b.governors)
    return found if len(subject.named_by(a) & subject.named_by(b)) >= needed else None


def _other_test_total(a: Claim, b: Claim) -> ClaimDifference | None:
    """Find two sizes of the test suite. Notes often give one, in any words, and it soon goes stale."""
    ours, theirs = _test_total(a), _test_total(b)
    if ours is None or theirs is None:
        return None
    fewer, more = sorted((int(a.statement.keys[ours]), int(b.statement.keys[theirs])))
    return ClaimDifference("number", [ours], [theirs], {}) if fewer < more < 1.5 * fewer else None


def _test_total(claim: Claim) -> int | None:
    """Return the position of the number, if the claim says how many tests the whole project has."""
    found = claim.has_number and _TEST_TOTAL.search(claim.passage.text)
    if not found or claim.note.is_work_log:
        return None
    terms = claim.statement.terms
    at = next((at for at, term in enumerate(terms) if term.span[0] == found.start()), None)
    is_of_a_part = any(term.is_name and not (is_number(term.key) or term.key in LIGHT) for term in terms[:at])
    return None if is_of_a_part or at is None or not terms[at].key.isdecimal() else at


def suspects(a: Claim, b: Claim, index: ClaimIndex) -> Iterator[tuple[ClaimDifference, dict[str, float]]]:
    """Yield each difference that the rules let pass, with all the signs that are to be weighed."""
    if subject.are_apart(a, b) or subject.cannot_tell(a, b):
        return
    in_work_logs = subject.are_in_work_logs(a, b)
    for found in differences(a, b):
        is_value = found.kind != "denial"
        is_count = found.kind == "number" and not found.signs["setting"]
        if (is_count and in_work_logs) or (is_value and _know_both_values(found, index)):
            continue
        ours = subject.word_match(a, found.ours, is_value, b, index.weights)
        theirs = subject.word_match(b, found.theirs, is_value, a, index.weights)
        worse, better = sorted([ours, theirs])
        least_nearby = _ANSWERED_DESPITE_HEADING if subject.one_leans_on_its_heading(a, b) else 0
        if better.answered < _LEAST_ANSWERED or worse.nearby < least_nearby:
            continue
        signs = {
            found.kind: 1,
            **found.signs,
            "better_answered": better.answered,
            "better_answered_nearby": better.nearby,
            "better_widest_gap": better.widest_gap,
            "worse_answered": worse.answered,
            "worse_answered_nearby": worse.nearby,
            "shared_weight": log(0.3 + min(better.shared, 2.5)),
            "in_work_logs": in_work_logs,
            "dated": a.is_dated + b.is_dated,
            "not_prose": sum(claim.passage.kind in ("code", "row", "heading") for claim in (a, b)),
            "same_file": subject.are_in_one_file(a, b),
            "other_headings": subject.have_other_headings(a, b),
        }
        yield found, signs


def _know_both_values(found: ClaimDifference, index: ClaimIndex) -> bool:
    """Whether a note names both values, which makes them two things and not two answers."""
    one, other = found.values
    if found.kind in ("number", "name"):
        pairs = (
            (value.claim.statement.keys[value.positions[0]], rival)
            for value, rival in ((one, other), (other, one))
        )
        return any(len(key) > 2 and key in rival.claim.note.vocabulary for key, rival in pairs)
    return not index.notes_naming(one).isdisjoint(index.notes_naming(other))
