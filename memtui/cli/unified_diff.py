"""Diffs as `git diff` prints them. Every line is made visible here, before any colour is added."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from memtui.review.file_diff import FileDiff, Hunk
from memtui.text.diff import word_diff
from memtui.text.plural import counted
from memtui.text.safe import one_line, visible

_CONTEXT = 3
_NAME, _BAR = 50, 20
_BOLD, _RED, _GREEN, _CYAN, _PLAIN = (f"\x1b[{code}m" for code in (1, 31, 32, 36, 0))
_MARK, _UNMARK = "\x1b[7m", "\x1b[27m"


def wants_colour() -> bool:
    return sys.stdout.isatty() and not os.environ.get("NO_COLOR")


class LineCounts(NamedTuple):
    folder: str
    name: str
    added: int
    removed: int


class UnifiedDiff:
    def __init__(self, coloured: bool) -> None:
        self._coloured = coloured

    def _paint(self, colour: str, text: str) -> str:
        return f"{colour}{text}{_PLAIN}" if self._coloured and text else text

    def header(self, old: str | None, new: str | None) -> Iterator[str]:
        yield self._paint(_BOLD, f"--- {one_line(old) if old else '/dev/null'}")
        yield self._paint(_BOLD, f"+++ {one_line(new) if new else '/dev/null'}")

    def hunks(self, file: FileDiff) -> Iterator[str]:
        for group in _near_groups(file.hunks):
            first, last = group[0], group[-1]
            lead = min(_CONTEXT, first.new_start)
            end = min(last.new_start + len(last.added) + _CONTEXT, len(file.after))
            new_count = end - first.new_start + lead
            old_count = new_count + sum(len(hunk.removed) - len(hunk.added) for hunk in group)
            old, new = _span(first.old_start - lead, old_count), _span(first.new_start - lead, new_count)
            yield f"{self._paint(_CYAN, f'@@ -{old} +{new} @@')} {one_line(first.heading)}".rstrip()
            done = first.new_start - lead
            for hunk in group:
                yield from (f" {visible(line)}" for line in file.after[done : hunk.new_start])
                yield from self._changed_lines(hunk)
                done = hunk.new_start + len(hunk.added)
            yield from (f" {visible(line)}" for line in file.after[done:end])

    def _changed_lines(self, hunk: Hunk) -> Iterator[str]:
        old, new = (visible("\n".join(lines)) for lines in (hunk.removed, hunk.added))
        if self._coloured and old and new:
            old, new = _words_marked(old, new)
        yield from (self._paint(_RED, f"-{line}") for line in old.split("\n") if hunk.removed)
        yield from (self._paint(_GREEN, f"+{line}") for line in new.split("\n") if hunk.added)

    def stat(self, rows: Sequence[LineCounts]) -> Iterator[str]:
        width = min(max(len(one_line(row.name)) for row in rows), _NAME)
        scale = min(1.0, _BAR / max(row.added + row.removed or 1 for row in rows))
        rows, folder = sorted(rows, key=lambda row: row.folder), ""
        for row in rows:
            if row.folder != folder:  # Named once: an agent's folder alone can fill a line.
                folder = row.folder
                yield self._paint(_BOLD, f"{one_line(folder).removesuffix('/')}/")
            plus, minus = (max(round(count * scale), bool(count)) for count in (row.added, row.removed))
            bar = self._paint(_GREEN, "+" * plus) + self._paint(_RED, "-" * minus)
            yield f" {one_line(row.name):<{width}} | {row.added + row.removed:>4} {bar}"
        added, removed = sum(row.added for row in rows), sum(row.removed for row in rows)
        yield f" {counted(len(rows), 'file')} changed, {counted(added, 'line')} added, {removed:,} removed"


def _span(start: int, count: int) -> str:
    return f"{start + bool(count)},{count}"


def _near_groups(hunks: Sequence[Hunk]) -> list[list[Hunk]]:
    """Group the hunks whose context would overlap."""
    groups: list[list[Hunk]] = []
    end = 0
    for hunk in hunks:
        if not groups or hunk.new_start - end > 2 * _CONTEXT:
            groups.append([])
        groups[-1].append(hunk)
        end = hunk.new_start + len(hunk.added)
    return groups


def _words_marked(old: str, new: str) -> tuple[str, str]:
    """Mark the words that differ, unless so many do that the marks would be noise."""
    runs = word_diff(old, new)
    if sum(run.end - run.start for run in runs if run.kind == "same") < min(len(old), len(new)) / 2:
        return old, new

    def mark(text: str) -> str:
        return "\n".join(f"{_MARK}{line}{_UNMARK}" if line else "" for line in text.split("\n"))

    old_parts, new_parts = [], []
    for kind, start, end in runs:
        if kind != "added":
            old_parts.append(mark(old[start:end]) if kind == "removed" else new[start:end])
        if kind != "removed":
            new_parts.append(mark(new[start:end]) if kind == "added" else new[start:end])
    return "".join(old_parts), "".join(new_parts)
