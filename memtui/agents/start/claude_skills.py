"""The lists of subagents, skills and commands that Claude Code is given at its start."""

from __future__ import annotations

import os
import re
from collections.abc import Container, Iterator
from pathlib import Path

from memtui.agents.listing import files_below, names_in
from memtui.agents.settings import strings
from memtui.agents.start.claude_settings import ClaudeSettings
from memtui.agents.start.skills import Skill, collated, read_skills
from memtui.agents.start.start import Start, is_on
from memtui.stores.markdown import front_matter

_SKILL_CHARACTERS, _FIRST_LINE_CHARACTERS = 1536, 100
_LIST_CHARACTERS, _ANY_MODELS_CHARACTERS = 23_000, 1200
"""How long a list was seen to be sent whole with the default model, and with each other that was tried."""
_BLANKED = re.compile(r"[\x00-\x1f\x7f-\x9f\u200b\u2028\u2029]+")
_LIST_SETTINGS = ("skillListingBudgetFraction", "skillListingMaxDescChars")


def give_descriptions(start: Start, settings: ClaudeSettings) -> None:
    _give_subagents(start, settings)
    skills: dict[str, Skill] = {}
    for folder in _folders(start, settings, "skills"):
        paths = (folder / name / "SKILL.md" for name in sorted(names_in(folder), key=collated))
        for skill in read_skills(start, paths):
            skills.setdefault(skill.path.parent.name, skill)
    labels = {name: _label(name, skill, skills) for name, skill in skills.items()}
    commands: dict[str, Skill] = {}
    for folder in _folders(start, settings, "commands"):
        for name, command in _commands_in(start, folder):
            commands.setdefault(name, command)
    for name in sorted(commands, key=collated):
        skills.setdefault(name, commands[name])
    count, seen = len(start.parts), set[str]()
    for name, skill in skills.items():
        real = os.path.realpath(skill.path)
        if is_on(skill.value("disable-model-invocation")):
            start.leave_out(skill.path, "used only when you name it")
        elif skill.keys.get("paths"):
            start.leave_out(skill.path, "only for files that match its `paths`", later=True)
        elif real not in seen:
            summary = _summary(skill, "Skill" if name in labels else "Custom command")
            start.give(skill.path, "description", f"- {labels.get(name, name)}: {summary}\n")
        seen.add(real)
    size = sum(len(part.text) for part in start.parts[count:])
    is_set = any(map(settings.value, _LIST_SETTINGS)) or settings.variable("SLASH_COMMAND_TOOL_CHAR_BUDGET")
    has_model = settings.value("model") or settings.variable("ANTHROPIC_MODEL")
    if size > (0 if is_set else _ANY_MODELS_CHARACTERS if has_model else _LIST_CHARACTERS):
        start.doubt("Claude Code may shorten this list of skills, depending on the model and its settings")


def _give_subagents(start: Start, settings: ClaudeSettings) -> None:
    users, *projects = _folders(start, settings, "agents")
    subagents = {
        each.name: each
        for folder in (users, *reversed(projects))
        for each in read_skills(start, files_below(folder, ".md"))
        if each.name and each.description
    }
    for name in sorted(subagents, key=collated):
        each = subagents[name]
        allowed, denied = (_tools(each.keys.get(key)) for key in ("tools", "disallowedTools"))
        tools = ", ".join(tool for tool in allowed if tool not in denied)
        tools = tools or ("All tools" + f" except {', '.join(denied)}" * bool(denied))
        start.give(each.path, "description", f"- {name}: {each.description} (Tools: {tools})\n")


def _tools(value: object) -> list[str]:
    return [tool for item in strings(value) for tool in front_matter.items(item) if tool != "*"]


def _commands_in(start: Start, folder: Path) -> Iterator[tuple[str, Skill]]:
    """A folder that has a SKILL.md is one command, whatever else it holds."""
    for command in read_skills(start, files_below(folder, ".md")):
        path = command.path
        if path.name == "SKILL.md" or not os.path.isfile(path.with_name("SKILL.md")):
            named = path.parent if path.name == "SKILL.md" else path.with_suffix("")
            yield ":".join(named.relative_to(folder).parts), command


def _label(folder: str, skill: Skill, skills: Container[str]) -> str:
    """A skill goes by its folder's name, and also by its own if that is one word and is free."""
    is_alias = re.fullmatch(r"[\w.-]+", skill.name) and skill.name not in skills
    return f"{folder} ({skill.name})" if is_alias else folder


def _summary(skill: Skill, otherwise: str) -> str:
    first_line = re.sub(r"^#+\s+", "", skill.body.strip().partition("\n")[0].strip())
    if len(first_line) > _FIRST_LINE_CHARACTERS:
        first_line = first_line[: _FIRST_LINE_CHARACTERS - 3] + "..."
    pieces = (skill.description.strip() or first_line or otherwise, skill.value("when_to_use"))
    words = _BLANKED.sub(" ", " - ".join(filter(None, pieces))).replace("<", "&lt;").replace(">", "&gt;")
    return words if len(words) <= _SKILL_CHARACTERS else words[: _SKILL_CHARACTERS - 1] + "…"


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
