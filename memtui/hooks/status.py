"""For each working folder, the memory files as memtui last saw them, and its line for a status bar."""

from __future__ import annotations

import json
import os
from binascii import crc32

Stamps = dict[str, list[int]]


def status_folder() -> str:
    """Worked out here, because importing pathlib would slow every hook."""
    usual = os.path.join(os.environ.get("XDG_CACHE_HOME") or "~/.cache", "memtui")
    return os.path.join(os.path.expanduser(os.environ.get("MEMTUI_CACHE") or usual), "status")


def stamp(path: str) -> list[int]:
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        return []
    return [status.st_mtime_ns, status.st_ctime_ns, status.st_size, status.st_ino]


class Status:
    def __init__(self, cwd: str) -> None:
        self._cwd = cwd
        self._path = os.path.join(status_folder(), f"{crc32(os.fsencode(cwd)):08x}.json")
        try:
            with open(self._path, "rb") as file:
                saved = json.load(file)
        except (OSError, ValueError):
            saved = {}
        saved = saved if saved.get("cwd") == cwd else {}
        self.files: list[str] = saved.get("files", [])
        self.line: str = saved.get("line", "")
        self._memory: Stamps = saved.get("memory", {})
        self._ledger: Stamps = saved.get("ledger", {})

    def memory_is_unchanged(self) -> bool:
        return bool(self._memory) and all(stamp(path) == was for path, was in self._memory.items())

    def line_is_current(self) -> bool:
        return self.memory_is_unchanged() and all(stamp(path) == was for path, was in self._ledger.items())

    def save(self, files: list[str], memory: Stamps, ledger: Stamps, line: str) -> None:
        os.makedirs(status_folder(), mode=0o700, exist_ok=True)
        temporary = f"{self._path}.{os.getpid()}"
        with open(temporary, "w", encoding="ascii") as file:
            json.dump(
                {"cwd": self._cwd, "files": files, "memory": memory, "ledger": ledger, "line": line}, file
            )
        os.replace(temporary, self._path)
