"""OpenChamber's `memory.json`: one for the user, and one for each project."""

from memtui.formats.openchamber.store import OpenChamber

__all__ = ["OpenChamber"]
