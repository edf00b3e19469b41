"""Decides about two short texts. A network weighs their features, within rules that it cannot overrule."""

from __future__ import annotations

import re
from typing import NamedTuple

from memtui.detectors.pairs import lexicon, network
from memtui.detectors.pairs.contrast import Sign, denial, replaced
from memtui.detectors.pairs.features import StatementPair
from memtui.detectors.pairs.links import Kind
from memtui.detectors.pairs.statement import Statement

_SURE_OF_DUPLICATE = 0.65
_DOUBT_OF_CONFLICT = 0.3
_PLAINLY_DUPLICATE = 0.9
_PLAINLY_NO_CONFLICT = 0.05
_SURE_OF_CONFLICT = 0.6
_SURE_IN_ONE_TEMPLATE = 0.4
FEWEST_TERMS = 2
_FEW_OWN_TERMS = 4
_CLEAR_DENIAL = 0.6
_ONE_TEMPLATE = 0.8
# Between two digits a mark counts: 1.5 is not 15.
_JOINERS = re.compile(r"https?://|(?<=[^\W\d])[-_./'’|]|(?<=\d)[-_./'’|](?=[^\W\d])")


class Verdict(NamedTuple):
    kind: Kind
    score: float
    sign: Sign


def judge(a: Statement, b: Statement, cosine: float | None) -> Verdict | None:
    if a.said.isdisjoint(b.said) or other_labels(a, b):
        return None
    if min(len(a.said), len(b.said)) < FEWEST_TERMS:
        return _bare_denial(a, b)
    if _differ_only_in_form(a, b):
        return Verdict("duplicate", 1.0, Sign("the same words", frozenset(), frozenset()))
    pair = StatementPair(a, b)
    if one_holds_the_other(pair):
        return Verdict("duplicate", 1.0, Sign("one says all that the other does", pair.only_a, pair.only_b))
    if "other_number" in pair.signs and _without_numbers(a) == _without_numbers(b):
        return Verdict("conflict", 1.0, pair.signs["other_number"])
    duplicate, conflict, _ = network.chances(pair.features(), cosine)
    is_plain = duplicate >= _PLAINLY_DUPLICATE and conflict <= _PLAINLY_NO_CONFLICT
    if not _cannot_merge(pair) and not _may_hide_a_conflict(pair, is_plain):
        is_likely = duplicate >= _SURE_OF_DUPLICATE and conflict <= _DOUBT_OF_CONFLICT
        if is_likely and _close_enough_to_merge(pair, cosine):
            sign = Sign("they say the same in other words", pair.only_a, pair.only_b)
            return Verdict("duplicate", min(round(duplicate, 2), 0.99), sign)
    elif pair.skeleton >= _ONE_TEMPLATE or (a.changed != b.changed and "other_number" in pair.signs):
        # The same statement that cannot be merged is a conflict, if it keeps the words or tells of a change.
        conflict += duplicate
    sure = _SURE_IN_ONE_TEMPLATE if pair.skeleton >= _ONE_TEMPLATE else _SURE_OF_CONFLICT
    if conflict >= sure and (reason := _reason(pair)) and _about_one_thing(pair, reason):
        return Verdict("conflict", round(conflict, 2), reason)
    return None


def _bare_denial(a: Statement, b: Statement) -> Verdict | None:
    """With a single term there is little to weigh, and only "use X" against "never use X" counts."""
    sign = denial(a, b)
    if sign and sign.strength == 1 and len(a.said | b.said) <= FEWEST_TERMS:
        return Verdict("conflict", 1.0, sign)
    return None


def _without_numbers(text: Statement) -> list[str]:
    return [term for term in text.terms if term not in text.numbers]


def other_labels(a: Statement, b: Statement) -> bool:
    """They are about "ticket 12" and "ticket 13"."""
    return a.numbers != b.numbers and bool(a.labels() - b.numbers and b.labels() - a.numbers)


def _differ_only_in_form(a: Statement, b: Statement) -> bool:
    """As "don't" and "do not" do, or "on-call" and "oncall"."""
    ours, theirs = ([term for term in side.terms if term not in lexicon.AUXILIARIES] for side in (a, b))
    if ours == theirs:
        return not replaced(a, b)
    return _letters(a) == _letters(b)


def _letters(text: Statement) -> str:
    words = {
        span: term if term == "not" else word
        for span, term, word in zip(text.spans, text.terms, text.written, strict=True)
        if term not in lexicon.AUXILIARIES
    }
    return _JOINERS.sub("", "|".join(words.values()))


def one_holds_the_other(pair: StatementPair) -> bool:
    """One has every word of the other, in the same sense, and its extra words stand apart from them."""
    short, long = sorted((pair.a, pair.b), key=lambda side: len(side.said))
    if pair.signs or replaced(short, long) or long.changed > short.changed or not short.said <= long.said:
        return False
    if short.said == long.said:
        return short.all == long.all and len(short.negators) == len(long.negators)
    ours, theirs = ([term for term in side.terms if term in side.said] for side in (short, long))
    start = next(position for position, term in enumerate(theirs) if term in short.said)
    return len(short.said) > FEWEST_TERMS and set(theirs[start : start + len(ours)]) == short.said


def at_odds(pair: StatementPair) -> bool:
    """However alike they are, they do not make one claim."""
    a, b = pair.a, pair.b
    for name, sign in pair.signs.items():
        if name != "denial" or sign.strength >= _CLEAR_DENIAL or pair.skeleton >= _ONE_TEMPLATE / 2:
            return True
    one_more_not = (len(a.negators) + len(b.negators)) % 2 and a.said == b.said
    refilled = pair.skeleton >= _ONE_TEMPLATE and all(side.unechoed for side in pair.sides)
    return bool(one_more_not or refilled or pair.has_rivals or replaced(a, b))


def _cannot_merge(pair: StatementPair) -> bool:
    """They are at odds, or each names something else, or one tells of a change to something new."""
    a, b = pair.sides
    new_name = pair.a.changed != pair.b.changed and (a if pair.a.changed else b).own_names
    swapped = pair.is_crossed and bool(pair.only_a or pair.only_b)
    return bool(new_name or (a.own_names and b.own_names)) or swapped or at_odds(pair)


def _may_hide_a_conflict(pair: StatementPair, is_plain: bool) -> bool:
    """A reworded conflict often looks like this. So do some rewordings, of which the network must be sure."""
    if not pair.only_a or not pair.only_b:
        return False
    other_value = pair.refilled_slots and max(side.unechoed for side in pair.sides) <= 2
    one_denies = bool(pair.a.denied) != bool(pair.b.denied)
    if is_plain and pair.a.changed == pair.b.changed:
        return one_denies and "denial" in pair.signs and not pair.both_deny
    return bool(other_value) or one_denies


def _close_enough_to_merge(pair: StatementPair, cosine: float | None) -> bool:
    """The network has seen few long texts, so it is trusted only where one side has little of its own."""
    nearer = max(pair.sides, key=lambda side: side.echoed)
    is_statement = min(len(pair.a.said), len(pair.b.said)) > FEWEST_TERMS
    allowed = _FEW_OWN_TERMS * (2 if cosine is not None and cosine >= 0.65 else 1)
    return is_statement and (nearer.unechoed <= allowed or nearer.echoed >= 0.7)


def _about_one_thing(pair: StatementPair, reason: Sign) -> bool:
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


def _reason(pair: StatementPair) -> Sign | None:
    """The words to show. With none to show there is no conflict."""
    strongest = max(pair.signs.values(), key=lambda sign: sign.strength, default=None)
    if strongest and strongest.strength >= _CLEAR_DENIAL:
        return strongest
    if pair.a.changed != pair.b.changed and (pair.only_a or pair.only_b):
        return Sign("one says that this has changed", pair.only_a, pair.only_b)
    if strongest is None and pair.only_a and pair.only_b:
        return Sign("they give different values for the same thing", pair.only_a, pair.only_b)
    return strongest or replaced(pair.a, pair.b)
