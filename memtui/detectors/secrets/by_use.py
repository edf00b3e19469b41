"""Finds passwords by their use: what a thing unlocks with, or an argument of any command.

An ornate value, such as `Word!42x`, needs only a word about access near it. A simple one, such as `word42`,
could be the name of anything, and needs a phrase that leaves no doubt.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator

from memtui.detectors.secrets.spans import SecretSpan, compiled
from memtui.detectors.secrets.value_checks import is_pointer, is_stand_in, is_term
from memtui.detectors.secrets.value_reader import ends_clause, value_at
from memtui.detectors.secrets.vocabulary import ACCESS, NUMBERED_NAMES

_REACH = 80
# Each value is found once and its surroundings are then read, so a flood of clue words costs nothing.
_CANDIDATE = r"""(?<![^\s"'`(:=“‘])(?=[^\s\d"'`:=(]{0,32}+\d)[A-Za-z0-9!#$%&*@^_+~?-]{4,40}+"""
_WORDS = r"(?: [^\s.;]{1,24}+){0,5}?"
_GETS_IN = (
    r"\b(?:unlock(?:s|ed)?|decrypt(?:s|ed)?|disarm(?:s|ed)?|(?:log|sign)(?:s|ged|ed)?[ -]?(?:in|on)(?:to)?"
    r"|gets? (?:you )?in(?:to)?|authenticates?|sudo)"
)
_LOCKABLE = r"\b(?:zip|archive|pdf|safe|door|gate|padlock|lockbox|vault|keystore|wi-?fi|ssid|hotspot)"
_OPENS = r" (?:open(?:s|ed)?|locked|protected|encrypted|secured)"
_LOCK = (
    r"\b(?:alarm|door|gate|safe|lock|padlock|lockbox|keypad|access|entry|unlock|recovery|voicemail|garage"
    r"|locker|wi-?fi|screen)"
)
_IS = r"(?: is| was| to|:| =| ->| →)(?: now| still)? $"
_LEADS = (
    rf"{_GETS_IN}{_WORDS} (?:with|using) (?:the code )?$",
    rf"{_LOCKABLE}{_WORDS}{_OPENS} (?:with|using|by) $",
    rf"\b(?:opens?|join){_WORDS} {_LOCKABLE}{_WORDS} (?:with|using) $",
    rf"(?:{_LOCK} (?:code|combination|combo)|\b(?:code|combination|combo) (?:for|to|on|of){_WORDS} {_LOCK})"
    rf"\b{_WORDS}(?:{_IS}| $)",
    rf"(?:{_GETS_IN}|\bprompt(?:s|ed)?\b|\basks for (?:a|the) (?:pass|code|pin))"
    r"[^\n.;]{0,48} (?:type|enter) $",
)
_TYPED = r"\b(?:type|enter|use|try|punch in|key in) (?:in )?$"
_TO_GET_IN = (
    rf"{_WORDS} (?:to {_GETS_IN}|(?:when|if) (?:prompted|asked|it asks|it prompts)(?! for (?!(?:\w+ )?pass))"
    r"|(?:at|on|into) the (?:\w+ )?(?:keypad|lock screen|(?:password|sudo|login) prompt))"
)
_LETS_IN = r" (?:unlocks|decrypts|disarms|gets you in(?:to)?)\b"
_AFTER_A_USER = (
    r" (?:-[uUl]|--user(?:name)?)[ =]?[^\s-][^\n|;&]* -(?:[pP]|pw) $| -D [^\n|;&]* -w $",
    r"\b(?:htpasswd -\w*b\w* \S+|add_user|change_password|wpa_passphrase) \S+ $",
    r" /user:\S+ $|\bpass:$|[\w.+-]@[\w-]+\.[\w.-]+ / $",
)
_OF_A_COMMAND = r"[-_/:]"
_PIPED = r"""["']? ?\| ?(?:sudo -S|(?:sudo )?chpasswd|[^\n|]{0,60}--(?:password-)?stdin)"""
_INTRODUCED = r"(?i)(?: -[a-z]{1,2}|\btype|\benter) $"
_ORNATE = r"(?=.*[a-z]{2})(?=.*[A-Z])(?=.*[A-Za-z0-9][!#$%&*@^]|[A-Z][a-z]{3,}_\d\d[A-Za-z0-9]*$).{8,}"
_CODE = (
    r".*(?:[#@]v?\d+$|![A-Z]{1,2}\d+$|%[0-9A-F]{2}(?:[A-Z][a-z]{3}|$))|[$@#%&*-]|\w+[#$@][A-Za-z_-]{3,}\d*$"
)


def find(text: str, lowered: str) -> Iterator[SecretSpan]:
    for match in compiled(_CANDIDATE).finditer(text):
        if (fits := _test_for(match[0])) is None:
            continue
        before = text[max(match.start() - _REACH, 0) : match.start()].rpartition("\n")[2].rstrip("\"'`“‘")
        after = text[match.end() : match.end() + _REACH].partition("\n")[0]
        if fits(before, after) and _stands_alone(text, match.start(), match[0]):
            yield SecretSpan(*match.span(), "a password or PIN" if match[0].isdigit() else "a password")


def _test_for(word: str) -> Callable[[str, str], bool] | None:
    if word.isdigit():
        return _opens_something if len(word) <= 10 else None
    if compiled(_ORNATE).match(word) and not compiled(_CODE).match(word):
        return _is_near_access
    simple = compiled(
        r"([A-Za-z]{4,})[-_#@!]?\d{2,6}[!?#$*]{0,2}$|[A-Za-z]+(?:\d+[A-Za-z]+){2,}\d*!?$"
    ).match(word)
    return _is_given if simple and (simple[1] or "").lower() not in NUMBERED_NAMES else None


def _stands_alone(text: str, start: int, word: str) -> bool:
    """Whether the word is a whole value, and not a count of something or the start of a path."""
    value = value_at(text, start)
    if not value or value.text != word or is_stand_in(word) or is_pointer(word) or is_term(word):
        return False
    goes_on = compiled(r"""["'`]| (?:to|when|at|then|unlocks|disarms|gets)\b""").match(text, value.after)
    return not word.isdigit() or bool(goes_on) or ends_clause(text, value)


def _opens_something(before: str, after: str) -> bool:
    before, after = before.lower(), after.lower().lstrip("\"'`”’")
    if compiled(_LETS_IN).match(after) and compiled(r"(?:^|[.:;,-] |\bcode )$").search(before):
        return True
    if compiled(_TO_GET_IN).match(after) and compiled(_TYPED).search(before):
        return True
    is_led = before.endswith(_LAST_WORDS)
    return is_led and any(compiled(lead).search(before) for lead in _LEADS)


_LAST_WORDS = (
    *("with ", "using ", "by ", "code ", "combination ", "combo ", "type ", "enter "),
    *("is ", "was ", "to ", ": ", "= ", "> ", "→ ", "now ", "still "),
)


def _is_given(before: str, after: str) -> bool:
    is_argument = compiled(_OF_A_COMMAND).search(before) and any(
        compiled(lead).search(before) for lead in _AFTER_A_USER
    )
    is_piped = "echo " in before and compiled(_PIPED).match(after)
    return bool(is_argument or is_piped) or _opens_something(before, after)


def _is_near_access(before: str, after: str) -> bool:
    around = f"{before} {after}".lower()
    if compiled(_INTRODUCED).search(before, max(len(before) - 8, 0)):
        return True
    return not ACCESS.isdisjoint(compiled("[a-z]+").findall(around)) or _is_given(before, after)
