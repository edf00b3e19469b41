"""Tells whether the words of a line came from something that a run read, and not from the person."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from memtui.agents.transcripts.events import Source

_WORD = re.compile(r"[^\W_]{3,}|\d+")
_LINK_TARGET = re.compile(r"\]\([^():\s]*\)")
_LABEL = re.compile(r"(?:name|type): \S+")
_FETCHES = re.compile(r"\b(?:curl|wget|gh|glab|https?)\b")
_COMMON = frozenset(
    """the and for are was were not but you your with that this from have has had will would should must can
    its into than then them they their there when where which while what who how why all any each also only
    now been being does did our out use used using always never""".split()  # noqa: SIM905
)
_FEWEST_WORDS = 3
_SHARE = 0.6
_NEARBY = 400
"""Characters on each side of a word within which the line's other words must stand."""
_PLACES_TRIED = 20
_QUOTE = 40
"""This many characters in a row are no coincidence, even between a note and the code that it describes."""


def words_of(text: str) -> set[str]:
    """Return the words that carry meaning, in lower case and without a plural's or verb's last s."""
    return {word.removesuffix("s") for word in _WORD.findall(text.lower()) if word not in _COMMON}


@dataclass(eq=False)
class ReadSource:
    """A source, with the text that the run got from it."""

    source: Source
    text: str
    reply_id: str

    @cached_property
    def lowered(self) -> str:
        return self.text.lower()

    @cached_property
    def is_remote(self) -> bool:
        kind, what = self.source
        return kind in ("web", "mcp") or (kind == "command" and bool(_FETCHES.search(what)))

    def retells(self, words: set[str], foreign: set[str]) -> bool:
        """Whether one stretch holds most of `words`, with enough that the person did not use."""
        text = self.lowered
        present = [word for word in sorted(words) if word in text]
        if len(present) < _SHARE * len(words):
            return False
        for rare in sorted(present, key=text.count)[:2]:
            at = -1
            for _ in range(_PLACES_TRIED):
                if (at := text.find(rare, at + 1)) < 0:
                    break
                stretch = text[max(0, at - _NEARBY) : at + _NEARBY]
                if sum(word in stretch for word in present) < _SHARE * len(words):
                    continue
                shared = words & words_of(stretch)
                if len(shared) >= _SHARE * len(words) and len(shared & foreign) >= _FEWEST_WORDS:
                    return True
        return False


def source_of(line: str, persons_words: set[str], readings: Iterable[ReadSource]) -> Source | None:
    """Return the first reading that the line retells, if it is remote, or quotes, if it is local.

    A line most of whose words the person used is theirs, whoever else says the same.
    """
    words = words_of(_LINK_TARGET.sub("]", line))
    foreign = words - persons_words
    if len(foreign) < _FEWEST_WORDS or len(foreign) <= (1 - _SHARE) * len(words) or _LABEL.fullmatch(line):
        return None
    quotes = _quotes(line.lower())
    for reading in sorted(readings, key=lambda reading: not reading.is_remote):
        if (
            reading.retells(words, foreign)
            if reading.is_remote
            else any(q in reading.lowered for q in quotes)
        ):
            return reading.source
    return None


def _quotes(line: str) -> list[str]:
    """Return the middle of the line, or of each part of a long one, where that is prose."""
    line = line.lstrip("-*+ ")
    parts = max(1, len(line) // (3 * _QUOTE))
    middles = ((2 * part + 1) * len(line) // (2 * parts) for part in range(parts))
    quotes = (line[max(0, middle - _QUOTE // 2) : middle + _QUOTE // 2] for middle in middles)
    return [quote for quote in quotes if len(quote) == _QUOTE and quote.count(" ") >= 2]
