"""Returns the rest of the sentence around a span of text."""

from __future__ import annotations

import re

_REACH = 160
_SENTENCE_END = re.compile(r"[.!?;](?:\s|$)|\n")


def sentence_around(text: str, start: int, end: int) -> tuple[str, str]:
    """Return the words before and after the span in its sentence, in lower case."""
    before = _SENTENCE_END.split(text[max(start - _REACH, 0) : start])[-1]
    after = _SENTENCE_END.split(text[end : end + _REACH], maxsplit=1)[0]
    return before.lower(), after.lower()
