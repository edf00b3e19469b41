"""Claude Code's instruction files: CLAUDE.md and rules. Its auto memory is `formats.claude_code`."""

from __future__ import annotations

from pathlib import Path

from memtui.agents.imports import first_few
from memtui.agents.rule import LoadRule, drop_hidden_blocks
from memtui.agents.search import FileSearch
from memtui.agents.start.claude_code import EXCLUDED, IMPORTED, MOST_BYTES, held_back_for
from memtui.agents.start.claude_settings import MANAGED_FOLDERS, ClaudeSettings, managed_folders
from memtui.stores.base import Gauge
from memtui.stores.shapes.loaded_file import LoadedFile


class ClaudeFile(LoadRule):
    import_hops = 4

    def loads_import(self, path: Path) -> bool:
        return not path.suffix or path.suffix[1:].lower() in IMPORTED.split()

    def for_imports(self) -> LoadRule:
        return ClaudeFile(nested=self.nested)

    def trim(self, file: LoadedFile) -> None:
        if file.size > MOST_BYTES // 2:
            file.gauges.append(Gauge(file.size, MOST_BYTES, "bytes", "Claude Code skips the file"))
        if file.size > MOST_BYTES:
            file.leave_out("the file is over 4 MiB", "cut")
        else:
            drop_hidden_blocks(file, comments=True)


class ClaudeRuleFile(ClaudeFile):
    def trim(self, file: LoadedFile) -> None:
        if globs := held_back_for(file.text):
            file.leave_out(f"only for files that match {first_few(globs)}")
        else:
            super().trim(file)


RULES_BY_NAME = {"claude.md": ClaudeFile, "claude.local.md": ClaudeFile}


def rule_by_place(path: Path) -> type[LoadRule] | None:
    return ClaudeRuleFile if "/.claude/rules/" in path.as_posix() else None


def is_managed(path: Path) -> bool:
    """Whether the file is the one that an organisation installs for all users of a machine."""
    return any(path.parent.match(folder) for folder in MANAGED_FOLDERS)


def find(search: FileSearch) -> None:
    places = search.places
    settings = ClaudeSettings(search.start_for("claude-code"))
    own = settings.folder
    for managed in managed_folders(places):
        search.offer(managed / "CLAUDE.md", ClaudeFile())

    def offer(path: Path, rule_class: type[LoadRule], folder: Path | None) -> None:
        search.offer(path, rule_class(EXCLUDED if settings.excludes(path) else ""), folder)

    offer(own / "CLAUDE.md", ClaudeFile, None)
    for path in search.files_in(own / "rules", ".md", None):
        offer(path, ClaudeRuleFile, None)
    for folder in search.folders:
        offer(folder / "CLAUDE.md", ClaudeFile, folder)
        offer(folder / ".claude/CLAUDE.md", ClaudeFile, folder)
        for path in search.files_in(folder / ".claude/rules", ".md", folder):
            offer(path, ClaudeRuleFile, folder)
        offer(folder / "CLAUDE.local.md", ClaudeFile, folder)
