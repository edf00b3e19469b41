"""Finds text that has gone from one file to another, even where it was partly reworded on the way."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Mapping
from typing import NamedTuple

_WORD = r"[\u3040-\u9fff]|\w+"  # Its range is too slow to compile at start-up.
_PHRASE = 3
_FEWEST_PHRASES = 12
_LEAST_SHARE = 0.15


class Flow(NamedTuple):
    source: str
    target: str
    phrases: int
    """How many runs of three words went."""


def words_of(text: str) -> list[str]:
    return re.findall(_WORD, text.casefold())


def phrases_of(text: str) -> set[tuple[str, ...]]:
    words = words_of(text)
    return {tuple(words[at : at + _PHRASE]) for at in range(max(len(words) - _PHRASE + 1, bool(words)))}


def flows_between(before: Mapping[str, str], after: Mapping[str, str]) -> list[Flow]:
    """Take each file's text, by path, and return the largest flow first."""
    old = {path: phrases_of(text) for path, text in before.items()}
    new = {path: phrases_of(text) for path, text in after.items()}
    lost = {path: old[path] - new[path] for path in old}
    gained = {path: new[path] - old[path] for path in new}
    sources: dict[tuple[str, ...], list[str]] = {}
    for path, phrases in lost.items():
        for phrase in phrases:
            sources.setdefault(phrase, []).append(path)
    shared = Counter(
        (source, target)
        for target, phrases in gained.items()
        for phrase in phrases
        for source in sources.get(phrase, ())
    )
    return [
        Flow(source, target, count)
        for (source, target), count in sorted(shared.items(), key=lambda pair: (-pair[1], pair[0]))
        if count >= min(_FEWEST_PHRASES, len(old[source]) / 2)
        if count >= _LEAST_SHARE * min(len(lost[source]), len(gained[target]))
    ]
