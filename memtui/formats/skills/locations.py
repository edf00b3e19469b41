"""Where agents keep skills, and which files of such a folder are read."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from memtui.disk import limits
from memtui.errors import Unreadable
from memtui.stores.agent_folders import claude_folder, codex_folder, gemini_folder
from memtui.stores.places import Places

MAIN_FILE = "SKILL.md"
MOST_FILES = 500
"""Of one skill."""
_DEEPEST = 12
_GENERATED = {".git", ".venv", "venv", "node_modules", "__pycache__", ".pytest_cache", ".DS_Store"}
_MEMTUIS_OWN = re.compile(r"\..*\.(?:damaged-\d+|memtui-\d+\.tmp)")


class SkillPlace(NamedTuple):
    folder: str
    """Under the project or the home folder."""
    readers: tuple[str, ...] = ()
    own_folder: Callable[[Places], Path | None] = lambda places: None
    """For the user's, where the agent's own folder is if it can be moved."""


_HERMES = SkillPlace(".hermes/skills", ("hermes",), lambda places: places.from_environment("HERMES_HOME"))
CODEX_MEMORIES = SkillPlace(".codex/memories/skills", ("codex",), codex_folder)
PLACES = (
    SkillPlace(".claude/skills", ("claude-code", "opencode"), claude_folder),
    SkillPlace(".agents/skills", ("codex", "gemini", "opencode", "openclaw")),
    SkillPlace(".codex/skills", ("codex",), codex_folder),
    SkillPlace(".gemini/skills", ("gemini",), gemini_folder),
    SkillPlace(".openclaw/workspace/skills", ("openclaw",)),
    _HERMES,
    CODEX_MEMORIES,
)


def users_folders(places: Places) -> dict[Path, SkillPlace]:
    found = {}
    for place in PLACES:
        moved = place.own_folder(places)
        found[moved / place.folder.partition("/")[2] if moved else places.home / place.folder] = place
    hermes = next(folder for folder, place in found.items() if place is _HERMES)
    return found | {each / "skills": _HERMES for each in places.folders_in(hermes.with_name("profiles"))}


def place_of(folder: Path) -> SkillPlace | None:
    if folder.name != "skills":
        return None
    by_name = next((place for place in PLACES if folder.match(place.folder)), None)
    return by_name or users_folders(Places.around(Path.home())).get(folder)


def is_linked_skill(path: str) -> bool:
    """Whether it is a link to a skill in one of the known places, where it is reviewed."""
    return os.path.islink(path) and place_of(Path(os.path.realpath(path)).parent) is not None


def readers_of(folder: Path) -> list[str]:
    """Return the agents that list skills of this folder: its own, and those whose folders link into it."""
    own, real = place_of(folder), os.path.realpath(folder)
    found = list(own.readers) if own else []
    for place in PLACES:
        other = folder.parent.parent / place.folder
        with suppress(Unreadable):
            paths = (str(other), *(each.path for each in _children(str(other)) if each.is_symlink()))
            if any(f"{os.path.realpath(path)}/".startswith(f"{real}/") for path in paths):
                found += place.readers
    return list(dict.fromkeys(found))


def is_main_file(name: str) -> bool:
    return name.lower() == MAIN_FILE.lower()


class SkillFiles(NamedTuple):
    files: list[Path]
    links: list[str]
    """Linked folders, which are not entered."""
    clones: list[str]
    crowded: list[str]
    """The skills with more than `MOST_FILES` files."""


def list_folder(root: Path) -> SkillFiles:
    """Hidden folders between the skills, such as an archive, are left out. A skill's own are listed."""
    listing = SkillFiles([], [], [], [])
    waiting = [(str(root), 0)]
    while waiting:
        folder, depth = waiting.pop()
        children = _children(folder)
        main = next((each for each in children if depth and is_main_file(each.name)), None)
        if depth and any(each.name == ".git" for each in children):
            listing.clones.append(folder)
        elif main:
            target = os.path.realpath(main.path) if main.is_symlink() else None
            others = (path for path in _files_in(children, listing, depth) if path not in (main.path, target))
            own = [main.path, *islice(others, MOST_FILES)]
            listing.files.extend(map(_path, own[:MOST_FILES]))
            listing.crowded.extend(own[:1] if own[MOST_FILES:] else ())
        else:
            for each in (each for each in children if each.name[0] != "." and each.name not in _GENERATED):
                if not each.is_dir():
                    listing.files.append(_path(each.path))
                elif each.is_symlink():
                    listing.links.append(each.path)
                elif depth < _DEEPEST:
                    waiting.append((each.path, depth + 1))
        if len(listing.files) + len(waiting) > limits.FILES:
            raise Unreadable(root, f"holds more than the limit of {limits.FILES:,} files")
    return listing


# The folder is polled, and making its paths costs more than listing it.
_path = lru_cache(maxsize=limits.FILES)(Path)


def _files_in(children: list[os.DirEntry[str]], listing: SkillFiles, depth: int) -> Iterator[str]:
    for each in children:
        if each.name in _GENERATED or (each.name[0] == "." and _MEMTUIS_OWN.fullmatch(each.name)):
            continue
        if not each.is_dir():
            yield each.path
        elif each.is_symlink() or depth >= _DEEPEST:
            listing.links.append(each.path)
        else:
            yield from _files_in(_children(each.path), listing, depth + 1)


def _children(folder: str) -> list[os.DirEntry[str]]:
    try:
        with os.scandir(folder) as children:
            return sorted(children, key=lambda each: each.name)
    except (FileNotFoundError, NotADirectoryError):
        return []
    except OSError as error:
        raise Unreadable(folder, f"is a folder that cannot be listed: {error.strerror}") from error
