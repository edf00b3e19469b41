"""Lists a project's files, and says which paths git ignores. It follows no link."""

from __future__ import annotations

import os
import stat
from contextlib import suppress
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from pathlib import Path

# What builds, installs and runs leave behind: a fresh checkout has none of it.
GENERATED = frozenset({
    "dist", "build", "out", "target", "coverage", "htmlcov", "generated", "gen", "obj", "tmp", "temp", "logs",
    "node_modules", "vendor", "site-packages", "venv", ".venv", "__pycache__", ".tox", ".terraform", ".git",
    ".next", ".nuxt", ".svelte-kit", ".output", ".cache", "_build", "_site", ".mypy_cache", ".gradle",
})  # fmt: skip
_MOST_FILES = 100_000
_MOST_RULE_BYTES = 65_536


@dataclass
class Listing:
    """Keys are in lower case. A folder is written `/a/b`, and the top one is empty."""

    paths: dict[str, list[str]] = field(default_factory=dict)
    """For each name, the paths that end in it, from the top of the project."""
    endings: dict[str, set[str]] = field(default_factory=dict)
    """For each file ending, the folders that hold such a file."""
    closed: set[str] = field(default_factory=set)
    """The names of links, nested checkouts and unreadable folders, whose contents are unknown."""


def list_files(project: Path) -> Listing | None:
    """Return None if the project cannot be read or has too many files."""
    listing = Listing()
    waiting, count = [""], 0
    while waiting:
        folder = waiting.pop()
        try:
            with os.scandir(os.path.join(project, folder)) as found:
                children = list(found)
        except OSError:
            children = None
        if children is None or (folder and any(child.name == ".git" for child in children)):
            if not folder:
                return None
            listing.closed.add(os.path.basename(folder).lower())
            continue
        if (count := count + len(children)) > _MOST_FILES:
            return None
        for child in children:
            name, path = child.name.lower(), f"{folder}/{child.name}" if folder else child.name
            listing.paths.setdefault(name, []).append(path)
            if child.is_symlink():
                listing.closed.add(name)
            elif not child.is_dir(follow_symlinks=False):
                listing.endings.setdefault(ending_of(name), set()).add(f"/{folder.lower()}".rstrip("/"))
            elif name not in GENERATED:
                waiting.append(path)
    return listing


def ending_of(name: str) -> str:
    return name.rpartition(".")[2]


class IgnoreRules:
    """Errs towards "ignored": a `!` rule is passed over, and a rule matches at any depth below its file."""

    def __init__(self, project: Path) -> None:
        self._project = project
        modules = [line.partition("=")[2] for line in self._lines(".gitmodules") if line.startswith("path")]
        self._rules = {"": _rules(self._lines(".gitignore") + self._lines(".git/info/exclude") + modules)}

    def cover(self, path: str) -> bool:
        """Whether git ignores the path or it is in a submodule, so that another checkout may have it."""
        parts = path.split("/")
        for depth in range(len(parts)):
            folder, rest = "/".join(parts[:depth]), parts[depth:]
            if folder not in self._rules:
                self._rules[folder] = _rules(self._lines(f"{folder}/.gitignore"))
            pieces = [*rest, *("/".join(rest[:length]) for length in range(2, len(rest) + 1))]
            if any(fnmatchcase(piece, rule) for rule in self._rules[folder] for piece in pieces):
                return True
        return False

    def _lines(self, name: str) -> list[str]:
        path = self._project / name
        with suppress(OSError):
            if stat.S_ISREG(path.lstat().st_mode):
                with path.open(encoding="utf-8-sig", errors="replace") as file:
                    return [line.strip() for line in file.read(_MOST_RULE_BYTES).splitlines()]
        return []


def _rules(lines: list[str]) -> list[str]:
    rules = (line.strip().removeprefix("**/").strip("/") for line in lines if not line.startswith(("#", "!")))
    return [form for rule in rules if rule for form in dict.fromkeys((rule, rule.replace("/**/", "/")))]
