"""Where things are in a Timmy checkout, and how one is told from other folders."""

from __future__ import annotations

import os
from pathlib import Path

from memtui.disk.files import peek

HOT = "MEMORY.md"
PROFILE = "memory/self/user_profile.md"
HANDOFF = "memory/notes/last-session-handoff.md"
DATABASE = "data/swarm.db"
NOTES_INDEX = "data/semantic_memory.db"
SOURCE = "src/timmy/memory_system.py"
HOT_TITLE = "Timmy Hot Memory"

PAGES = {HOT: "hot", HANDOFF: "handoff", PROFILE: "profile"}
"""The files that the prompt is built from, and the type of their entries."""
ROW_TYPES = ("fact", "conversation", "document")


def is_checkout(folder: Path) -> bool:
    def has(name: str) -> bool:
        return os.path.lexists(folder / name)

    title = f"# {HOT_TITLE}".lower().encode()
    if title in map(bytes.strip, peek(folder / HOT, 512).lower().splitlines()):
        return True
    return has(SOURCE) or (has(PROFILE) and (has(DATABASE) or has(HANDOFF)))


def checkout_meant_by(path: Path) -> Path | None:
    """Return the checkout, given its folder, a part of its memory, or a folder that holds only it."""
    for folder in (path, *path.parents[:3]):
        inside = path.relative_to(folder)
        is_memory = str(inside) in (".", HOT, "data", DATABASE) or inside.parts[0] == "memory"
        if is_memory and is_checkout(folder):
            return folder
    try:
        with os.scandir(path) as children:
            folders = [Path(child.path) for child in children if child.is_dir(follow_symlinks=False)]
    except OSError:
        return None
    return folders[0] if len(folders) == 1 and is_checkout(folders[0]) else None
