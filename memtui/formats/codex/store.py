"""Codex's summary with its notes as one store, and v1's MEMORY.md as another."""

from __future__ import annotations

import os
import re
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any, Self

from memtui.disk import limits, locks
from memtui.disk.files import Decoded, decode, read_file, walk
from memtui.errors import LockTimeout, Refused, Unreadable
from memtui.formats.codex import summary
from memtui.formats.codex.correction import correction_text
from memtui.formats.codex.layout import (
    FOLDERS,
    HANDBOOK,
    NOTES,
    SUMMARY,
    own_folders,
    why_not_given,
)
from memtui.model import Add, Advice, Delete, Edit, Entry, Restore, Update
from memtui.stores.agent_folders import codex_folder
from memtui.stores.base import Image, Snapshot
from memtui.stores.draft import Change, target_of
from memtui.stores.markdown import MarkdownFile
from memtui.stores.places import Places
from memtui.stores.served import LeftOut, Request, Served, Tools
from memtui.stores.shapes.loaded_file import LoadedFile
from memtui.stores.shapes.markdown_file import MarkdownFileStore
from memtui.stores.shapes.note_folder import checked_name, free_name, read_note, source_of, with_text

_FILES = ((FOLDERS["v2"], SUMMARY), (FOLDERS["v1"], SUMMARY), (FOLDERS["v1"], HANDBOOK))
_CORRECTION = "correction"
_CORRECTION_NAME = re.compile(r"[\dT-]{19}-memtui-(summary|handbook)(-\d+)?")
_FOR_CONSOLIDATION = "a note for Codex's consolidation, where a model decides what goes into the summary"
_LOCK_SECONDS = 1.0
"""A consolidation holds the lock for minutes, so a longer wait would not help."""


class CodexMemories(MarkdownFileStore):
    """`path` is the file and not its folder, since released ledgers have its approvals there."""

    ledger_id = "CodexMemories"
    format = "codex-memories"
    owner = "Codex"

    @classmethod
    def discover(cls, places: Places) -> Iterable[Self]:
        stores = cls._within(codex_folder(places))
        return [store for store in stores if places.look(store.path) or store._has_notes()]

    @classmethod
    def recognise(cls, path: Path) -> Iterable[Self]:
        real = os.path.realpath(path)
        if linked := [store for own in own_folders() for store in cls._within(own) if store.identity == real]:
            return linked[:1]
        folder = next((each for each in (path, *path.parents[:4]) if each.name in FOLDERS.values()), None)
        stores = (
            [store for store in cls._within(folder.parent) if store.path.parent == folder] if folder else []
        )
        if not stores or not (path.name == SUMMARY or stores[0]._is_codexs()):
            return []
        if path == folder:
            return [store for store in stores if store._is_summary or os.path.lexists(store.path)]
        return [store for store in stores if path == store.path or store._owns_note(path)]

    @classmethod
    def _within(cls, own: Path) -> list[Self]:
        return [cls(own / folder / name, "user") for folder, name in _FILES]

    def _is_codexs(self) -> bool:
        """Other agents have a folder named `memories` too."""
        return self.path.parents[1] in own_folders() or os.path.lexists(self.path) or self._has_notes()

    @property
    def label(self) -> str:
        version = "v1" if self.path.parent.name == FOLDERS["v1"] else "v2"
        return f"{self.format} ({version})" if self._is_summary else f"{self.format} ({HANDBOOK})"

    @property
    def _is_summary(self) -> bool:
        return self.path.name == SUMMARY

    @property
    def _notes(self) -> Path:
        return self.path.parent / NOTES

    def _has_notes(self) -> bool:
        return any(map(self._owns_note, self._notes.glob("*.md")))

    def _owns_note(self, path: Path) -> bool:
        """A correction belongs to the file that it is about, and every other note to the summary."""
        named = _CORRECTION_NAME.fullmatch(path.stem)
        is_summarys = not named or named[1] == "summary"
        return path.parent == self._notes and path.suffix.lower() == ".md" and is_summarys == self._is_summary

    def files(self) -> Iterable[Path]:
        return [self.path, *filter(self._owns_note, walk(self._notes, ".md"))]

    def watched(self) -> Iterable[Path]:
        own = self.path.parents[1]
        return [*self.files(), own / "config.toml", own / FOLDERS["v1"]]

    def document(self, data: bytes | None) -> MarkdownFile:
        return summary.read_summary(self.path, data) if self._is_summary else super().document(data)

    def load(self, file: LoadedFile) -> None:
        config = self._config(file)
        doubt = file.inexact
        if self._is_summary:
            summary.cut_middle(file)
        else:
            file.leave_out("read only when the agent looks for it")
        if why := why_not_given(self.path.parent, config):
            file.leave_out(why)
            file.inexact = doubt  # Where it would be cut no longer matters.
            file.warnings.append(f"not loaded: {why}")
            if "projects" in config:
                file.inexact = "a trusted project's settings can change this; `--for codex` applies them"

    def _config(self, file: LoadedFile) -> dict[str, Any]:
        import tomllib

        path = self.path.parents[1] / "config.toml"
        try:
            return tomllib.loads(decode(path, read_file(path, limits.MIB) or b"").text)
        except (Unreadable, ValueError, RecursionError):
            file.inexact = f"{path} cannot be parsed, so its settings were not applied"
            file.warnings.append(file.inexact)
            return {}

    def parse(self, image: Image) -> Snapshot[LoadedFile]:
        own = super().parse(image)
        notes = [self._note(Path(part), image[part]) for part in sorted(image) if part != str(self.path)]
        data = image.get(str(self.path))
        lacks = summary.faults(self.path, data) if data and self._is_summary else ()
        return replace(
            own,
            entries=[*own.with_structure, *(note for note in notes if note.text)],
            warnings=[*own.warnings, *(f"Codex needs {need} in its summary" for need in lacks)],
            recut=summary.recut if self._is_summary else None,
        )

    def _note(self, path: Path, data: bytes) -> Entry:
        """A correction only repeats a person's own changes, so it is listed only if it needs review."""
        note = read_note(path, data, path.name)
        return replace(
            note,
            title=None,
            type="note",
            where=f"{NOTES}/{path.name}",
            scaffold=bool(_CORRECTION_NAME.fullmatch(path.stem)),
            archived=True,
            advice=(Advice("info", _FOR_CONSOLIDATION),),
            raw={**note.raw, "name": path.name, "previous": ""},
        )

    def correction(
        self, changes: Sequence[tuple[Entry | None, Entry | None]], may_quote: Callable[[Entry], bool]
    ) -> Add | None:
        in_file = (Change(*(None if _is_note(each) else each for each in change)) for change in changes)
        reworded = [
            Change(before, after)
            for before, after in in_file
            if (before and before.text) != (after and after.text)
            if (before and after) or not any(each and each.scaffold for each in (before, after))
        ]
        return Add(correction_text(self.path.name, reworded, may_quote), _CORRECTION) if reworded else None

    def apply(self, snapshot: Snapshot[LoadedFile], edits: Sequence[Edit], now: float) -> Image:
        image, own = dict(snapshot.image), []
        for edit in edits:
            if isinstance(edit, Add) and (slug := self._slug_for(edit)):
                stem = time.strftime(f"%Y-%m-%dT%H-%M-%S-{slug}", time.gmtime(now))
                self._put_note(
                    image, f"{stem}.md", with_text(Decoded(snapshot.parsed.document.newline), edit.text)
                )
            elif _is_note(target_of(edit)) or (isinstance(edit, Restore) and _is_note(edit.old)):
                own += self._change_note(image, edit)
            else:
                own.append(edit)
        return image | self._edited_file(snapshot, own, now) if own else image

    def _slug_for(self, edit: Add) -> str | None:
        """Return the name for a new note, or None if the text goes into the file itself."""
        if edit.type == _CORRECTION:
            return "memtui-summary" if self._is_summary else "memtui-handbook"
        return "note" if _is_note(edit.beside) else None

    def _change_note(self, image: Image, edit: Edit) -> list[Edit]:
        """Returns what is left to do in the file, where a line and a note have taken each other's place."""
        target = target_of(edit)
        if isinstance(edit, Update):
            if edit.title or edit.fields or edit.type not in (None, edit.entry.type):
                raise Refused("a note for Codex has only a text")
            note = with_text(source_of(edit.entry), edit.text)
            image[edit.entry.file] = note.encode(note.text)
        elif target and _is_note(target) and isinstance(edit, Delete | Restore):
            del image[target.file]
        if not isinstance(edit, Restore):
            return []
        if not _is_note(edit.old):
            return [Restore(edit.old)]
        self._put_note(image, checked_name(edit.old.raw["name"]), source_of(edit.old))
        return [Delete(target)] if target and not _is_note(target) else []

    def _put_note(self, image: Image, name: str, note: Decoded) -> None:
        stem = free_name(Path(name).stem, "-", [Path(part).stem for part in image])
        image[str(self._notes / f"{stem}{Path(name).suffix}")] = note.encode(note.text)

    def _edited_file(self, snapshot: Snapshot[LoadedFile], edits: Sequence[Edit], now: float) -> Image:
        if not self._is_summary:
            return super().apply(snapshot, edits, now)
        part = str(self.path)
        if not snapshot.parsed.document.blocks:
            snapshot = self.parse({part: summary.EMPTY})
        image = super().apply(snapshot, [*map(_placed, edits)], now)
        lacked = set(summary.faults(self.path, snapshot.image[part]))
        # What comes back was there before, so only new text is held to the limit.
        is_revert = not any(isinstance(edit, Add | Update) for edit in edits)
        for need in summary.faults(self.path, image[part]):
            if need not in lacked and not (is_revert and need.endswith("bytes")):
                raise Refused(f"{self.path}: not saved, as Codex needs {need} in its summary")
        return image

    def serve(self, snapshot: Snapshot[LoadedFile], request: Request, tools: Tools) -> Served:
        served = super().serve(snapshot, request, tools)
        notes = [LeftOut(entry, _FOR_CONSOLIDATION) for entry in snapshot.entries if _is_note(entry)]
        return replace(served, left_out=[*served.left_out, *notes])

    @contextmanager
    def lock(self) -> Iterator[None]:
        lock_file = self.path.parent.with_suffix(".lock")
        with ExitStack() as held:
            try:
                held.enter_context(locks.flock(lock_file, _LOCK_SECONDS))
            except LockTimeout:
                raise LockTimeout(
                    f"{lock_file}: Codex is consolidating, so nothing was changed; try again later"
                ) from None
            yield

    def caveat(self, entry: Entry | None) -> str | None:
        if entry and _is_note(entry) and not entry.scaffold:
            return "a model decides at Codex's next consolidation what this does to the summary"
        return "Codex sees this from its next session; at its next consolidation a model decides if it stays"

    def erase_traces(self) -> list[str]:
        return [f"Codex's database, and rollout_summaries and .git in {self.path.parent}"]


def _is_note(entry: Entry | None) -> bool:
    return entry is not None and entry.type == "note"


def _placed(edit: Edit) -> Edit:
    """The end of the summary is its index of past runs, which is no place for a new memory."""
    is_loose = isinstance(edit, Add) and not (edit.title or edit.beside or edit.context)
    return replace(edit, title=summary.SECTION_FOR_NEW) if isinstance(edit, Add) and is_loose else edit
