"""The signs that two readings are at odds, each with the terms that show it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from itertools import combinations, pairwise
from typing import NamedTuple

from memtui.detectors.pairs import lexicon
from memtui.detectors.pairs.statement import SILENT, Statement
from memtui.detectors.pairs.words import stem, stems


def _related(pairs: Iterable[tuple[Iterable[str], Iterable[str]]]) -> dict[str, frozenset[str]]:
    related: dict[str, frozenset[str]] = {}
    for left, right in pairs:
        for ones, others in ((stems(left), stems(right)), (stems(right), stems(left))):
            for one in ones:
                related[one] = related.get(one, frozenset()) | others - {one}
    return related


OPPOSITES = _related(lexicon.OPPOSITES)
SYNONYMS = _related((group, group) for group in lexicon.SYNONYMS)
INTERCHANGEABLE = _related((group, group) for group in lexicon.INTERCHANGEABLE)
TELLING_WORDS = _related((group, group) for group in lexicon.TELLING_WORDS)
RIVALS = _related((group, group) for group in lexicon.RIVALS)
SUBJECTS = _related((group, group) for group in lexicon.SUBJECTS)
_RELATIONS = frozenset(
    ["to", "over", "than", "then", "into", "from", "not", "instead", "rather", "for", "on"]
)
_ROLES = lexicon.PREPOSITIONS | stems(lexicon.CLAUSE_OPENERS) - {"and"}
_UNDOING = ("un", "in", "im", "dis", "non", "de")
_BEFORE, _AFTER = stem("before"), stem("after")


class Sign(NamedTuple):
    why: str
    a: frozenset[str]
    b: frozenset[str]
    strength: float = 1.0


def matched(
    related: dict[str, frozenset[str]], ones: Iterable[str], others: frozenset[str]
) -> frozenset[str]:
    """Those of `ones` that are related to one of the others."""
    return frozenset(one for one in ones if one in related and not related[one].isdisjoint(others))


def other_number(a: Statement, b: Statement) -> Sign | None:
    if a.numbers == b.numbers:
        return None
    ours, theirs = _own_numbers(a, b), _own_numbers(b, a)
    return Sign("they give different numbers", ours, theirs) if ours and theirs else None


def _own_numbers(text: Statement, other: Statement) -> frozenset[str]:
    own = text.numbers - other.numbers
    if not own:
        return frozenset() if "1" in other.numbers else (text.all - other.all) & {"one", "once"}
    amounts, known = text.amounts(), set(other.amounts().values())
    return frozenset(number for number in own if amounts[number] not in known)


def denial(a: Statement, b: Statement) -> Sign | None:
    """One denies what the other affirms. The strength is how much of the denied clause the other has."""
    if not (a.aside or b.aside) and _round_negators(a) == _round_negators(b):
        return None
    signs = []
    for no, yes in ((a, b), (b, a)):
        turned = (no.denied & yes.affirmed) - yes.denied
        if turned <= no.affirmed and not (no.changed or no.said <= yes.said):
            continue
        turned = turned - no.affirmed or turned
        for term in sorted(turned):
            position = no.terms.index(term)
            clause = no.clause_of(position)
            if not clause.isdisjoint(yes.denied - yes.affirmed):
                continue
            strength = len(clause & turned) / len(clause)
            if position in no.aside:
                why, ours, theirs = "one turns down what the other names", clause, clause & turned
            else:
                why, theirs = "one denies what the other says", clause & turned
                ours = theirs | {no.terms[at] for at in no.negators}
            signs.append(Sign(why, *((ours, theirs) if no is a else (theirs, ours)), strength))
    return max(signs, key=lambda sign: (sign.strength, len(sign.a) + len(sign.b)), default=None)


def _round_negators(text: Statement) -> list[list[str]]:
    """The same "not" between the same words denies the same thing, whatever the punctuation."""
    return [
        [term for term in text.terms[:at] if term in text.said][-1:]
        + [term for term in text.terms[at:] if term in text.said][:1]
        for at in text.negators
    ]


def opposite(a: Statement, b: Statement) -> Sign | None:
    only_a, only_b = a.all - b.all, b.all - a.all
    ours = matched(OPPOSITES, only_a, only_b)
    theirs = matched(OPPOSITES, only_b, ours)
    if not ours:
        ours, theirs = _undone(only_a, only_b)
    if not ours:
        theirs, ours = _undone(only_b, only_a)
    return Sign("they use opposite words", ours, theirs) if ours else None


def _undone(ones: frozenset[str], others: frozenset[str]) -> tuple[frozenset[str], frozenset[str]]:
    """A pair like "unlocked" and "locked"."""
    for one in sorted(one for one in ones if one.startswith(_UNDOING)):
        for root in map(one.removeprefix, _UNDOING):
            if len(root) > 3 and root in others:
                return frozenset([one]), frozenset([root])
    return frozenset(), frozenset()


def exchange(a: Statement, b: Statement) -> Sign | None:
    """Much the same words, in other roles."""
    moved = _moved(a, b) if max(len(a.said - b.said), len(b.said - a.said)) <= 2 else None
    return Sign("two things have changed places", moved, moved) if moved else None


def _moved(a: Statement, b: Statement) -> frozenset[str]:
    if ("by" in a.all) != ("by" in b.all):
        return _turned_passive(a, b) if "by" in a.all else _turned_passive(b, a)
    if [term for term in a.terms if term in b.all] == [term for term in b.terms if term in a.all]:
        return frozenset()
    moved = _round_a_middle(a, b)
    if not moved and len(a.said ^ b.said) <= 1:
        return _under_other_words(a, b)
    return moved


def _turned_passive(passive: Statement, active: Statement) -> frozenset[str]:
    """The passive voice turns the order round, so here the same order means other roles."""
    by = passive.terms.index("by")
    once = [term for term in passive.terms if term in passive.said and active.terms.count(term) == 1]
    before = [term for term in once if passive.terms.index(term) < by]
    after = [term for term in once if passive.terms.index(term) > by]
    if len(before) < 2 or not after or not passive.written[by - 1].endswith(("ed", "en")):
        return frozenset()
    first, verb, last = (active.terms.index(term) for term in (before[0], before[-1], after[0]))
    is_active = active.written[verb].endswith("s") and active.terms[min(verb + 1, last)] not in SILENT
    return frozenset([before[0], after[0]] if first < verb < last and is_active else [])


def _round_a_middle(a: Statement, b: Statement) -> frozenset[str]:
    """As in "A calls B" and "B calls A"."""
    runs = _common_runs(a, b)
    for first, middle, last in zip(runs, runs[1:], runs[2:], strict=False):
        if last[0][1] < middle[0][1] < first[0][1] and _binds(a, b, first, middle, last):
            moved = frozenset(a.terms[at] for at, _ in first + last) - SILENT
            if all(any(a.terms[at] in moved for at, _ in run) for run in (first, last)):
                return moved
    return frozenset()


def _under_other_words(a: Statement, b: Statement) -> frozenset[str]:
    """As in "from A to B" and "to A from B": a little word governs something else, which both name."""
    ours, theirs = _governed(a), _governed(b)
    for role in sorted(ours.keys() & theirs.keys()):
        one, other = ours[role], theirs[role]
        if one and other and one.isdisjoint(other) and one <= b.said and other <= a.said:
            return frozenset(one | other)
    return frozenset()


def _governed(text: Statement) -> dict[str, set[str]]:
    found: dict[str, set[str]] = {}
    phrase: set[str] = set()
    for position, term in enumerate(text.terms):
        if text.clause[position] != text.clause[position - 1] and term != "and":
            phrase = set()
        if term in _ROLES:
            phrase = found.setdefault(_BEFORE if term == _AFTER else term, set())
        elif term not in SILENT:
            phrase.add(term)
        elif term not in ("and", "or"):
            phrase = set()
    return found


def replaced(a: Statement, b: Statement) -> Sign | None:
    """The same words in the same places but for a few, which are neither synonyms nor items of a list."""
    if len(a.terms) != len(b.terms):
        return None
    changes = [(one, other) for one, other in zip(a.terms, b.terms, strict=True) if one != other]
    is_reordered_list = sorted(a.terms) == sorted(b.terms) and not a.all.isdisjoint(["and", "or"])
    if len(changes) > 2 or is_reordered_list:
        return None
    for one, other in changes:
        both_say = one in a.said and other in b.said and other not in INTERCHANGEABLE.get(one, ())
        if both_say or other in TELLING_WORDS.get(one, ()):
            return Sign("they give different values for the same thing", frozenset([one]), frozenset([other]))
    return None


def crossed(a: Statement, b: Statement) -> bool:
    """Two things have swapped partners, in any words: "A takes X, B takes Y" and "Y for A, X for B"."""
    if len(a.numbers & b.numbers) > 1:
        ours, theirs = _units(a), _units(b)
        if ours != theirs and ours.keys() == theirs.keys() and {*ours.values()} == {*theirs.values()}:
            return True
    met: dict[int, set[int]] = {}
    for term in a.said & b.said:
        if a.terms.count(term) == b.terms.count(term) == 1:
            met.setdefault(a.clause[a.terms.index(term)], set()).add(b.clause[b.terms.index(term)])
    return any(len(one & other) > 1 for one, other in combinations(met.values(), 2))


def _units(text: Statement) -> dict[str, str]:
    return {term: following for term, following in pairwise(text.terms) if term in text.numbers}


_Run = list[tuple[int, int]]


def _common_runs(a: Statement, b: Statement) -> list[_Run]:
    """Stretches that both have, as positions in each, of the terms that each has once."""
    ours, theirs = ([_BEFORE if term == _AFTER else term for term in side.terms] for side in (a, b))
    counts = Counter(ours + theirs)
    once = {term for term in set(ours).intersection(theirs) if counts[term] == 2}
    once -= SILENT - _RELATIONS
    places = {
        term: (rank, at) for rank, (at, term) in enumerate(p for p in enumerate(theirs) if p[1] in once)
    }
    runs: list[_Run] = []
    last = -2
    for at, term in enumerate(ours):
        if term in once:
            rank, there = places[term]
            if rank != last + 1:
                runs.append([])
            runs[-1].append((at, there))
            last = rank
    return runs


def _binds(a: Statement, b: Statement, first: _Run, middle: _Run, last: _Run) -> bool:
    """In a reordered list or sentence the pieces stand apart, or the little words move with them."""
    if any(a.terms[at] in ("then", _BEFORE, _AFTER) for at, _ in middle):
        return True
    gaps = (
        (a, first[-1][0], middle[0][0]),
        (b, last[-1][1], middle[0][1]),
        (a, middle[-1][0], last[0][0]),
        (b, middle[-1][1], first[0][1]),
    )
    shapes = [
        (side.clause[start] == side.clause[end], [t for t in side.terms[start + 1 : end] if t in SILENT])
        for side, start, end in gaps
    ]
    tied = any(together and "or" not in between for together, between in shapes)
    return tied and shapes[0] == shapes[1] and shapes[2] == shapes[3]


def signs(a: Statement, b: Statement) -> dict[str, Sign]:
    """Two reversals cancel: "A before B" is "B after A", and "not public" is "private"."""
    tests = {"other_number": other_number, "exchange": exchange, "opposite": opposite, "denial": denial}
    found = {key: sign for key, test in tests.items() if (sign := test(a, b))}
    if "opposite" in found:
        if "exchange" in found:
            del found["opposite"], found["exchange"]
        elif "denial" in found and found["denial"].strength >= 0.5:
            del found["opposite"], found["denial"]
    return found
