"""Finding the server's file through the environment, MCP clients' settings and npm's folders."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

from memtui.disk import limits
from memtui.disk.files import decode, is_within, peek, read_file
from memtui.errors import Unreadable
from memtui.formats.mcp_memory import forks
from memtui.stores.agent_folders import (
    claude_state_file,
    codex_folder,
    usual_opencode_folder,
)
from memtui.stores.places import Places

VARIABLE = "MEMORY_FILE_PATH"
_OPTION = "--memory-path"
_FORK = "mcp-knowledge-graph"
_NAMES = ("memory.jsonl", "memory.json")
_SCRIPT_FOLDER = Path("node_modules/@modelcontextprotocol/server-memory/dist")
_FORK_FOLDERS = tuple(Path("node_modules", scope, _FORK, "dist") for scope in ("", "@itseasy21"))
_PROJECT_SETTINGS = (
    ".mcp.json",
    ".cursor/mcp.json",
    ".vscode/mcp.json",
    ".roo/mcp.json",
    ".gemini/settings.json",
    ".codex/config.toml",
    "opencode.json",
)
_HOME_SETTINGS = (".cursor/mcp.json", ".codeium/windsurf/mcp_config.json", ".gemini/settings.json")
_APPLICATION_SETTINGS = ("Claude/claude_desktop_config.json", "Code/User/mcp.json")
_SERVER_TABLES = ("mcpServers", "servers", "mcp_servers", "mcp")
_LENIENT_BYTES = 32 * 1024  # json5 is far too slow for more.


class GraphLocation(NamedTuple):
    path: Path
    project: Path | None = None
    """None for a file that serves all of the user's projects."""


def known_files(places: Places) -> Iterator[GraphLocation]:
    cache = places.from_environment("npm_config_cache") or places.home / ".npm"
    installs = places.folders_in(cache / "_npx")
    scripts = [folder / _SCRIPT_FOLDER for folder in installs if os.path.isdir(folder / _SCRIPT_FOLDER)]
    local = places.project / _SCRIPT_FOLDER
    named = [
        GraphLocation(path, places.project)
        for path in _project_paths(places)
        if is_within(path, places.project)
    ]
    for value, project in _user_values(places):
        # The server expands no "~", and takes a relative path from its own script's folder.
        folders = [Path("/")] if os.path.isabs(value) else scripts
        named += [GraphLocation(Path(os.path.normpath(folder / value)), project) for folder in folders]
    if is_within(marked := places.project / forks.MARKED_FOLDER, places.project):
        named.append(GraphLocation(marked, None if places.project == places.home else places.project))
    defaults = (install / folder / _NAMES[0] for install in installs for folder in _FORK_FOLDERS)
    named += map(GraphLocation, filter(os.path.exists, defaults))
    for found in (found for found in named if places.look(found.path)):
        yield from (GraphLocation(file, found.project) for file in files_meant_by(found.path))
    for folder in (*scripts, local):
        path = next((folder / name for name in _NAMES if places.look(folder / name)), None)
        if path and (folder != local or is_within(path, places.project)):
            yield GraphLocation(path, places.project if folder == local else None)


def _project_paths(places: Places) -> Iterator[Path]:
    for name in _PROJECT_SETTINGS:
        if places.look(places.project / name) and is_within(places.project / name, places.project):
            for value in _values(_settings(places, places.project / name), places, places.project):
                yield Path(os.path.normpath(places.project / _SCRIPT_FOLDER / value))


def _user_values(places: Places) -> Iterator[tuple[str, Path | None]]:
    if value := places.environ.get(VARIABLE):
        yield value, None
    configuration = places.from_environment("XDG_CONFIG_HOME") or places.home / ".config"
    applications = (configuration, places.home / "Library" / "Application Support")
    files = [
        claude_state_file(places),
        codex_folder(places) / "config.toml",
        usual_opencode_folder(places) / "opencode.json",
        *(places.home / name for name in _HOME_SETTINGS),
        *(folder / name for folder in applications for name in _APPLICATION_SETTINGS),
    ]
    for file in files:
        settings = _settings(places, file)
        for value in _values(settings, places, places.project):
            yield value, places.project if _is_per_project(value, places) else None
        for folder, own in _table(settings, "projects").items():
            if places.all_projects or Path(folder) in (places.project, places.cwd):
                yield from ((value, Path(folder)) for value in _values(own, places, Path(folder)))


def _is_per_project(value: str, places: Places) -> bool:
    return not places.home.is_relative_to(places.project) and Path(value).is_relative_to(places.project)


def _settings(places: Places, path: Path) -> Any:
    """A client's settings if they can be read and mention the variable or the option. Otherwise None."""
    try:
        status = os.stat(path) if places.look(path) else None
    except OSError:
        return None
    return status and _read_settings(path, (status.st_ino, status.st_ctime_ns, status.st_size))


@lru_cache(maxsize=64)  # ~/.claude.json can be large, and is asked for again with every project.
def _read_settings(path: Path, version: object) -> Any:
    try:
        data = read_file(path, 64 * limits.MIB)
        if not data or not (VARIABLE.encode() in data or _OPTION.encode() in data):
            return None
        text = decode(path, data).text
        if path.suffix == ".toml":
            import tomllib

            return tomllib.loads(text)
        return _json_with_comments(text)
    except (Unreadable, ValueError, RecursionError):
        return None


def _json_with_comments(text: str) -> Any:
    try:
        return json.loads(text)
    except ValueError:
        import json5

        return json5.loads(text) if len(text) <= _LENIENT_BYTES else None


def _table(parent: Any, key: str) -> dict[str, Any]:
    value = parent.get(key) if isinstance(parent, dict) else None
    return value if isinstance(value, dict) else {}


def _values(settings: Any, places: Places, project: Path) -> Iterator[str]:
    if not settings:
        return
    known = {**places.environ, "workspaceFolder": str(project), "userHome": str(places.home)}
    known.setdefault("HOME", str(places.home))

    def expand(match: re.Match[str]) -> str:
        return known.get(match[1]) or (match[0] if match[2] is None else match[2])

    for table in _SERVER_TABLES:
        for server in _table(settings, table).values():
            words = _command_line(server)
            variable = (_table(server, "env") or _table(server, "environment")).get(VARIABLE)
            option = dict(pairwise(words)).get(_OPTION)
            value = option or variable
            if isinstance(value, str) and value.isprintable() and 0 < len(value) < 4096:
                value = re.sub(r"\$\{(?:env:)?(\w+)(?::-([^${}]*))?\}", expand, value)
                # The forks take a relative path from the folder in which the client starts them.
                yield str(project / value) if option or any(_FORK in word for word in words) else value


def _command_line(server: Any) -> list[str]:
    lists = (server.get(key) for key in ("command", "args")) if isinstance(server, dict) else ()
    words = (str(word) for words in lists if isinstance(words, list) for word in words)
    return [part for word in words for part in (word.split("=", 1) if word.startswith("--") else [word])]


def files_meant_by(path: Path) -> list[Path]:
    """Return the graph that is this file, or the graphs in this folder: the main one, then any named ones."""
    if not os.path.isdir(path):
        return [path] if is_graph(path) else []
    folders = (path, path / "dist") if path.name == _SCRIPT_FOLDER.parent.name else (path,)
    files = (folder / name for folder in folders for name in _NAMES)
    main = next(([file] for file in files if os.path.lexists(file) and is_graph(file)), [])
    return main + [file for file in sorted(path.glob("memory-*.jsonl")) if _is_marked(peek(file))]


def _is_marked(start: bytes) -> bool:
    return forks.is_marker(start[:100].decode("utf-8-sig", "replace"))


def is_graph(path: Path) -> bool:
    """Whether the file is a graph, going by its content: other programs use the same names."""
    if path.name in _NAMES and path.parent.parts[-2:] == _SCRIPT_FOLDER.parts[-2:]:
        return True
    if not os.path.isfile(path):
        return path.suffix.lower() == ".jsonl" and not os.path.lexists(path)
    start = peek(path, 256 * 1024).strip()
    if not start:
        return path.suffix.lower() == ".jsonl"
    if _is_marked(start):
        return True
    # Only a first line that is a record counts, not a larger document that holds some.
    if path.suffix.lower() != ".jsonl":
        start = start.partition(b"\n")[0]
        if not re.match(rb'\{\s*"(?:type|name|entityType|observations|from|to|relationType)"', start):
            return False
    kind = re.search(rb'"type"\s*:\s*"(?:entity|relation)"', start)
    if not kind and path.suffix.lower() == ".jsonl":  # Written by hand, with the types left out.
        kind = re.search(rb'"entityType"\s*:', start) and re.search(rb'"observations"\s*:', start)
    return bool(kind and re.search(rb'"(?:entityType|relationType|relation_type|observations)"\s*:', start))
