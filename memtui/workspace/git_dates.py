"""Asks git when the text of entries was committed. Only commits are read, so no filter program is run."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from pathlib import Path

from memtui.ledger.git import is_blob, run_git
from memtui.ledger.states import TrackedEntry
from memtui.stores.places import repository_root
from memtui.workspace.open_store import OpenStore

_COMMIT = re.compile(rb"[0-9a-f]{40,64}")


def commit_times(open_store: OpenStore, entries: Sequence[TrackedEntry]) -> dict[str, int]:
    """Return by key when each entry was last changed by a commit. One with uncommitted text has no time."""
    image, store = open_store.snapshot.image, open_store.identity
    by_file: dict[str, list[TrackedEntry]] = {}
    for tracked in entries:
        if tracked.state != "removed" and tracked.entry.line and tracked.entry.file in image:
            by_file.setdefault(tracked.entry.file, []).append(tracked)
    root = repository_root(Path(store)) if by_file else None
    blobs = _blobs(root, store) if root else {}
    files_changed: dict[str, int] | None = None
    times: dict[str, int] = {}
    for path, held in by_file.items():
        if not (root and (blob := blobs.get(real := os.path.realpath(path)))):
            continue
        if len(held) > 1 or real == store:
            times |= _blame(root, real, image[path], held)
        elif is_blob(image[path], blob):  # One log serves a whole folder of notes.
            files_changed = _files_changed(root, store) if files_changed is None else files_changed
            times[held[0].key] = files_changed.get(real, 0)
    return {key: time for key, time in times.items() if time}


def _blobs(root: Path, store: str) -> dict[str, bytes]:
    rows = (
        row.partition(b"\t")
        for row in run_git(str(root), "ls-tree", "-r", "-z", "HEAD", "--", store).split(b"\0")
    )
    return {f"{root}/{os.fsdecode(path)}": about.split()[2] for about, _, path in rows if path}


def _files_changed(root: Path, store: str) -> dict[str, int]:
    options = ("--format=%x00/%at", "--name-only", "-z", "--no-renames", "--no-show-signature")
    times, time = dict[str, int](), 0
    for field in run_git(str(root), "log", *options, "HEAD", "--", store).split(b"\0"):
        if field.startswith(b"/"):
            time = int(field[1:]) if field[1:].isdigit() else 0
        elif field:
            times.setdefault(f"{root}/{os.fsdecode(field.lstrip())}", time)
    return times


def _blame(root: Path, path: str, data: bytes, entries: Sequence[TrackedEntry]) -> dict[str, int]:
    """Date entries by their lines' words, since uncommitted lines may have shifted the line numbers."""
    output = run_git(str(root), "blame", "--porcelain", "--no-textconv", "HEAD", "--", path)
    commits: dict[bytes, int] = {}
    written: dict[bytes, int] = {}
    commit = b""
    for line in output.split(b"\n"):
        name, _, rest = line.partition(b" ")
        if line.startswith(b"\t"):  # A line that stands twice, such as a fence, gets its earlier date.
            time = commits.get(commit, 0)
            written[line.strip()] = min(time, written.get(line.strip(), time))
        elif name == b"author-time" and rest.isdigit():
            commits[commit] = int(rest)
        elif _COMMIT.fullmatch(name):
            commit = name
    lines, times = data.split(b"\n"), {}
    for tracked in entries:
        start = tracked.entry.line - 1
        own = filter(None, map(bytes.strip, lines[start : start + tracked.entry.text.count("\n") + 1]))
        found = [written.get(line, 0) for line in own]
        times[tracked.key] = max(found) if found and all(found) else 0
    return times
