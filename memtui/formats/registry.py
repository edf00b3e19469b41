"""The formats that memtui knows. A path is offered to each in this order, the most particular first."""

from __future__ import annotations

from functools import cache
from pkgutil import resolve_name

from memtui.stores.base import Store
from memtui.stores.places import Places
from memtui.stores.plugins import plugin_classes

_ALWAYS = None
_GORTEX = ("~/.gortex", "$XDG_DATA_HOME/gortex", "$XDG_CACHE_HOME/gortex")
_VS_CODE = (
    *(
        f"{root}/{edition}"
        for root in ("~/.config", "$XDG_CONFIG_HOME", "~/Library/Application Support")
        for edition in ("Code", "Code - Insiders")
    ),
    "~/.vscode-server",
)
_SKILLS = (
    *(
        f"{root}.{agent}/skills"
        for root in ("", "~/")
        for agent in ("claude", "agents", "codex", "gemini", "hermes", "openclaw/workspace")
    ),
    *(
        "$CLAUDE_CONFIG_DIR/skills",
        "$CODEX_HOME",
        "$GEMINI_CLI_HOME",
        "~/.codex/memories/skills",
        "$HERMES_HOME",
        "~/.hermes/profiles",
    ),
)

BUILT_IN: dict[str, tuple[str, ...] | None] = {
    "memtui.formats.serena:Serena": (".serena", "~/.serena", "$SERENA_HOME"),
    "memtui.formats.copilot:Copilot": _VS_CODE,
    "memtui.formats.codex.store:CodexMemories": ("~/.codex/memories*", "$CODEX_HOME"),
    "memtui.formats.gemini_inbox:GeminiInbox": ("~/.gemini/tmp", "$GEMINI_CLI_HOME"),
    "memtui.formats.gortex:GortexDatabase": _GORTEX,
    "memtui.formats.gortex:GortexGob": _GORTEX,
    "memtui.formats.claude_mem:ClaudeMem": ("~/.claude-mem", "$CLAUDE_MEM_DATA_DIR"),
    "memtui.formats.openchamber:OpenChamber": ("~/.config/openchamber", "$OPENCHAMBER_DATA_DIR"),
    "memtui.formats.mcp_memory:McpMemory": _ALWAYS,
    "memtui.formats.agent_memory:AgentMemory": _ALWAYS,
    "memtui.formats.mimi:MimiJson": (".mimi",),
    "memtui.formats.mimi:MimiMarkdown": (".mimi",),
    "memtui.formats.timmy:Timmy": ("MEMORY.md", "src/timmy"),
    "memtui.formats.hermes:Hermes": (".hermes", "~/.hermes", "$HERMES_HOME"),
    "memtui.formats.openclaw:OpenClaw": (
        ".openclaw",
        "~/.openclaw",
        "~/.openclaw-*",
        "~/.clawdbot",
        "$OPENCLAW_*",
    ),
    "memtui.formats.claude_code:ClaudeCode": _ALWAYS,
    "memtui.formats.claude_code.dot_agents:DotAgents": (".agents/memory", "~/.agents/memory"),
    "memtui.formats.skills:Skills": _SKILLS,
    "memtui.formats.instruction_files:InstructionFile": _ALWAYS,
    "memtui.formats.hook_settings:HookSettings": (),
    "memtui.formats.plain_folder:PlainFolder": (),
}
"""Each class, named as its `ledger_id`, with its signs (see `Places.shows`).

Discovery imports a format only where one of its signs is there, which keeps every start quick.
"""


def store_classes(places: Places | None = None) -> list[type[Store]]:
    """Return the built-in store classes, then the plugins'. With `places`, those that may be found there."""
    wanted = (
        name
        for name, signs in BUILT_IN.items()
        if places is None or signs is None or any(map(places.shows, signs))
    )
    return [*map(_loaded, wanted), *_plugins()]


def store_class(ledger_id: str) -> type[Store] | None:
    """Return the class that the ledger files under this name, if its format is installed."""
    if name := _built_in_ids().get(ledger_id):
        return _loaded(name)
    return next((plugin for plugin in _plugins() if plugin.ledger_id == ledger_id), None)


@cache
def _loaded(name: str) -> type[Store]:
    loaded: type[Store] = resolve_name(name)
    return loaded


@cache
def _built_in_ids() -> dict[str, str]:
    return {name.partition(":")[2]: name for name in BUILT_IN}


@cache
def _plugins() -> list[type[Store]]:
    return plugin_classes(_built_in_ids())
