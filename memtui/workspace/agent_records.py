"""Reads the agents' own records of the folders that they have worked in."""

from __future__ import annotations

import json
import os
import re
import sqlite3
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

from memtui.agents.settings import setting
from memtui.disk import limits
from memtui.disk.files import peek, read_file
from memtui.errors import Unreadable
from memtui.formats.claude_code.slugs import project_behind, slug_of
from memtui.stores.agent_folders import (
    claude_folder,
    claude_state_file,
    codex_folder,
    gemini_folder,
)
from memtui.stores.places import Places

_NEWEST_ROLLOUTS = 1000
_CWD = re.compile(rb'"cwd"\s*:\s*("(?:[^"\\]|\\.)*")')
_SERENA_PROJECTS = re.compile(r"^projects:.*\n((?:[ \t]*(?:[-#].*|\r)?(?:\n|\Z))*)", re.MULTILINE)


def folders_worked_in(places: Places) -> list[Path]:
    """Return each recorded folder once. It may be gone. A record that cannot be read gives none."""
    readers = (_claude_code, _codex, _gemini, _opencode, _serena)
    names = dict.fromkeys(name for reader in readers for name in reader(places))
    return [Path(name) for name in names if os.path.isabs(name) and "\0" not in name]


def _keys(table: object) -> list[str]:
    return list(table) if isinstance(table, dict) else []


def _claude_code(places: Places) -> Iterator[str]:
    listed = _keys(setting(places, claude_state_file(places), "projects"))
    yield from listed
    slugs = set(map(slug_of, listed))
    for folder in places.folders_in(claude_folder(places) / "projects"):
        is_found = folder.name in slugs or os.path.isdir(folder / "memory")  # A store names its own project.
        if not is_found and (project := project_behind(folder.name, {})):
            yield str(project)


def _codex(places: Places) -> Iterator[str]:
    home = codex_folder(places)
    yield from _keys(setting(places, home / "config.toml", "projects"))
    for rollout in islice(_newest_rollouts(home / "sessions"), _NEWEST_ROLLOUTS):
        if found := _CWD.search(peek(rollout)):
            with suppress(ValueError):
                yield json.loads(found[1])


def _newest_rollouts(sessions: Path) -> Iterator[Path]:
    for parent, folders, names in os.walk(sessions):
        folders.sort(reverse=True)  # They are named by date.
        yield from (Path(parent, name) for name in sorted(names, reverse=True) if name.endswith(".jsonl"))


def _gemini(places: Places) -> Iterator[str]:
    home = gemini_folder(places)
    yield from _keys(setting(places, home / "projects.json", "projects"))
    for folder in places.folders_in(home / "tmp"):
        yield os.fsdecode(peek(folder / ".project_root")).strip()


def _opencode(places: Places) -> list[str]:
    data = places.from_environment("XDG_DATA_HOME") or places.home / ".local" / "share"
    database = data / "opencode" / (places.environ.get("OPENCODE_DB") or "opencode.db")
    if not (places.look(database) and os.path.isfile(database)):
        return []
    from memtui.disk.connections import inspect

    try:
        rows = inspect(database, lambda db: db.execute("SELECT DISTINCT directory FROM session").fetchall())
    except (sqlite3.Error, OSError):
        return []
    return [name for (name,) in rows if isinstance(name, str)]


def _serena(places: Places) -> Iterator[str]:
    config = (places.from_environment("SERENA_HOME") or places.home / ".serena") / "serena_config.yml"
    with suppress(Unreadable):
        data = read_file(config, limits.TEXT_BYTES) if places.look(config) else None
        if listed := _SERENA_PROJECTS.search((data or b"").decode("utf-8-sig", "replace")):
            yield from (name.strip().strip("\"'") for name in re.findall(r"(?m)^\s*- (.+)", listed[1]))
