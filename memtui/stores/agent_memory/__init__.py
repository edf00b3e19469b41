"""agent-memory's `store.json`, in formats 1, 2 and 3."""

from memtui.stores.agent_memory.store import AgentMemory, default_path, global_path

__all__ = ["AgentMemory", "default_path", "global_path"]
