"""The formats that memtui knows. A path is offered to each in this order, the most particular first."""

from __future__ import annotations

from importlib import import_module

from memtui.stores.base import Store

_CLASSES = (
    "gortex.GortexDatabase",
    "gortex.GortexGob",
    "openchamber.OpenChamber",
    "mcp_memory.McpMemory",
    "agent_memory.AgentMemory",
    "mimi.MimiJson",
    "mimi.MimiMarkdown",
    "timmy.Timmy",
    "hermes.Hermes",
    "openclaw.OpenClaw",
    "claude_code.ClaudeCode",
    "instruction_files.InstructionFile",
)


def store_classes() -> list[type[Store]]:
    names = (name.split(".") for name in _CLASSES)
    return [getattr(import_module(f"memtui.formats.{module}"), name) for module, name in names]
