"""Codex's memories: a summary that a model consolidates, and the notes that it works from."""
