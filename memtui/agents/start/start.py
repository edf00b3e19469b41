"""The record of one agent's start: what it is given and in which order, what it skips, and any doubts."""

from __future__ import annotations

import os
import pwd
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, NamedTuple

from memtui.agents.settings import parsed
from memtui.disk import limits
from memtui.disk.files import is_within, read_file
from memtui.errors import Unreadable
from memtui.stores.places import Places

PartKind = Literal["instructions", "index", "summary", "description"]
BOM = "\ufeff"
_AGENT_FOLDERS = (".claude", ".codex", ".gemini", ".opencode")
_UNREAD = b"unread"
"""Stands for the text of a file that is loaded, but that memtui may not open."""
_MOST_READS, _MOST_BYTES = 5000, 64 * limits.MIB


class Span(NamedTuple):
    """Offsets into a file's text, which starts after any byte-order mark."""

    start: int
    end: int


class Part(NamedTuple):
    """A stretch of what the agent is given, with the file that it comes from."""

    path: Path
    kind: PartKind
    text: str
    """As sent, with its framing and the white space that follows it."""
    spans: Sequence[Span] = ()
    """The file's own text that it holds."""


@dataclass
class Start:
    places: Places
    known: Mapping[str, bytes] = field(default_factory=dict)
    """Bytes to use in place of the disk's, by real path, so that an unsaved edit can be previewed."""
    files_only: bool = False
    """Only which instruction files are loaded is wanted, so memory folders and skills are passed over."""
    own_folder: Path | None = None
    """The agent's folder under the home. Given if the person has not asked for this start, when only that
    folder, the project and the usual places are opened."""
    looks: bool = False
    """Settings files are recorded among the places that were searched."""
    parts: list[Part] = field(default_factory=list)
    left_out: dict[str, str] = field(default_factory=dict)
    """Why a file, or the rest of it, is not given, by real path."""
    cuts: dict[Path, str] = field(default_factory=dict)
    """The limit that cuts a file."""
    later: set[str] = field(default_factory=set)
    """The real paths of files that the agent gets later in a run, if it needs them."""
    doubts: list[str] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)
    _reads: int = 0
    _bytes: int = 0

    def data(self, path: Path) -> bytes | None:
        """Return a file's bytes; None if it is missing, or with a doubt if memtui cannot read it."""
        if not os.path.isfile(path):
            return self.known.get(str(path))
        if self.own_folder and not self._may_open_unasked(path) and os.path.realpath(path) not in self.known:
            self.doubt("an agent loads a file outside the project, which only `--for AGENT` opens")
            return _UNREAD
        self._reads += 1
        if self._reads > _MOST_READS or self._bytes > _MOST_BYTES:
            self.doubt("the agent loads more than memtui will read")
            return None
        try:
            data = self.known.get(os.path.realpath(path)) if self.known else None
            data = read_file(path, limits.TEXT_BYTES) if data is None else data
        except Unreadable as error:
            self.doubt(f"{path} {error.cause}")
            return None
        self._bytes += len(data or b"")
        return data

    def _may_open_unasked(self, path: Path) -> bool:
        """A cloned project can name any path, so outside it only the agents' usual places are opened."""
        project, home, plain = self.places.project, self.places.home, Path(os.path.normpath(path))
        if plain.is_relative_to(project) and not home.is_relative_to(project):
            return is_within(path, project)
        folder = plain.parent.parent if plain.parent.name in _AGENT_FOLDERS else plain.parent
        is_users = any(
            own and plain.is_relative_to(own) for own in (self.own_folder, home / ".claude", home / ".agents")
        )
        return is_users or folder in (home, *project.parents) or plain.is_relative_to(project)

    def text(self, path: Path) -> str | None:
        """Return a file as all four agents decode it: as UTF-8, with U+FFFD for what is not."""
        data = self.data(path)
        return None if data is None else data.decode("utf-8", "replace").removeprefix(BOM)

    def settings(self, path: Path, comments: bool = False) -> dict[str, Any]:
        """Return a JSON or TOML file's table. One that does not parse sets nothing, and raises a doubt."""
        data = self.data(path) if not self.looks or self.places.look(path) else None
        try:
            return table(parsed(path, data, comments)) if data and data.strip() else {}
        except (Unreadable, ValueError, RecursionError):
            self.doubt(f"{path} cannot be parsed, so its settings were not applied")
            return {}

    def give(self, path: Path, kind: PartKind, text: str, spans: Sequence[Span] = ()) -> None:
        self.parts.append(Part(path, kind, text, spans))

    def leave_out(self, path: Path, why: str, later: bool = False) -> None:
        if os.path.exists(path):
            real = os.path.realpath(path)
            self.left_out.setdefault(real, why)
            self.later.update([real] if later else [])

    def cut(self, path: Path, why: str) -> None:
        self.cuts[path] = why
        self.leave_out(path, why)

    def doubt(self, why: str) -> None:
        if why not in self.doubts:
            self.doubts.append(why)

    def chain(self, is_top: Callable[[Path], bool]) -> list[Path]:
        """Return the folders from the nearest top one down to the working folder; none if there is no top."""
        upwards = [self.places.cwd, *self.places.cwd.parents]
        top = next((at for at, folder in enumerate(upwards) if is_top(folder)), -1)
        return upwards[: top + 1][::-1]

    def project_chain(self, markers: Sequence[str]) -> list[Path]:
        """Return the folders from the nearest that holds a marker down; with none, the working folder."""
        marked = self.chain(lambda folder: any(os.path.exists(folder / name) for name in markers))
        return marked or [self.places.cwd]


def system_root(places: Places) -> Path | None:
    """Return None when HOME is not the account's own, as in a test, unless MEMTUI_SYSTEM_ROOT is set."""
    root = places.from_environment("MEMTUI_SYSTEM_ROOT")
    with suppress(KeyError):
        if not root and Path(pwd.getpwuid(os.getuid()).pw_dir) == places.home:
            root = Path("/")
    return root


def whole(text: str) -> list[Span]:
    return [Span(0, len(text))]


def table(value: Any, *keys: str) -> dict[str, Any]:
    """Return the table under `keys` in parsed settings, or an empty one."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value if isinstance(value, dict) else {}


def is_on(value: object) -> bool:
    """Whether an environment variable's value means yes."""
    return str(value).strip().lower() in ("1", "true", "yes", "on")


def has_start_hook(settings: Mapping[str, Any]) -> bool:
    """Whether a hook other than memtui's runs at the start. What it prints joins the prompt."""
    groups = table(settings, "hooks").get("SessionStart")
    lists = (table(group).get("hooks") for group in (groups if isinstance(groups, list) else ()))
    hooks = (hook for listed in lists if isinstance(listed, list) for hook in listed)
    return any("memtui" not in str(table(hook).get("command")) for hook in hooks)
