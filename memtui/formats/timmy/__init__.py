"""Timmy's memory: Markdown files and one table, inside its source checkout."""

from memtui.formats.timmy.store import Timmy

__all__ = ["Timmy"]
