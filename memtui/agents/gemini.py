"""Gemini CLI's instruction files: GEMINI.md, and the private notes that it keeps for each project."""

from __future__ import annotations

import os
from collections.abc import Iterator
from pathlib import Path

from memtui.agents.nested import USUAL_NAMES
from memtui.agents.rule import LoadRule, OnDemand
from memtui.agents.search import FileSearch, FoundFile
from memtui.agents.settings import file_names, setting, strings
from memtui.agents.start.gemini import GeminiSettings
from memtui.formats.instruction_files import plain_name
from memtui.model import Add, Edit
from memtui.stores.agent_folders import GEMINI_MEMORY, gemini_folder
from memtui.stores.markdown import MarkdownFile
from memtui.stores.places import Places
from memtui.stores.shapes.loaded_file import LoadedFile

_HEADING = "Gemini Added Memories"


class GeminiFile(LoadRule):
    import_hops = 5
    caveat = "Gemini CLI sees this after /memory reload, or from its next session"

    def place(self, edit: Edit, document: MarkdownFile) -> Edit:
        if not isinstance(edit, Add) or edit.title or edit.beside:
            return edit
        has_heading = any(block.heading == _HEADING for block in document.blocks)
        return Add(edit.text, title=_HEADING) if has_heading else edit

    def trim(self, file: LoadedFile) -> None:
        if body := file.text.strip():
            body = f"--- Context from: {file.path} ---\n{body}\n--- End of Context from: {file.path} ---"
        file.text = body


class GeminiNote(OnDemand):
    """A private note beside the index."""


RULES_BY_NAME = {"gemini.md": GeminiFile}


def rule_by_place(path: Path) -> type[LoadRule] | None:
    if not path.parent.match(GEMINI_MEMORY):
        return None
    return GeminiFile if plain_name(path) in ("memory.md", "gemini.md") else GeminiNote


def find(search: FileSearch) -> None:
    settings = GeminiSettings(search.start_for("gemini"))
    places, own, names = search.places, settings.folder, file_names(settings.names)
    search.nested_names |= {name: GeminiFile() for name in names if name not in USUAL_NAMES}
    for folder in (None, *search.folders):
        for name in names:
            is_above = folder is not None and folder not in search.project_folders
            skipped = "Gemini CLI loads nothing above the project" if is_above else ""
            search.offer((folder or own) / name, GeminiFile(skipped), folder)
    for folder, project in _private_folders(places):
        notes = _notes_in(search, folder, project)
        loaded = notes.get("MEMORY.md") or notes.get("GEMINI.md")
        # Each folder that Gemini was started in has a memory of its own.
        is_elsewhere = project != places.cwd and places.holds(project)
        if loaded:
            search.keep(loaded, GeminiFile(nested=is_elsewhere))


def find_notes(search: FileSearch) -> None:
    """Keep the private notes that are neither an index nor imported by one."""
    for folder, project in _private_folders(search.places):
        for note in _notes_in(search, folder, project).values():
            if os.path.realpath(note.path) not in search.found:
                search.keep(note, GeminiNote())


def _private_folders(places: Places) -> Iterator[tuple[Path, Path]]:
    for project, name in known_projects(places).items():
        if places.all_projects or places.holds(Path(project)):
            yield gemini_folder(places) / "tmp" / name / "memory", Path(project)


def _notes_in(search: FileSearch, folder: Path, project: Path) -> dict[str, FoundFile]:
    notes = (note for note in search.files_in(folder, ".md", None) if note.parent == folder)
    return {note.name: FoundFile(note, "project", project, folder) for note in notes}


def known_projects(places: Places) -> dict[str, str]:
    """Return the name of each project's folder under `~/.gemini/tmp`, by the project's path."""
    listed = setting(places, gemini_folder(places) / "projects.json")
    listed = listed.get("projects", listed) if isinstance(listed, dict) else None
    pairs = listed.items() if isinstance(listed, dict) else ()
    texts = (pair for pair in pairs if len(strings(list(pair))) == 2)
    return {path: name for path, name in texts if "/" not in name and name != ".."}
