"""Words in a heading or lead-in that say whether to do what stands under it, not only what it is about."""

from __future__ import annotations

import re

_FORBIDS = r"\b(?:never|not|avoid|forbidden|banned|prohibited)\b|n['’]ts?\b"
_JUDGES = _FORBIDS + r"|\b(?:always|only|obsolete|deprecated|outdated|retired)\b"


def forbids(words: str) -> bool:
    return bool(re.search(_FORBIDS, words, re.IGNORECASE))


def is_verdict(words: str) -> bool:
    return bool(re.search(_JUDGES, words, re.IGNORECASE))
