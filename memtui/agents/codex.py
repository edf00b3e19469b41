"""Codex's instruction files: the chain of AGENTS.md files, which share one budget."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from memtui.agents.nested import USUAL_NAMES
from memtui.agents.rule import LoadRule
from memtui.agents.search import FileSearch
from memtui.agents.settings import file_names
from memtui.agents.start.codex import BUDGET_BYTES, NAMES, CodexSettings, present_in
from memtui.stores.base import Gauge
from memtui.stores.markdown.load_limit import fitting
from memtui.stores.places import repository_root
from memtui.stores.shapes.loaded_file import LoadedFile


@dataclass(frozen=True)
class CodexProjectFile(LoadRule):
    earlier: tuple[Path, ...] = ()
    """The files in the folders above, which use up the budget first."""
    budget: int = BUDGET_BYTES

    @classmethod
    def for_path(cls, path: Path) -> LoadRule:
        return _in_chain(path, repository_root(path.parent) or path.parent, NAMES, BUDGET_BYTES)

    def depends_on(self) -> Sequence[Path]:
        return self.earlier

    def trim(self, file: LoadedFile) -> None:
        spent = sum(map(_size_of, self.earlier))
        file.gauges.append(Gauge(spent + file.size, self.budget, "bytes", "Codex leaves out the rest"))
        if spent + file.size > self.budget:
            end = fitting(file.text, self.budget - spent - len(file.document.decoded.bom), "utf-8")
            file.cut(end, len(file.text), f"past Codex's budget of {self.budget:,} bytes")
            file.inexact = "only Codex cuts this file; `--for AGENT` shows what each agent gets"
        file.remark = "as Codex loads it; other agents differ"


class CodexUserFile(LoadRule):
    @classmethod
    def for_path(cls, path: Path) -> LoadRule:
        return cls(_why_skipped(path, NAMES, even_if_empty=False))


class CodexGenerated(LoadRule):
    caveat = "Codex writes this file afresh from its database, so this will be lost"

    def trim(self, file: LoadedFile) -> None:
        file.leave_out("Codex writes this file afresh from its database", "overwritten")


RULES_BY_NAME = {
    "agents.md": CodexProjectFile,
    "agents.override.md": CodexProjectFile,
    "raw_memories.md": CodexGenerated,
}
_RULES_BY_PLACE = {
    ".codex/AGENTS*.md": CodexUserFile,
    "memories*/rollout_summaries/*": CodexGenerated,
}


def rule_by_place(path: Path) -> type[LoadRule] | None:
    return next((rule for pattern, rule in _RULES_BY_PLACE.items() if path.match(pattern)), None)


def find(search: FileSearch) -> None:
    settings = CodexSettings(search.start_for("codex"))
    own = settings.folder
    for name in NAMES:
        search.offer(own / name, CodexUserFile.for_path(own / name))
    names, budget = file_names(settings.names), settings.budget
    search.nested_names |= {name: CodexProjectFile() for name in names if name not in USUAL_NAMES}
    for folder in search.project_folders:
        for path in (folder / name for name in names):
            rule = _in_chain(path, search.places.project, names, budget)
            if path.name in NAMES or not rule.skipped:
                search.offer(path, rule, folder)


def _in_chain(path: Path, root: Path, names: Sequence[str], budget: int) -> CodexProjectFile:
    above = [folder for folder in reversed(path.parent.parents) if folder.is_relative_to(root)]
    earlier = tuple(loaded for folder in above for loaded in present_in(folder, names)[:1])
    return CodexProjectFile(_why_skipped(path, names), earlier, budget)


def _why_skipped(path: Path, names: Sequence[str], even_if_empty: bool = True) -> str:
    preferred = present_in(path.parent, names[: names.index(path.name)] if path.name in names else ())
    loaded = next((each for each in preferred if even_if_empty or _size_of(each)), None)
    return f"Codex loads {loaded.name} instead" if loaded else ""


def _size_of(path: Path) -> int:
    try:
        return path.stat().st_size
    except (OSError, ValueError):
        return 0
