"""Where `.mimi` is."""

from __future__ import annotations

from pathlib import Path

from memtui.stores.places import Places


def started_in(places: Places) -> list[Path]:
    """mimi keeps its memory wherever it was started, which may be the project or the working folder."""
    return list(dict.fromkeys((places.project, places.cwd)))


def project_of(folder: Path) -> Path | None:
    return folder.parent if folder.name == ".mimi" else None
