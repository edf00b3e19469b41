"""Reads and applies a unified diff that a model wrote, whose line numbers and counts are often wrong."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple


class PatchHunk(NamedTuple):
    near: int
    """The index of the line at which it claims to start."""
    old: list[str]
    new: list[str]


class FilePatch(NamedTuple):
    old_path: str | None
    """None for a new file."""
    path: str
    hunks: list[PatchHunk]


def read_patch(lines: Sequence[str]) -> list[FilePatch]:
    files: list[FilePatch] = []
    headers = {at for at, line in enumerate(lines[:-1]) if line[:4] == "--- " and lines[at + 1][:4] == "+++ "}
    for at, line in enumerate(lines):
        if at in headers:
            old, new = (header[4:].partition("\t")[0].strip() for header in lines[at : at + 2])
            files.append(FilePatch(None if old == "/dev/null" else old, new, []))
        elif files and line.startswith("@@ -"):
            start = line[4:].replace(",", " ").partition(" ")[0]
            files[-1].hunks.append(PatchHunk(int(start[:9]) - 1 if start.isdecimal() else 0, [], []))
        elif files and files[-1].hunks and at - 1 not in headers:
            sign, hunk = line[:1] or " ", files[-1].hunks[-1]
            hunk.old.extend([line[1:]] * (sign in " -"))
            hunk.new.extend([line[1:]] * (sign in " +"))
    for hunk in (hunk for file in files for hunk in file.hunks):
        # Blank lines after a hunk may only set it apart, so they need not be in the file.
        while hunk.old[-1:] == hunk.new[-1:] == [""]:
            del hunk.old[-1], hunk.new[-1]
    return files


def patched(lines: Sequence[str], hunks: Sequence[PatchHunk]) -> list[str] | None:
    """Return the lines after the hunks, or None if one of them no longer fits."""
    result, shift = list(lines), 0
    for near, old, new in hunks:
        places = (at for at in range(len(result) - len(old) + 1) if result[at : at + len(old)] == old)
        distances = {at: abs(at - near - shift - (not old)) for at in places}
        if not distances:
            return None
        at = min(distances, key=distances.__getitem__)
        result[at : at + len(old)] = new
        shift += len(new) - len(old)
    return result
