"""The inbox as changes: one for each changed Markdown file, consolidation, or entry of any other store."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Literal, NamedTuple
from weakref import WeakKeyDictionary

from memtui.ledger.entry_ref import EntryRef
from memtui.ledger.states import TrackedEntry
from memtui.review.file_diff import FileDiff, Hunk, entry_diff
from memtui.review.index_lines import split_by_owner
from memtui.review.store_diff import StoreDiff
from memtui.stores.entry_files import is_markdown, lines_of, path_of
from memtui.text.linked_paths import linked_paths
from memtui.text.plural import counted
from memtui.workspace.open_store import OpenStore

if TYPE_CHECKING:
    from memtui.review.lost_text import LostSentence

ChangeStatus = Literal["new", "changed", "removed", "renamed", "consolidated", "flagged"]


class ChangeKey(NamedTuple):
    store: str
    name: str
    """A file's path, or an entry's key."""


class InboxChange:
    """One row of the inbox. Its diffs are worked out on first use."""

    def __init__(
        self, home: StoreChanges, status: ChangeStatus, entries: list[TrackedEntry], paths: Sequence[str] = ()
    ) -> None:
        self._home = home
        self.status = status
        self.entries = entries
        self.paths = paths
        """The files that it is about, an index aside. Empty if it is one entry of a file or database."""

    @property
    def store(self) -> str:
        return self._home.diff.identity

    @property
    def project(self) -> Path | None:
        """None for the user's own stores."""
        return self._home.diff.store.project

    @property
    def key(self) -> ChangeKey:
        return ChangeKey(self.store, self.paths[0] if self.paths else self.entries[0].key)

    @property
    def path(self) -> str:
        return self.paths[0] if self.paths else path_of(self._home.diff.store, self.entries[0].entry)

    @cached_property
    def title(self) -> str:
        """What it is about. Untrusted text, not masked."""
        diff = self._home.diff
        if self.status == "consolidated":
            return _consolidation_title(diff, self.paths)
        if not self.paths or diff.note_in(self.path):
            entry = (diff.note_in(self.path) or self.entries[0]).entry
            return entry.description or entry.full_text.strip().partition("\n")[0]
        project = diff.store.project
        inside = project and self.path.startswith(f"{project}/") and self.path == str(diff.store.path)
        name = os.path.relpath(self.path, project) if inside else os.path.basename(self.path)
        headings = dict.fromkeys(
            tracked.entry.title
            for tracked in self.entries
            if not diff.note_in(path_of(diff.store, tracked.entry))
        )
        return " · ".join(filter(None, [name, ", ".join(filter(None, [*headings][:3]))]))

    @cached_property
    def files(self) -> Sequence[FileDiff]:
        """Its own files first, then its share of the index."""
        files = self._home.files_of(self) if self.paths else []
        if files:
            return files
        return [
            entry_diff(path_of(self._home.diff.store, tracked.entry), tracked) for tracked in self.entries
        ]

    @property
    def added(self) -> int:
        return sum(file.added for file in self.files)

    @property
    def removed(self) -> int:
        return sum(file.removed for file in self.files)

    def lost_among(self, open_stores: Iterable[OpenStore]) -> list[LostSentence]:
        """Return the sentences that it took out, and that no store of its project or of the user holds."""
        from memtui.review.lost_text import lost_sentences

        diff = self._home.diff
        if diff.store.entries_are_folders:
            return []
        near = [each for each in open_stores if each.store.project in (None, self.project)]
        remaining = [
            *(
                "\n".join(lines_of(path, data))
                for each in near
                for path, data in each.snapshot.image.items()
                if is_markdown(path)
            ),
            *(
                entry.full_text
                for each in near
                for entry in each.snapshot.entries
                if not is_markdown(path_of(each.store, entry))
            ),
        ]

        def is_index_line(file: FileDiff, line: str) -> bool:
            notes = (path for path in linked_paths(file.path, line) if diff.note_in(path))
            return not diff.note_in(file.path) and any(notes)

        return lost_sentences([file for file in self.files if file.whole_file], remaining, is_index_line)

    def successor_of(self, path: str) -> str | None:
        """Return the file that now has most of the text that this one had."""
        diff = self._home.diff
        targets = (flow.target for flow in diff.texts.flows if flow.source == path)
        return next(targets, None) if diff.is_gone(path) else path


class StoreChanges:
    """The changes of one reading of a store."""

    def __init__(self, open_store: OpenStore) -> None:
        self.diff = diff = StoreDiff(open_store)
        by_path: dict[str, InboxChange] = {}
        for new, old in diff.renames.items():
            by_path[new] = by_path[old] = self._change("renamed", [new, old])
        if together := self._consolidated(by_path):
            by_path |= dict.fromkeys(together, self._change("consolidated", together))
        index_only = [
            path for path in diff.waiting if path not in by_path and diff.only_its_index_line_changed(path)
        ]
        for path in diff.waiting.keys() - by_path.keys() - set(index_only):
            by_path[path] = self._change(
                "removed" if diff.is_gone(path) else "new" if diff.is_new(path) else "changed", [path]
            )
        self._by_path = by_path
        self._place_dead_links()
        self._place_index_changes(index_only, by_path[together[0]] if together else None)
        self._by_entry: dict[EntryRef, InboxChange] = {
            tracked.ref: change for change in dict.fromkeys(by_path.values()) for tracked in change.entries
        }

    def _change(self, status: ChangeStatus, paths: Sequence[str]) -> InboxChange:
        return InboxChange(
            self, status, [tracked for path in paths for tracked in self.diff.waiting.get(path, ())], paths
        )

    def _place_dead_links(self) -> None:
        """An index line becomes an entry when its note goes. That is part of the note's change."""
        diff = self.diff
        for path, change in list(self._by_path.items()) if any(map(diff.is_gone, self._by_path)) else ():
            if change.paths != [path] or diff.note_in(path) or diff.is_gone(path):
                continue
            for tracked in [each for each in change.entries if each.state == "new"]:
                gone = filter(diff.is_gone, linked_paths(path, tracked.entry.text))
                owner = next(filter(None, map(self._by_path.get, gone)), None)
                if owner and not diff.has_new_words(path, tracked):
                    change.entries.remove(tracked)
                    owner.entries.append(tracked)
            if not change.entries:
                del self._by_path[path]

    def _consolidated(self, renamed: Mapping[str, InboxChange]) -> list[str]:
        """Return the files between which text has moved, and those that went at the same time."""
        diff = self.diff
        gone = set(filter(diff.is_gone, diff.texts.before)) - renamed.keys()
        moved = {path for flow in diff.texts.flows for path in (flow.source, flow.target)}
        retold = diff.texts.retelling(gone) if len(gone) > 1 else set()
        notes = {path for path in retold if diff.note_in(path) and not diff.only_its_index_line_changed(path)}
        paths = (gone | moved | notes) - renamed.keys()
        return sorted(paths, key=lambda path: (diff.is_gone(path), path)) if len(paths) > 1 else []

    def _place_index_changes(self, index_only: Sequence[str], consolidation: InboxChange | None) -> None:
        """Give the index's change the notes whose own files are as they were. A consolidation takes it."""
        diff = self.diff
        for index in self._indexes if index_only or consolidation else ():
            own = self._by_path.get(index)
            if consolidation and own is not consolidation and not (own and len(own.paths) > 1):
                consolidation.entries += diff.waiting.get(index, ())
                own = consolidation
            self._by_path[index] = own = own or self._change("changed", [index])
            linked = self._links_by_index[index]
            for path in (path for path in index_only if path in linked and path not in self._by_path):
                self._by_path[path] = own
                own.entries += diff.waiting[path]
            if not own.entries:
                del self._by_path[index]
        for path in index_only:
            self._by_path.setdefault(path, self._change("changed", [path]))

    @cached_property
    def _links_by_index(self) -> dict[str, set[str]]:
        """For each changed file that is no note, the waiting notes that it links to, or did."""
        diff = self.diff
        return {
            path: {
                linked
                for line in {*file.before, *file.after}
                for linked in linked_paths(path, line)
                if diff.note_in(linked)
            }
            for path, file in diff.files.items()
            if not diff.note_in(path)
        }

    @property
    def _indexes(self) -> list[str]:
        return [path for path, linked in self._links_by_index.items() if linked]

    def change_of(self, tracked: TrackedEntry) -> InboxChange:
        if change := self._by_entry.get(tracked.ref):
            return change
        change = InboxChange(self, "flagged" if tracked.state == "reviewed" else tracked.state, [tracked])
        return self._by_entry.setdefault(tracked.ref, change)

    def files_of(self, change: InboxChange) -> list[FileDiff]:
        files = self.diff.files
        own = [files[path] for path in change.paths if path in files and path not in self._shares]
        shared = [
            replace(files[index], hunks=shares[change])
            for index, shares in self._shares.items()
            if change in shares
        ]
        return own + shared

    @cached_property
    def _shares(self) -> dict[str, dict[InboxChange, list[Hunk]]]:
        return {index: self._share_out(self.diff.files[index]) for index in self._indexes}

    def _share_out(self, index: FileDiff) -> dict[InboxChange, list[Hunk]]:
        """Give each changed line of an index to the change of the note that it points at."""

        def notes_on(line: str) -> list[str]:
            return [path for path in linked_paths(index.path, line) if self.diff.note_in(path)]

        def owner_of(line: str) -> InboxChange | None:
            return next((self._by_path[path] for path in notes_on(line)), None)

        shares: dict[InboxChange, list[Hunk]] = {}
        last = self._by_path[min(self._links_by_index[index.path])]
        for hunk in index.hunks:
            for owner, part in split_by_owner(hunk, owner_of, self._by_path.get(index.path)):
                last = owner or last
                notes = (
                    self.diff.note_in(path)
                    for line in (*part.added, *part.removed)
                    for path in notes_on(line)
                )
                if linked := [*dict.fromkeys(filter(None, notes))]:
                    part = replace(part, is_between_entries=False)
                entries = linked or part.entries or last.entries[:1]
                shares.setdefault(last, []).append(replace(part, entries=entries))
        return {
            change: sorted(hunks, key=lambda hunk: (hunk.new_start, bool(hunk.added)))
            for change, hunks in shares.items()
        }


def _consolidation_title(diff: StoreDiff, paths: Sequence[str]) -> str:
    gone, new = (
        sum(map(diff.is_gone, paths)),
        sum(diff.is_new(path) and not diff.is_gone(path) for path in paths),
    )
    if gone == len(paths):
        return f"{counted(gone, 'note')} removed"
    before, after = len(paths) - new, len(paths) - gone
    if before == after:
        return f"Text moved between {counted(len(paths), 'note')}"
    return f"{counted(before, 'note')} {'merged' if after < before else 'split'} into {after:,}"


class SkillChanges(StoreChanges):
    """One change for each skill, with all its files."""

    def __init__(self, open_store: OpenStore) -> None:
        from memtui.review.skill_diff import SkillDiff

        self.diff = diff = SkillDiff(open_store)
        self._by_entry = {
            tracked.ref: InboxChange(self, tracked.state, [tracked], diff.changed_with(main))
            for main, waiting in diff.waiting.items()
            for tracked in waiting
            if tracked.state != "reviewed"
        }

    def files_of(self, change: InboxChange) -> list[FileDiff]:
        return [self.diff.files[path] for path in change.paths if path in self.diff.files]


_STORE_CHANGES: WeakKeyDictionary[OpenStore, StoreChanges] = WeakKeyDictionary()


def changes_in(open_store: OpenStore) -> StoreChanges:
    """Return the same object for as long as the store is unchanged, so that no diff is made twice."""
    if (known := _STORE_CHANGES.get(open_store)) is None:
        kind = SkillChanges if open_store.store.entries_are_folders else StoreChanges
        known = _STORE_CHANGES[open_store] = kind(open_store)
    return known


def inbox_changes(
    inbox: Sequence[TrackedEntry], flagged: Sequence[TrackedEntry], open_stores: Mapping[str, OpenStore]
) -> list[InboxChange]:
    """Group the inbox by project, store and file. In each group, what is flagged comes first.

    A store that has never been reviewed comes last, so that it buries no change to the others.
    """
    homes = {store: changes_in(open_stores[store]) for store in {tracked.store for tracked in inbox}}
    changes = list(dict.fromkeys(homes[tracked.store].change_of(tracked) for tracked in inbox))
    urgent = dict.fromkeys(homes[tracked.store].change_of(tracked) for tracked in flagged)
    known_first = sorted(open_stores, key=lambda store: open_stores[store].never_reviewed)
    by_store: dict[str, list[InboxChange]] = {store: [] for store in known_first}
    for change in changes:
        if change not in urgent:
            by_store[change.store].append(change)
    by_project: dict[Path | None, list[InboxChange]] = {}
    for change in urgent:
        by_project.setdefault(change.project, []).append(change)
    for store, listed in by_store.items():
        listed.sort(
            key=lambda change: change.paths[0] if change.paths and change.status != "consolidated" else ""
        )
        by_project.setdefault(open_stores[store].store.project, []).extend(listed)
    return [change for listed in by_project.values() for change in listed]
