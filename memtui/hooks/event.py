"""One event from an agent's hook, in terms that are the same for Claude Code, Codex and Gemini CLI."""

from __future__ import annotations

import os
import re

AGENTS = {"claude-code": "Claude Code", "codex": "Codex", "gemini": "Gemini CLI"}

_MOMENTS = {
    "SessionStart": "start",
    "PreToolUse": "before",
    "BeforeTool": "before",
    "PostToolUse": "after",
    "PostToolUseFailure": "after",
    "AfterTool": "after",
    "Stop": "after",
    "AfterAgent": "after",
}
_MEMORY_NAME = (
    r"(?i)\b(?:claude|agents|gemini|memory)(?:\.\w+)?\.md\b|\bmemory\.jsonl\b|\.cursorrules|\.agent_memory/"
    r"|\.(?:claude|codex|gemini|serena)/\S*?(?:memor(?:y|ies)|rules)\b|\.cursor/rules\b|\bmemory-bank/"
)


class HookEvent:
    """Not a dataclass, which would take longer to import than all the rest."""

    def __init__(self, agent: str, sent: dict[str, object]) -> None:
        def text(name: str) -> str:
            return value if isinstance(value := sent.get(name), str) else ""

        self.agent = agent
        self.name = text("hook_event_name")
        self.moment = _MOMENTS.get(self.name, "") if self.name else "status" if "workspace" in sent else ""
        """start, before (a tool), after (a tool or a turn), status (the status line), or empty."""
        self.run, self.subagent, self.tool = text("session_id"), text("agent_type"), text("tool_name")
        self.cwd = text("cwd") or os.getcwd()
        self.input: dict[str, object] = given if isinstance(given := sent.get("tool_input"), dict) else {}

    def given(self, name: str) -> str:
        """Return a text of the tool's input, or nothing."""
        return value if isinstance(value := self.input.get(name), str) else ""

    def absolute(self, path: str) -> str:
        return os.path.normpath(os.path.join(self.cwd, os.path.expanduser(path)))

    def may_name_memory(self, known: list[str]) -> bool:
        """Whether the tool's file or command names a usual place of memory, or one of the `known` files."""
        if path := self.given("file_path"):
            return is_memory(self.absolute(path), known)
        command = self.given("command")
        if re.search(_MEMORY_NAME, f"{command} {self.cwd}"):
            return True
        return any(os.path.basename(path) in command for path in known)


def is_memory(path: str, known: list[str]) -> bool:
    return any(name in known or re.search(_MEMORY_NAME, name) for name in (path, os.path.realpath(path)))
