"""The inbox by file, for the commands that take a path."""

from __future__ import annotations

import os
from collections.abc import Sequence

from memtui.errors import MemtuiError
from memtui.ledger.states import TrackedEntry
from memtui.review.changes import changes_in
from memtui.review.file_diff import FileDiff
from memtui.review.queues import Queues
from memtui.stores.entry_files import path_of


def _real(path: str) -> str:
    return os.path.realpath(os.path.expanduser(path))


def file_diffs(queues: Queues, paths: Sequence[str] = ()) -> list[FileDiff]:
    """Return each changed file once, in the inbox's order. A database gives one diff for each entry.

    With `paths`, only the files at or below them, and those of the projects at or below them.
    """
    found: dict[object, FileDiff] = {}
    for change in queues.changes:
        if change.status != "flagged":
            whole = changes_in(queues.open_stores[change.store]).diff
            for file in change.files:
                if file.whole_file:  # A change has only its own share of an index.
                    found.setdefault(file.path, whole.files[file.path])
                else:
                    found[file] = file
    wanted = [_real(path) for path in paths]
    for path, real in zip(paths, wanted, strict=True):
        if not os.path.exists(real) and not any(_is_below(queues, file, real) for file in found.values()):
            raise MemtuiError(f"{path}: no such file or folder")
    return [
        file for file in found.values() if not wanted or any(_is_below(queues, file, real) for real in wanted)
    ]


def _is_below(queues: Queues, file: FileDiff, folder: str) -> bool:
    names = (file.path, file.old_path, queues.open_stores[file.store].store.project)
    return any(f"{_real(str(name))}/".startswith(f"{folder.rstrip('/')}/") for name in names if name)


def waiting_in(queues: Queues, path: str) -> list[TrackedEntry]:
    """Return the entries that changed in a file. A note's index line goes with the note, not the index."""
    real = _real(path)
    waiting, is_known = [], False
    for open_store in queues.open_stores.values():
        diff = changes_in(open_store).diff
        for tracked in open_store.entries:
            own = {path_of(open_store.store, entry) for entry in (tracked.entry, tracked.before) if entry}
            if tracked.state != "reviewed":
                own |= {
                    file.path
                    for held in own
                    if diff.only_its_index_line_changed(held)
                    for file in changes_in(open_store).change_of(tracked).files
                    if any(tracked.ref == each.ref for hunk in file.hunks for each in hunk.entries)
                }
                own.update(changes_in(open_store).change_of(tracked).paths if tracked.entry.is_skill else ())
            if real in map(_real, own):
                is_known = True
                waiting += [tracked] * (tracked.state != "reviewed")
        is_known = is_known or real in map(_real, filter(os.path.isfile, open_store.snapshot.image))
    if not is_known:
        raise MemtuiError(
            f"{path} is not a file of any open store; `memtui diff --stat` lists those that changed"
        )
    return waiting
