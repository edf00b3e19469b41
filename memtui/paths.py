"""Where memtui keeps its own files."""

from __future__ import annotations

import os
from pathlib import Path


def data_folder() -> Path:
    """Return the folder of the ledger and the settings."""
    if override := os.environ.get("MEMTUI_HOME"):
        return Path(override).expanduser().absolute()
    from platformdirs import user_data_path

    return user_data_path("memtui", appauthor=False)


def cache_folder() -> Path:
    """Return the folder of the model, vectors and findings, all of which can be made again."""
    if override := os.environ.get("MEMTUI_CACHE"):
        return Path(override).expanduser().absolute()
    from platformdirs import user_cache_path

    return user_cache_path("memtui", appauthor=False)
