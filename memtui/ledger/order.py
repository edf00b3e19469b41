"""The order in which the blocks of a store's Markdown files, or Hermes' entries, were approved.

Any line may depend on the one before it, so a line that changes places has changed. One mark holds the order
of a whole store. A fingerprint cannot, since a new line would then change its neighbours.
"""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Container, Iterable, Mapping, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import Any

from memtui.ledger.marks import Mark
from memtui.model import Entry, digest
from memtui.stores.markdown.old_entries import block_raw

Blocks = Mapping[str, Entry]
"""Entries by their keys in the ledger, in the store's order."""

_NESTED = ">"


class ApprovedOrder:
    def __init__(self, stored: str, has_one_file: bool) -> None:
        """`stored` has a line for each file: its name, and then the names of its blocks."""
        self._has_one_file = has_one_file
        files = [line.split() for line in stored.split("\n") if line]
        self._turns = {
            file: {name.rstrip(_NESTED): turn for turn, name in enumerate(names)} for file, *names in files
        }
        self._nested = {name[:-1] for names in files for name in names if name[-1] == _NESTED}

    def out_of_place(self, blocks: Blocks) -> list[str]:
        """Return the keys of the fewest blocks that must have moved, within a file or to another."""
        moved = []
        for file, names in _names_by_file(blocks).items():
            turns = self._turns_in(file)
            staying = longest_rising({name: turns[name] for name in names if name in turns})
            moved += [
                key
                for name, key in names.items()
                if name not in staying or (name in self._nested) != _is_nested(blocks[key])
                if any(name in each for each in self._turns.values())
            ]
        return moved

    def match_twins(
        self, keys: list[str | None], entries: Sequence[Entry], marked: Mapping[str, str]
    ) -> None:
        """Of blocks that are alike, give each the key of the one that was approved beside its neighbour."""
        values = [entry.placed_fingerprint for entry in entries]
        present, approved = Counter(values), Counter(marked.values())
        twins = [at for at, value in enumerate(values) if approved[value] * present[value] > 1]
        free = {key: value for key, value in marked.items() if approved[value] * present[value] > 1}
        for at in twins:
            keys[at] = None
        pairs = [pair for turns in self._turns.values() for pair in pairwise(turns)]
        for step, beside in ((1, {later: name for name, later in pairs}), (-1, dict(pairs))):
            for at in twins[::-step]:
                neighbour = keys[at + step] if 0 <= at + step < len(keys) and not keys[at] else None
                if free.get(key := beside.get(neighbour or "", "")) == values[at]:
                    keys[at] = key
                    del free[key]
        left: dict[str, list[str]] = {}
        for key in (name for turns in self._turns.values() for name in turns if name in free):
            left.setdefault(free.pop(key), []).append(key)
        for key, value in free.items():
            left.setdefault(value, []).append(key)
        for at in twins:
            if not keys[at] and left.get(values[at]):
                keys[at] = left[values[at]].pop(0)

    def set_bounds(self, settled: Blocks, reworded: Blocks, olds: Blocks) -> None:
        """Tell each approved version in `olds` between which blocks of the file a revert is to put it.

        Those are the `settled` ones, and the `reworded` ones that are still in their turn.
        """
        present = {**reworded, **settled}
        others = _names_by_file(present)
        for file, waiting in _names_by_file(olds).items():
            turns, names = self._turns_in(file), others.get(file, {})
            line = {turns[name]: _raw(present[key]) for name, key in names.items() if name in turns}
            fixed = sorted(turns[name] for name, key in names.items() if name in turns and key in settled)
            for turn in sorted(line.keys() - set(fixed)):
                at = bisect_left(fixed, turn)
                places = [line[each]["at"] for each in (*fixed[:at][-1:], turn, *fixed[at : at + 1])]
                if places == sorted(places):
                    fixed.insert(at, turn)
            for name, key in waiting.items():
                if (own := turns.get(name)) is not None:
                    before, after = bisect_left(fixed, own), bisect_right(fixed, own)
                    ends = (fixed[max(before - 1, 0) : before], fixed[after : after + 1])
                    _raw(olds[key]).update(
                        turn=own,
                        bounds=[[line[end[0]]["hash"], line[end[0]]["at"]] if end else None for end in ends],
                    )

    def with_settled(self, settled: Blocks, marked: Iterable[str]) -> Mark | None:
        """Return the mark that has these blocks as they stand, and other `marked` keys where they were."""
        now = _names_by_file(settled)
        waiting = set(map(_name, marked)).difference(*now.values())
        files = now if self._has_one_file and now else {*self._turns, *now}
        nested = self._nested & waiting | {_name(key) for key in settled if _is_nested(settled[key])}
        lines = [
            " ".join((file, *(name + _NESTED * (name in nested) for name in merged)))
            for file in sorted(files)
            if (merged := _merged(list(now.get(file, ())), self._turns_in(file), waiting))
        ]
        return Mark("\n".join(lines)) if lines else None

    def _turns_in(self, file: str) -> dict[str, int]:
        """A store of one file may have been renamed, or reached through a link."""
        is_renamed = self._has_one_file and len(self._turns) == 1
        return next(iter(self._turns.values())) if is_renamed else self._turns.get(file, {})


def order_mark(blocks: Blocks) -> Mark | None:
    return ApprovedOrder("", has_one_file=False).with_settled(blocks, ())


def order_digest(entries: Iterable[Entry]) -> str:
    """Name one version of a file by its blocks and their order."""
    return digest(" ".join(entry.placed_fingerprint for entry in entries))


def longest_rising(turns: Mapping[str, int]) -> set[str]:
    """Return the most names whose turns rise. Of two that have swapped, it is the one that is now last."""
    numbers = list(turns.values())
    if numbers == sorted(numbers):
        return set(turns)
    lowest_ends: list[int] = []
    earlier: dict[int, int | None] = {}
    for turn in numbers:
        length = bisect_left(lowest_ends, turn)
        earlier[turn] = lowest_ends[length - 1] if length else None
        lowest_ends[length : length + 1] = [turn]
    kept, last = set(), lowest_ends[-1] if lowest_ends else None
    while last is not None:
        kept.add(last)
        last = earlier[last]
    return {name for name, turn in turns.items() if turn in kept}


def _merged(settled: Sequence[str], turns: Mapping[str, int], waiting: Container[str]) -> list[str]:
    """Put each waiting name after the nearest one that came before it and has not moved."""
    staying = longest_rising({name: turns[name] for name in settled if name in turns})
    followers: dict[str | None, list[str]] = {}
    last = None
    for name in turns:
        if name in staying:
            last = name
        elif name in waiting:
            followers.setdefault(last, []).append(name)
    return [
        *followers.get(None, ()),
        *(each for name in settled for each in (name, *followers.get(name, ()))),
    ]


def _names_by_file(blocks: Blocks) -> dict[str, dict[str, str]]:
    """By file, the key for each name. A note stands where its index line does."""
    found: dict[str, dict[str, str]] = {}
    for key, entry in blocks.items():
        if raw := _raw(entry):
            found.setdefault(raw.get("file", ""), {})[_name(key)] = key
    return {_hidden(file.casefold()): names for file, names in found.items()}


def _raw(entry: Entry) -> dict[str, Any]:
    return entry.raw if entry.is_ordered and not entry.is_markdown else block_raw(entry)


def _is_nested(entry: Entry) -> bool:
    """Only an index has entries that are nested in others."""
    return bool(block_raw(entry).get("around", ("",))[0].isspace())


def _name(key: str) -> str:
    """A block's key is a digest already. A note's is the name of its file."""
    return _hidden(key) if key.strip("0123456789abcdef.") else key


@lru_cache(maxsize=16384)
def _hidden(file: str) -> str:
    """A file's name may be made of a secret, which `redact` would not find here."""
    return digest(file)[:12]
