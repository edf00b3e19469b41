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

from memtui.disk.files import peek
from memtui.errors import LockTimeout, Refused
from memtui.model import Edit
from memtui.stores.base import Abilities, Image, Snapshot, Store
from memtui.stores.places import Places
from memtui.stores.served import Request, Served, Tools

_INBOX = "memory/.inbox"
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
            for folder in places.folders_in(places.home / ".gemini/tmp")
            if os.path.isdir(folder / _INBOX)
        ]
        stores = (cls._in(folder) for folder in folders)
        here = (places.project, places.cwd)
        return [store for store in stores if places.all_projects or store.project in here]

    @classmethod
    def recognise(cls, path: Path) -> Iterable[Self]:
        return [cls._in(path.parents[1])] if path.match(f"tmp/*/{_INBOX}") else []

    @classmethod
    def _in(cls, folder: Path) -> Self:
        root = os.fsdecode(peek(folder / ".project_root")).strip()
        project = Path(root) if os.path.isabs(root) and root.isprintable() else None
        return cls(folder / _INBOX, "project", project, folder)

    @property
    def label(self) -> str:
        return f"{self.format} ({self.path.parents[1].name})"

    def files(self) -> list[Path]:
        return [path for kind in ("private", "global") for path in sorted((self.path / kind).glob("*.patch"))]

    def parse(self, image: Image) -> Snapshot[None]:
        return Snapshot(image, [], Abilities(), parsed=None)

    def apply(self, snapshot: Snapshot[None], edits: Sequence[Edit], now: float) -> Image:
        if edits:
            raise Refused(f"{self.path} holds only Gemini's proposals; write to the MEMORY.md beside it")
        return snapshot.image

    def serve(self, snapshot: Snapshot[None], request: Request, tools: Tools) -> Served:
        return Served(remark="proposals are not given to the agent")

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
