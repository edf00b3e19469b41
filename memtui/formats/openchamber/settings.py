"""The one switch in `settings.json` that decides whether agents are given memory at all."""

from __future__ import annotations

import json
from pathlib import Path

from memtui.disk import limits
from memtui.disk.files import read_file
from memtui.errors import Unreadable

_SWITCH = "agentMemoryToolEnabled"
OFF = "switched off in settings.json"


def memory_switch(path: Path | None) -> tuple[bool, str | None]:
    """Whether memory is on, and why that is only assumed. A store with no settings is taken for a copy."""
    try:
        if path is None or (data := read_file(path, limits.TEXT_BYTES)) is None:
            return True, None
        settings = json.loads(data)
    except (Unreadable, ValueError, RecursionError):
        return True, f"{path} cannot be read, so memory may be switched off"
    value = settings.get(_SWITCH) if isinstance(settings, dict) else None
    if isinstance(value, bool):
        return value, None
    return True, f"{_SWITCH} is not set in settings.json, which some releases take for off"
