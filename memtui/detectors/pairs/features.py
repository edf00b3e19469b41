"""Describes a pair of short texts in numbers, the same whichever comes first."""

from __future__ import annotations

from functools import cached_property
from itertools import pairwise
from math import log1p
from typing import NamedTuple

from memtui.detectors.pairs import lexicon
from memtui.detectors.pairs.contrast import RIVALS, SUBJECTS, SYNONYMS, Sign, crossed, matched, signs
from memtui.detectors.pairs.senses import Bag
from memtui.detectors.pairs.statement import SILENT, Statement
from memtui.detectors.pairs.words import stems

_SCOPES = frozenset(["for", "of", "about"])
_IMPLIED_NEGATORS = stems(lexicon.IMPLIED_NEGATORS)
_UNRELATED, _SAME_SENSE = 0.15, 0.6


class Side(NamedTuple):
    """One text, as seen from the other. Shares are of its own terms."""

    shared: float
    echoed: float
    unechoed: float
    own_names: float
    own_numbers: float
    gaps: float
    first_gap: float
    subject_named: float
    subject_kept: float
    rest_kept: float
    opens_alike: float
    scope_differs: float
    tells_of_change: float


class Cover(NamedTuple):
    """How well the other text answers this one's terms, in any words. Rare terms count for more."""

    answered: float
    own_answered: float
    unanswered: float
    widest_gap: float
    own_gist: float
    own_unlisted: float


SENSE_FEATURES = 3 * len(Cover._fields) + 2
"""So many of the features, the first, come from the senses of the words."""


class StatementPair:
    def __init__(self, a: Statement, b: Statement) -> None:
        self.a, self.b = a, b
        self.only_a, self.only_b = a.said - b.said, b.said - a.said
        self.signs: dict[str, Sign] = signs(a, b)
        self.sides = _side(a, b), _side(b, a)
        self.skeleton = _skeleton_share(a, b)
        self.refilled_slots = len(_slots(a, b) & _slots(b, a))
        converted = a.numbers - b.numbers and b.numbers - a.numbers and "other_number" not in self.signs
        # "Every hour" is "hourly", though each is a rival of "daily".
        unechoed = self.only_a - matched(SYNONYMS, self.only_a, self.only_b)
        self.has_rivals = not converted and bool(matched(RIVALS, unechoed, self.only_b))

    @cached_property
    def both_deny(self) -> bool:
        """One says "do not mention it" and the other "hide it"."""
        plain, other = sorted((self.a, self.b), key=lambda side: not side.denied)
        return (
            bool(plain.denied)
            and not other.denied
            and _IMPLIED_NEGATORS.isdisjoint(plain.denied)
            and not _IMPLIED_NEGATORS.isdisjoint(other.all - plain.all)
        )

    @cached_property
    def is_crossed(self) -> bool:
        return crossed(self.a, self.b)

    def features(self) -> list[float]:
        return [*self._senses(), *self._wording()]

    def _senses(self) -> list[float]:
        covers = _cover(self.a, self.b), _cover(self.b, self.a)
        return [
            *map(min, *covers),
            *map(max, *covers),
            *min(covers),
            float(self.a.gist @ self.b.gist),
            float(Bag.of(self.only_a).gist() @ Bag.of(self.only_b).gist()),
        ]

    def _wording(self) -> list[float]:
        a, b, found, sides = self.a, self.b, self.signs, self.sides
        shortest = max(1, min(len(a.terms), len(b.terms)))
        start, end = _alike(a.terms, b.terms), _alike(a.terms[::-1], b.terms[::-1])
        verb = a.verb_position()
        return [
            *map(log1p, map(min, *sides)),
            *map(log1p, map(max, *sides)),
            log1p(len(a.said & b.said)),
            min(len(a.said), len(b.said)) / max(len(a.said), len(b.said), 1),
            start / shortest,
            end / shortest,
            verb is not None and 0 < verb < start,
            verb is not None and verb >= start,
            self.skeleton,
            log1p(self.refilled_slots),
            _order_kept(a, b),
            "other_number" in found,
            "exchange" in found,
            "opposite" in found,
            found["denial"].strength if "denial" in found else 0,
            bool(a.negators) != bool(b.negators),
            bool(a.negators and b.negators),
            a.changed != b.changed,
            not a.numbers.isdisjoint(b.numbers),
            bool(a.names & b.said or b.names & a.said),
            self.has_rivals,
            self.is_crossed,
            self.both_deny,
            bool(matched(SUBJECTS, self.only_a, self.only_b)),
        ]


def _side(text: Statement, other: Statement) -> Side:
    own, theirs = text.said - other.said, other.said - text.said
    unechoed = own - _echoed(own, theirs) - text.numbers
    size = max(1, len(text.said))
    said = [(position, term) for position, term in enumerate(text.terms) if term not in SILENT]
    verb = text.verb_position() or 0
    subject = [term not in unechoed for position, term in said if position < verb]
    rest = [term not in unechoed for position, term in said if position >= verb]
    gaps = [
        position
        for position, term in said
        if term in own and (position == 0 or text.terms[position - 1] not in own)
    ]
    return Side(
        shared=1 - len(own) / size,
        echoed=1 - len(unechoed) / size,
        unechoed=len(unechoed),
        own_names=bool(unechoed & text.names),
        own_numbers=bool(own & text.numbers),
        gaps=len(gaps),
        first_gap=gaps[0] / len(text.terms) if gaps else 1,
        subject_named=verb == 1 and text.text[text.spans[0][0]].isupper() and text.spans[0][0] == 0,
        subject_kept=sum(subject) / len(subject) if subject else 0.8,
        rest_kept=sum(rest) / len(rest) if rest else 0.8,
        opens_alike=bool(said) and said[0][1] not in unechoed,
        scope_differs=any(position and text.terms[position - 1] in _SCOPES for position in gaps),
        tells_of_change=text.changed and bool(text.aside or text.negators),
    )


def _cover(text: Statement, other: Statement) -> Cover:
    own = Bag.of(text.said - other.said)
    if not own.terms:
        return Cover(1, 1, 0, 0, 1, 0)
    echoed = _echoed(text.said - other.said, other.said - text.said)
    # A word that the two have in common is spoken for, so it answers no other.
    nearest = own.nearest_in(Bag.of(other.all - text.said))
    weights = own.weights.tolist()
    gaps = [
        0 if term in echoed else weight * min(max(_SAME_SENSE - cosine, 0) / (_SAME_SENSE - _UNRELATED), 1)
        for term, weight, cosine in zip(own.terms, weights, nearest, strict=True)
    ]
    return Cover(
        answered=1 - sum(gaps) / sum(text.bag.weights.tolist()),
        own_answered=1 - sum(gaps) / sum(weights),
        unanswered=log1p(sum(gaps)),
        widest_gap=max(gaps),
        own_gist=float(own.gist() @ other.gist),
        own_unlisted=bool(own.unlisted() - echoed - text.numbers),
    )


def _echoed(own: frozenset[str], theirs: frozenset[str]) -> frozenset[str]:
    """The terms that the other text has in other words, or with another ending."""
    roots = {term[:5] for term in theirs if term.isalpha()}
    return matched(SYNONYMS, own, theirs) | {term for term in own if term[:5] in roots and term.isalpha()}


def _slots(text: Statement, other: Statement) -> set[tuple[str, str]]:
    """The words beside each term that the other lacks. A slot that both have was filled with two values."""
    own, theirs = text.said - other.said, other.said - text.said
    unechoed = own - _echoed(own, theirs)
    slots = set()
    for left, right in pairwise(text.terms):
        if left in unechoed and right in text.said:
            slots.add(("", right))
        if right in unechoed and left not in lexicon.AUXILIARIES:
            slots.add((left, ""))
    return slots


def _order_kept(a: Statement, b: Statement) -> float:
    """The share of the neighbours among their common terms that are neighbours in both."""
    common = a.said & b.said
    ours, theirs = (set(pairwise(filter(common.__contains__, side.terms))) for side in (a, b))
    return (len(ours & theirs) + 1) / (len(ours | theirs) + 1)


def _alike(ours: list[str], theirs: list[str]) -> int:
    for count, (one, other) in enumerate(zip(ours, theirs, strict=False)):
        if one != other:
            return count
    return min(len(ours), len(theirs))


def _skeleton_share(a: Statement, b: Statement) -> float:
    """How alike they are once each stretch that only one has is blanked: 1 for one template filled twice."""
    ours, theirs = _skeleton(a, b), _skeleton(b, a)
    return len(ours & theirs) / len(ours | theirs)


def _skeleton(text: Statement, other: Statement) -> set[tuple[str, str]]:
    frame = ["^", *(term if term in other.all or term in SILENT else "_" for term in text.terms), "$"]
    return set(pairwise(frame)) - {("_", "_")}
