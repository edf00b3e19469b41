"""Everyday subjects of software work, which tie a task ("add a column") to its rule (on migrations).

The model misses many such ties. Each line of subjects.txt holds the words of one subject.
"""

from __future__ import annotations

from collections.abc import Iterable
from functools import cache
from pathlib import Path

from memtui.recall.terms import stem


def subjects_of(terms: Iterable[str]) -> list[tuple[str, ...]]:
    """Return each subject that these terms touch, as all of its terms."""
    wanted = set(terms)
    return [subject for subject in _subjects() if not wanted.isdisjoint(subject)]


@cache
def _subjects() -> list[tuple[str, ...]]:
    lines = Path(__file__).with_name("subjects.txt").read_text(encoding="utf-8").splitlines()
    return [tuple(dict.fromkeys(map(stem, line.split()))) for line in lines]
