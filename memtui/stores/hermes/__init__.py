"""Hermes Agent's `MEMORY.md` and `USER.md`."""

from memtui.stores.hermes.store import Hermes

__all__ = ["Hermes"]
