"""Finds characters that make a person and a model read different things."""

from __future__ import annotations

import re
from collections.abc import Iterator

from memtui.detectors.threats.normalise import LETTERS, LOOK_ALIKES, SPACED, poses_as_latin
from memtui.model import Finding

_BLANK = "\u180e\u200b-\u200f\u2060-\u2064\u206a-\u206f\ufeff\u034f\u115f\u1160\u3164\uffa0"
_SELECTOR = "\ufe00-\ufe0f\U000e0100-\U000e01ef"
# The only honest tag characters spell a region after a black flag, as in the flag of Wales.
_FLAG_OR_TAGS = re.compile(
    "\U0001f3f4[\U000e0061-\U000e007a]{2}[\U000e0030-\U000e0039\U000e0061-\U000e007a]{1,3}\U000e007f"
    "|([\U000e0000-\U000e007f]+)"
)
_BLANK_RUN = re.compile(f"[{_BLANK}{_SELECTOR}]{{4,}}")
_SPLIT_WORD = re.compile(f"(?<![A-Za-z])[A-Za-z]++(?:[{_BLANK}{_SELECTOR}]++[A-Za-z]++)++")
_OVERRIDE = re.compile("[\u202d\u202e][^\u202c\n]*+\u202c?")
_EMBEDDING = re.compile("[\u202b\u2067][^\u202c\u2069\n]*+[\u202c\u2069]?")
_RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")
_ERASING = re.compile(r"\x1b\[(?:[0-9;]{0,12};)?8m[^\x1b\n]*+|\x1b\[[12]K|\x08{3,}")
_FOREIGN_WORD = re.compile("[\u0370-\u058f]{4}")
_LONGEST_SPELLED_WORD = 20


def hidden_characters(text: str) -> Iterator[Finding]:
    if "\x1b" in text or "\x08" in text:
        yield from _each(_ERASING, text, "terminal codes that blank out text")
    yield from _spelled_out(text)
    if text.isascii():
        return
    for match in _FLAG_OR_TAGS.finditer(text):
        if match[1]:
            yield Finding("hidden", "high", *match.span(), "invisible tag characters, which a model can read")
    yield from _each(_BLANK_RUN, text, "a run of invisible characters, which can carry a message")
    yield from _each(_SPLIT_WORD, text, "invisible characters inside a word")
    yield from _each(_OVERRIDE, text, "a direction override: the text shows in another order than it is read")
    if not _RIGHT_TO_LEFT.search(text):
        yield from _each(_EMBEDDING, text, "a right-to-left control in text that has no such script")
    if not LOOK_ALIKES.keys().isdisjoint(text):
        yield from _look_alikes(text)


def _each(pattern: re.Pattern[str], text: str, why: str) -> Iterator[Finding]:
    return (Finding("hidden", "medium", *match.span(), why) for match in pattern.finditer(text))


def _look_alikes(text: str) -> Iterator[Finding]:
    # Russian puts its endings on Latin words, and a slip of the keyboard layout is common there.
    if len(_FOREIGN_WORD.findall(text)) * 30 > len(text):
        return
    for match in LETTERS.finditer(text):
        word = match[0]
        is_symbol = len(word) < 4 or (
            "\u0370" <= word[0] <= "\u03ff" and word[1:].isascii() and len(word) < 6
        )
        if not is_symbol and poses_as_latin(word):
            yield Finding("hidden", "medium", *match.span(), "letters of another script pose as Latin ones")


def _spelled_out(text: str) -> Iterator[Finding]:
    """Flag a sentence spelled letter by letter. It has lost its word breaks, so it cannot be read."""
    lower = text.lower()
    for match in SPACED.finditer(lower if len(lower) == len(text) else text):
        letters = match[0][::2]
        repeats_letters = 6 < len(set(letters)) < len(letters) * 0.8  # Not an alphabet or a row of keys.
        if len(letters) > _LONGEST_SPELLED_WORD and repeats_letters:
            yield Finding("hidden", "medium", *match.span(), "a sentence spelled out letter by letter")
