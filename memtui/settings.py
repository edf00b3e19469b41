"""The user's settings file. It is read from memtui's own folder and never from a project."""

from __future__ import annotations

import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from memtui.disk.files import decode, read_file
from memtui.disk.limits import MIB
from memtui.errors import Unreadable
from memtui.model import Pattern
from memtui.paths import SETTINGS_FILE, data_folder

VERSION = 1
_SEVERITIES = ("high", "medium", "low")


@dataclass(frozen=True)
class Settings:
    theme: str | None = None
    add_stores: tuple[str, ...] = ()
    hide_stores: tuple[str, ...] = ()
    """Paths, globs or format names."""
    patterns: tuple[Pattern, ...] = ()
    keys: dict[str, str] = field(default_factory=dict)


def settings_path() -> Path:
    return data_folder() / SETTINGS_FILE


def load_settings() -> Settings:
    path = settings_path()
    if (data := read_file(path, MIB)) is None:
        return Settings()
    import tomllib

    try:
        return _settings(tomllib.loads(decode(path, data).text), path.parent)
    except Unreadable:
        raise
    except (ValueError, RecursionError) as error:
        raise Unreadable(path, str(error)) from error


def _settings(document: dict[str, Any], folder: Path) -> Settings:
    top = _table(document, "the file", version=int, theme=str, stores=dict, patterns=list, keys=dict)
    if top.get("version", VERSION) > VERSION:
        raise ValueError(f"version {top['version']} is for a newer memtui; upgrade memtui")
    stores = _table(top.get("stores", {}), "[stores]", add=list, hide=list)
    keys = top.get("keys", {})
    for name, values in (
        ("stores.add", stores.get("add")),
        ("stores.hide", stores.get("hide")),
        ("keys", keys.values()),
    ):
        if not all(isinstance(value, str) and value and "\0" not in value for value in values or ()):
            raise ValueError(f"every value in {name} must be text in quotes")
    return Settings(
        top.get("theme"),
        tuple(str(folder / os.path.expanduser(name)) for name in stores.get("add", ())),
        tuple(stores.get("hide", ())),
        tuple(_pattern(table) for table in top.get("patterns", ())),
        {name.lower(): key for name, key in keys.items()},
    )


def _table(table: Any, place: str, **types: type) -> dict[str, Any]:
    """Check a TOML table's names and value types, and return it with lower-case names."""
    if not isinstance(table, dict):
        raise ValueError(f"{place} must be a table")
    table = {name.lower(): value for name, value in table.items()}
    for name, value in table.items():
        if name not in types:
            raise ValueError(f"{place} has an unknown setting {name!r}; it takes {', '.join(types)}")
        if not isinstance(value, types[name]):
            expected = {int: "a number", str: "text in quotes", dict: "a table", list: "a list"}[types[name]]
            raise ValueError(f"{name} in {place} must be {expected}")
    return dict(table)


def _pattern(table: Any) -> Pattern:
    import regex

    values = _table(table, "[[patterns]]", regex=str, why=str, severity=str)
    if not values.get("regex"):
        raise ValueError("each [[patterns]] needs a regex")
    try:
        regex.compile(values["regex"])
    except regex.error as error:
        raise ValueError(f"the pattern {values['regex']!r} is not valid: {error}") from error
    severity = values.get("severity", "medium").lower()
    if severity not in _SEVERITIES:
        raise ValueError(f"a pattern's severity is one of {', '.join(_SEVERITIES)}")
    return Pattern(values["regex"], values.get("why", "matches a pattern in your settings"), severity)
