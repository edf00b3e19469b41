"""Codex's two memory folders, and which of them it gives its agent."""

from __future__ import annotations

import os
from pathlib import Path
from typing import Any

from memtui.errors import Refused
from memtui.stores.agent_folders import codex_folder
from memtui.stores.places import Places

FOLDERS = {"v1": "memories", "v2": "memories_v2"}
SUMMARY = "memory_summary.md"
SUMMARY_BYTES = 10_000
HANDBOOK = "MEMORY.md"
"""The longer file behind the summary, in v1 only."""
NOTES = "extensions/ad_hoc/notes"


def own_folders() -> list[Path]:
    """Return Codex's folder for this process, and its usual one."""
    home = Path.home()
    return [codex_folder(Places(home, home, home, os.environ)), home / ".codex"]


def version_in_use(own: Path, config: dict[str, Any]) -> str:
    chosen = _option(config, "memories", "version")
    return str(chosen or ("v1" if os.path.exists(own / FOLDERS["v1"]) else "v2"))


def why_not_given(folder: Path, config: dict[str, Any]) -> str | None:
    """Return why Codex, with these settings, gives its agent nothing of this memory folder."""
    is_on = _option(config, "features", "memories") is True
    if not is_on or _option(config, "memories", "use_memories") is False:
        return "Codex's memories are off"
    version = version_in_use(folder.parent, config)
    return None if FOLDERS.get(version) == folder.name else f"Codex uses its {version} memories"


def _option(config: dict[str, Any], table: str, name: str) -> object:
    options = config.get(table)
    return options.get(name) if isinstance(options, dict) else None


def check_keeps_layout(path: str) -> None:
    """Refuse a write that would make `memories`: when that folder exists, Codex leaves its v2 memory."""
    if os.path.exists(path):
        return
    real = Path(os.path.realpath(path))
    for folder in (real, *real.parents):
        if folder.name.lower() == FOLDERS["v1"] and not os.path.exists(folder):
            is_codexs = str(folder.parent) in map(os.path.realpath, own_folders())
            if is_codexs or os.path.isdir(folder.with_name(FOLDERS["v2"])):
                raise Refused(f"{path}: not saved, as making {folder} would switch Codex to its v1 memories")
