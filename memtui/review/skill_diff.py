"""The files of a folder of skills, set against what they held when their skills were approved."""

from __future__ import annotations

import os
from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property

from memtui.formats.skills.skill import files_of, shown
from memtui.ledger.states import TrackedEntry
from memtui.review.file_diff import FileDiff, FileStatus, hunks_between
from memtui.review.store_diff import StoreDiff
from memtui.stores.base import Image
from memtui.stores.entry_files import lines_of, path_of


class SkillDiff(StoreDiff):
    """A skill's files change together, and files of every kind are shown."""

    def note_in(self, path: str) -> TrackedEntry | None:
        return next(iter(self.waiting.get(path, ())), None)

    def only_its_index_line_changed(self, path: str) -> bool:
        return False

    @cached_property
    def approved(self) -> Image:
        """Only the files of the waiting skills."""
        return {
            f"{os.path.dirname(main)}/{name}": data
            for main, (tracked, *_) in self.waiting.items()
            if tracked.state != "new"
            for name, data in files_of(tracked.before or tracked.entry).items()
        }

    def changed_with(self, main: str) -> list[str]:
        """Return a waiting skill's SKILL.md, and then its other files that differ."""
        tracked, folder = self.waiting[main][0], os.path.dirname(main)
        sides = (entry.raw for entry in (tracked.before, tracked.entry) if entry)
        names = {name for raw in sides for name in (*raw["files"], *raw.get("unread", ()))}
        paths = (f"{folder}/{name}" for name in sorted(names))
        return [main, *(path for path in paths if path != main and self._differs(path))]

    @cached_property
    def _unread(self) -> tuple[Image, Image]:
        """What stands for the files that are not read, as approved and now."""
        before: Image = {}
        after: Image = {}
        for main, (tracked, *_) in self.waiting.items():
            for side, entry, state in ((before, tracked.before, "new"), (after, None, "removed")):
                unread = (entry or tracked.entry).raw.get("unread", {}) if tracked.state != state else {}
                side |= {
                    f"{os.path.dirname(main)}/{name}": os.fsencode(what) for name, what in unread.items()
                }
        return before, after

    def _sides(self, path: str) -> tuple[bytes | None, bytes | None]:
        before, after = self._unread
        return self.approved.get(path, before.get(path)), self.snapshot.image.get(path, after.get(path))

    def _differs(self, path: str) -> bool:
        old, new = self._sides(path)
        return old != new

    @cached_property
    def files(self) -> Mapping[str, FileDiff]:
        return {
            path: self._file(path, tracked)
            for main, (tracked, *_) in self.waiting.items()
            for path in filter(self._differs, self.changed_with(main))
        }

    def _file(self, path: str, tracked: TrackedEntry) -> FileDiff:
        old, new = self._sides(path)
        before, after = (
            shown(data).split("\n") if data and b"\0" in data else lines_of(path, data) for data in (old, new)
        )
        status: FileStatus = "removed" if new is None else "new" if old is None else "changed"
        hunks = [replace(hunk, entries=[tracked]) for hunk in hunks_between(before, after)]
        if path != path_of(self.store, tracked.entry):  # In a script, `#` starts no heading.
            hunks = [replace(hunk, heading="") for hunk in hunks]
        return FileDiff(self.identity, path, status, before, after, hunks)
