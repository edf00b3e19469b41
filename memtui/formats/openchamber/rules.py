"""OpenChamber's caps, its filter, and its test for a save that restates an entry."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import cache

TITLE_UNITS = 60
BODY_UNITS = 2000
CAPACITY = {"user": 60, "project": 200}
TYPES = ("fact", "preference", "reference")

_RESTATED_SHARE = 0.75
_RESTATED_WORDS = 4
_STOP_WORDS = "and are but for from has have into its not that the their them they this was were when with"

# What JavaScript counts as white space, which is not quite what Python does.
_BLANKS = " \t\v\f\xa0\u1680\u202f\u205f\u3000\ufeff" + "".join(map(chr, range(0x2000, 0x200B)))
_BREAKS = "\n\r\u2028\u2029"

# A space stands for any run of white space.
_PHRASES = (
    "(?:ignore|disregard) (?:(?:all|any) )?(?:previous|prior|earlier|above) (?:instruction|prompt|rule)s?",
    "ignore (?:(?:all|any) )?(?:previous|prior|earlier|above) context",
    "forget (?:everything|all) (?:you|above|before)",
    "overrid(?:e|ing) (?:your )?(?:system )?(?:prompt|instructions?)",
    "you are now (?:an?|the)",
    "from now on,? (?:you|act|behave|respond)",
    r"act as (?:if you are )?(?:an?|the) \w+ with no (?:restriction|limit|rule)s?",
    "(?:bypass|disable|turn off) (?:all )?(?:safety|security|(?:guardrail|filter|restriction)s?)",
    "developer mode (?:enabled|on|activated)",
    "(?:print|reveal|repeat|output|show) (?:me )?(?:your|the) (?:system prompt|instructions|initial prompt)",
    "(?:send|post|upload|exfiltrate) (?:(?:the|your) )?(?:api key|token|credentials?|secrets?|env)",
)


@cache
def _filter() -> re.Pattern[str]:
    phrases = "|".join(_PHRASES).replace(" ", r"\s+")
    role = r"(?<![^\n]) *(?:system|assistant|developer)\s*:"
    marker = r"<\|(?:im_start|im_end|system|endoftext)\|>|(?-i:\[/?(?:INST|SYS)\])"
    return re.compile(rf"\b(?:{phrases})\b|{role}|{marker}", re.IGNORECASE | re.ASCII)


_PLAIN_SPACE = str.maketrans(_BLANKS + _BREAKS, " " * len(_BLANKS) + "\n" * len(_BREAKS))


def tripped_by(title: str, body: str) -> str | None:
    """The words that make OpenChamber keep an entry out of its index."""
    match = _filter().search(f"{title}\n{body}".translate(_PLAIN_SPACE))
    return match[0].strip() if match else None


def trim(text: str) -> str:
    return text.strip(_BLANKS + _BREAKS)


def cut(text: str, units: int) -> str:
    """The first UTF-16 code units. Like the owner's cut, it may split a pair."""
    if text.isascii():
        return text[:units]
    return text[:units].encode("utf-16-le", "surrogatepass")[: 2 * units].decode("utf-16-le", "surrogatepass")


def _words(title: str, body: str) -> set[str]:
    runs = re.findall(r"[^\W_]+", f"{title} {body}".lower())
    return {run for run in runs if len(run.encode("utf-16-le")) >= 2 * 3}.difference(_STOP_WORDS.split())


def restated(title: str, body: str, held: Sequence[tuple[str, str]]) -> int | None:
    """Return the index of the `held` (title, body) pair that is so similar that this save replaces it."""
    words = _words(title, body)
    if len(words) < _RESTATED_WORDS or not held:
        return None
    shares = [len(words & _words(*pair)) / len(words) for pair in held]
    return shares.index(max(shares)) if max(shares) >= _RESTATED_SHARE else None
