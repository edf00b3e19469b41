"""Serena's memories: a folder of Markdown notes for each project, and a global one."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Container, Iterable, Iterator, Mapping
from itertools import islice
from pathlib import Path
from typing import Self

from memtui.formats.serena import settings
from memtui.model import Advice, Entry
from memtui.stores.base import Image, Snapshot
from memtui.stores.places import Places
from memtui.stores.served import Hit, LeftOut, Request, Served, Tools
from memtui.stores.shapes.note_folder import NoteFolder

_NAME = r"[A-Za-z0-9_/-]+"
_LINK = re.compile(rf"(?<![A-Za-z0-9_/-])mem:({_NAME})")
_IGNORED = "ignored_memory_patterns names it, so Serena's memory tools do not read it"
_SHADOWED = "Serena looks for a name under global/ in the global folder, so it cannot read this"
_MAINTENANCE = "memory_maintenance"
_MOST_DANGLING = 3


class Serena(NoteFolder):
    ledger_id = "Serena"
    format = "serena"
    owner = "Serena"

    @classmethod
    def discover(cls, places: Places) -> Iterable[Self]:
        home, project = settings.serena_home(places.home, places.environ), places.project
        stores = [cls(home / "memories/global", "user")]
        if (moved := settings.moved_folder(home, project)) and os.path.isdir(moved):
            stores.append(
                cls(moved / "memories", "project", project, project if project in moved.parents else None)
            )
        else:
            roots = (root for root in dict.fromkeys((project, places.cwd)) if root / ".serena" != home)
            stores += [
                cls(root / ".serena/memories", "project", project, project)
                for root in roots
                if root != places.home
            ]
        return [store for store in stores if places.look(store.path)]

    @classmethod
    def recognise(cls, path: Path) -> Iterable[Self]:
        home = settings.serena_home(Path.home(), os.environ)
        above = path.parents if path.suffix == ".md" else ()
        for folder in (path, path / "memories", path / "memories/global", path / "global", *above):
            is_there = os.path.isdir(folder) or path.is_relative_to(folder)
            if is_there and folder == home / "memories/global":
                return [cls(folder, "user")]
            if is_there and folder.match(".serena/memories") and folder.parent != home:
                return [cls(folder, "project", folder.parents[1])]
        return []

    @property
    def label(self) -> str:
        owner = self.path.parents[1] if self.path.match(".serena/memories") else self.project or self.path
        return "serena (global)" if self.scope == "user" else f"serena ({owner.name})"

    def _settings_files(self) -> list[Path]:
        own = [
            self.path.parent / name for name in ("project.yml", "project.local.yml") if self.scope != "user"
        ]
        return [
            settings.serena_home(Path.home(), os.environ) / settings.CONFIG,
            *filter(self.may_follow, own),
        ]

    def watched(self) -> Iterable[Path]:
        return (*self.files(), *self._settings_files(), _global_folder())

    def _name(self, entry: Entry) -> str:
        """The name by which the agent knows a memory."""
        return f"global/{entry.id}" if self.scope == "user" else entry.id

    def relink(self, text: str, successors: Mapping[str, str]) -> str:
        prefix = "global/" if self.scope == "user" else ""
        names = {prefix + old: prefix + new for old, new in successors.items() if re.fullmatch(_NAME, new)}
        return _LINK.sub(lambda link: f"mem:{names.get(link[1], link[1])}", text)

    def parse(self, image: Image) -> Snapshot[None]:
        snapshot, rules = super().parse(image), settings.read_settings(self._settings_files())
        names = {self._name(entry) for entry in snapshot.entries}
        for entry in snapshot.entries:
            if rules.ignores(self._name(entry)):
                entry.advice += (Advice("withheld", _IGNORED),)
            elif rules.protects(self._name(entry)):
                entry.advice += (Advice("info", "read_only_memory_patterns keeps Serena's tools off it"),)
            if entry.raw["encoding"] != "utf-8":
                entry.advice += (Advice("odd", "the file is UTF-16, and Serena reads only UTF-8"),)
            if self.scope != "user" and entry.id.startswith("global/"):
                entry.advice += (Advice("withheld", _SHADOWED),)
            if entry.id == _MAINTENANCE:  # Its links are only examples.
                entry.advice += (Advice("stock", "Serena's own advice, which it copies into every project"),)
                continue
            for link in islice(self._dangling(entry.text, names), _MOST_DANGLING):
                entry.advice += (Advice("dangling", "this link names no memory", *link.span()),)
        linked = (Path(parent, name) for parent, folders, _ in os.walk(self.path) for name in folders)
        snapshot.warnings = [
            *rules.problems,
            *(
                f"{path} is a link, which Serena follows; name its target to review it"
                for path in linked
                if path.is_symlink()
            ),
        ]
        return snapshot

    def _dangling(self, text: str, names: Container[str]) -> Iterator[re.Match[str]]:
        """A global memory's links to a project's are not judged, as they may suit another project."""
        for link in _LINK.finditer(text):
            if link[1].startswith("global/") == (self.scope == "user"):
                if link[1] not in names:
                    yield link
            elif self.scope != "user" and not os.path.isfile(f"{_global_folder().parent}/{link[1]}.md"):
                yield link

    def serve(self, snapshot: Snapshot[None], request: Request, tools: Tools) -> Served:
        rules = settings.read_settings(self._settings_files())
        names = {entry: self._name(entry) for entry in sorted(snapshot.entries, key=self._name)}
        # The list of global names is not filtered.
        listed = {e: name for e, name in names.items() if self.scope == "user" or not rules.ignores(name)}
        if self.scope == "user":
            parts = [f"memories={list(listed.values())}"]
        else:
            lists = {
                "memories": [name for name in listed.values() if not rules.protects(name)],
                "read_only_memories": [name for name in listed.values() if rules.protects(name)],
            }
            parts = [json.dumps({key: value for key, value in lists.items() if value})]
        told = {entry: entry.text if name in rules.embedded else name for entry, name in listed.items()}
        parts += [
            f'<memory name="{name}">\n{e.text}\n</memory>'
            for e, name in listed.items()
            if name in rules.embedded
        ]
        text = "\n".join(parts) if listed else ""
        return Served(
            [Hit(entry, words, tools.count(words)) for entry, words in told.items()],
            [LeftOut(entry, "ignored by a setting") for entry in names if entry not in listed],
            text,
            tools.count(text),
            inexact=next(
                iter(snapshot.warnings), "a mode or context of Serena's can embed a memory, or hide them all"
            ),
            remark="names only; the agent reads a memory when it chooses to",
        )

    def caveat(self, entry: Entry | None) -> str | None:
        return "a running agent keeps the names and texts that it has already been given"

    def erase_traces(self) -> list[str]:
        return [f"any commits of {self.path}"] if self.scope == "project" else []


def _global_folder() -> Path:
    return settings.serena_home(Path.home(), os.environ) / "memories/global"
