"""The memory tool of GitHub Copilot in VS Code: a folder for the user, and one for each workspace."""

from __future__ import annotations

import json
import os
import posixpath
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, Self
from urllib.parse import unquote, urlsplit

from memtui.disk.files import peek, walk
from memtui.errors import Refused
from memtui.model import Add, Edit, Entry, Update
from memtui.stores.base import Abilities, Gauge, Image, Snapshot
from memtui.stores.places import Places
from memtui.stores.served import Request, Served, Tools
from memtui.stores.shapes.markdown_folder import Documents, MarkdownFiles

if TYPE_CHECKING:
    from memtui.stores.markdown.load_limit import Loss

MOST_LINES = 200
_MEMORIES = "memory-tool/memories"
_EXTENSION = ("GitHub.copilot-chat", "github.copilot-chat")
_EDITIONS = ("Code", "Code - Insiders")
_IN_A_SUBFOLDER = "in a subfolder, so read only when the agent looks for it"
_NAMED = "the agent is told the file's name, and reads it when it chooses to"


class CopilotFiles(NamedTuple):
    documents: Documents
    lines: list[str]
    """What a new chat is given, before the cut."""
    losses: dict[Entry, Loss]


class Copilot(MarkdownFiles[CopilotFiles]):
    ledger_id = "Copilot"
    format = "copilot"
    owner = "Copilot"
    reads_any_name = True

    @classmethod
    def discover(cls, places: Places) -> Iterable[Self]:
        for user in filter(places.look, _user_folders(places)):
            if folder := _memories_in(str(user / "globalStorage")):
                yield cls(folder, "user")
            for workspace in () if places.has_seen_home else places.folders_in(user / "workspaceStorage"):
                if (folder := _memories_in(str(workspace))) and os.path.isdir(folder / "repo"):
                    project = _project_of(workspace)
                    if places.all_projects or _is_at_work_in(places, project):
                        yield cls(folder / "repo", "project", project)

    @classmethod
    def recognise(cls, path: Path) -> Iterable[Self]:
        for folder in (path, *path.parents):
            if folder.match(f"*/*/{_MEMORIES}") and folder.parts[-3] in _EXTENSION:
                if folder.parts[-4] == "globalStorage":
                    return [cls(folder, "user")]
                if path == folder or path.is_relative_to(folder / "repo"):
                    return [cls(folder / "repo", "project", _project_of(folder.parents[2]))]
        return []

    @property
    def label(self) -> str:
        return f"copilot ({self.project.name if self.project else self.scope})"

    def files(self) -> Iterable[Path]:
        return [path for path in walk(self.path, "") if self.holds(path.relative_to(self.path).as_posix())]

    def holds(self, name: str) -> bool:
        return name == posixpath.normpath(f"/{name}").lstrip("/") and "/." not in f"/{name}"

    def file_for(self, entry_type: str | None, now: float) -> str:
        return "notes.md"

    def parse(self, image: Image) -> Snapshot[CopilotFiles]:
        from memtui.stores.markdown import steady_ids
        from memtui.stores.markdown.load_limit import Loss, lost_between

        files = CopilotFiles(self.parse_files(image), [], {})
        for name, document in files.documents.items():
            if "/" in name:
                files.losses.update(dict.fromkeys(document.entries, Loss(_IN_A_SUBFOLDER)))
            elif self.scope == "project":
                files.losses.update(dict.fromkeys(document.entries, Loss(_NAMED)))
                files.lines.append(f"/memories/repo/{name}")
            else:
                files.lines.append(f"## {name}")
                own, room = document.text.split("\n"), max(MOST_LINES - len(files.lines), 0)
                cut_at, why = len("\n".join(own[:room])), f"past the {MOST_LINES}-line limit"
                files.losses.update(lost_between(document, cut_at, len(document.text), why))
                files.lines.extend(own)
        entries = [entry for document in files.documents.values() for entry in document.entries]
        gauge = Gauge(len(files.lines), MOST_LINES, "lines", "the rest is not loaded")
        gauges = [gauge] if self.scope == "user" else []
        abilities = Abilities(titles=True, contexts=True)
        return Snapshot(image, steady_ids(entries), abilities, gauges, parsed=files)

    def apply(self, snapshot: Snapshot[CopilotFiles], edits: Sequence[Edit], now: float) -> Image:
        steps = (step for edit in edits for step in self.route(edit, now))
        image = self.apply_steps(snapshot.image, snapshot.parsed.documents, steps)
        may_grow = self.scope == "user" and any(isinstance(edit, Add | Update) for edit in edits)
        if may_grow and len(self.parse(image).parsed.lines) > max(MOST_LINES, len(snapshot.parsed.lines)):
            raise Refused(
                f"not saved: Copilot loads only {MOST_LINES} lines of these files, and this would pass "
                "that. Merge or delete some memories first"
            )
        return image

    def serve(self, snapshot: Snapshot[CopilotFiles], request: Request, tools: Tools) -> Served:
        from memtui.stores.markdown.load_limit import sort_out

        _, lines, losses = snapshot.parsed
        hits, left_out = sort_out(snapshot.entries, losses, tools)
        is_users = self.scope == "user"
        text = "\n".join(lines[:MOST_LINES] if is_users else lines)
        doubt = "Copilot's settings can turn its memory tool off"
        if is_users and len(lines) > MOST_LINES:
            doubt = "the files are taken to be listed by name, and their order decides what is cut"
        remark = "with the first message of a chat" if is_users else "file names only"
        return Served(hits, left_out, text, tools.count(text), inexact=doubt, remark=remark)

    def caveat(self, entry: Entry | None) -> str | None:
        return "an open chat keeps what it has read, and can write it back"


def _user_folders(places: Places) -> list[Path]:
    home = places.home
    roots = (
        places.from_environment("XDG_CONFIG_HOME") or home / ".config",
        home / "Library/Application Support",
    )
    return [
        *(root / name / "User" for root in roots for name in _EDITIONS),
        home / ".vscode-server/data/User",
    ]


def _memories_in(storage: str) -> Path | None:
    """Both spellings of the extension's folder are in use. On some disks they are one folder."""
    folders = (f"{storage}/{name}/{_MEMORIES}" for name in _EXTENSION)
    spelt = (folder for folder in folders if os.path.isdir(folder))
    return next(map(Path, spelt), None)


def _project_of(workspace: Path) -> Path | None:
    """Return the folder that VS Code had open, if it was one folder on this machine."""
    try:
        address = urlsplit(json.loads(peek(workspace / "workspace.json"))["folder"])
        path = unquote(address.path)
        return Path(os.path.realpath(path)) if address.scheme == "file" and os.path.isabs(path) else None
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return None


def _is_at_work_in(places: Places, folder: Path | None) -> bool:
    """Whether it is the project, or a folder between that and the working folder."""
    return bool(folder and folder.is_relative_to(places.project) and places.cwd.is_relative_to(folder))
