"""The agents' own settings, read leniently: a file that cannot be read sets nothing."""

from __future__ import annotations

import json
from functools import lru_cache
from pathlib import Path
from typing import Any

from memtui.disk import limits
from memtui.disk.files import decode, read_file
from memtui.errors import Unreadable
from memtui.formats.instruction_files import is_text
from memtui.stores.places import Places

_MOST = 100
_SLOW_PARSER_BYTES = 50_000


def setting(places: Places, path: Path, *keys: str) -> Any:
    """The value under `keys` in a JSON or TOML file, or None."""
    if not places.look(path):
        return None
    try:
        value = parsed(path, read_file(path, limits.MIB) or b"")
    except (Unreadable, ValueError, RecursionError):
        return None
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


@lru_cache(maxsize=16)  # The user's own files are asked for again with every project.
def parsed(path: Path, data: bytes, comments: bool = False) -> Any:
    """Parse TOML, or JSON, which may have `comments`. Raises `Unreadable` or `ValueError`."""
    text = decode(path, data).text
    if path.suffix == ".toml":
        import tomllib

        return tomllib.loads(text)
    try:
        return json.loads(text)
    except ValueError:
        if not comments or len(data) > _SLOW_PARSER_BYTES:
            raise
    import json5

    return json5.loads(text)


def strings(value: Any) -> list[str]:
    listed = value if isinstance(value, list) else [value]
    return [
        item for item in listed[:_MOST] if isinstance(item, str) and item.isprintable() and len(item) < 999
    ]


def file_names(value: Any) -> list[str]:
    """Return the values that are bare names of text files, so that a setting cannot point elsewhere."""
    return [name for name in strings(value) if "/" not in name and is_text(Path(name))]
