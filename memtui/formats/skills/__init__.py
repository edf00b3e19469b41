"""Folders of skills. One skill is one entry: its SKILL.md, and every other file in its folder."""

from memtui.formats.skills.store import Skills

__all__ = ["Skills"]
