"""The list of skills that Codex is given at its start."""

from __future__ import annotations

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from memtui.agents.start.skills import Skill, read_skills, skill_files, yaml_table
from memtui.agents.start.start import BOM, Start, table

_DEPTH, _NAME_CHARACTERS, _DESCRIPTION_CHARACTERS = 6, 64, 1024
_LIST_BYTES = 19_000
"""Codex's list has 2% of the model's window. Its smallest leaves this much beside the built-in skills."""


def give_skills(start: Start, own: Path, chain: Sequence[Path], config: dict[str, Any]) -> None:
    """List the project's skills and then the user's, each under the number of its root."""
    options, count = table(config, "skills"), len(start.parts)
    if options.get("include_instructions") is False:
        return
    users, built_in = (own / "skills", start.places.home / ".agents/skills"), own / "skills/.system"
    roots = [
        *(folder / ".codex/skills" for folder in reversed(chain) if folder / ".codex" != own),
        *users,
        *[built_in] * (table(options, "bundled").get("enabled") is not False),
        *(folder / ".agents/skills" for folder in chain),
    ]
    lines, seen, number = [], set[str](), 0
    is_described = table(config, "features").get("omit_skill_descriptions") is False
    for root in dict.fromkeys(roots):
        skills = [] if root == built_in else _listed_in(start, root, options, seen)
        for skill in skills:
            words = " ".join(skill.description.split())
            if len(words) > _DESCRIPTION_CHARACTERS:
                words = words[: _DESCRIPTION_CHARACTERS - 3] + "..."
            place = f"(file: r{number}/{skill.path.relative_to(root)})"
            line = f"- {_name(skill)}: {f'{words} ' * is_described}{place}\n"
            lines.append((root in users, _name(skill), skill.path, line))
        number += bool(skills) or root == built_in
    for _, _, path, line in sorted(lines):
        start.give(path, "description", line)
    size = sum(len(part.text.encode(errors="replace")) for part in start.parts[count:])
    if size > _LIST_BYTES or (size and ("max_context_tokens" in options or "model_context_window" in config)):
        start.doubt("Codex may shorten this list of skills, depending on the model's window")


def _name(skill: Skill) -> str:
    return " ".join(skill.name.split()) or skill.path.parent.name


def _listed_in(start: Start, root: Path, options: dict[str, Any], seen: set[str]) -> list[Skill]:
    listed = []
    for skill in read_skills(start, skill_files(start, root, _DEPTH)):
        real = os.path.realpath(skill.path)
        if why := _why_not_listed(start, skill, options):
            start.leave_out(skill.path, why)
        elif real not in seen:
            seen.add(real)
            listed.append(skill)
    return listed


def _why_not_listed(start: Start, skill: Skill, options: dict[str, Any]) -> str | None:
    if os.path.islink(skill.path):
        return "Codex does not follow a SKILL.md that is a link"
    has_mark = (start.data(skill.path) or b"").startswith(BOM.encode())
    if has_mark or not skill.description.strip() or len(_name(skill)) > _NAME_CHARACTERS:
        return "Codex finds no valid name and description in it"
    policy = table(yaml_table(start.text(skill.path.parent / "agents/openai.yaml") or ""), "policy")
    if policy.get("allow_implicit_invocation") == "false":
        return "used only when you name it"
    switches, is_off = options.get("config"), False
    for switch in map(table, switches if isinstance(switches, list) else ()):
        paths = (str(skill.path), os.path.realpath(skill.path))
        if switch.get("name") == _name(skill) or switch.get("path") in paths:
            is_off = switch.get("enabled") is False
    return "Codex's settings switch it off" if is_off else None
