"""Where memtui keeps its own files."""

from __future__ import annotations

import os
from pathlib import Path


def data_folder() -> Path:
    """The ledger and the settings."""
    if chosen := os.environ.get("MEMTUI_HOME"):
        return Path(chosen).expanduser().absolute()
    from platformdirs import user_data_path

    return user_data_path("memtui", appauthor=False)


def cache_folder() -> Path:
    """The model, vectors and findings: all of it can be made again."""
    if chosen := os.environ.get("MEMTUI_CACHE"):
        return Path(chosen).expanduser().absolute()
    from platformdirs import user_cache_path

    return user_cache_path("memtui", appauthor=False)
