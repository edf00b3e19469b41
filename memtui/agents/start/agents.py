"""The agents whose start memtui can work out, and which of them are on this machine."""

from __future__ import annotations

import os
import re
import shutil
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import NamedTuple

from memtui.agents.start import claude_code, codex, gemini, opencode
from memtui.agents.start.start import Start, system_root
from memtui.stores.agent_folders import claude_folder, codex_folder, gemini_folder, opencode_folder
from memtui.stores.places import Places


class KnownAgent(NamedTuple):
    name: str
    program: str
    version: str
    """The release whose requests the preview was compared with."""
    load: Callable[[Start], None]
    own_folder: Callable[[Places], Path]


AGENTS = {
    "claude-code": KnownAgent("Claude Code", "claude", "2.1.358", claude_code.load, claude_folder),
    "codex": KnownAgent("Codex", "codex", "0.177.3", codex.load, codex_folder),
    "gemini": KnownAgent("Gemini CLI", "gemini", "0.72.0", gemini.load, gemini_folder),
    "opencode": KnownAgent("OpenCode", "opencode", "1.19.5", opencode.load, opencode_folder),
}
_SYSTEM_SETTINGS = {"codex": "etc/codex", "gemini": "etc/gemini-cli", "opencode": "etc/opencode"}


def in_use(places: Places) -> list[str]:
    """Return the agents that have their own folder under the home, which each makes when it first runs."""
    return [name for name, agent in AGENTS.items() if os.path.isdir(agent.own_folder(places))]


def likely_agents(places: Places) -> list[str]:
    """Return those that matter: OpenCode falls back on the others' files, so only if it is in use."""
    return [name for name in AGENTS if name != "opencode" or name in in_use(places)]


def start_of(name: str, places: Places, known: Mapping[str, bytes], is_asked: bool = True) -> Start:
    """Return all that the agent is given. `known` has bytes to use in place of the disk's."""
    agent = AGENTS[name]
    start = Start(places, known, own_folder=None if is_asked else agent.own_folder(places))
    agent.load(start)
    root, shared = system_root(places), _SYSTEM_SETTINGS.get(name)
    if root and shared and os.path.exists(root / shared):
        start.doubt(f"the settings in {root / shared} are not applied")
    installed = _installed_version(agent, start)
    if installed and installed != agent.version:
        start.doubt(f"{agent.name} {installed} is installed, and these are the rules of {agent.version}")
    return start


def files_of(name: str, places: Places) -> Start:
    """Like `start_of` but quicker, for when only the instruction files matter."""
    start = Start(places, files_only=True, own_folder=AGENTS[name].own_folder(places))
    AGENTS[name].load(start)
    return start


def _installed_version(agent: KnownAgent, start: Start) -> str | None:
    """Tell the version from where the program lies. It is never run."""
    found = shutil.which(agent.program, path=start.places.environ.get("PATH", ""))
    if not (found and Path(found).is_relative_to(system_root(start.places) or start.places.home)):
        return None
    program = Path(os.path.realpath(found))
    packages = (Start(start.places).settings(folder / "package.json") for folder in program.parents[:2])
    names = (program.name, *(str(package.get("version")) for package in packages), program.parent.name)
    return next((name for name in names if re.fullmatch(r"\d+\.\d+\.\d+", name)), None)
