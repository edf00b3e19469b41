"""Finds secrets by the name given to them, in an assignment or in a sentence.

The looser the link between the name and the value, the more the value has to look like a secret.
"""

from __future__ import annotations

import math
import re
from collections.abc import Iterator
from functools import cache
from typing import Literal

from memtui.detectors.secrets import value_checks
from memtui.detectors.secrets.names import SecretName, names_in
from memtui.detectors.secrets.spans import SecretSpan, compiled
from memtui.detectors.secrets.value_reader import CandidateValue, ends_clause, value_at, whole_end
from memtui.detectors.secrets.vocabulary import COMMON_PASSWORDS, STAND_INS

Link = Literal["equals", "colon", "stated", "beside", "nearby"]

_CLOSE = r"""(?:\\?["'`*\]]){0,3}+"""
_OWNER = r"(?: \([^()\n]{1,40}\)| (?:for|of|on|to|in|at|from)(?: [^\s:=,;]{1,48}(?<!\.)){1,6}?)?"
_ADVERB = r"(?:(?:now|still|just|always|also|[a-z]{3,9}ly|maybe|set to):? ){0,2}"
_CHANGED = r"(?:(?:is|was|has been|got) )?(?:set|reset|changed|rotated|updated) to"
_LINKS: tuple[tuple[Link, str], ...] = (
    ("equals", _CLOSE + r"(?:: ?&?\w{1,12})?[ \t]{0,24}(?::=|=>|\??=)(?!=)[ \t]{0,8}|>(?=[^<\s]{1,128}</)"),
    (
        "colon",
        _CLOSE + r"(?:\r?\n[ \t]{0,24}value)?[ \t]{0,8}[:：](?:\*\*(?= )|-(?=[^\s-]{1,64}\}))?[ \t]{0,24}",
    ),
    ("colon", r"""["'] value=(?=["'])"""),
    ("stated", rf"{_CLOSE}{_OWNER}(?: {_CHANGED}:?| is:?| was| remains|:| =| ->| →) {_ADVERB}|['’]s "),
    (
        "beside",
        _CLOSE
        + r"""(?: (?:to|ist|lautet|es|est|é|è|[-–—|]) |, ?(?=["'])| ?[是为為は는은]:? ?| \(|[ \t]{1,8})""",
    ),
)
# The name is what the sentence is about, so a value may follow at a distance.
_HEAD_NOUN = (
    r"[`*]{0,2}(?:[,;:.]| (?:for|of|on|to|in|at|from|that|which|we|i|you|is|was|has|got|as|[a-z]+ed)\b"
    r"| [(-]| [^\x00-\x7f]| (?:de|du|del|do|da|für|vom|para|pour) )"
)
_FAR_LINK = r"(?:\b(?:is|it['’]s|now|to|use|try|ist|lautet|es|est)|[:=→—é]) | \((?=[^\s()]{4,64}+\))"
_ASIDE = r", [^\n.:]{1,60}+: "
_ABOUT_SOMETHING_ELSE = (
    r"\b(?:commit|sha\d*|hash\w*|digest|checksum|fingerprint|id|uuid|revision|branch|public|version)\b"
)
_BEFORE_NAME = r"(\S{4,128}) (?:as|is|for) (?:the|its|your|our|my|a) (?:[\w-]{1,24} ){0,3}$"
_INTRODUCTIONS = {
    " ": r"\b(?:user(?:name)?:?|login:?|in as) [^\s,]+(?:,|,? and|,? with) (?:the )?$",
    " to ": r"\b(?:set|reset|changed) (?:[\w-]+ ){1,3}$",
}
_AFTER_A_USER = r"(?i)\b(?:user(?:name)?|login|email)[`*]* ?[=:][`*]* ?\S+[\s,;/&*`-]*$"
_LICENCE = r"[A-Z0-9]{4,6}(?:-[A-Z0-9]{4,6}){2,}$"
# Without one of these nearby, the only secret there can be is a plain word given as the password.
_UNLIKE_PROSE = r"[\d@#$%^&*+=~]|[!?]\S|[A-Za-z][A-Z]|\S{10}"
_REACH = 100
_WHAT = {"password": "a password", "pin": "a password or PIN", "secret": "a secret value"}


def find(text: str, lowered: str) -> Iterator[SecretSpan]:
    floor = 0
    odd = _NextMatch(_UNLIKE_PROSE, text)
    for name in names_in(text, lowered):
        if name.start < floor:
            continue
        is_in_prose = odd.next_from(name.start - _REACH) > name.end + 4 * _REACH
        is_assigned_pass = lowered.startswith(("pass=", "pass:"), name.start)
        if is_in_prose and name.sort not in ("password", "secret") and not is_assigned_pass:
            continue
        for link, value in _candidates(text, lowered, name, is_in_prose):
            if value and _is_secret(text, name, link, value):
                end = whole_end(text, value)
                floor = max(floor, end)
                yield SecretSpan(value.start, end, _WHAT.get(name.sort, "a key or token"))
                break


class _NextMatch:
    """Finds where a pattern next matches. Asked about places in order, it reads the text once."""

    def __init__(self, pattern: str, text: str) -> None:
        self._pattern, self._text, self._next = compiled(pattern), text, -math.inf

    def next_from(self, at: int) -> float:
        if self._next < at:
            match = self._pattern.search(self._text, max(at, 0))
            self._next = match.start() if match else math.inf
        return self._next


@cache
def _links() -> list[tuple[Link, re.Pattern[str]]]:
    return [(link, compiled(pattern)) for link, pattern in _LINKS]


def _candidates(
    text: str, lowered: str, name: SecretName, is_in_prose: bool
) -> Iterator[tuple[Link, CandidateValue | None]]:
    for link, pattern in _links():
        if match := pattern.match(lowered, name.end):
            if lowered.endswith("phrase", 0, name.end) and link != "beside":
                yield link, _phrase_at(text, match.end())
            is_stated = link == "beside" and _is_introduced(lowered, name, match[0])
            yield "stated" if is_stated else link, value_at(text, match.end())
            if link == "equals":
                return
    if lowered.endswith("phrase", 0, name.end) and (aside := compiled(_ASIDE).match(lowered, name.end)):
        yield "stated", _phrase_at(text, aside.end())
    if not is_in_prose:
        yield from (("nearby", value) for value in _nearby(text, lowered, name))


def _nearby(text: str, lowered: str, name: SecretName) -> Iterator[CandidateValue | None]:
    if name.sort in ("pin", "maybe") and lowered[name.start : name.end] != "key":
        return
    before = lowered[max(name.start - _REACH, 0) : name.start]
    is_complement = " as " in before or " is " in before
    if is_complement and (match := compiled(r"(?<!\S)" + _BEFORE_NAME).search(before)):
        yield value_at(text, name.start - len(before) + match.start())
    if compiled(_HEAD_NOUN).match(lowered, name.end):
        yield from _further_on(text, lowered, name)


def _is_introduced(lowered: str, name: SecretName, gap: str) -> bool:
    """Whether the words before a name announce its value: an option, "user bob, password", "set it to"."""
    if gap == " " and lowered.startswith("--", name.start):
        return True
    lead = _INTRODUCTIONS.get(gap)
    return bool(lead and compiled(lead).search(lowered, max(name.start - 48, 0), name.start))


def _phrase_at(text: str, at: int) -> CandidateValue | None:
    match = compiled(r"[a-z]{2,16}(?: [a-z]{2,16}){3,7}(?=$|[\n.,;])").match(text, at)
    return (
        CandidateValue(match[0], at, False, match.end())
        if match and not value_checks.is_talk(match[0])
        else None
    )


def _further_on(text: str, lowered: str, name: SecretName) -> Iterator[CandidateValue | None]:
    reach = lowered[name.end : name.end + _REACH].partition("\n")[0]
    if stop := compiled(_ABOUT_SOMETHING_ELSE + "|password|pw|token|secret|key").search(reach):
        reach = reach[: stop.start()]
    for link in compiled(_FAR_LINK).finditer(reach):
        yield value_at(text, name.end + link.end())
    if below := compiled(r"[^\n]{0,60}:[ \t]*\r?\n\s{0,24}(?:```\w{0,12}\r?\n)?").match(text, name.end):
        yield value_at(text, below.end())


def _is_secret(text: str, name: SecretName, link: Link, value: CandidateValue) -> bool:
    if len(value.text) < 3 or value.text in STAND_INS:
        return False
    if name.sort == "password":
        fits = _fits_password(text, name, link, value)
    elif name.sort == "pin":
        fits = _fits_pin(text, name, link, value)
    else:
        is_setting = link in ("equals", "colon") and name.is_identifier
        is_chosen = (
            name.sort == "secret" and is_setting and text[name.start : name.end].lower().endswith("secret")
        )
        fits = _fits_key(name, link, value.text) or (is_chosen and _fits_password(text, name, link, value))
    return fits and not value_checks.is_stand_in(value.text) and not value_checks.is_pointer(value.text)


def _fits_password(text: str, name: SecretName, link: Link, value: CandidateValue) -> bool:
    word = value.text
    if compiled(r"\\[KSsdw]|\(?\.[*+]|[A-Za-z]+(?::|:?\*\*)$").match(word):
        return False  # A pattern that searches for it, or the next word of a label.
    if value_checks.is_unlike_a_word(word):
        if link in ("equals", "colon", "stated"):
            return True
        is_name = compiled(r"[a-z]+\d?(?:[-_][a-z0-9]+)+$|\w+=|[@#]\w+$").match(
            word
        ) and not value_checks.is_random(word)
        return (
            len(word) >= 6 and not is_name and not (link == "nearby" and value_checks.is_hash_or_uuid(word))
        )
    if word.isdigit():
        return (
            len(word) >= 4
            and link != "nearby"
            and (value.quoted or link == "equals" or ends_clause(text, value))
        )
    if link == "nearby" or value_checks.is_term(word):
        return False
    if link == "equals" and (value.quoted or text[name.start : name.end].isupper()):
        is_literal = value.quoted or text[value.start - 1] == "="
        return is_literal and (" " not in word or not value_checks.is_talk(word))
    if value_checks.is_talk(word) or (
        not value.quoted and compiled(r"[a-z]+[A-Z_]|[A-Z][a-z]+[A-Z]").match(word)
    ):
        return False
    if value.quoted:
        return link != "beside" or (word.isalpha() and word[1:].islower())
    is_code = link == "equals" and text[value.start - 1] == " " and not text.startswith("\n", value.after)
    return link != "beside" and not is_code and len(word) >= 4 and ends_clause(text, value)


def _fits_pin(text: str, name: SecretName, link: Link, value: CandidateValue) -> bool:
    written = text[name.start : name.end]
    if written.lower() == "pass" and link in ("equals", "colon") and _is_part_of_a_login(text, name, value):
        return (
            value.text.isdigit() or value.text in COMMON_PASSWORDS or _fits_password(text, name, link, value)
        )
    if written.lower() != "pin" and value_checks.is_unlike_a_word(value.text):
        is_name = compiled(r"[-$]|\w+=|[a-z]+\d?(?:[-_/][a-z0-9]+)+$|\d+/\d+").match(value.text)
        return (
            link != "beside"
            and len(value.text) >= 6
            and not is_name
            and not value_checks.is_hash_or_uuid(value.text)
        )
    is_code = value.text.isdigit() and 4 <= len(value.text) <= 10 and written.lower() != "pass"
    return is_code and (link != "beside" or written == "PIN" or (not name.is_identifier and len(written) > 3))


def _is_part_of_a_login(text: str, name: SecretName, value: CandidateValue) -> bool:
    """Whether `pass` means a password, and not a test's result or a round."""
    follows_user = compiled(_AFTER_A_USER).search(text, max(name.start - _REACH, 0), name.start)
    return bool(follows_user) or (value.text in COMMON_PASSWORDS and text[name.end] == "=")


def _fits_key(name: SecretName, link: Link, word: str) -> bool:
    is_assigned = link in ("equals", "colon")
    if len(word) < 6 or " " in word or word.startswith("pk_") or not word.isascii():
        return False
    if compiled(r"(?:0x)?[0-9A-F]{16}$").match(word) and not name.is_identifier:
        return False  # The id of a GPG key.
    if value_checks.is_hash_or_uuid(word) and len(word) >= 16:
        if name.sort == "maybe":
            return (is_assigned and name.is_identifier) or (link != "nearby" and len(word) == 32)
        return link != "nearby" or len(word) == 32
    if compiled(r"[A-Za-z0-9]{1,6}(?:-[A-Za-z0-9]{1,6}){2,}$").match(word):
        # Short groups make a label, unless they are the even groups of a licence key.
        return name.sort != "maybe" and bool(compiled(_LICENCE).match(word))
    if name.sort == "maybe" or link == "nearby":
        is_plain = compiled(r"[\w+/=.~-]{16,}$").match(word)
        return bool(is_plain) and value_checks.is_random(word)
    if value_checks.is_random(word) and not value_checks.is_term(word):
        return len(word) >= (12 if link == "beside" else 8)
    is_made_up = value_checks.is_unlike_a_word(word) and not compiled(
        r"[A-Za-z]+(?:\d{1,3}[a-z]?)?(?:[-_.:/][A-Za-z0-9]+)+$"
    ).match(word)
    is_type = compiled(r"(?:[A-Z][a-z]+){2}$").search(word)
    return is_made_up and not is_type and link != "beside"
