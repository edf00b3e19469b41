"""The five ways in which two short facts can be at odds, each with the terms that show it."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import combinations, pairwise
from typing import NamedTuple

from memtui.detectors.pairs import lexicon
from memtui.detectors.pairs.senses import SYNONYMS
from memtui.detectors.pairs.statement import Statement
from memtui.detectors.pairs.words import RIVALS, SILENT, related, stems

_OPPOSITES = related((one, other) for left, right in lexicon.OPPOSITES for one in left for other in right)
_UNDOING = ("un", "in", "im", "dis", "non", "de")
_UNORDERED = lexicon.AUXILIARIES | {"it", "they"}
_ROLES = lexicon.PREPOSITIONS | stems(lexicon.CLAUSE_OPENERS) - {"and"}
_IN_TIME = stems(["before", "after", "then"])


class Contrast(NamedTuple):
    ours: frozenset[str]
    theirs: frozenset[str]
    strength: float = 1.0


def contrasts(a: Statement, b: Statement) -> dict[str, Contrast]:
    """Return the differences by kind. Two reversals cancel: "A before B" is "B after A"."""
    tried = {
        "number": _other_number(a, b),
        "order": _other_partners(a, b) or _changed_places(a, b),
        "opposite": _opposite_words(a, b),
        "denial": max(
            _denial(a, b), _turned(_denial(b, a)), key=lambda found: found.strength if found else 0
        ),
        "name": _rival_words(a, b),
    }
    found = {kind: contrast for kind, contrast in tried.items() if contrast}
    if opposite := found.get("opposite"):
        is_denied = not (opposite.ours.isdisjoint(a.denied) and opposite.theirs.isdisjoint(b.denied))
        for kind in ("order", "denial") if is_denied or opposite.ours <= SILENT else ("order",):
            if "opposite" in found and kind in found and found[kind].strength >= 0.5:
                del found["opposite"], found[kind]
    return found


def _turned(contrast: Contrast | None) -> Contrast | None:
    return contrast and Contrast(contrast.theirs, contrast.ours, contrast.strength)


def _amounts(text: Statement) -> dict[str, str]:
    return {key: text.amount(at) for at, key in enumerate(text.keys) if key in text.numbers}


def _other_number(a: Statement, b: Statement) -> Contrast | None:
    ours, theirs = (
        frozenset(key for key, amount in _amounts(one).items() if amount not in _amounts(other).values())
        - other.numbers
        or (one.all - other.all) & ({"one", "once"} if "1" not in other.numbers else set())
        for one, other in ((a, b), (b, a))
    )
    return Contrast(ours, theirs) if ours and theirs else None


def _denial(no: Statement, yes: Statement) -> Contrast | None:
    """The strength is how much of the denied phrase the other text affirms."""
    turned = (no.denied & yes.affirmed) - yes.denied
    if turned <= no.affirmed and not (no.tells_of_change or no.said <= yes.said):
        return None
    found = []
    for at, key in enumerate(no.keys):
        if key in turned and no.is_denied[at]:
            phrase = {no.keys[position] for position in no.phrase(at)}
            if phrase.isdisjoint(yes.denied - yes.affirmed):
                shown = (phrase & turned) | (phrase & lexicon.NEGATORS)
                found.append(
                    Contrast(frozenset(shown), turned & phrase, len(phrase & turned) / len(phrase - SILENT))
                )
    return max(found, key=lambda contrast: contrast.strength, default=None)


def _opposite_words(a: Statement, b: Statement) -> Contrast | None:
    """As "before" and "after", or "locked" and "unlocked"."""
    for one in sorted(a.all - b.all):
        for other in sorted(b.all - a.all):
            short, long = sorted((one, other), key=len)
            is_undone = len(short) > 3 and long.endswith(short) and long.removesuffix(short) in _UNDOING
            if is_undone or other in _OPPOSITES.get(one, ()):
                return Contrast(frozenset([one]), frozenset([other]))
    return None


def _rival_words(a: Statement, b: Statement) -> Contrast | None:
    """As "Postgres" and "MySQL". "2 weeks" and "14 days" are left to the numbers."""
    if a.numbers != b.numbers and set(_amounts(a).values()) == set(_amounts(b).values()):
        return None
    for one in sorted(a.said - b.said):
        if rivals := RIVALS.get(one, frozenset()) & (b.said - a.said) - SYNONYMS.get(one, frozenset()):
            return Contrast(frozenset([one]), rivals)
    return None


def _other_partners(a: Statement, b: Statement) -> Contrast | None:
    """As "from A to B" and "to A from B": a little word or a number goes with another shared term."""
    ours, theirs = _partners(a), _partners(b)
    for key in sorted(ours.keys() & theirs.keys()):
        both = frozenset([ours[key], theirs[key]])
        if (
            len(both) == 2
            and both <= a.said & b.said
            and (len(a.said ^ b.said) <= 1 if key in _ROLES else len(a.numbers & b.numbers) > 1)
        ):
            is_one_phrase = any(both == {*pair} for side in (a, b) for pair in pairwise(side.keys))
            return None if is_one_phrase else Contrast(both, both)
    return None


def _partners(text: Statement) -> dict[str, str]:
    """Map each number, and each little word that stands once, to the term that follows it."""
    return {
        key: following
        for key, following in pairwise(text.keys)
        if following not in SILENT and (key in text.numbers or key in _ROLES) and text.keys.count(key) == 1
    }


def have_crossed_clauses(a: Statement, b: Statement) -> bool:
    """As "A takes X, B takes Y" and "Y for A, and X for B"."""
    met: dict[int, set[int]] = {}
    for key in a.said & b.said:
        if a.keys.count(key) == b.keys.count(key) == 1:
            met.setdefault(a.terms[a.keys.index(key)].clause, set()).add(b.terms[b.keys.index(key)].clause)
    return any(len(one & other) > 1 for one, other in combinations(met.values(), 2))


def _changed_places(a: Statement, b: Statement) -> Contrast | None:
    """As "A calls B" and "B calls A". A passive turns the order round, and a list has no order."""
    ours, theirs = (
        [at for at, key in enumerate(one.keys) if key in other.all and key not in _UNORDERED]
        for one, other in ((a, b), (b, a))
    )
    if len(a.said ^ b.said) > 4 or len(ours) != len(theirs):
        return None
    moved = [n for n in range(len(ours)) if a.keys[ours[n]] != b.keys[theirs[n]]]
    if ("by" in a.all) != ("by" in b.all):
        passive = a if "by" in a.all else b
        by = passive.keys.index("by")
        is_same_order = (
            not moved and a.said == b.said and passive.terms[by - 1].written.endswith(("ed", "en"))
        )
        return Contrast(a.said, b.said) if is_same_order and by > 1 else None
    if not moved:
        return None
    ours, theirs = ours[moved[0] : moved[-1] + 1], theirs[moved[0] : moved[-1] + 1]
    found = _swapped_ends([a.keys[at] for at in ours], [b.keys[at] for at in theirs])
    if not found:
        return None
    first, last = found
    middle = [a.keys[at] for at in ours[first:-last]]
    clauses = [a.terms[at].clause for at in ours]
    is_apart = clauses[first - 1] != clauses[first] and clauses[-last - 1] != clauses[-last]
    is_list = not middle or (
        middle[-1] in ("and", "or") and (len(middle) == 1 or clauses[first - 1] != clauses[first])
    )
    is_tuple = len(ours) == 2 and is_apart and a.all.isdisjoint(["and", "or"])
    if (is_list or is_apart) and not is_tuple and _IN_TIME.isdisjoint(middle):
        return None
    ends = frozenset(a.keys[at] for at in (*ours[:first], *ours[-last:]))
    # In other words, another order is often only another way to put it.
    is_plain = len(a.all ^ b.all) <= 1 or _IN_TIME & (a.all ^ b.all) or len(ends & (a.names | b.names)) > 1
    return Contrast(ends, ends, 1 if is_plain else 0.5)


def _swapped_ends(ours: Sequence[str], theirs: Sequence[str]) -> tuple[int, int] | None:
    """Return the lengths of X and Y if ours is X M Y and theirs is Y M X, with the shortest M."""
    size = len(ours)
    for total in range(min(size, 24), 1, -1):
        for first in range(1, total):
            last = total - first
            if ours[0] == theirs[-first] and theirs == [*ours[-last:], *ours[first:-last], *ours[:first]]:
                return first, last
    return None
