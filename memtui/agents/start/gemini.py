"""Gemini CLI's start: skills, global files and private memory, then extensions and the project's files."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from memtui.agents.imports import first_few
from memtui.agents.settings import strings
from memtui.agents.start.skills import give_as_xml, read_skills, skill_files
from memtui.agents.start.start import Span, Start, has_start_hook, is_on, table
from memtui.disk.files import is_within
from memtui.stores.agent_folders import gemini_folder
from memtui.stores.markdown import front_matter

_HOPS = 5
_CODE_OR_IMPORT = re.compile(r"(?s)(`{1,80}).*?\1|(?<![^ \t\r\n])@([./A-Za-z][^ \t\r\n]*)")


class GeminiSettings:
    def __init__(self, start: Start) -> None:
        own = self.folder = gemini_folder(start.places)
        self.is_trusted = _is_trusted(start, own)
        folders = dict.fromkeys((own, start.places.cwd / ".gemini") if self.is_trusted else (own,))
        self.layers = [start.settings(folder / "settings.json", comments=True) for folder in folders]
        context = {key: value for layer in self.layers for key, value in table(layer, "context").items()}
        self.names = list(dict.fromkeys([*strings(context.get("fileName")), "GEMINI.md"]))
        self.markers = strings(context.get("memoryBoundaryMarkers", [".git"]))


def load(start: Start) -> None:
    settings, cwd = GeminiSettings(start), start.places.cwd
    own, is_trusted, names, markers = settings.folder, settings.is_trusted, settings.names, settings.markers
    files = _Files(start, markers)
    extensions = _extensions(start, own)
    if not start.files_only:
        _give_skills(start, [*extensions, own, own.with_name(".agents")], is_trusted)
        _note_doubts(start, settings.layers)
    files.give(own / name for name in names)
    for name in strings(table(start.settings(own / "projects.json"), "projects").get(str(cwd))):
        memory = own / "tmp" / name / "memory"
        files.give(
            memory / name for name in (["MEMORY.md"] if os.path.exists(memory / "MEMORY.md") else names)
        )
    files.give(sorted((folder / name for folder, named in extensions.items() for name in named), key=str))
    projects = sorted((folder / name for folder in start.project_chain(markers) for name in names), key=str)
    if is_trusted:
        files.give(projects)
    for path in () if is_trusted else projects:
        start.leave_out(path, "Gemini CLI does not trust the folder")
    if files.failed:
        start.remarks.append(
            f"Gemini CLI cannot import {first_few([*files.failed])}, and puts an error there"
        )


def _is_trusted(start: Start, own: Path) -> bool:
    """A folder that is not listed counts as trusted, since Gemini CLI asks before it starts there."""
    if is_on(start.places.environ.get("GEMINI_CLI_TRUST_WORKSPACE")):
        return True
    levels, cwd = start.settings(own / "trustedFolders.json", comments=True), start.places.cwd
    nearest = next(filter(None, (levels.get(str(folder)) for folder in (cwd, *cwd.parents))), None)
    if nearest == "DO_NOT_TRUST":
        start.doubt("a start in a folder that is not trusted was never compared with a real run")
    return bool(nearest != "DO_NOT_TRUST")


def _extensions(start: Start, own: Path) -> dict[Path, list[str]]:
    """Return the names of each extension's context files, by its folder."""
    found = {}
    for manifest in sorted((own / "extensions").glob("*/gemini-extension.json")):
        found[manifest.parent] = strings(start.settings(manifest).get("contextFileName")) or ["GEMINI.md"]
    if found and start.settings(own / "extensions/extension-enablement.json"):
        start.doubt("extensions that are switched off for a folder are shown all the same")
    return found


def _give_skills(start: Start, roots: list[Path], is_trusted: bool) -> None:
    roots += [start.places.cwd / name for name in (".gemini", ".agents") if is_trusted]
    skills: dict[str, tuple[Path, str]] = {}
    for root in roots:
        found = skill_files(start, root / "skills", 1)
        for skill in read_skills(start, sorted(found, key=lambda path: path.parent.name, reverse=True)):
            keys = skill.keys or (front_matter.read(skill.text) if skill.text.startswith("---") else {})
            name, description = keys.get("name"), keys.get("description")
            if isinstance(name, str) and isinstance(description, str):
                skills[re.sub(r'[:\\/<>*?"|]', "-", name)] = skill.path, description
    for name, (path, description) in skills.items():
        give_as_xml(start, path, name, description)
    if any(os.path.isdir(root / "agents") for root in roots):
        start.doubt("the descriptions of Gemini CLI's subagents are not shown")


def _note_doubts(start: Start, layers: Sequence[dict[str, Any]]) -> None:
    for layer in layers:
        context = table(layer, "context")
        unknown = [name for name in ("importFormat", "includeDirectories") if context.get(name)]
        for name in (*unknown, *filter(layer.get, ("skills", "mcpServers"))):
            start.doubt(f"Gemini CLI's setting `{name}` is not applied")
        if has_start_hook(layer):
            start.doubt("a SessionStart hook can add text")
    if start.places.environ.get("GEMINI_SYSTEM_MD"):
        start.doubt("GEMINI_SYSTEM_MD replaces the system instruction")


class _Files:
    def __init__(self, start: Start, markers: Sequence[str]) -> None:
        self._start, self._markers = start, markers
        self._seen: set[str] = set()
        self.failed: dict[str, None] = {}
        """The imports that lead to no file, as written."""

    def give(self, paths: Iterable[Path]) -> None:
        start = self._start
        for path in paths:
            text = start.text(path) or ""
            if not text.strip() or os.path.realpath(path) in self._seen:
                continue
            self._seen.add(os.path.realpath(path))
            marked = (up for up in path.parents if any(os.path.exists(up / name) for name in self._markers))
            start.give(path, "instructions", f"--- Context from: {path} ---\n")
            span = Span(len(text) - len(text.lstrip()), len(text.rstrip()))
            self._expand(path, text, span, next(marked, path.parent), ())
            start.give(path, "instructions", f"\n--- End of Context from: {path} ---\n\n")

    def _expand(self, path: Path, text: str, span: Span, root: Path, importers: tuple[Path, ...]) -> None:
        """Give a file's text with each import in its place."""
        start, done = self._start, span.start
        for found in _CODE_OR_IMPORT.finditer(text) if len(importers) < _HOPS and "@" in text else ():
            if not (name := found[2]):
                continue
            start.give(path, "instructions", text[done : found.start()], [Span(done, found.end())])
            done, target = found.end(), Path(os.path.normpath(path.parent / name))
            if "\0" in name or not is_within(target, root):
                start.give(path, "instructions", f"<!-- Import failed: {name} - Path traversal attempt -->")
                start.leave_out(target, "imported from outside the project")
                self.failed[f"@{name}"] = None
            elif target in importers:
                start.give(path, "instructions", f"<!-- File already processed: {name} -->")
            elif (imported := start.text(target)) is None:
                cause = f"ENOENT: no such file or directory, access '{target}'"
                start.give(path, "instructions", f"<!-- Import failed: {name} - {cause} -->")
                self.failed[f"@{name}"] = None
            else:
                start.give(path, "instructions", f"<!-- Imported from: {name} -->\n")
                self._expand(target, imported, Span(0, len(imported)), root, (*importers, target))
                start.give(path, "instructions", f"\n<!-- End of import from: {name} -->")
        start.give(path, "instructions", text[done : span.end], [Span(done, span.end)])
