"""Claude Code's start: instruction files with their imports and rules, the memory index, then skills."""

from __future__ import annotations

import os
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

from memtui.agents.imports import first_few
from memtui.agents.listing import names_in
from memtui.agents.start.claude_settings import ClaudeSettings, managed_folders
from memtui.agents.start.claude_text import HIDDEN, shown
from memtui.agents.start.start import Start, is_on, table
from memtui.disk import limits
from memtui.disk.files import is_within
from memtui.stores.markdown import front_matter

MOST_BYTES = 4 * limits.MIB
_HOPS = 4
_MANAGED = "organization-managed policy instructions"
_USERS = "user's private global instructions for all projects"
_PROJECTS = "project instructions, checked into the codebase"
_LOCAL = "user's private project instructions, not checked in"
EXCLUDED = "claudeMdExcludes names it"
IMPORTED = """
    md txt text rst adoc org tex json yaml yml toml ini cfg conf properties xml html css csv log sql env lock
    diff patch proto graphql py js ts go rs sh tsx jsx java kt c h cpp cs rb php swift bash lua vue
    mjs cjs scss zsh ps1 bat r pl scala dart ex svelte gradle cmake hpp
"""
_NOT_IMPORTED = "markdown mdx mdc jsonc json5 jsonl tsv tf svg ipynb example local png pdf jpg gif zip"


def load(start: Start) -> None:
    settings = ClaudeSettings(start)
    if is_on(settings.variable("CLAUDE_CODE_DISABLE_CLAUDE_MDS")):
        start.remarks.append("CLAUDE_CODE_DISABLE_CLAUDE_MDS is set, so no instructions or index are sent")
        start.leave_out(settings.memory_folder, "CLAUDE_CODE_DISABLE_CLAUDE_MDS is set")
    else:
        _Instructions(start, settings).give_all()
        _give_memory(start, settings)
    if not start.files_only:
        from memtui.agents.start.claude_skills import give_descriptions  # Late, for start-up time.

        give_descriptions(start, settings)
        settings.note_doubts()


def held_back_for(text: str) -> list[str]:
    """Return the patterns for which a rule waits. None if it is loaded at the start."""
    globs = front_matter.items(front_matter.read(text).get("paths", ""))
    narrow = any(glob.removesuffix("/**") not in ("", "**") for glob in globs)
    return globs if narrow else []


def _level(path: Path) -> Path:
    """Return the folder by which AGENTS.md is sorted in: above the file's last `.claude`, or its own."""
    return next((folder.parent for folder in path.parents if folder.name == ".claude"), path.parent)


class _Instructions:
    def __init__(self, start: Start, settings: ClaudeSettings) -> None:
        self._start, self._settings = start, settings
        self._seen: set[str] = set()
        self._levels: dict[Path, Path] = {}
        """The `_level` of each file that is not sent as part of its importer."""

    def give_all(self) -> None:
        start, settings = self._start, self._settings
        for folder in managed_folders(start.places):
            self._file(folder / "CLAUDE.md", _MANAGED)
        self._file(settings.folder / "CLAUDE.md", _USERS)
        self._rules(settings.folder / "rules", _USERS)
        options = table(settings.users, "pluginConfigs", "agents-md@builtin", "options")
        mode = options.get("instructionFiles")
        if mode not in (None, "claude-md", "claude-md-and-agents-md", "claude-md-or-agents-md"):
            start.doubt("the value of instructionFiles is not known")
        count, folders = len(start.parts), [*reversed(start.places.cwd.parents), start.places.cwd]
        has_own = [self._folder(folder) for folder in folders]
        is_wanted = mode == "claude-md-and-agents-md" or not (mode == "claude-md" or any(has_own))
        for folder in folders:
            self._agents_files(folder, count, is_wanted)

    def _is_main_checkouts(self, folder: Path) -> bool:
        """Whether the folder is the main checkout's, and the working folder is a worktree inside that."""
        project, checkout = self._start.places.project, self._settings.checkout
        return project != checkout and folder in project.parents and folder.is_relative_to(checkout)

    def _has_dot_folder(self, folder: Path) -> bool:
        is_replaced = self._settings.chosen and folder == self._start.places.home
        return not is_replaced and os.path.isdir(folder / ".claude")

    def _folder(self, folder: Path) -> bool:
        """Give a folder's own files and rules. True if a CLAUDE.md was among them."""
        has_own = False
        if self._is_main_checkouts(folder):
            self._start.leave_out(folder / "CLAUDE.md", "the worktree's own file is loaded instead")
        else:
            has_own = self._file(folder / "CLAUDE.md", _PROJECTS)
            if self._has_dot_folder(folder):
                has_own |= self._file(folder / ".claude/CLAUDE.md", _PROJECTS)
                self._rules(folder / ".claude/rules", _PROJECTS)
        return self._file(folder / "CLAUDE.local.md", _LOCAL) or has_own

    def _agents_files(self, folder: Path, first: int, is_wanted: bool) -> None:
        """Put a folder's AGENTS.md before the first file, from part `first` on, of a folder below it."""
        parts, count = self._start.parts, len(self._start.parts)
        names = ("AGENTS.md", ".claude/AGENTS.md") if self._has_dot_folder(folder) else ("AGENTS.md",)
        for name in () if self._is_main_checkouts(folder) else names:
            if is_wanted:
                self._file(folder / name, _PROJECTS)
            else:
                self._start.leave_out(folder / name, "Claude Code loads CLAUDE.md instead")
        if added := parts[count:]:
            below = {path for path, level in self._levels.items() if _level(added[0].path) in level.parents}
            place = next((at for at in range(first, count) if parts[at].path in below), count)
            parts[place:] = [*added, *parts[place:count]]

    def _rules(self, folder: Path, origin: str) -> None:
        for path in self._rule_files(folder, origin, set()):
            if self._settings.excludes(path):
                self._start.leave_out(path, EXCLUDED)
            else:
                self._file(Path(os.path.realpath(path)), origin, is_rule=True)

    def _rule_files(self, folder: Path, origin: str, entered: set[str]) -> Iterator[Path]:
        """Yield the rules in the order in which the file system lists them, as Claude Code does."""
        names = names_in(folder)
        if not names or os.path.realpath(folder) in entered or len(entered) > limits.FILES:
            return
        entered.add(os.path.realpath(folder))
        for path in (folder / name for name in names):
            is_linked = os.path.realpath(path) != str(path)
            if is_linked and not self._may_reach(path, origin):
                self._start.leave_out(path, "a link out of the working folder, which is not approved")
            elif os.path.isdir(path):
                yield from self._rule_files(path, origin, entered)
            elif path.name.endswith(".md"):
                yield path

    @cached_property
    def _outside_is_approved(self) -> bool:
        return self._settings.may_import_from_outside

    def _may_reach(self, path: Path, origin: str, by_import: bool = False) -> bool:
        cwd = self._start.places.cwd
        is_inside = is_within(path, cwd) and (not by_import or path.is_relative_to(cwd))
        return origin == _USERS or is_inside or self._outside_is_approved

    def _file(self, path: Path, origin: str, is_rule: bool = False, hops: int = _HOPS) -> bool:
        """Give a file and then its imports, depth first. True if the file itself was given."""
        start = self._start
        if not os.path.isfile(path) or (real := os.path.realpath(path)) in self._seen:
            return False
        if self._settings.excludes(path):
            start.leave_out(path, EXCLUDED)
            return False
        self._seen.add(real)
        if os.path.getsize(path) > MOST_BYTES:
            start.leave_out(path, "the file is over 4 MiB")
            return False
        source = start.text(path) or ""
        text, spans, imports = shown(start, path, source)
        if hops == _HOPS:
            self._levels[path] = _level(path)
        if globs := held_back_for(source) if is_rule else []:
            start.leave_out(path, f"only for files that match {first_few(globs)}", later=True)
        else:
            start.left_out[real] = HIDDEN
            if text.strip():
                start.give(
                    path, "instructions", f"Contents of {path} ({origin}):\n\n{text.strip()}\n\n", spans
                )
        for name in imports if hops else ():
            written = start.places.home / name[2:] if name.startswith("~/") else Path(real).parent / name
            imported = Path(os.path.normpath(written))
            if globs and os.path.realpath(imported) not in self._seen:  # It is sent without its importer.
                self._levels[imported] = self._levels.get(path, _level(path))
            self._import(imported, origin, is_rule, hops - 1)
        return bool(text.strip())

    def _import(self, path: Path, origin: str, is_rule: bool, hops: int) -> None:
        if not os.path.isfile(path):
            return
        ending = path.suffix[1:].lower()
        if not self._may_reach(path, origin, by_import=True):
            self._start.leave_out(path, "imported from outside the working folder, which is not approved")
        elif not ending or ending in IMPORTED.split():
            self._file(path, origin, is_rule, hops)
        else:
            self._start.leave_out(path, f"Claude Code does not import .{ending} files")
            if ending not in _NOT_IMPORTED.split():
                self._start.doubt(f"whether Claude Code imports .{ending} files was never tried")


def _give_memory(start: Start, settings: ClaudeSettings) -> None:
    folder, usual = settings.memory_folder, settings.default_memory_folder
    if why := settings.why_memory_is_off:
        start.leave_out(folder, why)
    elif not start.files_only:
        from memtui.agents.start.claude_index import give_index

        give_index(start, folder)
    passed_over = {
        usual: "autoMemoryDirectory names another folder",
        start.places.project / ".claude/memory": "no setting, link or import leads Claude Code to it",
    }
    for other, why in passed_over.items():
        used = (folder, *(part.path for part in start.parts))
        if os.path.exists(other) and not any(is_within(path, other) for path in used):
            start.leave_out(other, why)
