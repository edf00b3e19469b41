"""Timmy's memory: Markdown files and one table, inside its source checkout."""

from memtui.stores.timmy.store import Timmy

__all__ = ["Timmy"]
