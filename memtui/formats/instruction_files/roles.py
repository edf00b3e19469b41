"""Which agent loads a file, as far as its name and place tell."""

from __future__ import annotations

import os
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from memtui.stores.places import repository_root

CODEX_BYTES = 32_768
CODEX_NAMES = ("AGENTS.override.md", "AGENTS.md")
MANAGED_FOLDERS = ("etc/claude-code", "Library/Application Support/ClaudeCode")

CAVEATS = {
    "gemini": "Gemini CLI sees this after /memory reload, or from its next session",
    "codex summary": "Codex consolidates its memories with a model, which may reword or undo this",
    "codex memory": "Codex consolidates its memories with a model, which may reword or undo this",
    "codex generated": "Codex writes this file afresh from its database, so this will be lost",
}
_MARKDOWN = (".md", ".mdc", ".markdown", ".cursorrules")
_COPIES = (".sample", ".example", ".template", ".orig", ".bak", ".txt")
_BY_NAME = {
    "claude.md": "claude",
    "claude.local.md": "claude",
    "agents.md": "codex",
    "agents.override.md": "codex",
    "gemini.md": "gemini",
    ".cursorrules": "cursor",
    "memory_summary.md": "codex summary",
    "raw_memories.md": "codex generated",
}


class Role(NamedTuple):
    kind: str
    """A value of `_BY_NAME`, or: claude rule, cursor rule, codex global, codex memory, on demand, other."""
    unloaded: str = ""
    """Why its agent passes the whole file by."""
    earlier: tuple[Path, ...] = ()
    """The files that Codex charges to its budget first."""
    budget: int = CODEX_BYTES


def plain_name(path: Path) -> str:
    """In lower case, and without the ending of a copy such as CLAUDE.md.sample."""
    stem, ending = os.path.splitext(path.name.lower())
    return stem if ending in _COPIES and stem.endswith(_MARKDOWN) else stem + ending


def is_markdown(path: Path) -> bool:
    return plain_name(path).endswith(_MARKDOWN)


def is_text(path: Path) -> bool:
    return is_markdown(path) or path.suffix.lower() == ".txt"


def is_managed(path: Path) -> bool:
    return any(path.parent.match(folder) for folder in MANAGED_FOLDERS)


def kind_of(path: Path) -> str:
    name, place = plain_name(path), path.as_posix()
    if "/.claude/rules/" in place:
        return "claude rule"
    if name.endswith(".mdc"):
        return "cursor rule"
    if path.match(".codex/AGENTS*.md"):
        return "codex global"
    if path.match("memories/rollout_summaries/*"):
        return "codex generated"
    if path.match(".gemini/tmp/*/memory/*"):
        return "gemini" if name in ("memory.md", "gemini.md") else "on demand"
    if path.match(".codex/memories/MEMORY.md"):
        return "codex memory"
    return _BY_NAME.get(name, "other")


def role_of(path: Path) -> Role:
    kind = kind_of(path)
    if kind not in ("codex", "codex global"):
        return Role(kind)
    if kind == "codex global":
        return Role(kind, passed_over(path, CODEX_NAMES))
    return codex_role(path, repository_root(path.parent) or path.parent, CODEX_NAMES, CODEX_BYTES)


def codex_role(path: Path, root: Path, names: Sequence[str], budget: int) -> Role:
    above = [folder for folder in reversed(path.parent.parents) if folder.is_relative_to(root)]
    earlier = tuple(chosen for folder in above if (chosen := codex_choice(folder, names)))
    return Role("codex", passed_over(path, names), earlier, budget)


def codex_choice(folder: Path, names: Sequence[str]) -> Path | None:
    return next((folder / name for name in names if size_of(folder / name)), None)


def passed_over(path: Path, names: Sequence[str]) -> str:
    preferred = names[: names.index(path.name)] if path.name in names else ()
    chosen = codex_choice(path.parent, preferred)
    return f"Codex loads {chosen.name} instead" if chosen else ""


def size_of(path: Path) -> int:
    try:
        return path.stat().st_size
    except (OSError, ValueError):
        return 0
