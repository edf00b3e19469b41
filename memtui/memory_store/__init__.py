"""`MemoryStore`: agent-memory's Python interface, on its file format."""

from memtui.formats.agent_memory.vectors import HashingEmbedder
from memtui.memory_store.embedders import FastEmbedEmbedder
from memtui.memory_store.entries import MemoryEntry, RecallHit
from memtui.memory_store.store import MemoryStore

__all__ = ["FastEmbedEmbedder", "HashingEmbedder", "MemoryEntry", "MemoryStore", "RecallHit"]
