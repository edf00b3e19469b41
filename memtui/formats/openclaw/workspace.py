"""Finding workspaces, their limits and their memory files."""

from __future__ import annotations

import os
import re
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from memtui.disk.files import peek, walk
from memtui.formats.openclaw.settings import agents_in, table
from memtui.stores.places import Places

INSTRUCTION_FILES = ("AGENTS.md", "SOUL.md", "IDENTITY.md", "BOOTSTRAP.md")
"""They are in every prompt, before MEMORY.md and from the same budget, and the agent can write them."""
DATED = r"(\d{4}-\d\d-\d\d)(?:-.*)?\.(?i:md)"
_NOT_NOTES = ("memory/dreaming/", "memory/.dreams/")


class WorkspaceSetup(NamedTuple):
    file: int = 20_000
    total: int = 60_000
    """The characters that are loaded of one file, and of all."""
    state: Path | None = None
    """The state folder of the OpenClaw that uses the workspace, if that is known."""


def type_of(name: str) -> str | None:
    """Return the type of a file's entries, from its name; None if it is not a memory file."""
    parts = name.split("/")
    if ".." in parts or name.startswith(_NOT_NOTES):
        return None
    if name == "MEMORY.md":
        return "long-term"
    if name in INSTRUCTION_FILES:
        return "instructions"
    if name == "USER.md" or (len(parts) == 3 and parts[::2] == ["users", "USER.md"]):
        return "user"
    if parts[0] == "memory" and name.lower().endswith(".md"):
        return "daily" if re.fullmatch(DATED, parts[-1]) else "note"
    return None


def memory_files(folder: Path) -> list[Path]:
    below = (*walk(folder / "users", "user.md"), *walk(folder / "memory", ".md"))
    skip = len(str(folder / "x")) - 1
    top = (folder / name for name in ("MEMORY.md", "USER.md", *INSTRUCTION_FILES))
    return [*top, *(file for file in below if type_of(str(file)[skip:]))]


def is_state(folder: Path) -> bool:
    return folder.name == ".openclaw" or folder.name.startswith(".openclaw-")


def find(places: Places) -> dict[Path, WorkspaceSetup]:
    places = replace(places, home=places.from_environment("OPENCLAW_HOME") or places.home)
    profile = places.environ.get("OPENCLAW_PROFILE", "").strip()
    usual = places.home / (".openclaw" if profile in ("", "default") else f".openclaw-{profile}")
    if usual.name == ".openclaw" and not places.look(usual) and places.look(places.home / ".clawdbot"):
        usual = places.home / ".clawdbot"
    state = places.from_environment("OPENCLAW_STATE_DIR") or usual
    chosen, settings = map(places.from_environment, ("OPENCLAW_WORKSPACE_DIR", "OPENCLAW_CONFIG_PATH"))
    found = _workspaces(places, state, chosen, settings)
    for other in filter(is_state, places.folders_in(places.home) if places.all_projects else ()):
        found = _workspaces(places, other) | found
    return found


def named(path: Path) -> dict[Path, WorkspaceSetup]:
    """The workspace that is or holds `path`, or those of the state folder `path`."""
    if not os.path.isdir(path) and path.name != "openclaw.json":
        owners = (folder for folder in path.parents if type_of(path.relative_to(folder).as_posix()))
        # Other agents read AGENTS.md too, so by itself it is an instruction file.
        folders = [folder for folder in owners if path != folder / "AGENTS.md" and _is_workspace(folder)][-1:]
    elif _is_workspace(path):
        folders = [path]
    elif path.name == "memory" and _is_workspace(path.parent):
        folders = [path.parent]
    else:
        state = path if os.path.isdir(path) else path.parent
        if is_state(state):
            return _with_own_state(_of_state(state))
        # Settings in any other folder may be a stranger's, so paths outside it are ignored.
        inside = Path(os.path.realpath(state))
        known = _of_state(state).items()
        held = {
            folder: setup for folder, setup in known if inside in folder.parents and _is_workspace(folder)
        }
        return _with_own_state(held)
    folders = [Path(os.path.realpath(folder)) for folder in folders]
    return _with_own_state(
        {folder: _of_state(folder.parent).get(folder, WorkspaceSetup()) for folder in folders}
    )


def _with_own_state(found: dict[Path, WorkspaceSetup]) -> dict[Path, WorkspaceSetup]:
    """Only the person's own OpenClaw has the trust record: a copy may have come without its database."""
    own = find(Places.around(Path(), all_projects=True)) if found else {}
    return {folder: own.get(folder) or setup._replace(state=None) for folder, setup in found.items()}


def _of_state(state: Path) -> dict[Path, WorkspaceSetup]:
    return _workspaces(Places(state.parent, state, state, {}), state)


def _is_workspace(folder: Path) -> bool:
    def has(*names: str) -> bool:
        return any(os.path.lexists(folder / name) for name in names)

    if folder.name.startswith("workspace") and (is_state(folder.parent) or has("../openclaw.json")):
        return True
    if has("SOUL.md", "IDENTITY.md") and has("MEMORY.md", "USER.md", "memory"):
        return True
    with suppress(OSError):
        notes = os.listdir(folder / "memory")
        # A folder that has MEMORY.md among its notes is Claude Code's.
        if "MEMORY.md" not in notes and any(re.fullmatch(DATED, name) for name in notes):
            return has("MEMORY.md", "USER.md") or not has(".git")
    return b"<!-- openclaw-memory-promotion:" in peek(folder / "MEMORY.md", 64_000)


def _workspaces(
    places: Places, state: Path, chosen: Path | None = None, settings: Path | None = None
) -> dict[Path, WorkspaceSetup]:
    files = [settings] if settings else [state / "openclaw.json", state / "clawdbot.json"]
    agents = next((agents_in(file) for file in files if places.look(file)), {})
    defaults = table(agents.get("defaults"))
    usual = _limits(defaults, WorkspaceSetup(state=state))
    configured = _folder(places, state, defaults.get("workspace"))
    folders = [chosen, configured, state / "workspace"]
    folders += [folder for folder in places.folders_in(state) if folder.name.startswith("workspace-")]
    found = dict.fromkeys(filter(None, folders), usual)
    listed = agents["list"] if isinstance(agents.get("list"), list) else []
    older = {str(table(agent).get("id", "")): agent for agent in listed}
    for name, agent in table(agents.get("entries", older)).items():
        own = _folder(places, state, table(agent).get("workspace"))
        if not own and re.fullmatch(r"\w[\w-]*", name):
            own = configured / name if configured else state / f"workspace-{name}"
            if name == "main" and not places.look(own):
                own = chosen or configured or state / "workspace"
        if own:
            found[own] = _limits(table(agent), usual)
    present = (folder for folder in found if places.look(folder) and os.path.isdir(folder))
    return {Path(os.path.realpath(folder)): found[folder] for folder in present}


def _folder(places: Places, state: Path, value: Any) -> Path | None:
    if not isinstance(value, str) or not value.strip() or not value.isprintable():
        return None
    return places.home / value[2:] if value == "~" or value.startswith("~/") else state / value


def _limits(settings: dict[str, Any], usual: WorkspaceSetup) -> WorkspaceSetup:
    given = {"file": settings.get("bootstrapMaxChars"), "total": settings.get("bootstrapTotalMaxChars")}
    file, total = (
        new if type(new) is int and new > 0 else getattr(usual, name) for name, new in given.items()
    )
    return WorkspaceSetup(file, total, usual.state)
