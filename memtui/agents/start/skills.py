"""Reads the names and descriptions of skills, commands and subagents, which is all that a start holds."""

from __future__ import annotations

import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from memtui.agents.start.start import Start
from memtui.stores.markdown import front_matter


class Skill(NamedTuple):
    path: Path
    keys: dict[str, str]
    body: str

    @property
    def name(self) -> str:
        return self.keys.get("name", "")

    @property
    def description(self) -> str:
        return self.keys.get("description", "")


def read_skills(start: Start, paths: Iterable[Path]) -> list[Skill]:
    texts = ((path, start.text(path)) for path in paths)
    return [
        Skill(path, front_matter.read(text), text[front_matter.length(text) :])
        for path, text in texts
        if text
    ]


def skills_in(start: Start, folder: Path) -> list[Skill]:
    """Return the skills of a folder, by the names of their own folders."""
    names: list[str] = []
    with suppress(OSError):
        names = sorted(os.listdir(folder))
    return read_skills(start, (folder / name / "SKILL.md" for name in names))


def described_in(start: Start, folders: Iterable[Path]) -> list[Skill]:
    """Return the skills that have both a name and a description."""
    found = (skill for folder in dict.fromkeys(folders) for skill in skills_in(start, folder))
    return [skill for skill in found if skill.name and skill.description]


def give_as_xml(start: Start, skill: Skill) -> None:
    fields = {"name": skill.name, "description": skill.description, "location": skill.path}
    lines = "".join(f"    <{tag}>{value}</{tag}>\n" for tag, value in fields.items())
    start.give(skill.path, "description", f"  <skill>\n{lines}  </skill>\n")
