"""Where each agent keeps its hooks, and which of them memtui uses."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import NamedTuple

from memtui.formats.hook_settings import STATUS_LINE, hook_entry
from memtui.model import Entry
from memtui.stores.agent_folders import claude_folder, codex_folder, gemini_folder
from memtui.stores.places import Places


class AgentHooks(NamedTuple):
    folder: Callable[[Places], Path]
    file: str
    events: Mapping[str, str]
    """For each event, the tools that it is wanted for. Empty where an event has no tools."""
    timeout: int
    """In the agent's own unit."""
    has_status_line: bool = False
    remark: str = "a run that is under way may need a restart to use them"

    def settings_file(self, places: Places) -> Path:
        return self.folder(places) / self.file

    def entries(self, command: str) -> list[Entry]:
        hook = {"type": "command", "command": command}
        groups = {
            event: {**({"matcher": tools} if tools else {}), "hooks": [{**hook, "timeout": self.timeout}]}
            for event, tools in self.events.items()
        }
        return [hook_entry(event, group) for event, group in groups.items()] + [
            hook_entry(STATUS_LINE, hook)
        ] * self.has_status_line


_CLAUDE_TOOLS = "Write|Edit|MultiEdit|Bash"
_CODEX_TOOLS = "apply_patch|Bash"
_GEMINI_TOOLS = "write_file|replace|run_shell_command"

HOOKS = {
    "claude-code": AgentHooks(
        claude_folder, "settings.json",
        {"SessionStart": "", "PreToolUse": _CLAUDE_TOOLS, "PostToolUse": _CLAUDE_TOOLS, "Stop": ""},
        20, has_status_line=True,
    ),
    "codex": AgentHooks(
        codex_folder, "hooks.json",
        {"SessionStart": "", "PreToolUse": _CODEX_TOOLS, "PostToolUse": _CODEX_TOOLS, "Stop": ""},
        20, remark="Codex runs a hook only once you trust it: start `codex`, and trust memtui's hooks there",
    ),
    "gemini": AgentHooks(
        gemini_folder, "settings.json",
        {"SessionStart": "", "BeforeTool": _GEMINI_TOOLS, "AfterTool": _GEMINI_TOOLS, "AfterAgent": ""},
        20_000,
    ),
}  # fmt: skip
