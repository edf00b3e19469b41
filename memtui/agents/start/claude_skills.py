"""The lists of subagents, skills and commands that Claude Code is given at its start."""

from __future__ import annotations

import os
import re
from pathlib import Path

from memtui.agents.search import files_below
from memtui.agents.start.claude_settings import ClaudeSettings
from memtui.agents.start.skills import Skill, read_skills, skills_in
from memtui.agents.start.start import Start, is_on

_SKILL_CHARACTERS, _ALL_SKILLS_CHARACTERS = 1500, 6000


def give_descriptions(start: Start, settings: ClaudeSettings) -> None:
    count = len(start.parts)
    users, *projects = _folders(start, settings, "agents")
    subagents = {
        each.name: each
        for folder in (users, *reversed(projects))
        for each in read_skills(start, files_below(folder, ".md"))
        if each.name and each.description
    }
    for name in sorted(subagents, key=str.lower):
        start.give(subagents[name].path, "description", f"- {name}: {subagents[name].description}\n")
    skills: dict[str, Skill] = {}
    for folder in _folders(start, settings, "skills"):
        for skill in skills_in(start, folder):
            skills.setdefault(skill.path.parent.name, skill)
    commands: dict[str, Skill] = {}
    for folder in _folders(start, settings, "commands"):
        for command in read_skills(start, files_below(folder, ".md")):
            commands.setdefault(":".join(command.path.relative_to(folder).with_suffix("").parts), command)
    for name in sorted(commands, key=str.lower):
        skills.setdefault(name, commands[name])
    for name, skill in skills.items():
        if not is_on(skill.keys.get("disable-model-invocation")) and not skill.keys.get("paths"):
            start.give(skill.path, "description", f"- {name}: {_summary(start, skill)}\n")
    if sum(len(part.text) for part in start.parts[count:]) > _ALL_SKILLS_CHARACTERS:
        start.doubt("Claude Code may shorten so long a list of skills, depending on the model")


def _summary(start: Start, skill: Skill) -> str:
    first_line = re.sub(r"^#+\s+", "", skill.body.strip().partition("\n")[0])[:100]
    words = " - ".join(filter(None, (skill.description or first_line, skill.keys.get("when_to_use"))))
    if len(words) > _SKILL_CHARACTERS:
        start.doubt("where Claude Code cuts a long description of a skill is known only roughly")
    return words[:_SKILL_CHARACTERS]


def _folders(start: Start, settings: ClaudeSettings, kind: str) -> list[Path]:
    """Return the user's, then the project's, nearest first. A worktree with none has the checkout's."""
    places = start.places
    chain = start.chain(
        lambda folder: folder in (places.home, folder.parent) or os.path.exists(folder / ".git")
    )
    roots = [folder for folder in reversed(chain) if folder != places.home]
    if settings.checkout != places.project and not os.path.isdir(places.project / ".claude" / kind):
        roots.append(settings.checkout)
    return [settings.folder / kind, *(root / ".claude" / kind for root in roots)]
