"""The patches that Gemini CLI's background run proposes for its memory. It has files but no entries."""

from __future__ import annotations

import json
import os
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import datetime
from pathlib import Path
from typing import Self

from memtui.disk.files import Decoded, decode, peek, read_file, walk
from memtui.errors import LockTimeout, MemtuiError, Refused
from memtui.model import Edit
from memtui.stores.agent_folders import gemini_folder
from memtui.stores.base import Abilities, Image, Snapshot, Store
from memtui.stores.places import Places
from memtui.stores.served import Request, Served, Tools
from memtui.stores.suggestion import SuggestedWrite, Suggestion

_INBOX = "memory/.inbox"
_INDEX_TITLE = "# Project Memory"
_STALE_SECONDS = 35 * 60


class GeminiInbox(Store[None]):
    """`path` is `~/.gemini/tmp/<id>/memory/.inbox`. The notes beside it are instruction files."""

    ledger_id = "GeminiInbox"
    format = "gemini-inbox"
    owner = "Gemini CLI"

    @classmethod
    def discover(cls, places: Places) -> Iterable[Self]:
        """An empty inbox is found too, so that deleting its last patch can be undone."""
        folders = [
            folder
            for folder in places.folders_in(gemini_folder(places) / "tmp")
            if os.path.isdir(folder / _INBOX)
        ]
        stores = (cls._in(folder) for folder in folders)
        return [
            store
            for store in stores
            if places.all_projects or (store.project and places.holds(store.project))
        ]

    @classmethod
    def recognise(cls, path: Path) -> Iterable[Self]:
        return [cls._in(each.parents[1]) for each in (path, *path.parents) if each.match(f"tmp/*/{_INBOX}")]

    @classmethod
    def _in(cls, folder: Path) -> Self:
        root = os.fsdecode(peek(folder / ".project_root")).strip()
        project = Path(root) if os.path.isabs(root) and root.isprintable() else None
        return cls(folder / _INBOX, "project", project, folder)

    @property
    def label(self) -> str:
        return f"{self.format} ({self.path.parents[1].name})"

    def files(self) -> list[Path]:
        return [path for kind in ("private", "global") for path in walk(self.path / kind, ".patch")]

    def parse(self, image: Image) -> Snapshot[None]:
        return Snapshot(image, [], Abilities(), parsed=None)

    def apply(self, snapshot: Snapshot[None], edits: Sequence[Edit], now: float) -> Image:
        if edits:
            raise Refused(f"{self.path} holds only Gemini's proposals; write to the MEMORY.md beside it")
        return snapshot.image

    def serve(self, snapshot: Snapshot[None], request: Request, tools: Tools) -> Served:
        return Served(remark="proposals are not given to the agent")

    def suggestions(self, snapshot: Snapshot[None]) -> list[Suggestion]:
        return [Suggestion(part, self._writes(Path(part), data)) for part, data in snapshot.image.items()]

    def _writes(self, patch: Path, data: bytes) -> list[SuggestedWrite]:
        """Follows Gemini's rules: which files a patch may touch, and an index line for a new note."""
        from memtui.text.unified_patch import patched, read_patch

        memory, texts = self.path.parent, dict[Path, list[str]]()
        try:
            for file in read_patch(_lines(decode(patch, data).text)):
                path = Path(file.path)
                if (
                    not (file.hunks and self._may_touch(patch, path))
                    or file.old_path not in (None, file.path)
                    or bool(file.old_path) != path.exists()
                ):
                    return []
                if (lines := patched(texts.get(path) or _lines(_read(path).text), file.hunks)) is None:
                    return []
                texts[path] = lines
            index = memory / "MEMORY.md"
            for note in [
                path for path in texts if path.parent == memory and path != index and not path.exists()
            ]:
                lines = texts.get(index, _lines(_read(index).text) if index.exists() else [_INDEX_TITLE])
                if note.name not in "\n".join(lines):
                    subject = note.stem.replace("-", " ").replace("_", " ").strip() or note.name
                    texts[index] = [*lines, f"- See {note} for {subject} notes."]
            return [
                SuggestedWrite(str(path), read_file(path, self.file_limit), _encoded(path, lines))
                for path, lines in texts.items()
            ]
        except (MemtuiError, OSError, ValueError):
            return []

    def _may_touch(self, patch: Path, path: Path) -> bool:
        if patch.is_relative_to(self.path / "global"):
            return path == self.path.parents[3] / "GEMINI.md"
        is_note = path.suffix.lower() == ".md" and not path.name.startswith(".")
        return is_note and path.parent == self.path.parent and not path.is_symlink()

    @contextmanager
    def lock(self) -> Iterator[None]:
        """Refuse while Gemini's background run holds its lock. memtui does not take that lock itself."""
        if (pid := self._extracting_process()) is not None:
            raise LockTimeout(
                f"{self.path}: Gemini CLI (process {pid}) is writing its proposals; try again later"
            )
        yield

    def _extracting_process(self) -> int | None:
        with suppress(ValueError, TypeError, KeyError, OverflowError, RecursionError, ProcessLookupError):
            lock = json.loads(peek(self.path.parent / ".extraction.lock"))
            pid, started = lock["pid"], lock["startedAt"]
            seconds = (
                datetime.fromisoformat(started).timestamp() if isinstance(started, str) else started / 1000
            )
            if type(pid) is int and pid > 0 and time.time() - seconds < _STALE_SECONDS:
                with suppress(PermissionError):  # Another user's process.
                    os.kill(pid, 0)  # Signal 0 only tests whether the process exists.
                return pid
        return None


def _read(path: Path) -> Decoded:
    return decode(path, read_file(path, GeminiInbox.file_limit) or b"")


def _lines(text: str) -> list[str]:
    return text.replace("\r\n", "\n").removesuffix("\n").split("\n") if text else []


def _encoded(path: Path, lines: Sequence[str]) -> bytes:
    old = _read(path)
    return old.encode("".join(line + old.newline for line in lines))
