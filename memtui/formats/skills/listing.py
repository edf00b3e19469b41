"""The list of names and descriptions that an agent is given at its start."""

from __future__ import annotations

import posixpath
import sys
from pathlib import Path

from memtui.formats.skills.locations import CODEX_MEMORIES
from memtui.model import Entry
from memtui.stores.base import Image, Snapshot
from memtui.stores.markdown import front_matter
from memtui.stores.served import Hit, LeftOut, Served, Tools

_HERMES_CHARACTERS = 60
_SYSTEM = "macos" if sys.platform == "darwin" else sys.platform


def serve(snapshot: Snapshot[list[Entry]], root: Path, folder: str, tools: Tools) -> Served:
    """`folder` is the name of the place, such as `.claude/skills`."""
    reviewed, installed = snapshot.entries, snapshot.parsed
    is_hermes = folder.startswith(".hermes")
    skills = sorted((*reviewed, *installed), key=lambda skill: (_category(skill) * is_hermes, skill.title))
    unlisted = {skill: why for skill in skills if (why := _why_unlisted(skill, folder))}
    lines = {skill: _line(skill, is_hermes) for skill in skills if skill not in unlisted}
    text = _by_category(lines, snapshot.image, root) if is_hermes and lines else "\n".join(lines.values())
    return Served(
        [Hit(skill, lines[skill], tools.count(lines[skill])) for skill in reviewed if skill in lines],
        [LeftOut(skill, unlisted[skill]) for skill in reviewed if skill in unlisted],
        text,
        tools.count(text),
        inexact="an agent's settings can hide a skill, and a long list is shortened",
        remark="names and descriptions only; the agent reads a skill when it uses it",
    )


def _why_unlisted(skill: Entry, folder: str) -> str | None:
    if folder.startswith(".claude"):
        if skill.place.get("disable-model-invocation", "").lower() == "true":
            return "only when you call it"
        if skill.place.get("paths"):
            return "only for files that match its paths"
        return "Claude Code does not look in subfolders" if "/" in skill.id else None
    if folder.startswith(".hermes"):
        systems = front_matter.items(skill.place.get("platforms", "").lower())
        return f"only on {', '.join(systems)[:60]}" if systems and _SYSTEM not in systems else None
    if folder == CODEX_MEMORIES.folder:
        return "read only when the agent looks for it"
    return None if skill.description else "it has no description"


def _line(skill: Entry, is_hermes: bool) -> str:
    words = skill.description.strip("'\"") if is_hermes else skill.description
    if is_hermes and len(words) > _HERMES_CHARACTERS:
        words = f"{words[: _HERMES_CHARACTERS - 3]}..."
    return f"- {skill.title}: {words}" if words else f"- {skill.title}"


def _category(skill: Entry) -> str:
    return posixpath.dirname(skill.id) or skill.id


def _by_category(lines: dict[Entry, str], image: Image, root: Path) -> str:
    categories: dict[str, str] = {}
    for skill, line in lines.items():
        name = _category(skill)
        if name not in categories:
            about = image.get(f"{root}/{name}/DESCRIPTION.md", b"").decode("utf-8-sig", "replace")
            categories[name] = f"  {name}: {front_matter.read(about).get('description', '')}".rstrip()
        categories[name] += f"\n    {line}"
    return "\n".join(("<available_skills>", *categories.values(), "</available_skills>"))
