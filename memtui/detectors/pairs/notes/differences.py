"""The ways in which two claims can be at odds: another number, command, path or name, or a denial."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import filterfalse, islice, product, takewhile
from typing import NamedTuple

from memtui.detectors.pairs import lexicon
from memtui.detectors.pairs.notes.claims import Claim, Value
from memtui.detectors.pairs.statement import Statement
from memtui.detectors.pairs.words import LIGHT, RIVALS, SILENT, is_character, is_number, stems, vocabulary

_MOST_VALUES = 16
_CONDITIONS = stems(lexicon.CONDITIONS)
_EXCEPTIONS = stems(lexicon.EXCEPTIONS)
_INTRODUCERS = stems(lexicon.INTRODUCERS)
_SETTINGS = stems(lexicon.SETTINGS)
_UNITS = stems(lexicon.UNITS)
_WARNINGS = stems(lexicon.WARNINGS)
_INSISTENCE = stems(lexicon.INSISTENCE)
_EMPHASIS = lexicon.AUXILIARIES | {"always"}
_PLACEHOLDER = re.compile(r"[<{\[*]")


class ClaimDifference(NamedTuple):
    """One way in which two claims may be at odds, and the positions of the terms that show it in each."""

    kind: str
    ours: Sequence[int]
    theirs: Sequence[int]
    signs: Mapping[str, float]
    """What speaks for or against a conflict, apart from the subject."""
    values: tuple[Value, ...] = ()


def differences(a: Claim, b: Claim) -> Iterator[ClaimDifference]:
    ours, theirs = _own_values(a, b), _own_values(b, a)
    rivals = (pair for pair in product(ours, theirs) if _are_of_a_kind(*pair))
    for one, other in islice(rivals, _MOST_VALUES):
        fewest = min(sum(value.kind == one.kind for value in values) for values in (ours, theirs))
        signs = _number_signs(one, other) if one.kind == "number" else _literal_signs(one, other)
        # Two lists, or two lines of figures, differ in many values.
        if signs is not None and fewest <= 2:
            kind = one.kind if one.kind == other.kind else "command"
            yield ClaimDifference(
                kind, one.positions, other.positions, {**signs, "more_values": fewest > 1}, (one, other)
            )
    yield from _denials(a, b)
    for found in _denials(b, a):
        yield found._replace(ours=found.theirs, theirs=found.ours)


def only_difference(a: Claim, b: Claim) -> ClaimDifference | None:
    """Return the one value or "not" in which two claims differ, if they are otherwise word for word."""
    ours, theirs = ([at for at, key in enumerate(c.statement.keys) if key not in _EMPHASIS] for c in (a, b))
    for end in (0, -1):
        while ours and theirs and a.statement.keys[ours[end]] == b.statement.keys[theirs[end]]:
            del ours[end], theirs[end]
    rest = [claim.statement.keys[at] for claim, places in ((a, ours), (b, theirs)) for at in places]
    if lexicon.PROHIBITIONS.issuperset(rest):
        for no, yes in ((a.statement, b.statement), (b.statement, a.statement)):
            if turned := (no.denied - yes.denied) & yes.affirmed:
                here = [at for at, key in enumerate(a.statement.keys) if key in turned or at in ours]
                there = [at for at, key in enumerate(b.statement.keys) if key in turned or at in theirs]
                return ClaimDifference("denial", here, there, {})
    for one, other in product(
        *([v for v in c.values if own and {*own} <= {*v.positions}] for c, own in ((a, ours), (b, theirs)))
    ):
        is_subject = one.kind != "number" and one.positions[0] == 0
        if _are_of_a_kind(one, other) and not (_are_alike(one, other) or _is_ruled_out(one) or is_subject):
            return ClaimDifference(one.kind, one.positions, other.positions, {}, (one, other))
    return None


def _own_values(claim: Claim, other: Claim) -> list[Value]:
    """Return the values that the claim stands by and the other does not give."""
    statement = claim.statement
    return [
        value
        for value in claim.values
        if not any(_are_alike(value, theirs) for theirs in other.values)
        and not _is_ruled_out(value)
        and not _is_condition(statement, value.positions[0])
    ]


def _is_ruled_out(value: Value) -> bool:
    """Ruling out one value agrees with giving another. "Never more than 5" gives one."""
    statement, at = value.claim.statement, value.positions[0]
    comes_first = bool(statement.negators) and at < statement.negators[0] and at not in statement.rejected
    is_limit = value.kind == "number" and at > 0 and statement.terms[at - 1].written in lexicon.COMPARISONS
    return statement.is_denied[at] and not (is_limit or (comes_first and value.kind == "number"))


def _are_alike(one: Value, other: Value) -> bool:
    """One may be the other cut short: 3.12 and 3.12.4, `a/b.md` and `b.md`, `make` and `make test`."""
    short, long = sorted((one.key, other.key), key=len)
    if "number" in (one.kind, other.kind):
        return one.kind == other.kind and (short == long or ("." in short and long.startswith(f"{short}.")))
    if one.kind == other.kind == "path":
        patterns = ((_PLACEHOLDER.split(ours), theirs) for ours, theirs in ((short, long), (long, short)))
        return f"/{short}/" in f"/{long}/" or any(
            rest and start and start in path for (start, *rest), path in patterns
        )
    if "name" in (one.kind, other.kind):
        return one.key == other.key or (one.kind == "name" and one.key in vocabulary(other.written))
    return f"{long} ".startswith(f"{short} ") or (one.kind != other.kind and short in long)


def _are_of_a_kind(one: Value, other: Value) -> bool:
    if one.kind == other.kind:
        return one.kind != "name" or other.key in RIVALS.get(one.key, ())
    return all(value.kind == "command" or value.key.endswith(".sh") for value in (one, other))


def _is_condition(statement: Statement, at: int) -> bool:
    clause = statement.terms[at].clause
    return next(term.key for term in statement.terms if term.clause == clause) in _CONDITIONS


def _words_before(value: Value) -> frozenset[str]:
    """Return what the two words before a value name."""
    terms = value.claim.statement.terms[: value.positions[0]][:-6:-1]
    words = [
        term.written for term in takewhile(lambda t: not is_number(t.key), terms) if term.key not in SILENT
    ]
    return vocabulary(" ".join(words[:2]))


def _words_after(value: Value) -> list[str]:
    """Return the next two terms of the value's clause."""
    own, *terms = value.claim.statement.terms[value.positions[-1] :][:3]
    return [term.key for term in takewhile(lambda t: t.clause == own.clause and not is_number(t.key), terms)]


def _number_signs(one: Value, other: Value) -> dict[str, float] | None:
    """Return None unless the two numbers measure the same thing."""
    values = one, other
    before, after = list(map(_words_before, values)), list(map(_words_after, values))
    named = [set(words) - SILENT for words in after]
    has_unit = [not _UNITS.isdisjoint(words[:1]) for words in after]
    same_unit = after[0][:1] == after[1][:1] and (has_unit[0] or bool(named[0].intersection(after[0][:1])))
    same_form = any(all(mark in value.key for value in values) for mark in ("ms", ":"))
    same_neighbour = not any(has_unit) and bool((before[0] | named[0]) & (before[1] | named[1]))
    settings = sum(
        unit or _is_setting(value) or not _SETTINGS.isdisjoint(words)
        for value, unit, words in zip(values, has_unit, before, strict=True)
    )
    is_label = not (settings or named[0] & named[1]) and all(len(value.key) == 1 for value in values)
    if is_label or not (same_unit or same_form or same_neighbour):
        return None
    return {
        "setting": settings,
        "other_words_after": bool(named[0] and named[1])
        and named[0].isdisjoint(named[1])
        and not all(has_unit),
    }


def _is_setting(value: Value) -> bool:
    statement, at = value.claim.statement, value.positions[0]
    is_assigned = "=" in statement.text[max(0, value.span[0] - 3) : value.span[0]] or ":" in value.key
    return is_assigned or not _SETTINGS.isdisjoint(statement.keys[max(0, at - 4) : at + 3])


def _literal_signs(one: Value, other: Value) -> dict[str, float] | None:
    """Return None unless the two commands, paths or names may be rival answers to one question."""
    ours, theirs = vocabulary(one.written), vocabulary(other.written)
    introduced = _is_introduced(one) + _is_introduced(other)
    alike = len(ours & theirs) / max(1, min(len(ours), len(theirs)))
    if one.kind == other.kind == "path" and not introduced:
        return None
    if (
        one.kind == "command"
        and one.key.split()[0] == other.key.split()[0]
        and (
            (alike == 1 and ours != theirs)
            or (alike > 0.5 and min(one.key.count(" "), other.key.count(" ")) > 2)
        )
    ):
        return None  # Two spellings of one command.
    if are_named_for_their_subjects(one, other):
        return None
    return {
        "introduced": introduced,
        "other_program": one.kind == "command" and one.key.split()[0] != other.key.split()[0],
        "same_form": one.kind == other.kind and ("." in one.key[-5:]) == ("." in other.key[-5:]),
        "bare_file_name": one.kind == "path" and not ("/" in one.key and "/" in other.key),
        "one_of_several": sum(
            sum(v.kind == value.kind for v in value.claim.values) > 1 for value in (one, other)
        ),
    }


def _is_introduced(value: Value) -> bool:
    """Whether it answers "where?" or "how?", as after "in", "run" or a colon."""
    statement, at = value.claim.statement, value.positions[0]
    before = statement.terms[at - 1]
    return at > 0 and (before.key in _INTRODUCERS or ":" in statement.text[before.span[1] : value.span[0]])


def are_named_for_their_subjects(*values: Value) -> bool:
    """As `secrets/mail` is in a note on mail, beside `secrets/shop` in one on the shop."""
    return bool(values) and all(
        value.kind in ("path", "command")
        and (
            vocabulary(value.written)
            - vocabulary(other.written)
            - other.claim.context
            - other.claim.prose
            - LIGHT
        )
        & (value.claim.context | value.claim.prose)
        for value, other in zip(values, values[::-1], strict=True)
    )


def _denials(no: Claim, yes: Claim) -> Iterator[ClaimDifference]:
    """Yield each phrase that one claim denies and the other affirms."""
    ours, theirs = no.statement, yes.statement
    turned = set(filterfalse(is_character, (ours.denied & theirs.affirmed) - theirs.denied - LIGHT))
    is_example = yes.passage.kind in ("code", "heading") and not no.is_forbidden
    if not turned or is_example or no.is_reason or yes.is_reason:
        return
    phrases = {
        tuple(ours.phrase(at)) for at, key in enumerate(ours.keys) if key in turned and ours.is_denied[at]
    }
    for phrase in sorted(phrases):
        denied = {ours.keys[at] for at in phrase} - SILENT - LIGHT
        places = {at for at, key in enumerate(theirs.keys) if key in denied & turned}
        partner = max(map(theirs.phrase, sorted(places)), key=lambda found: len(places.intersection(found)))
        affirmed = {theirs.keys[at] for at in partner} - SILENT - LIGHT
        is_rejection = phrase[0] in ours.rejected
        if _agree_after_all(ours, phrase, theirs, partner) or (
            denied & affirmed <= ours.affirmed and not is_rejection
        ):
            continue
        signs = {
            "share_denied": len(denied & affirmed) / len(denied),
            "share_affirmed": len(denied & affirmed) / len(affirmed),
            "one_word_denied": len(denied & affirmed) < 2,
            "is_order": ours.keys[phrase[0]] in lexicon.PROHIBITIONS or no.is_forbidden,
            "is_rejection": is_rejection,
            "main_clauses": (phrase[0] < 3) + (partner[0] < 3),
            "other_insists": not _INSISTENCE.isdisjoint(theirs.all),
            "same_opening": _opening(ours, phrase) == _opening(theirs, partner),
            "other_note_denies_too": any(
                claim.has_negation
                and claim is not yes
                and 2 * len(claim.statement.denied & denied) > len(denied)
                for claim in yes.note.claims
                if 2 * len(claim.vocabulary & denied) > len(denied)
            ),
        }
        yield ClaimDifference("denial", phrase, partner, signs)


def _agree_after_all(no: Statement, phrase: Sequence[int], yes: Statement, partner: Sequence[int]) -> bool:
    """Whether the denial has an exception, or the other only supposes, narrows or warns of the thing."""
    around = set(no.keys[max(0, phrase[0] - 1) : phrase[-1] + 2])
    affirmed = {yes.keys[at] for at in partner}
    claimed = set(takewhile(lambda key: key not in _CONDITIONS, yes.keys[partner[0] :]))
    return bool(
        _is_condition(no, phrase[0])
        or _is_condition(yes, partner[0])
        or yes.keys[partner[0]] in _EXCEPTIONS
        or (around & _EXCEPTIONS) - yes.all
        or no.keys[phrase[0] - 1] == "without"
        or (affirmed - no.all) & {"only"}
        or (affirmed & lexicon.NEGATORS and not yes.denied)
        or (claimed & _WARNINGS) - no.all
        or (yes.negators and yes.denied & no.denied and not yes.denied & no.affirmed)
    )


def _opening(statement: Statement, phrase: Sequence[int]) -> str:
    return next(statement.keys[at] for at in phrase if statement.keys[at] not in SILENT)
