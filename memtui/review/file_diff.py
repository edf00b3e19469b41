"""What changed in one file since the last review, as hunks."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from memtui.ledger.states import TrackedEntry
from memtui.model import Entry
from memtui.text.diff import changed_ranges

FileStatus = Literal["new", "changed", "removed", "renamed"]

_HEADING = re.compile(r" {0,3}#{1,6}[ \t]+(.*?)[ \t#]*$")
_FENCE = re.compile(r"[ \t]*(```|~~~)")
_SHORTEST_MOVED = 12
"""A shorter line, such as a fence or a rule, stands in two places by chance."""


@dataclass(frozen=True, eq=False)
class Hunk:
    """A run of changed lines. The starts are indexes into the file's `before` and `after`."""

    old_start: int
    new_start: int
    removed: Sequence[str]
    added: Sequence[str]
    heading: str = ""
    entries: Sequence[TrackedEntry] = ()
    """The waiting entries that it lies in."""
    moved_to: Mapping[int, str] = field(default_factory=dict)
    """By index into `removed`: the file in which that line now stands."""
    moved_from: Mapping[int, str] = field(default_factory=dict)
    """By index into `added`: the file that the line came from."""
    is_between_entries: bool = False
    """No entry holds it, as with a heading, and `entries` has the nearest."""

    @property
    def tracked(self) -> TrackedEntry | None:
        return self.entries[0] if self.entries else None


@dataclass(frozen=True, eq=False)
class FileDiff:
    """Lines have no ends, and are not masked."""

    store: str
    path: str
    status: FileStatus
    before: Sequence[str]
    after: Sequence[str]
    hunks: Sequence[Hunk]
    old_path: str | None = None
    """Of a renamed file."""
    whole_file: bool = True
    """False if the lines are those of one entry, as for a row of a database."""

    @property
    def added(self) -> int:
        return sum(len(hunk.added) for hunk in self.hunks)

    @property
    def removed(self) -> int:
        return sum(len(hunk.removed) for hunk in self.hunks)

    def shown_through(self, mask: Callable[[str], str]) -> FileDiff:
        """Return a copy to show, never to act on. `mask` gets each side whole, as a secret can span lines."""
        before, after = (
            mask("\n".join(lines)).split("\n") if lines else [] for lines in (self.before, self.after)
        )
        hunks = [
            replace(
                hunk,
                removed=before[hunk.old_start : hunk.old_start + len(hunk.removed)],
                added=after[hunk.new_start : hunk.new_start + len(hunk.added)],
                heading=mask(hunk.heading),
            )
            for hunk in self.hunks
        ]
        return replace(self, before=before, after=after, hunks=hunks)


def hunks_between(before: Sequence[str], after: Sequence[str]) -> list[Hunk]:
    ranges = changed_ranges(before, after)
    old_headings, new_headings = (_headings(lines) if ranges else [] for lines in (before, after))
    return [
        Hunk(
            old.start,
            new.start,
            before[old.start : old.stop],
            after[new.start : new.stop],
            new_headings[_first_written(after, new)] if new else old_headings[_first_written(before, old)],
        )
        for old, new in ranges
    ]


def _first_written(lines: Sequence[str], within: range) -> int:
    return next((at for at in within if lines[at].strip()), within.start)


def _headings(lines: Sequence[str]) -> list[str]:
    """Return for each line the heading that it is, or stands under."""
    headings, current, in_code = [], "", False
    for line in lines:
        if _FENCE.match(line):
            in_code = not in_code
        elif not in_code and (match := _HEADING.match(line)):
            current = match[1]
        headings.append(current)
    return headings


def entry_diff(path: str, tracked: TrackedEntry) -> FileDiff:
    """Return the diff of one entry by itself: its text, then each other part of it that changed."""
    old = tracked.entry if tracked.state in ("removed", "reviewed") else tracked.before
    new = None if tracked.state == "removed" else tracked.entry
    before, after = list(_entry_lines(old, new)), list(_entry_lines(new, old))
    heading = " › ".join(tracked.entry.context) or tracked.entry.title or tracked.entry.subject or tracked.id
    hunks = [replace(hunk, heading=heading, entries=[tracked]) for hunk in hunks_between(before, after)]
    status: FileStatus = "changed" if old and new else "new" if new else "removed"
    return FileDiff(tracked.store, path, status, before, after, hunks, whole_file=False)


def _entry_lines(entry: Entry | None, other: Entry | None) -> Iterator[str]:
    if entry:
        yield from (entry.text or entry.full_text).split("\n")
        shared = _other_parts(other or entry)
        for name, value in _other_parts(entry):
            if (name, value) not in shared:
                yield from f"{name}: {value}".split("\n")


def _other_parts(entry: Entry) -> list[tuple[str, str]]:
    marks = [("pinned", "yes" * entry.pinned), ("superseded by", entry.superseded_by or "")]
    return [(name, value) for name, value in (*entry.readable(), *marks) if value and name != "text"]


def with_moves_marked(files: Sequence[FileDiff]) -> list[FileDiff]:
    """Mark the lines that one hunk removes and another adds."""
    gone = {line.strip(): (file, hunk) for file in files for hunk in file.hunks for line in hunk.removed}
    if not gone:
        return list(files)
    came = {line.strip(): (file, hunk) for file in files for hunk in file.hunks for line in hunk.added}

    def moved(hunk: Hunk, lines: Sequence[str], ends: Mapping[str, tuple[FileDiff, Hunk]]) -> dict[int, str]:
        found = {}
        for at, line in enumerate(lines):
            if len(line := line.strip()) >= _SHORTEST_MOVED and line in ends:
                other_file, other_hunk = ends[line]
                if other_hunk is not hunk:
                    found[at] = other_file.path
        return found

    return [
        replace(
            file,
            hunks=[
                replace(
                    hunk, moved_to=moved(hunk, hunk.removed, came), moved_from=moved(hunk, hunk.added, gone)
                )
                for hunk in file.hunks
            ],
        )
        for file in files
    ]
