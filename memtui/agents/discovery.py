"""Finds all the agents' instruction files, and tells from a path which agent loads it."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Literal

from memtui.agents import claude_code, codex, editors, gemini, memory_bank, opencode, shared_notes
from memtui.agents.listing import files_below
from memtui.agents.nested import nested_files
from memtui.agents.rule import LoadRule, UnknownFile
from memtui.agents.search import FileSearch, FoundFile
from memtui.agents.start.agents import AGENTS, files_of
from memtui.disk.files import is_within
from memtui.formats.instruction_files import can_be_opened, is_markdown, is_text, plain_name
from memtui.stores.places import Places, repository_root

# A file that two agents load counts for the first that finds it, unless its real name says otherwise.
_FINDERS = (claude_code.find, codex.find, gemini.find, opencode.find, editors.find)
_RULES_BY_PLACE = (
    claude_code.rule_by_place,
    editors.rule_by_place,
    codex.rule_by_place,
    gemini.rule_by_place,
    opencode.rule_by_place,
    shared_notes.rule_by_place,
)
_RULES_BY_NAME: dict[str, type[LoadRule]] = {
    **claude_code.RULES_BY_NAME,
    **codex.RULES_BY_NAME,
    **gemini.RULES_BY_NAME,
    **editors.RULES_BY_NAME,
}
_NOT_BY_FOLDER = (UnknownFile, codex.CodexGenerated, memory_bank.MemoryBankFile, memory_bank.KiloBankFile)
_LOADED_BY = {
    "claude-code": claude_code.ClaudeFile,
    "gemini": gemini.GeminiFile,
    "opencode": opencode.OpenCodeFile,
}
_USERS_FOLDERS = ("rules", "extensions")
_IN_PARENTS = ("AGENTS.md", "CONTEXT.md")
_AGENT_FOLDERS = (".claude", ".codex", ".gemini", ".codeium", "opencode")


def rule_class_of(path: Path) -> type[LoadRule]:
    """Tell how a file is loaded from its place, or else from its name."""
    by_place = next(filter(None, (rule_by_place(path) for rule_by_place in _RULES_BY_PLACE)), None)
    return by_place or _RULES_BY_NAME.get(plain_name(path)) or memory_bank.rule_by_place(path) or UnknownFile


def find_files(places: Places) -> list[FoundFile]:
    """Return the files in the agents' known places, and those in the project's subfolders."""
    search = FileSearch(places, rule_class_of, _store_path)
    for find in _FINDERS:
        find(search)
    search.follow_imports()
    _add_loaded(search)
    # These come last, so that a file which is also imported counts as loaded at the start.
    if not places.home.is_relative_to(places.project):
        for path in nested_files(places.project, search.nested_names):
            rule = search.nested_names.get(path.name) or rule_class_of(path).for_path(path)
            search.offer_if_new(path, replace(rule, nested=True), path.parent)
    gemini.find_notes(search)
    memory_bank.find(search)
    shared_notes.find(search)
    search.follow_imports()
    return list(search.found.values())


def _add_loaded(search: FileSearch) -> None:
    """Add what else the agents' starts load: by their settings, through links, and all of OpenCode's."""
    places = search.places
    users_own = cache(lambda: opencode.loaded_for_user(places))
    for name, agent in AGENTS.items():
        own = agent.own_folder(places)
        for path in dict.fromkeys(part.path for part in files_of(name, places).parts):
            is_inside = path.is_relative_to(places.project) and is_within(path, places.project)
            if not (is_text(path) or (is_inside and os.path.isfile(path))):
                continue
            if os.path.realpath(path) in search.found:
                continue
            rule = _LOADED_BY.get(name, rule_class_of(path)).for_path(path)
            rule = LoadRule() if isinstance(rule, UnknownFile) else rule
            # A project's files can name any path, so elsewhere only an agent's usual places are opened.
            if path.parent == own or any(path.is_relative_to(own / folder) for folder in _USERS_FOLDERS):
                search.offer(path, rule)
            elif is_inside:
                search.offer(path, rule, places.project)
            elif path.name in _IN_PARENTS and path.parent in places.project.parents:
                search.offer(path, rule, path.parent)
            elif name == "opencode" and path in users_own():
                search.offer(path, rule)


def files_at(path: Path) -> list[FoundFile]:
    """Return the text file at `path`, or the instruction files in the folder at `path`."""
    repository = repository_root(path)
    is_users = not repository and any(name in path.parts for name in _AGENT_FOLDERS)
    scope: Literal["project", "user"] = "user" if is_users else "project"
    if not os.path.isdir(path):
        return [FoundFile(_store_path(path), scope, repository, None)] if can_be_opened(path) else []
    boundary = None if is_users else repository or path
    found: dict[str, FoundFile] = {}
    for file in _files_in(path):
        inside = boundary is None or is_within(file, boundary)
        store = FoundFile(_store_path(file) if inside else file, scope, repository, boundary)
        found.setdefault(os.path.realpath(file), store)
    return list(found.values())


def _files_in(folder: Path) -> Iterator[Path]:
    if folder.name.lower() == memory_bank.FOLDER and memory_bank.is_bank(
        folder, files := files_below(folder, ".md")
    ):
        yield from files
    for place in (folder, folder / ".claude", folder / "memories"):
        with suppress(OSError):
            files = sorted(file for file in place.iterdir() if is_markdown(file) and not file.is_dir())
            yield from (file for file in files if rule_class_of(file) not in _NOT_BY_FOLDER)
    for rules, ending, *_ in ((".claude/rules", ".md"), (shared_notes.FOLDER, ".md"), *editors.RULE_FOLDERS):
        for place in (folder / rules, folder / Path(rules).name, folder):
            if place.match(rules):
                yield from files_below(place, ending)


def _store_path(path: Path) -> Path:
    """Resolve links, unless only the link's own name or place tells the file's agent or type."""
    target = Path(os.path.realpath(path))
    loses_agent = rule_class_of(target) is UnknownFile and rule_class_of(path) is not UnknownFile
    loses_type = is_text(path) and not is_text(target)
    return path if loses_agent or loses_type or claude_code.is_managed(path) else target
