"""The order of numbered steps, which is part of what they mean."""

from __future__ import annotations

import re
from collections.abc import Sequence

from memtui.model import Entry, Step, digest

_NEAR = 20
"""How many steps on each side an entry remembers."""


def step_hash(entry: Entry) -> str:
    return digest(entry.text)[:8]


def number_of(marker: str) -> int | None:
    found = re.match(r" *([0-9]+)[.)]", marker)
    return int(found[1]) if found else None


def set_order(steps: Sequence[Entry], numbers: Sequence[int]) -> None:
    """Tell each step of one list which come before and after it. Numbers count where no two are equal."""
    if len(set(numbers)) == len(numbers):
        by_number = dict(zip(numbers, steps, strict=True))
        steps = [by_number[number] for number in sorted(numbers)]
    hashes = tuple(map(step_hash, steps))
    for index, entry in enumerate(steps):
        entry.step = Step(hashes[max(index - _NEAR, 0) : index], hashes[index + 1 : index + 1 + _NEAR])


def passed(old: Step, new: Step) -> set[str]:
    """Return the steps that this one has changed places with."""
    was_earlier, was_later = set(old.earlier) - set(old.later), set(old.later) - set(old.earlier)
    earlier, later = set(new.earlier), set(new.later)
    return (was_earlier & later - earlier) | (was_later & earlier - later)
