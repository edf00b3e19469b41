"""Embedders, the vector cache, token counting, and memtui's own ranking."""
