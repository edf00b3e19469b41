"""Bounded reads, atomic writes, locks and SQLite rows. It knows nothing of memories."""
