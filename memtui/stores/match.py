"""Works out which entry became which, in formats that have no ids."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from typing import NamedTuple

from memtui.model import Entry

_WORD = r"[\u3040-\u9fff\uac00-\ud7af]|\w+"  # Its ranges are too slow to compile at start-up.
_ALIKE = 0.5
_ALIKE_IN_PLACE = 0.25
_COMMON_WORD = 200


def pair_up(old: Sequence[Entry], new: Sequence[Entry], exactly: bool = False) -> list[tuple[int, int]]:
    """Return (old index, new index) for each entry in both lists: by content, then text, id and wording.

    With `exactly`, only entries of the same text are paired.
    """
    pairs: list[tuple[int, int]] = []
    free_old, free_new = dict(enumerate(old)), dict(enumerate(new))

    def take(old_index: int, new_index: int) -> None:
        pairs.append((old_index, new_index))
        del free_old[old_index], free_new[new_index]

    sames: tuple[Callable[[Entry], Hashable], ...] = (
        lambda entry: (entry.fingerprint, entry.context),
        lambda entry: entry.fingerprint,
        lambda entry: (entry.text, entry.context),
        lambda entry: entry.text,
    )
    if not exactly:
        sames += (
            lambda entry: (entry.governs, entry.context) if entry.governs else entry,
            lambda entry: entry.id or entry,
        )
    for same in sames:
        waiting: dict[Hashable, list[int]] = {}
        for index in reversed(free_old):
            waiting.setdefault(same(free_old[index]), []).append(index)
        for index, entry in list(free_new.items()):
            if candidates := waiting.get(same(entry)):
                take(candidates.pop(), index)
    if exactly:
        return pairs
    for alike in sorted(_resemblances(free_old, free_new), reverse=True):
        if alike.old in free_old and alike.new in free_new:
            take(alike.old, alike.new)
    between: dict[Hashable, int] = {_gap(entry): index for index, entry in free_old.items() if entry.scaffold}
    for index, entry in list(free_new.items()):
        if entry.scaffold and _gap(entry) in between:
            take(between.pop(_gap(entry)), index)
    return pairs


def _gap(entry: Entry) -> Hashable:
    """Identify a heading by the blocks on both sides of it."""
    raw = entry.raw or {}
    return raw.get("file"), raw.get("kind"), raw.get("previous"), raw.get("next")


class _Resemblance(NamedTuple):
    score: float
    old: int
    new: int


def _words(entry: Entry) -> set[str]:
    return set(re.findall(_WORD, entry.text.casefold()))


def _resemblances(old: dict[int, Entry], new: dict[int, Entry]) -> list[_Resemblance]:
    # Headings share few words. The entries under one tell better what it became.
    old = {index: entry for index, entry in old.items() if not entry.scaffold}
    new = {index: entry for index, entry in new.items() if not entry.scaffold}
    if not old or not new:
        return []
    old_words = {index: _words(entry) for index, entry in old.items()}
    holders: dict[str, list[int]] = {}
    for index, words in old_words.items():
        for word in words:
            holders.setdefault(word, []).append(index)
    found = []
    for new_index, entry in new.items():
        words = _words(entry)
        shared = Counter(
            i for word in words if len(holders.get(word, ())) < _COMMON_WORD for i in holders.get(word, ())
        )
        for old_index, _ in shared.most_common(5):
            theirs, former = old_words[old_index], old[old_index]
            common = len(words & theirs)
            # The mean of two shares, so that a sentence added to a short entry still reads as an edit.
            score = common / (len(words) + len(theirs)) + common / min(len(words), len(theirs)) / 2
            # Only a line is a place: all the rows of a database have the same `where`.
            in_place = ":" in entry.where and (entry.where, entry.title) == (former.where, former.title)
            if score >= (_ALIKE_IN_PLACE if in_place else _ALIKE):
                found.append(_Resemblance(score + 0.1 * in_place, old_index, new_index))
    return found
