"""The `agents` part of OpenClaw's settings, with the files that it includes."""

from __future__ import annotations

import json
from contextlib import suppress
from functools import reduce
from pathlib import Path
from typing import Any

from memtui.disk import limits
from memtui.disk.files import decode, is_within, read_file
from memtui.errors import Unreadable

_INCLUDE = "$include"
_MOST_FILES = 64
_USED = ("workspace", "bootstrap", "entries", "list", _INCLUDE)


def agents_in(path: Path) -> dict[str, Any]:
    """Settings that cannot be read count as empty."""
    read: list[Path] = []

    def load(file: Path, only: str | None) -> Any:
        read.append(file)
        if len(read) > _MOST_FILES or (file != path and not is_within(file, path.parent)):
            raise ValueError("OpenClaw refuses this include")
        text = decode(file, read_file(file, 2 * limits.MIB) or b"").text
        if only and not any(word in text for word in _USED):
            return {}
        return expanded(_parsed(text), file, only)

    def expanded(value: Any, file: Path, only: str | None = None) -> Any:
        if isinstance(value, list):
            return [expanded(item, file) for item in value]
        if not isinstance(value, dict):
            return value
        names = value.get(_INCLUDE, [])
        parts = [load(file.parent / str(name), only) for name in (names if type(names) is list else [names])]
        own = {key: expanded(value[key], file) for key in value if key != _INCLUDE and only in (None, key)}
        return reduce(_merged, [*parts, own] if own or not parts else parts)

    try:
        return table(table(load(path, "agents")).get("agents"))
    except (Unreadable, ValueError, RecursionError):
        return {}


def table(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _parsed(text: str) -> Any:
    with suppress(ValueError):  # Most are plain JSON, which reads a hundred times faster.
        return json.loads(text)
    import json5

    return json5.loads(text)


def _merged(first: Any, second: Any) -> Any:
    if isinstance(first, dict) and isinstance(second, dict):
        return first | {key: _merged(first.get(key), value) for key, value in second.items()}
    return first + second if isinstance(first, list) and isinstance(second, list) else second
