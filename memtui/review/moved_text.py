"""Finds text that has gone from one file to another, even where it was partly reworded on the way."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

_WORD = r"[\u3040-\u9fff]|\w+|[<>!=]=|(?<=\w )[<>](?= )"
"""A comparison counts, since it carries meaning. The range is too slow to compile at start-up."""
_PHRASE = 3
_FEWEST_PHRASES = 12
_LEAST_SHARE = 0.15
_RETOLD_SHARE = 0.3


class Flow(NamedTuple):
    source: str
    target: str


def words_of(text: str) -> list[str]:
    return re.findall(_WORD, text.casefold())


def _phrases(texts: Sequence[str]) -> set[tuple[str, ...]]:
    words = words_of("\n".join(texts))
    return {tuple(words[at : at + _PHRASE]) for at in range(max(len(words) - _PHRASE + 1, bool(words)))}


class ChangedTexts:
    """The texts of some files before and after a change, by path. `known` are moves that need no proof."""

    def __init__(
        self, before: Mapping[str, Sequence[str]], after: Mapping[str, Sequence[str]], known: Sequence[Flow]
    ) -> None:
        self.before, self.after, self._known = before, after, known

    @cached_property
    def flows(self) -> list[Flow]:
        """Where a good share of the phrases that one file lost came into another. The largest is first."""
        if not self.before or len(self.before.keys() | self.after.keys()) < 2:
            return []
        old = {path: _phrases(texts) for path, texts in self.before.items()}
        new = {path: _phrases(texts) for path, texts in self.after.items()}
        lost = {path: phrases - new.get(path, set()) for path, phrases in old.items()}
        gained = {path: phrases - old.get(path, set()) for path, phrases in new.items()}
        sources: dict[tuple[str, ...], list[str]] = {}
        for path, phrases in lost.items():
            for phrase in phrases:
                sources.setdefault(phrase, []).append(path)
        shared = Counter(
            Flow(source, target)
            for target, phrases in gained.items()
            for phrase in phrases
            for source in sources.get(phrase, ())
        )
        found = (
            flow
            for flow, count in sorted(shared.items(), key=lambda pair: (-pair[1], pair[0]))
            if count >= min(_FEWEST_PHRASES, len(old[flow.source]) / 2)
            if count >= _LEAST_SHARE * min(len(lost[flow.source]), len(gained[flow.target]))
        )
        return list(dict.fromkeys([*found, *self._known]))

    def retelling(self, gone: Collection[str]) -> set[str]:
        """Return the files whose new words are largely those of files that went: a merge in other words."""
        dropped = {word for path in gone for word in words_of("\n".join(self.before.get(path, ())))}
        retelling = set()
        for path, texts in self.after.items():
            gained = set(words_of("\n".join(texts))) - set(words_of("\n".join(self.before.get(path, ()))))
            if gained and len(gained & dropped) >= _RETOLD_SHARE * len(gained):
                retelling.add(path)
        return retelling
