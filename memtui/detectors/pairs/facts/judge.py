"""Judges two short facts: the same words are a copy, and a small network weighs the rest."""

from __future__ import annotations

import re
from functools import cached_property
from itertools import pairwise
from math import log1p
from typing import NamedTuple

from memtui.detectors.pairs import lexicon, senses
from memtui.detectors.pairs.facts import network
from memtui.detectors.pairs.facts.differences import Contrast, contrasts, have_crossed_clauses
from memtui.detectors.pairs.links import REASONS, LinkKind, PairLink
from memtui.detectors.pairs.statement import Statement
from memtui.detectors.pairs.words import SILENT, are_other_subjects, stems, terms
from memtui.text.passages import passages

_SURE_OF_DUPLICATE, _SURE_DESPITE_CONTRAST = 0.6, 0.75
_SURE_OF_CONFLICT = 0.5
_CLEAR = 0.6
_ONE_TEMPLATE = 0.8
_IMPLIED_NEGATORS = stems(lexicon.IMPLIED_NEGATORS)
_JOINERS = re.compile(r"(?<=[^\W\d])[-_ ]|[-_ ](?=[^\W\d])")
_DAY = re.compile(r"\b\d{4}-\d\d-\d\d")
_STAMP = re.compile(
    r"\W{0,4}(?:\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d)?Z?)?|\d\d:\d\d(?::\d\d)?)|\d{1,3}[.)] "
)


class _Side(NamedTuple):
    """One fact as seen from the other. A gap is the weight of a word that the other does not answer."""

    shared: float
    answered: float
    own_answered: float
    gaps: float
    widest_gap: float
    first_gap: float
    last_gap: float
    subject_gap: float
    own_runs: float
    first_own: float
    own_name: float
    own_number: float
    own_sense: float
    scope_differs: float
    tells_of_change: float
    changes_shared_name: float


class FactPair:
    def __init__(self, a: Statement, b: Statement) -> None:
        self.a, self.b = a, b
        self.contrasts = contrasts(a, b)
        ours, theirs = _template(a, b), _template(b, a)
        self.template = len(ours & theirs) / len(ours | theirs)
        """How alike they are with the words that only one has blanked: 1 for one template filled twice."""

    @cached_property
    def clear_contrast(self) -> str | None:
        """The kind of difference that is plain to see. The others may come from a rewording."""
        return next((kind for kind, found in self.contrasts.items() if found.strength >= _CLEAR), None)

    @property
    def cannot_merge(self) -> bool:
        """They give other numbers, or are at odds in much the same words."""
        is_plain = bool(self.clear_contrast) and (
            self.template >= _ONE_TEMPLATE / 2 or self.a.said == self.b.said
        )
        is_crossed = have_crossed_clauses(self.a, self.b) and self.a.said != self.b.said
        is_crossed |= self.clear_contrast == "order"
        return is_plain or self.is_refilled or "number" in self.contrasts or is_crossed

    @cached_property
    def both_deny(self) -> bool:
        """One says "do not mention it" and the other "hide it"."""
        plain, other = sorted((self.a, self.b), key=lambda side: not side.denied)
        implied = not _IMPLIED_NEGATORS.isdisjoint(other.all - plain.all)
        return bool(plain.denied) and not other.denied and implied

    @cached_property
    def is_refilled(self) -> bool:
        """They are word for word the same, but for one or two that are no synonyms."""
        a, b = self.a, self.b
        changes = [pair for pair in zip(a.keys, b.keys, strict=False) if pair[0] != pair[1]]
        return (
            len(a.keys) == len(b.keys)
            and len(changes) <= 2
            and any(
                {one, other} in lexicon.TELLING_WORDS
                or (one in a.said and other in b.said and other not in senses.SYNONYMS.get(one, ()))
                for one, other in changes
                if a.all != b.all or (SILENT.isdisjoint((one, other)) and a.all.isdisjoint(["and", "or"]))
            )
        )

    def one_holds_the_other(self) -> bool:
        """One has every word of the other, in the same sense, and its further words stand apart from them."""
        short, long = sorted((self.a, self.b), key=lambda side: len(side.said))
        if (
            self.contrasts
            or self.is_refilled
            or long.tells_of_change > short.tells_of_change
            or not short.said <= long.said
        ):
            return False
        if short.said == long.said:
            return short.all == long.all and len(short.negators) == len(long.negators)
        ours, theirs = ([key for key in side.keys if key in side.said] for side in (short, long))
        start = next(at for at, key in enumerate(theirs) if key in short.said)
        return len(short.said) > 2 and set(theirs[start : start + len(ours)]) == short.said

    def features(self) -> list[float]:
        """Describe the pair in numbers, the same whichever comes first."""
        a, b, found = self.a, self.b, self.contrasts
        answers = _answers(a, b), _answers(b, a)
        sides = _side(a, b, answers[0]), _side(b, a, answers[1])
        unanswered = [frozenset(key for key, answer in each.items() if answer < 0.5) for each in answers]
        shortest = min(len(a.keys), len(b.keys))
        ours, theirs = (set(pairwise(key for key in side.keys if key in a.said & b.said)) for side in (a, b))
        return [
            *map(min, *sides),
            *map(max, *sides),
            float(senses.mean_sense(a.said) @ senses.mean_sense(b.said)),
            float(senses.mean_sense(a.said - b.said) @ senses.mean_sense(b.said - a.said)),
            log1p(len(a.said & b.said)),
            min(len(a.said), len(b.said)) / max(len(a.said), len(b.said)),
            _same_start(a.keys, b.keys) / shortest,
            _same_start(a.keys[::-1], b.keys[::-1]) / shortest,
            (len(ours & theirs) + 1) / (len(ours | theirs) + 1),
            self.template,
            log1p(len(_slots(a, a.said - b.said) & _slots(b, b.said - a.said))),
            bool(_slots(a, unanswered[0]) & _slots(b, unanswered[1])),
            *(
                found[kind].strength if kind in found else 0
                for kind in ("number", "order", "opposite", "denial", "name")
            ),
            bool(a.negators) != bool(b.negators),
            bool(a.negators and b.negators),
            self.both_deny,
            self.is_refilled,
            a.tells_of_change != b.tells_of_change,
            (a.tells_of_change != b.tells_of_change) * max(side.answered for side in sides),
            not a.numbers.isdisjoint(b.numbers),
            bool(a.names & b.said or b.names & a.said),
            are_other_subjects(a.said, b.said),
        ]


def _side(text: Statement, other: Statement, answers: dict[str, float]) -> _Side:
    said = [(at, key) for at, key in enumerate(text.keys) if key not in SILENT]
    gaps = {key: senses.rarity(key) * (1 - answer) for key, answer in answers.items()}
    own = list(gaps)
    changed = {term.clause for term in text.terms if term.written in lexicon.CHANGES}
    runs = [at for at, key in said if key in gaps and (at == 0 or text.keys[at - 1] not in gaps)]
    verb = next(
        (
            at
            for at, term in enumerate(text.terms)
            if at
            and (
                term.key in lexicon.AUXILIARIES
                or (
                    term.written.endswith(("s", "ed"))
                    and text.keys[min(at + 1, len(text.keys) - 1)] not in lexicon.AUXILIARIES
                )
            )
        ),
        2,
    )
    return _Side(
        shared=1 - len(own) / len(text.said),
        answered=1 - sum(gaps.values()) / sum(map(senses.rarity, text.said)),
        own_answered=1 - sum(gaps.values()) / (sum(map(senses.rarity, own)) or 1),
        gaps=log1p(sum(gaps.values())),
        widest_gap=max(gaps.values(), default=0),
        first_gap=gaps.get(said[0][1], 0),
        last_gap=gaps.get(said[-1][1], 0),
        subject_gap=max((gaps.get(key, 0) for at, key in said if at < verb), default=0),
        own_runs=log1p(len(runs)),
        first_own=runs[0] / len(text.keys) if runs else 1,
        own_name=any(gaps[key] > 0.3 for key in text.names & gaps.keys()),
        own_number=not text.numbers.isdisjoint(own),
        own_sense=float(senses.mean_sense(own) @ senses.mean_sense(other.said)) if own else 1,
        scope_differs=any(at and text.keys[at - 1] in ("for", "of", "about") for at in runs),
        tells_of_change=text.tells_of_change and bool(text.denied),
        changes_shared_name=any(term.clause in changed and term.key in other.names for term in text.terms),
    )


def _same_start(ours: list[str], theirs: list[str]) -> int:
    pairs = enumerate(zip(ours, theirs, strict=False))
    return next((count for count, (one, other) in pairs if one != other), min(len(ours), len(theirs)))


def _template(text: Statement, other: Statement) -> set[tuple[str, str]]:
    frame = ["^", *(key if key in other.all or key in SILENT else "_" for key in text.keys), "$"]
    return set(pairwise(frame)) - {("_", "_")}


def _answers(text: Statement, other: Statement) -> dict[str, float]:
    """For each word that the other lacks, how well it has one of like sense."""
    own = sorted(text.said - other.said)
    return dict(zip(own, senses.answers(own, other.all - text.said), strict=True))


def _slots(text: Statement, own: frozenset[str]) -> set[tuple[str, str]]:
    """Return the words that stand beside these. A slot that both texts have holds two values."""
    return {("", right) for left, right in pairwise(text.keys) if left in own and right in text.said} | {
        (left, "") for left, right in pairwise(text.keys) if right in own and left not in lexicon.AUXILIARIES
    }


def read_fact(text: str) -> Statement:
    """Read a fact without the date or the list number that it opens with."""
    stamp = _STAMP.match(text)
    return Statement(" " * stamp.end() + text[stamp.end() :] if stamp else text)


def are_other_events(first: str, second: str) -> bool:
    """Whether both open with a day, and not the same one, and record what was done on it."""
    days = [found[0] for text in (first, second) if (found := _DAY.search(text, 0, 60))]
    words = (re.findall(r"\w+", text[:400].lower()) for text in (first, second))
    return len(set(days)) == 2 and not any(map(lexicon.EVENTS.isdisjoint, words))


def compare_facts(first: str, second: str, cosine: float | None) -> PairLink | None:
    """Return the link between two short texts, as numbers 0 and 1."""
    if are_other_events(first, second):
        return None
    a, b = read_fact(first), read_fact(second)
    ours = _without_common_sentences(a, b)
    theirs = b if ours is a else _without_common_sentences(b, a)
    if ours.said and theirs.said and ours is not a:
        a, b, cosine = ours, theirs, None  # Boilerplate proves nothing.
    elif ours is not a and (ours.tells_of_change or theirs.tells_of_change):
        a, b, cosine = ours if ours.said else a, theirs if theirs.said else b, None
    if a.said.isdisjoint(b.said) or (a.labels() - b.numbers and b.labels() - a.numbers):
        return None
    pair = FactPair(a, b)
    if _letters(a) == _letters(b) or pair.one_holds_the_other():
        return _link("duplicate", 1.0, "one says all that the other does", pair)
    if min(len(a.said), len(b.said)) < 2:  # With one term there is little to weigh: "use X", "never use X".
        is_denied = pair.clear_contrast == "denial" and len(a.said | b.said) <= 2
        return _conflict(pair, 1.0) if is_denied else None
    if pair.clear_contrast == "number" and pair.template == 1 and a.said ^ b.said <= a.numbers | b.numbers:
        return _conflict(pair, 1.0)
    return decide(pair, network.chances(pair.features(), cosine))


def decide(pair: FactPair, chances: network.Chances) -> PairLink | None:
    """Texts that are at odds are never duplicates: where they share one template, that is a conflict."""
    conflict = chances.conflict
    if not pair.cannot_merge:
        if chances.duplicate >= (_SURE_DESPITE_CONTRAST if pair.clear_contrast else _SURE_OF_DUPLICATE):
            return _link("duplicate", min(chances.duplicate, 0.99), "they say the same in other words", pair)
    elif pair.template >= _ONE_TEMPLATE:
        conflict += chances.duplicate
    return _conflict(pair, conflict) if conflict >= _SURE_OF_CONFLICT else None


def _without_common_sentences(text: Statement, other: Statement) -> Statement:
    if not any(mark in side.text.rstrip() for side in (text, other) for mark in ("\n", ". ", "。")):
        return text
    theirs, rest = {terms(passage.text) for passage in passages(other.text)}, text.text
    for start, end, sentence, *_ in passages(text.text):
        if terms(sentence) in theirs:
            rest = rest[:start] + " " * (end - start) + rest[end:]
    return text if rest == text.text else Statement(rest)


def _letters(text: Statement) -> str:
    """Texts with the same letters differ only in form, as "on-call" and "oncall" do."""
    return _JOINERS.sub("", " ".join(key for key in text.keys if key not in lexicon.AUXILIARIES))


def _conflict(pair: FactPair, score: float) -> PairLink | None:
    """With no words to show there is no conflict."""
    a, b = pair.a, pair.b
    has_changed = a.tells_of_change != b.tells_of_change
    kind = pair.clear_contrast or ("change" if has_changed else next(iter(pair.contrasts), "name"))
    shown = pair.contrasts.get(kind) or Contrast(
        a.said - b.said or a.all - b.all, b.said - a.said or b.all - a.all
    )
    if not (shown.ours and shown.theirs) and not has_changed:
        return None
    return PairLink(
        0, 1, "conflict", round(score, 2), REASONS[kind], a.spans_of(shown.ours), b.spans_of(shown.theirs)
    )


def _link(kind: LinkKind, score: float, why: str, pair: FactPair) -> PairLink:
    a, b = pair.a, pair.b
    return PairLink(
        0, 1, kind, round(score, 2), why, a.spans_of(a.said - b.said), b.spans_of(b.said - a.said)
    )
