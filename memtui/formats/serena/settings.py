"""What Serena's settings say about its memories. YAML is imported only for a file that sets something."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any

from memtui.disk import limits
from memtui.disk.files import read_file
from memtui.errors import Unreadable

CONFIG = "serena_config.yml"
_SETS_SOMETHING = re.compile(
    rb"(?m)^\W{0,3}\w+_memory_patterns:(?! *\[\])|^[^#\n]*embed_memory\("
    rb"|^project_serena_folder_location:(?! *\W?\$projectDir/\.serena\W?\s*$)"
)
_EMBED = re.compile(r"""embed_memory\(\s*["']([^"'\n]+)["']""")
_MOST_PATTERNS = 50
_MATCH_SECONDS = 0.02


@dataclass
class SerenaSettings:
    ignored: list[str] = field(default_factory=list)
    read_only: list[str] = field(default_factory=list)
    embedded: set[str] = field(default_factory=set)
    """The memories whose text the project's `initial_prompt` includes."""
    problems: list[str] = field(default_factory=list)

    def ignores(self, name: str) -> bool:
        return self._matches(self.ignored, name)

    def protects(self, name: str) -> bool:
        return self._matches(self.read_only, name)

    def _matches(self, patterns: list[str], name: str) -> bool:
        """A cloned project chooses these patterns, so one that is invalid or slow is dropped and reported."""
        for pattern in list(patterns):
            import regex

            try:
                if regex.fullmatch(pattern, name, timeout=_MATCH_SECONDS):
                    return True
            except (regex.error, TimeoutError, RecursionError, OverflowError):
                patterns.remove(pattern)
                self.problems.append(
                    f"Serena's pattern {pattern[:60]!r} is invalid or too slow, and was not used"
                )
        return False


def serena_home(home: Path, environ: Mapping[str, str]) -> Path:
    return Path(os.path.abspath(environ.get("SERENA_HOME", "").strip() or home / ".serena"))


def moved_folder(home: Path, project: Path) -> Path | None:
    """Return the folder that the user's settings give the project in place of `.serena`, if any."""
    template = (_values(home / CONFIG) or {}).get("project_serena_folder_location")
    if not isinstance(template, str) or not template.isprintable():
        return None
    folder = template.replace("$projectDir", str(project)).replace("$projectFolderName", project.name)
    return Path(os.path.normpath(folder)) if os.path.isabs(folder) else None


def read_settings(files: Iterable[Path]) -> SerenaSettings:
    """Add up the settings of these files."""
    found = SerenaSettings()
    for file in files:
        if (values := _values(file)) is None:
            found.problems.append(f"{file} cannot be read, so it is taken to hide no memory")
            continue
        found.ignored += _patterns(values.get("ignored_memory_patterns"))
        found.read_only += _patterns(values.get("read_only_memory_patterns"))
        if isinstance(prompt := values.get("initial_prompt"), str):
            found.embedded.update(_EMBED.findall(prompt))
    return found


def _patterns(value: Any) -> list[str]:
    listed = value[:_MOST_PATTERNS] if isinstance(value, list) else []
    return [pattern for pattern in listed if isinstance(pattern, str)]


def _values(file: Path) -> dict[str, Any] | None:
    try:
        return _parsed(read_file(file, limits.MIB) or b"")
    except Unreadable:
        return None


@lru_cache(maxsize=64)
def _parsed(data: bytes) -> dict[str, Any] | None:
    if not _SETS_SOMETHING.search(data):
        return {}
    import yaml

    try:
        values = yaml.safe_load(data)
    except Exception:  # Besides YAMLError, its constructors let ValueError, KeyError and others through.
        return None
    return values if isinstance(values, dict) else None
