"""The formats that memtui knows. A path is offered to each in this order, the most particular first."""

from __future__ import annotations

from functools import cache
from pkgutil import resolve_name

from memtui.stores.base import Store
from memtui.stores.plugins import plugin_classes

BUILT_IN = (
    "memtui.formats.serena:Serena",
    "memtui.formats.gemini_inbox:GeminiInbox",
    "memtui.formats.gortex:GortexDatabase",
    "memtui.formats.gortex:GortexGob",
    "memtui.formats.openchamber:OpenChamber",
    "memtui.formats.mcp_memory:McpMemory",
    "memtui.formats.agent_memory:AgentMemory",
    "memtui.formats.mimi:MimiJson",
    "memtui.formats.mimi:MimiMarkdown",
    "memtui.formats.timmy:Timmy",
    "memtui.formats.hermes:Hermes",
    "memtui.formats.openclaw:OpenClaw",
    "memtui.formats.claude_code:ClaudeCode",
    "memtui.formats.instruction_files:InstructionFile",
    "memtui.formats.hook_settings:HookSettings",
    "memtui.formats.plain_folder:PlainFolder",
)


@cache
def store_classes() -> tuple[type[Store], ...]:
    """Return the built-in store classes, then those of installed plugins."""
    built_in = [resolve_name(name) for name in BUILT_IN]
    return (*built_in, *plugin_classes(built_in))
