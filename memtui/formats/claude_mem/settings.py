"""claude-mem's folder, settings and mode. The settings file can hold API keys, so it is never kept."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from memtui.disk import limits
from memtui.disk.files import read_file
from memtui.errors import Unreadable
from memtui.stores.agent_folders import claude_folder
from memtui.stores.places import Places

FILE = "settings.json"
_PREFIX = "CLAUDE_MEM_"
_DEFAULTS = {
    "MODE": "code",
    "RUNTIME": "worker",
    "EXCLUDED_PROJECTS": "",
    "CLOUD_SYNC_HUB_URL": "",
    "WELCOME_HINT_ENABLED": "true",
    "CONTEXT_OBSERVATIONS": "50",
    "CONTEXT_SESSION_COUNT": "10",
    "CONTEXT_FULL_COUNT": "0",
    "CONTEXT_FULL_FIELD": "narrative",
    "CONTEXT_OBSERVATION_TYPES": "",
    "CONTEXT_OBSERVATION_CONCEPTS": "",
    "CONTEXT_SHOW_LAST_SUMMARY": "true",
    "CONTEXT_SHOW_LAST_MESSAGE": "false",
    "CONTEXT_SHOW_READ_TOKENS": "false",
    "CONTEXT_SHOW_WORK_TOKENS": "false",
    "CONTEXT_SHOW_SAVINGS_AMOUNT": "false",
    "CONTEXT_SHOW_SAVINGS_PERCENT": "true",
}
_MODE_ID = re.compile(r"[a-z0-9-]{1,100}")


class ObservationMode(NamedTuple):
    """The types and concepts that claude-mem sorts observations by."""

    name: str
    signs: dict[str, str]
    """Each type, with the sign that stands for it in the timeline."""
    concepts: tuple[str, ...]


_CODE = ObservationMode(
    "Code Development",
    {"bugfix": "●", "feature": "◆", "refactor": "↻", "change": "✓", "discovery": "○", "decision": "⚖"}
    | {"security_alert": "⚠", "security_note": "⚷", "sensitive": "⊘"},
    ("how-it-works", "why-it-exists", "what-changed", "problem-solution", "gotcha", "pattern", "trade-off"),
)


def data_folder(places: Places) -> Path:
    usual = places.home / ".claude-mem"
    named = (_values_in(usual / FILE) or {}).get(f"{_PREFIX}DATA_DIR")
    in_settings = Path(os.path.expanduser(named)) if isinstance(named, str) and named.isprintable() else None
    return places.from_environment(f"{_PREFIX}DATA_DIR") or usual / (in_settings or "")


def _json_object(path: Path) -> dict[str, Any] | None:
    """Return the file's object, which is empty if there is no file. None if it cannot be read."""
    try:
        value = json.loads(read_file(path, limits.MIB) or b"{}")
    except (Unreadable, ValueError, RecursionError):
        return None
    return value if isinstance(value, dict) else None


def _values_in(path: Path) -> dict[str, Any] | None:
    values = _json_object(path)
    return nested if values and isinstance(nested := values.get("env"), dict) else values


class ClaudeMemSettings:
    def __init__(self, folder: Path, environ: Mapping[str, str]) -> None:
        in_file = _values_in(folder / FILE)
        self._unreadable = folder / FILE if in_file is None else None
        given = {**(in_file or {}), **environ}  # claude-mem too falls back on its defaults.
        self._values = {name: given.get(_PREFIX + name, default) for name, default in _DEFAULTS.items()}
        self.doubts: list[str] = []
        """Why the preview may differ from what claude-mem gives."""
        self.mode = self._mode(folder, environ)
        self.types = self._chosen("CONTEXT_OBSERVATION_TYPES", tuple(self.mode.signs))
        self.concepts = self._chosen("CONTEXT_OBSERVATION_CONCEPTS", self.mode.concepts)
        self.observations = self._count("CONTEXT_OBSERVATIONS")
        self.summaries = self._count("CONTEXT_SESSION_COUNT")
        self.in_full = self._count("CONTEXT_FULL_COUNT")
        unknown = ["RUNTIME", "EXCLUDED_PROJECTS", "CONTEXT_SHOW_LAST_MESSAGE"]
        unknown += ["CONTEXT_SHOW_READ_TOKENS", "CONTEXT_SHOW_WORK_TOKENS"] if self.in_full else []
        self.doubts += (
            f"memtui does not follow {_PREFIX}{name}" for name in unknown if self[name] != _DEFAULTS[name]
        )

    def __getitem__(self, name: str) -> str:
        return "" if self._values[name] is None else str(self._values[name])

    def shows(self, part: str) -> bool:
        return self[f"CONTEXT_SHOW_{part}"] == "true"

    @property
    def why_read_only(self) -> str | None:
        if self._unreadable:
            return f"{self._unreadable} is not a JSON object, so memtui cannot tell whether cloud sync is on"
        if self["RUNTIME"] != "worker":
            return (
                f"{_PREFIX}RUNTIME keeps the memory on a server, so a change here would not reach the agent"
            )
        if self["CLOUD_SYNC_HUB_URL"]:
            return "cloud sync is on, and a change here would not reach the hub; use claude-mem's viewer"
        return None

    def _count(self, name: str) -> int:
        if number := re.match(r"\s*([0-9]{1,9})", self[name]):
            return int(number[1])
        self.doubts.append(f"{_PREFIX}{name} is not a count")
        return int(_DEFAULTS[name])

    def _chosen(self, name: str, known: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(item for item in map(str.strip, self[name].split(",")) if item in known) or known

    def _mode(self, folder: Path, environ: Mapping[str, str]) -> ObservationMode:
        """Read the mode from its files: `code--ja` is `code.json` with `code--ja.json` laid over it."""
        claude = claude_folder(Places(Path.home(), folder, folder, environ))
        places = [folder / "modes", claude / "plugins/marketplaces/thedotmack/plugin/modes"]
        if own := environ.get(f"{_PREFIX}MODES_DIR"):
            places.insert(0, Path(own))
        mode = _CODE
        for name in dict.fromkeys((self["MODE"].partition("--")[0], self["MODE"])):
            files = (_json_object(place / f"{name}.json") for place in places if _MODE_ID.fullmatch(name))
            if described := next(filter(None, files), None):
                mode = _laid_over(mode, described)
            elif name != "code":
                self.doubts.append(f"the file of claude-mem's mode {name!r} was not found")
        return mode


def _laid_over(mode: ObservationMode, described: dict[str, Any]) -> ObservationMode:
    def listed(key: str) -> list[dict[str, Any]]:
        items = described.get(key)
        return [item for item in items if isinstance(item, dict)] if isinstance(items, list) else []

    return ObservationMode(
        str(described.get("name", mode.name)),
        {str(item.get("id")): str(item.get("emoji")) for item in listed("observation_types")} or mode.signs,
        tuple(str(item.get("id")) for item in listed("observation_concepts")) or mode.concepts,
    )
