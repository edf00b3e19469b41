"""Where the agents look for instructions. The project tree is never walked."""

from __future__ import annotations

import os
import pwd
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Literal, NamedTuple

from memtui.disk import limits
from memtui.disk.files import decode, is_within, read_file, walk
from memtui.errors import Unreadable
from memtui.formats.instruction_files import roles
from memtui.formats.instruction_files.imports import HOPS, imports_in
from memtui.formats.instruction_files.roles import Role
from memtui.formats.instruction_files.settings import file_names, setting, strings
from memtui.stores.markdown import split
from memtui.stores.places import Places, repository_root

_OWNER_FOLDERS = (".claude", ".codex", ".gemini")
_IMPORTS_TRIED = 500


class Found(NamedTuple):
    """An `InstructionFile`'s fields, in order."""

    path: Path
    scope: Literal["project", "user"]
    project: Path | None
    boundary: Path | None
    role: Role | None


def find(places: Places) -> list[Found]:
    found: dict[str, Found] = {}
    search = _Search(places, found)
    search.run()
    for project in search.other_projects() if places.all_projects else ():
        _Search(replace(places, cwd=project, project=project), found).run()
    return list(found.values())


def named(path: Path) -> list[Found]:
    """A file of text, or the instruction files that a folder holds."""
    repository = repository_root(path)
    is_own = not repository and any(name in path.parts for name in _OWNER_FOLDERS)
    scope: Literal["project", "user"] = "user" if is_own else "project"
    if not os.path.isdir(path):
        fits = roles.is_text(path) if os.path.lexists(path) else roles.is_markdown(path)
        return [Found(_resolved(path), scope, repository, None, None)] if fits else []
    boundary = None if is_own else repository or path
    found: dict[str, Found] = {}
    for file in _files_in(path):
        inside = boundary is None or is_within(file, boundary)
        store = Found(_resolved(file) if inside else file, scope, repository, boundary, None)
        found.setdefault(os.path.realpath(file), store)
    return list(found.values())


def _files_in(folder: Path) -> Iterator[Path]:
    for place in (folder, folder / ".claude", folder / "memories"):
        with suppress(OSError):
            files = sorted(file for file in place.iterdir() if roles.is_markdown(file) and not file.is_dir())
            yield from (file for file in files if roles.kind_of(file) not in ("other", "codex generated"))
    for rules, ending in ((".claude/rules", ".md"), (".cursor/rules", ".mdc")):
        for place in (folder / rules, folder / "rules", folder):
            if place.match(rules):
                yield from _below(place, ending)


def _below(folder: Path, ending: str) -> list[Path]:
    files: list[Path] = []
    with suppress(Unreadable):
        files.extend(walk(folder, ending))
    return files


def _resolved(path: Path) -> Path:
    """The target of a link, unless only the link's name or place tells who loads the file."""
    target = Path(os.path.realpath(path))
    kinds = roles.kind_of(path), roles.kind_of(target)
    says_less = kinds[1] == "other" != kinds[0] or roles.is_managed(path)
    return path if says_less else target


class _Search:
    def __init__(self, places: Places, found: dict[str, Found]) -> None:
        self.places, self.found = places, found
        self.claude = places.from_environment("CLAUDE_CONFIG_DIR") or places.home / ".claude"
        self.codex = places.from_environment("CODEX_HOME") or places.home / ".codex"
        self.gemini = places.home / ".gemini"
        self.chain = [*reversed(places.cwd.parents), places.cwd]
        self.inside = [folder for folder in self.chain if folder.is_relative_to(places.project)]
        self.importers: deque[tuple[Found, Path, str, int]] = deque()

    def run(self) -> None:
        self._claude()
        self._codex()
        self._gemini()
        self._cursor()
        self._imports()

    def other_projects(self) -> list[Path]:
        trusted = setting(self.places, self.codex / "config.toml", "projects")
        names = [*self._gemini_projects(), *(trusted if isinstance(trusted, dict) else ())]
        return [Path(name) for name in dict.fromkeys(names) if os.path.isabs(name) and os.path.isdir(name)]

    def _place(self, path: Path, folder: Path | None) -> Found:
        """`folder` is the folder of the chain that it was found from; None for the user's own places."""
        project = self.places.project
        if folder and folder.is_relative_to(project):
            return Found(path, "project", project, project, None)
        is_trusted = folder is None or self.places.home.is_relative_to(folder)
        return Found(path, "user", None, None if is_trusted else folder, None)

    def _take(self, path: Path, role: Role, folder: Path | None = None) -> None:
        if self.places.look(path):
            self._keep(self._place(path, folder), role)

    def _keep(self, found: Found, role: Role, hops: int | None = None) -> None:
        real = os.path.realpath(found.path)
        inside = found.boundary is None or is_within(found.path, found.boundary)
        path = _resolved(found.path) if inside else found.path
        known = self.found.get(real)
        # Of a file's names, its own tells best who loads it.
        is_own_name = hops is None and str(found.path) == real and roles.kind_of(path) == role.kind
        if not known or (is_own_name and known.role and known.role.kind != role.kind):
            self.found[real] = (known or found)._replace(path=path, role=role)
        hops = HOPS.get(role.kind, 0) if hops is None else hops
        if inside and hops and not known and not role.unloaded:
            self.importers.append((found, Path(real), role.kind.removesuffix(" rule"), hops))

    def _rules(self, rules: Path, ending: str, folder: Path | None) -> list[Path]:
        boundary = self._place(rules, folder).boundary
        may_enter = self.places.look(rules) and (boundary is None or is_within(rules, boundary))
        return _below(rules, ending) if may_enter else []

    def _claude(self) -> None:
        for managed in self._managed_folders():
            self._take(managed / "CLAUDE.md", Role("claude"))
        own = self.places.project / ".claude"
        files = (self.claude / "settings.json", own / "settings.json", own / "settings.local.json")
        globs = [glob for file in files for glob in strings(self._setting(file, "claudeMdExcludes"))]

        def take(path: Path, kind: str, folder: Path | None) -> None:
            if self.places.look(path):
                excluded = any(fnmatchcase(str(path), glob) for glob in globs)
                self._keep(self._place(path, folder), Role(kind, "claudeMdExcludes names it" * excluded))

        take(self.claude / "CLAUDE.md", "claude", None)
        for rule in self._rules(self.claude / "rules", ".md", None):
            take(rule, "claude rule", None)
        for folder in self.chain:
            take(folder / "CLAUDE.md", "claude", folder)
            take(folder / ".claude/CLAUDE.md", "claude", folder)
            for rule in self._rules(folder / ".claude/rules", ".md", folder):
                take(rule, "claude rule", folder)
            take(folder / "CLAUDE.local.md", "claude", folder)

    def _setting(self, file: Path, *keys: str) -> object:
        project = self.places.project
        is_own = file.parent in (self.claude, self.gemini)
        return setting(self.places, file, *keys) if is_own or is_within(file, project) else None

    def _managed_folders(self) -> list[Path]:
        """A trial in a borrowed HOME leaves the machine's own files alone, unless it names a root."""
        root = self.places.from_environment("MEMTUI_SYSTEM_ROOT")
        with suppress(KeyError):
            if not root and Path(pwd.getpwuid(os.getuid()).pw_dir) == self.places.home:
                root = Path("/")
        return [root / folder for folder in roles.MANAGED_FOLDERS] if root else []

    def _codex(self) -> None:
        for name in roles.CODEX_NAMES:
            path = self.codex / name
            self._take(path, Role("codex global", roles.passed_over(path, roles.CODEX_NAMES)))
        self._take(self.codex / "memories/memory_summary.md", Role("codex summary"))
        self._take(self.codex / "memories/MEMORY.md", Role("codex memory"))
        config = setting(self.places, self.codex / "config.toml") or {}
        names = [*roles.CODEX_NAMES, *file_names(config.get("project_doc_fallback_filenames"))]
        budget = config.get("project_doc_max_bytes")
        budget = budget if type(budget) is int and budget >= 0 else roles.CODEX_BYTES
        for folder in self.inside:
            for path in (folder / name for name in names):
                role = roles.codex_role(path, self.places.project, names, budget)
                if path.name in roles.CODEX_NAMES or not role.unloaded:
                    self._take(path, role, folder)

    def _gemini(self) -> None:
        files = (self.gemini / "settings.json", self.places.project / ".gemini/settings.json")
        users, projects = (file_names(self._setting(file, "context", "fileName")) for file in files)
        for folder in (None, *self.chain):
            names = (projects if folder in self.inside else []) or users or ["GEMINI.md"]
            for name in dict.fromkeys([*names, "GEMINI.md"]):
                unloaded = "" if name in names else "context.fileName names another file"
                self._take((folder or self.gemini) / name, Role("gemini", unloaded), folder)
        for project, name in self._gemini_projects().items():
            if self.places.all_projects or Path(project) in (self.places.project, self.places.cwd):
                self._gemini_notes(self.gemini / "tmp" / name / "memory", Path(project))

    def _gemini_projects(self) -> dict[str, str]:
        listed = setting(self.places, self.gemini / "projects.json")
        listed = listed.get("projects", listed) if isinstance(listed, dict) else None
        pairs = listed.items() if isinstance(listed, dict) else ()
        texts = (pair for pair in pairs if len(strings(list(pair))) == 2)
        return {path: name for path, name in texts if "/" not in name and name != ".."}

    def _gemini_notes(self, folder: Path, project: Path) -> None:
        notes = [note for note in self._rules(folder, ".md", None) if note.parent == folder]
        loaded = "MEMORY.md" if folder / "MEMORY.md" in notes else "GEMINI.md"
        for note in notes:
            role = Role("gemini" if note.name == loaded else "on demand")
            self._keep(Found(note, "project", project, folder, None), role)

    def _cursor(self) -> None:
        self._take(self.places.project / ".cursorrules", Role("cursor"), self.places.project)
        for folder in self.inside:
            for rule in self._rules(folder / ".cursor/rules", ".mdc", folder):
                self._take(rule, Role("cursor rule"), folder)

    def _imports(self) -> None:
        """Nearest first, so that each file is followed with all the hops that it has left."""
        while self.importers:
            importer, real, kind, hops = self.importers.popleft()
            for name in _imported_by(real)[:_IMPORTS_TRIED]:
                written = self.places.home / name[2:] if name.startswith("~/") else real.parent / name
                path = Path(os.path.normpath(written))
                if not roles.is_text(path) or (importer.boundary and not is_within(path, importer.boundary)):
                    continue
                found, project = importer._replace(path=path), self.places.project
                if path.is_relative_to(project) and not self.places.home.is_relative_to(project):
                    found = self._place(path, project)
                if self.places.look(path) and os.path.isfile(path):
                    self._keep(found, Role(kind), hops - 1)


def _imported_by(path: Path) -> list[str]:
    try:
        text = decode(path, read_file(path, limits.TEXT_BYTES) or b"").text
        blocks = split(path, text) if "@" in text else []
    except Unreadable:
        return []
    return [name for block in blocks for name in imports_in(text, block)]
