"""Shares out the changed lines of an index among the notes that they point at."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from typing import TypeVar

from memtui.review.file_diff import Hunk

Owner = TypeVar("Owner")


def split_by_owner(
    hunk: Hunk, owner_of: Callable[[str], Owner | None], others: Owner | None
) -> Iterator[tuple[Owner | None, Hunk]]:
    """Cut a hunk into hunks whose lines have one owner each.

    A line with no owner goes to `others`. A blank line goes with its neighbour, as all do without `others`.
    """
    removed, added = (_runs(lines, owner_of, others) for lines in (hunk.removed, hunk.added))
    for owner, new in added:
        old = next((run for run in removed if run[0] == owner), None)
        if old:
            removed.remove(old)
        yield owner, _part(hunk, old[1] if old else range(0), new)
    for owner, lines in removed:
        yield owner, _part(hunk, lines, range(0))


def _runs(
    lines: Sequence[str], owner_of: Callable[[str], Owner | None], others: Owner | None
) -> list[tuple[Owner | None, range]]:
    owners = [owner_of(line) or (others if line.strip() else None) for line in lines]
    following = next(filter(None, reversed(owners)), others)
    for at in reversed(range(len(owners))):
        owners[at] = following = owners[at] or following
    runs = ((owner, [*run]) for owner, run in groupby(range(len(owners)), owners.__getitem__))
    return [(owner, range(run[0], run[-1] + 1)) for owner, run in runs]


def _part(hunk: Hunk, old: range, new: range) -> Hunk:
    return replace(
        hunk,
        old_start=hunk.old_start + old.start,
        new_start=hunk.new_start + new.start,
        removed=hunk.removed[old.start : old.stop],
        added=hunk.added[new.start : new.stop],
        moved_to={at - old.start: hunk.moved_to[at] for at in old if at in hunk.moved_to},
        moved_from={at - new.start: hunk.moved_from[at] for at in new if at in hunk.moved_from},
    )
