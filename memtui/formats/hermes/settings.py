"""The two kinds of file, and what `config.yaml` says about each."""

from __future__ import annotations

from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from memtui.disk import limits
from memtui.disk.files import read_file
from memtui.errors import Unreadable


class HermesFile(NamedTuple):
    file_name: str
    heading: str
    limit_key: str
    default_limit: int
    enabled_key: str


MEMORY = HermesFile("MEMORY.md", "MEMORY (your personal notes)", "memory_char_limit", 2200, "memory_enabled")
USER = HermesFile(
    "USER.md", "USER PROFILE (who the user is)", "user_char_limit", 1375, "user_profile_enabled"
)


class HermesSettings(NamedTuple):
    limit: int
    enabled: bool = True
    doubt: str | None = None
    """Why the settings could not be read, so that defaults are used."""


def read_settings(path: Path | None, kind: HermesFile) -> HermesSettings:
    try:
        section = _memory_section(read_file(path, limits.MIB) or b"") if path else {}
    except Unreadable:
        section = None
    if section is None:
        return HermesSettings(
            kind.default_limit, doubt=f"{path} cannot be read, so the default limit is assumed"
        )
    enabled = bool(section.get(kind.enabled_key, True))
    limit = section.get(kind.limit_key, kind.default_limit)
    if isinstance(limit, bool) or not isinstance(limit, int) or not 0 < limit < 10**12:
        doubt = f"{path}: {kind.limit_key} is not a positive whole number, so the default is assumed"
        return HermesSettings(kind.default_limit, enabled, doubt)
    return HermesSettings(limit, enabled)


@lru_cache(maxsize=16)
def _memory_section(data: bytes) -> dict[str, Any] | None:
    if not any(key.encode() in data for kind in (MEMORY, USER) for key in (kind.limit_key, kind.enabled_key)):
        return {}
    import yaml

    try:
        settings = yaml.safe_load(data)
    except Exception:  # Besides YAMLError, its constructors let ValueError, KeyError and others through.
        return None
    section = settings.get("memory") if isinstance(settings, dict) else None
    return section if isinstance(section, dict) else {}
