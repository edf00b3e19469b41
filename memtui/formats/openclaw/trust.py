"""OpenClaw's record of the memory files that its agent wrote, which decides whether it still loads them."""

from __future__ import annotations

import json
import os
import sqlite3
from collections.abc import Mapping
from functools import lru_cache
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

from memtui.disk.connections import inspect

_QUERY = """
    SELECT value_json FROM plugin_state_entries
    WHERE plugin_id = 'core:memory-artifact-provenance' AND namespace = 'workspace-files' AND entry_key GLOB ?
"""


class TrustRecord(NamedTuple):
    trusted: bool
    file_hash: str

    def is_broken_by(self, data: bytes | None) -> bool:
        """Whether the agent's next write would make a file with these bytes untrusted."""
        return self.trusted and sha256(data or b"").hexdigest() != self.file_hash


def records(state: Path | None, workspace: Path) -> Mapping[str, TrustRecord] | None:
    """The records by file name, or None if they cannot be told. The database is only ever read."""
    if state is None:
        return None
    database = state / "state" / "openclaw.sqlite"
    if not os.path.lexists(database):
        return {}
    real = os.path.realpath(database)
    return _read(real, os.path.realpath(workspace), (_stamp(real), _stamp(f"{real}-wal")))


def _stamp(path: str) -> object:
    try:
        status = os.stat(path)
    except OSError:
        return None
    return status.st_ino, status.st_size, status.st_ctime_ns


@lru_cache(maxsize=32)
def _read(database: str, workspace: str, stamps: object) -> dict[str, TrustRecord] | None:
    if not os.path.isfile(database):
        return None
    keys = f"{sha256(os.fsencode(workspace)).hexdigest()}:*"
    try:
        rows = inspect(Path(database), lambda opened: opened.execute(_QUERY, (keys,)).fetchall())
        values = [json.loads(value) for (value,) in rows]
        if any(value["version"] != 1 for value in values):
            return None
        return {
            str(value["relativePath"]): TrustRecord(value["originClass"] == "agent", value["fileHash"])
            for value in values
        }
    except (sqlite3.Error, OSError, ValueError, TypeError, KeyError, RecursionError):
        return None
