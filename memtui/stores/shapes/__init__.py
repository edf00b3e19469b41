"""Base classes for whole kinds of store, so that a format says only what is particular to it."""
