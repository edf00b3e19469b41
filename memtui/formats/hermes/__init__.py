"""Hermes Agent's `MEMORY.md` and `USER.md`."""

from memtui.formats.hermes.store import Hermes

__all__ = ["Hermes"]
