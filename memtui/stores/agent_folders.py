"""Where each agent keeps its own files. Only this module reads the variables that move them."""

from __future__ import annotations

from pathlib import Path

from memtui.stores.places import Places

GEMINI_MEMORY = ".gemini/tmp/*/memory"
"""Matches the folder of Gemini CLI's private memory for a project."""
VARIABLES = ("CLAUDE_CONFIG_DIR", "CODEX_HOME", "GEMINI_CLI_HOME", "OPENCODE_CONFIG_DIR")


def chosen_claude_folder(places: Places) -> Path | None:
    return places.from_environment("CLAUDE_CONFIG_DIR")


def claude_folder(places: Places) -> Path:
    return chosen_claude_folder(places) or places.home / ".claude"


def claude_state_file(places: Places) -> Path:
    """It lies beside the usual folder, but inside a chosen one."""
    return (chosen_claude_folder(places) or places.home) / ".claude.json"


def codex_folder(places: Places) -> Path:
    return places.from_environment("CODEX_HOME") or places.home / ".codex"


def gemini_folder(places: Places) -> Path:
    return (places.from_environment("GEMINI_CLI_HOME") or places.home) / ".gemini"


def usual_opencode_folder(places: Places) -> Path:
    """OpenCode reads its settings and skills here even if another folder is chosen."""
    return (places.from_environment("XDG_CONFIG_HOME") or places.home / ".config") / "opencode"


def opencode_folder(places: Places) -> Path:
    return places.from_environment("OPENCODE_CONFIG_DIR") or usual_opencode_folder(places)
