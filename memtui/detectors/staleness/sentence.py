"""Returns the words around a span of text: the rest of its sentence, and what introduces it."""

from __future__ import annotations

import re
from typing import NamedTuple

_REACH = 300
_REACH_ABOVE = 1500
_SENTENCE_END = re.compile(
    r"(?<!\be\.g)[.!?;](?:\s|$)|[。！？]|\n(?=\s*(?:\n|[-*+|#>`]{1,6}\s|\d+[.)]\s|```|[A-Z]))"
)
_INTRODUCTION = re.compile(r"^#{1,6} .*|^.*:\**$(?=(?:\n+[ \t]*(?:[-*+]|\d+[.)]) .*)+\Z)", re.MULTILINE)

SAYS_GONE = re.compile(
    r"\b(?:remov|delet|renam|deprecat|replac|supersed|supprim|elimin|gelöscht|entfernt|удал)"
    r"|\b(?:gone|no longer|used to|formerly|previously|obsolete|legacy|migrated|dropped|retired|archived"
    r"|extracted|(?:not|\w+n't|never) exist\w*|there is no|there's no)\b|~~"
    r"|删|刪|削除|退役|移除|废弃|廃止|旧|迁"
)


class Surroundings(NamedTuple):
    """All in lower case, and within a fixed reach."""

    above: str
    """The nearest heading, or the line that introduces its list."""
    before: str
    after: str


def surroundings(text: str, start: int, end: int) -> Surroundings:
    above = _INTRODUCTION.findall(text, max(start - _REACH_ABOVE, 0), start)
    before = _SENTENCE_END.split(text[max(start - _REACH, 0) : start])[-1]
    after = _SENTENCE_END.split(text[end : end + _REACH], maxsplit=1)[0]
    parts = (above[-1] if above else "", before, after)
    return Surroundings(*(part.lower().replace("\n", " ") for part in parts))
