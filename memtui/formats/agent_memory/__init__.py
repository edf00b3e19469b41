"""agent-memory's `store.json`, in formats 1, 2 and 3."""

from memtui.formats.agent_memory.store import AgentMemory, default_path, global_path

__all__ = ["AgentMemory", "default_path", "global_path"]
