"""Where memtui keeps its own files."""

from __future__ import annotations

import os
import sys
from pathlib import Path

from memtui.errors import MemtuiError

SETTINGS_FILE = "settings.toml"
_DATA, _CACHE = (
    ("Library/Application Support", "Library/Caches")
    if sys.platform == "darwin"
    else (".local/share", ".cache")
)


def data_folder() -> Path:
    """Return the folder of the ledger and the settings."""
    return _chosen("MEMTUI_HOME", "XDG_DATA_HOME") or usual_data_folder()


def usual_data_folder() -> Path:
    """Return the data folder of a process that has no variable but HOME."""
    return _home() / _DATA / "memtui"


def cache_folder() -> Path:
    """Return the folder of the model, vectors and findings, all of which can be made again."""
    return _chosen("MEMTUI_CACHE", "XDG_CACHE_HOME") or _home() / _CACHE / "memtui"


def _chosen(own: str, shared: str) -> Path | None:
    if folder := os.environ.get(own):
        return Path(folder).expanduser().absolute()
    return Path(folder, "memtui") if os.path.isabs(folder := os.environ.get(shared, "")) else None


def _home() -> Path:
    """platformdirs would pass over an odd HOME for the password database, and so leave a scratch home."""
    if not os.path.isabs(home := os.environ.get("HOME", os.path.expanduser("~"))):
        raise MemtuiError(f"HOME must be an absolute path, and is {home!r}")
    return Path(home)
