"""Decides about two short texts. A network weighs their features, within rules that it cannot overrule."""

from __future__ import annotations

from typing import NamedTuple

from memtui.analysis.pairs import network
from memtui.analysis.pairs.contrast import Sign
from memtui.analysis.pairs.features import Comparison
from memtui.analysis.pairs.links import Kind
from memtui.analysis.pairs.reading import Reading

SURE_OF_DUPLICATE = 0.55
SURE_OF_CONFLICT = 0.65
_MAY_ECHO = 0.3
_FEWEST_TERMS = 2
_FEW_OWN_TERMS = 4
_CLEAR_DENIAL = 0.6
_ONE_TEMPLATE = 0.8


class Verdict(NamedTuple):
    kind: Kind
    score: float
    sign: Sign


def judge(a: Reading, b: Reading, cosine: float | None) -> Verdict | None:
    if not _comparable(a, b):
        return None
    pair = Comparison(a, b)
    if _one_holds_the_other(pair):
        return Verdict("duplicate", 1.0, Sign("one says all that the other does", pair.only_a, pair.only_b))
    duplicate, conflict, _ = network.chances(pair.features(), cosine)
    if not _cannot_merge(pair):
        if duplicate >= SURE_OF_DUPLICATE and _close_enough_to_merge(pair):
            sign = Sign("they say the same in other words", pair.only_a, pair.only_b)
            return Verdict("duplicate", min(round(duplicate, 2), 0.99), sign)
    elif pair.skeleton >= _ONE_TEMPLATE:
        # The same statement, in the same words, that cannot be merged is a conflict.
        conflict += duplicate
    if conflict >= SURE_OF_CONFLICT and (reason := _reason(pair)) and _about_one_thing(pair, reason):
        return Verdict("conflict", round(conflict, 2), reason)
    return None


def echoes(new: Reading, old: Reading, cosine: float | None) -> bool:
    """Whether the new may well be the old in other words, where a miss costs more than a false alarm."""
    if not _comparable(new, old):
        return False
    pair = Comparison(new, old)
    if _one_holds_the_other(pair):
        return True
    duplicate, conflict, _ = network.chances(pair.features(), cosine)
    if _cannot_merge(pair):
        return False
    shares_a_name = any(not name.isalpha() for name in new.names & old.names)
    return duplicate >= (_MAY_ECHO / 3 if shares_a_name else _MAY_ECHO) and conflict < SURE_OF_CONFLICT


def _comparable(a: Reading, b: Reading) -> bool:
    """They have something in common, and are not about "ticket 12" and "ticket 13"."""
    if min(len(a.said), len(b.said)) < _FEWEST_TERMS or a.said.isdisjoint(b.said):
        return False
    return a.numbers == b.numbers or not (a.labels() - b.numbers and b.labels() - a.numbers)


def _one_holds_the_other(pair: Comparison) -> bool:
    """One has every word of the other, in the same sense, and its extra words stand apart from them."""
    short, long = sorted((pair.a, pair.b), key=lambda side: len(side.said))
    if pair.signs or long.changed > short.changed or not short.said <= long.said:
        return False
    if short.said == long.said:
        return short.all == long.all
    positions = [position for position, term in enumerate(long.terms) if term in short.said]
    return len(short.said) > _FEWEST_TERMS and long.said.intersection(
        long.terms[positions[0] : positions[0] + len(short.terms)]
    ) == (short.said)


def _cannot_merge(pair: Comparison) -> bool:
    """A merge would lose one of the claims, however alike the texts are."""
    if any(name != "denial" or sign.strength >= _CLEAR_DENIAL for name, sign in pair.signs.items()):
        return True
    a, b = pair.sides
    if pair.a.changed != pair.b.changed and (a if pair.a.changed else b).own_names:
        return True
    refilled = pair.skeleton >= _ONE_TEMPLATE and a.unechoed and b.unechoed
    return bool(refilled or pair.has_rivals or (a.own_names and b.own_names))


def _close_enough_to_merge(pair: Comparison) -> bool:
    """The network has seen few long texts, so it is trusted only where one side has little of its own."""
    nearer = max(pair.sides, key=lambda side: side.echoed)
    is_statement = min(len(pair.a.said), len(pair.b.said)) > _FEWEST_TERMS
    return is_statement and (nearer.unechoed <= _FEW_OWN_TERMS or nearer.echoed >= 0.7)


def _about_one_thing(pair: Comparison, reason: Sign) -> bool:
    """Apart from the words at odds, they must make much the same statement."""
    fewer, more = sorted(side.unechoed for side in pair.sides)
    if max(side.echoed for side in pair.sides) < 0.5 or fewer > _FEW_OWN_TERMS:
        return False
    if pair.a.changed != pair.b.changed:
        return more <= 3 * _FEW_OWN_TERMS and min(side.shared for side in pair.sides) >= 0.2
    if not pair.signs:
        return more <= _FEW_OWN_TERMS and max(side.subject_kept for side in pair.sides) >= 0.75
    if reason is pair.signs.get("denial"):
        # Notes that explain a rule are full of "not". Two that both have one must match closely.
        both_deny = pair.a.denied and pair.b.denied
        return reason.strength >= 0.5 and fewer <= 2 and more <= (2 if both_deny else 2 * _FEW_OWN_TERMS)
    return more <= 2 * _FEW_OWN_TERMS


def _reason(pair: Comparison) -> Sign | None:
    """The words to show. With none to show there is no conflict."""
    strongest = max(pair.signs.values(), key=lambda sign: sign.strength, default=None)
    if strongest and strongest.strength >= _CLEAR_DENIAL:
        return strongest
    if pair.a.changed != pair.b.changed and (pair.only_a or pair.only_b):
        return Sign("one says that this has changed", pair.only_a, pair.only_b)
    if strongest is None and pair.only_a and pair.only_b:
        return Sign("they give different values for the same thing", pair.only_a, pair.only_b)
    return strongest
