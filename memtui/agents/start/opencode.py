"""OpenCode's start: one global file, the project's files of one name, those in settings, then skills."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

from memtui.agents.listing import names_in
from memtui.agents.settings import strings
from memtui.agents.start.skills import collated, give_as_xml, read_skills, skill_files
from memtui.agents.start.start import Start, is_on, table, whole
from memtui.stores.agent_folders import opencode_folder, usual_opencode_folder

_CONFIGS = ("opencode.json", "opencode.jsonc")
_MOST_MATCHES, _SKILL_DEPTH = 500, 20


def load(start: Start) -> None:
    places, own = start.places, opencode_folder(start.places)
    with_claude = not _is_off(start, "CLAUDE_CODE", "CLAUDE_CODE_PROMPT")
    chain = start.chain(lambda folder: folder == folder.parent or os.path.exists(folder / ".git"))[::-1]
    projects = [] if _is_off(start, "PROJECT_CONFIG") else chain
    names = ("AGENTS.md", "CLAUDE.md", "CONTEXT.md") if with_claude else ("AGENTS.md", "CONTEXT.md")
    usual = usual_opencode_folder(places)
    later = [*(folder / ".opencode" for folder in (*projects, places.home)), *[own] * (own != usual)]
    paths = [
        *_first_present(start, [[own / "AGENTS.md"], [places.home / ".claude/CLAUDE.md"] * with_claude]),
        *_first_present(start, [[folder / name for folder in projects] for name in names]),
        *_listed(start, [usual, *reversed(projects), *later], projects or [own]),
    ]
    for path in dict.fromkeys(paths):
        if text := start.text(path):
            start.give(path, "instructions", f"Instructions from: {path}\n{text}\n", whole(text))
    if not start.files_only:
        _give_skills(start, chain, [usual, *later])
        for kind in ("plugin", "agent"):
            if any(names_in(folder / name) for folder in (usual, *later) for name in (kind, f"{kind}s")):
                start.doubt(f"what OpenCode's {kind}s add is not shown")
        for name in filter(places.environ.get, ("OPENCODE_CONFIG", "OPENCODE_CONFIG_CONTENT")):
            start.doubt(f"the settings in {name} are not applied")


def _is_off(start: Start, *switches: str) -> bool:
    return any(is_on(start.places.environ.get(f"OPENCODE_DISABLE_{name}")) for name in switches)


def _give_skills(start: Start, chain: Sequence[Path], config_folders: Sequence[Path]) -> None:
    names = [".claude"] * (not _is_off(start, "CLAUDE_CODE", "CLAUDE_CODE_SKILLS")) + [".agents"]
    others = [] if _is_off(start, "EXTERNAL_SKILLS") else [start.places.home, *chain]
    roots = [
        *((folder / name / "skills", True) for folder in others for name in names),
        *((folder / name, False) for folder in config_folders for name in ("skill", "skills")),
    ]
    paths = (path for root, hidden in roots for path in skill_files(start, root, _SKILL_DEPTH, hidden))
    skills = [skill for skill in read_skills(start, dict.fromkeys(paths)) if skill.name and skill.description]
    by_name = {skill.name: skill for skill in skills}
    for name in sorted(by_name, key=collated):
        give_as_xml(start, by_name[name].path, name, by_name[name].description)
    if len(by_name) < len(skills):
        start.doubt("two skills share a name, and OpenCode may take either")


def _first_present(start: Start, groups: Sequence[Sequence[Path]]) -> list[Path]:
    """Return the files of the first group that has any. They hide those of the later groups."""
    found: list[Path] = []
    for group in groups:
        if not found:
            found = [path for path in group if os.path.exists(path)]
            continue
        for path in group:
            start.leave_out(path, f"OpenCode loads {found[0].name} instead")
    return found


def _config(start: Start, path: Path) -> dict[str, Any]:
    config = start.settings(path, comments=True)
    for name in filter(config.get, ("plugin", "skills", "mcp", "agent")):
        start.doubt(f"OpenCode's setting `{name}` can add text that is not shown")
    if "skill" in table(config, "permission") or "skill" in table(config, "tools"):
        start.doubt("OpenCode's permissions for skills are not applied")
    return config


def _listed(start: Start, config_folders: Sequence[Path], chain: Sequence[Path]) -> Iterator[Path]:
    """Yield the files that the setting `instructions` names."""
    users, *others = config_folders
    own = [_config(start, users / name) for name in ("config.json", *_CONFIGS)]
    # Among the user's own files the last list replaces the others. The projects' lists add to it.
    configs = [config for config in own if "instructions" in config][-1:]
    configs += (
        _config(start, folder / name) for folder in others if os.path.isdir(folder) for name in _CONFIGS
    )
    items = (item for config in configs for item in strings(config.get("instructions")))
    for item in dict.fromkeys(items):
        if item.startswith(("http://", "https://")):
            start.doubt("OpenCode also fetches instructions from the web, which memtui does not")
        elif "{env:" in item or "{file:" in item:
            start.doubt("a placeholder in OpenCode's `instructions` is not filled in")
        elif item.startswith(("/", "~/")):
            path = start.places.home / item.removeprefix("~/")
            yield from _matches(start, path.parent, path.name)
        else:
            yield from (path for folder in chain for path in _matches(start, folder, item))


def _matches(start: Start, folder: Path, pattern: str) -> list[Path]:
    if not set(pattern) & set("*?[{"):
        return [Path(os.path.normpath(folder / pattern))]
    if "**" in pattern and start.places.home.is_relative_to(folder):
        start.doubt(f"memtui does not search all of {folder} for {pattern}")
        return []
    from wcmatch import glob

    flags = glob.GLOBSTAR | glob.DOTGLOB | glob.BRACE | glob.NODIR
    try:
        names = list(islice(glob.iglob(pattern, flags=flags, root_dir=folder), _MOST_MATCHES))
    except Exception:  # wcmatch's error for too many braces has no public class.
        start.doubt(f"memtui cannot apply the pattern {pattern}")
        return []
    if len({os.path.dirname(name) for name in names}) > 1 or len(names) == _MOST_MATCHES:
        start.doubt(f"OpenCode may order the files that match {pattern} differently")
    # OpenCode gives a folder's matches in the reverse of the order in which the file system lists them.
    return [Path(os.path.normpath(folder / name)) for name in reversed(names)]
