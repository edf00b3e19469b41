"""Claude Code's settings for one working folder, merged as it merges them."""

from __future__ import annotations

import os
from pathlib import Path
from typing import Any

from memtui.agents.settings import strings
from memtui.agents.start.start import Start, has_start_hook, is_on, system_root, table
from memtui.formats.claude_code.slugs import slug_of
from memtui.stores.agent_folders import chosen_claude_folder, claude_folder, claude_state_file
from memtui.stores.places import Places

MANAGED_FOLDERS = ("etc/claude-code", "Library/Application Support/ClaudeCode")


def managed_folders(places: Places) -> list[Path]:
    root = system_root(places)
    return [root / folder for folder in MANAGED_FOLDERS] if root else []


class ClaudeSettings:
    def __init__(self, start: Start) -> None:
        self._start, places = start, start.places
        self.chosen = chosen_claude_folder(places)
        self.folder = claude_folder(places)
        self.checkout = places.main_checkout
        self.users = start.settings(self.folder / "settings.json")
        files = [
            places.cwd / ".claude/settings.json",
            *(root / ".claude/settings.local.json" for root in (self.checkout, places.project, places.cwd)),
            *(folder / "managed-settings.json" for folder in managed_folders(places)),
        ]
        self._layers = [self.users, *map(start.settings, dict.fromkeys(files))]
        """Weakest first."""
        self._excludes = [glob for layer in self._layers for glob in strings(layer.get("claudeMdExcludes"))]

    def value(self, name: str) -> Any:
        return next((layer[name] for layer in reversed(self._layers) if name in layer), None)

    def variable(self, name: str) -> str:
        tables = (table(layer, "env") for layer in reversed(self._layers))
        return str(
            next((env[name] for env in tables if name in env), self._start.places.environ.get(name, ""))
        )

    def excludes(self, path: Path) -> bool:
        if not self._excludes:
            return False
        from wcmatch import glob

        flags = glob.GLOBSTAR | glob.DOTGLOB | glob.BRACE | glob.EXTGLOB | glob.CASE
        # Without its first slash, since wcmatch keeps a leading `**` from matching the root.
        patterns = [each.removeprefix("/") for each in self._excludes if each.startswith(("/", "**", "{"))]
        try:
            return glob.globmatch(str(path).removeprefix("/"), patterns, flags=flags)
        except Exception:  # wcmatch's error for too many braces has no public class.
            self._start.doubt("claudeMdExcludes has a pattern that memtui cannot apply")
            return False

    @property
    def state(self) -> dict[str, Any]:
        return self._start.settings(claude_state_file(self._start.places))

    @property
    def may_import_from_outside(self) -> bool:
        project = table(self.state, "projects", str(self.checkout))
        return project.get("hasClaudeMdExternalIncludesApproved") is True

    @property
    def why_memory_is_off(self) -> str | None:
        switch = self.variable("CLAUDE_CODE_DISABLE_AUTO_MEMORY")
        if is_on(switch):
            return "CLAUDE_CODE_DISABLE_AUTO_MEMORY is set"
        is_forced_on = switch.strip().lower() in ("0", "false", "no", "off")
        is_off = self.value("autoMemoryEnabled") is False and not is_forced_on
        return "autoMemoryEnabled is false" if is_off else None

    @property
    def default_memory_folder(self) -> Path:
        name = self.variable("CLAUDE_CODE_PROJECT_DIR_NAME") if self.chosen else ""
        if name in ("", ".", "..") or "/" in name:
            name = slug_of(self._start.places.repository)
        return self.folder / "projects" / name / "memory"

    @property
    def memory_folder(self) -> Path:
        for value in strings(self.value("autoMemoryDirectory")):
            if value.startswith(("~/", "/")):
                return self._start.places.home / value.removeprefix("~/")
        return self.default_memory_folder

    def note_doubts(self) -> None:
        """Say which settings add text that is in no file which memtui reads."""
        start, state = self._start, self.state
        servers = (
            state,
            table(state, "projects", str(self.checkout)),
            start.settings(start.places.cwd / ".mcp.json"),
        )
        doubts = {
            "a SessionStart hook can add text": any(map(has_start_hook, self._layers)),
            "the skills and hooks of plugins are not shown": any(
                any(table(layer, "enabledPlugins").values()) for layer in self._layers
            ),
            "an MCP server can add instructions": any(table(each, "mcpServers") for each in servers),
            "an output style adds text": self.value("outputStyle") not in (None, "default"),
            "the setting `agent` starts another agent, with its own memory": bool(self.value("agent")),
            "skillOverrides is not applied": bool(self.value("skillOverrides")),
            "the managed files were never compared with a real run": any(
                map(os.path.exists, managed_folders(start.places))
            ),
        }
        for why in filter(doubts.__getitem__, doubts):
            start.doubt(why)
