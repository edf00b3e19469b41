"""The files of one store, set against what they held when their entries were approved."""

from __future__ import annotations

import time
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property

from memtui.errors import MemtuiError
from memtui.ledger.states import TrackedEntry, edits_to_revert
from memtui.review.file_diff import FileDiff, FileStatus, Hunk, hunks_between, with_moves_marked
from memtui.review.moved_text import ChangedTexts, Flow
from memtui.stores.base import Image
from memtui.stores.entry_files import is_markdown, is_note, lines_of, path_of
from memtui.workspace.open_store import OpenStore


class StoreDiff:
    """Everything is worked out on first use, since the first frame needs little of it."""

    def __init__(self, open_store: OpenStore) -> None:
        self.identity, self.store, self.snapshot = open_store.identity, open_store.store, open_store.snapshot
        self._entries = open_store.entries
        self.waiting: dict[str, list[TrackedEntry]] = {}
        """By file, the entries of Markdown files that are not as approved."""
        if any(map(is_markdown, self.snapshot.image)) or not self.snapshot.image:
            for tracked in open_store.entries:
                if tracked.state != "reviewed" and is_markdown(path := path_of(self.store, tracked.entry)):
                    self.waiting.setdefault(path, []).append(tracked)

    @cached_property
    def approved(self) -> Image | None:
        """The store with every waiting entry reverted, or None if its format refuses to make that."""
        if all(tracked.state == "new" for tracked in self._entries):
            return {}
        edits = edits_to_revert(tracked for entries in self.waiting.values() for tracked in entries)
        try:
            # On a copy, because a store may carry state from one reading to the next.
            return replace(self.store).apply(self.snapshot, edits, time.time())
        except MemtuiError:
            return None

    @cached_property
    def _notes(self) -> dict[str, TrackedEntry]:
        versions = (
            (entry, each)
            for entries in self.waiting.values()
            for each in entries
            for entry in (each.before, each.entry)
            if entry
        )
        return {path: each for entry, each in versions if is_note(path := path_of(self.store, entry), entry)}

    def note_in(self, path: str) -> TrackedEntry | None:
        """Return the waiting entry that is this whole file, or was before a rename."""
        return self._notes.get(path)

    def only_its_index_line_changed(self, path: str) -> bool:
        note = self.note_in(path)
        if not (note and note.before and note.before.text == note.entry.text and self.approved):
            return False
        return self.approved.get(path) == self.snapshot.image.get(path)

    def has_new_words(self, path: str, tracked: TrackedEntry) -> bool:
        """Whether any of the entry's lines is not in the approved file."""
        first, last = tracked.entry.line - 1, tracked.entry.line + tracked.entry.text.count("\n")
        hunks = self.files[path].hunks if path in self.files else ()
        return self.approved is None or any(
            hunk.added and hunk.new_start < last and first < hunk.new_start + len(hunk.added)
            for hunk in hunks
        )

    def is_new(self, path: str) -> bool:
        return path not in self._files_once_approved

    def is_gone(self, path: str) -> bool:
        return path not in self.snapshot.image

    @cached_property
    def _files_once_approved(self) -> set[str]:
        approved = (each.before or each.entry for each in self._entries if each.state != "new")
        return {path_of(self.store, entry) for entry in approved}

    @cached_property
    def texts(self) -> ChangedTexts:
        """The waiting entries' texts, by the file that held them and by the file that holds them."""
        before: dict[str, list[str]] = {}
        after: dict[str, list[str]] = {}
        moved = set()
        for path, entries in self.waiting.items():
            for tracked in entries:
                if tracked.state != "new":
                    old = tracked.before or tracked.entry
                    before.setdefault(old_path := path_of(self.store, old), []).append(old.text)
                    moved.add(Flow(old_path, path))
                if tracked.state != "removed" and not tracked.entry.archived:
                    after.setdefault(path, []).append(tracked.entry.text)
        return ChangedTexts(before, after, [flow for flow in sorted(moved) if flow.source != flow.target])

    @cached_property
    def renames(self) -> dict[str, str]:
        """The old path by the new one, where a new file took the text of one that went, and of no other."""
        ends = [path for flow in self.texts.flows for path in (flow.source, flow.target)]
        return {
            flow.target: flow.source
            for flow in self.texts.flows
            if self.is_gone(flow.source) and self.is_new(flow.target)
            if ends.count(flow.source) == ends.count(flow.target) == 1
        }

    @cached_property
    def files(self) -> Mapping[str, FileDiff]:
        """By path, the files that differ. A renamed file is under its new path."""
        approved, image = self.approved, self.snapshot.image
        if approved is None:
            return {}
        # Reverting a new note also takes out links to it, which is no change that an agent made.
        paths = {path for path in approved.keys() | image.keys() if approved.get(path) != image.get(path)}
        unchanged_notes = {
            path
            for tracked in self._entries
            if tracked.state == "reviewed" and (path := tracked.entry.file) in paths
            if is_note(path, tracked.entry)
        }
        differing = filter(is_markdown, sorted(paths - unchanged_notes - set(self.renames.values())))
        return {
            file.path: file for file in with_moves_marked([self._diff(path, approved) for path in differing])
        }

    def _diff(self, path: str, approved: Image) -> FileDiff:
        old_path = self.renames.get(path)
        before = lines_of(path, approved.get(old_path or path))
        after = lines_of(path, self.snapshot.image.get(path))
        status: FileStatus = (
            "renamed" if old_path else "removed" if self.is_gone(path) else "changed" if before else "new"
        )
        waiting = self.waiting.get(path) or [*filter(None, [self.note_in(path)])]
        hunks = [_with_entries(hunk, waiting) for hunk in hunks_between(before, after)]
        return FileDiff(self.identity, path, status, before, after, hunks, old_path)


def _with_entries(hunk: Hunk, waiting: Sequence[TrackedEntry]) -> Hunk:
    """Give a hunk the entries of its file that it touches, or else the nearest."""
    if len(waiting) < 2:
        return replace(hunk, entries=waiting)
    first, last = hunk.new_start + 1, hunk.new_start + len(hunk.added)
    removed = "\n".join(hunk.removed)

    def is_touched(tracked: TrackedEntry) -> bool:
        entry = tracked.entry
        if tracked.state != "removed" and hunk.added:
            return entry.line <= last and entry.line + entry.text.count("\n") >= first
        old_lines = set((tracked.before or entry).text.split("\n")) if tracked.state != "new" else set()
        kept = set(entry.text.split("\n")) if tracked.before else set()
        return any(line.strip() in removed for line in old_lines - kept if line.strip())

    if touched := [*filter(is_touched, waiting)]:
        return replace(hunk, entries=touched)
    nearest = min(waiting, key=lambda each: abs(each.entry.line - first))
    return replace(hunk, entries=[nearest], is_between_entries=True)
