"""Checks whether a project still has a file. A doubtful case counts as present."""

from __future__ import annotations

import os
import re
import stat
from collections.abc import Callable
from contextlib import suppress
from fnmatch import fnmatchcase
from functools import cached_property
from pathlib import Path

# What builds, installs and runs leave behind: a fresh checkout has none of it.
_MADE = frozenset(
    {
        "dist",
        "build",
        "out",
        "target",
        "coverage",
        "htmlcov",
        "generated",
        "gen",
        "obj",
        "tmp",
        "temp",
        "logs",
    }
    | {
        "node_modules",
        "vendor",
        "site-packages",
        "venv",
        ".venv",
        "__pycache__",
        ".tox",
        ".terraform",
        ".git",
    }
    | {".next", ".nuxt", ".svelte-kit", ".output", ".cache", "_build", "_site", ".mypy_cache", ".gradle"}
)
_NOT_PLAIN = re.compile(
    r"^[/~@]|[*?\[\]{}<>$%:\\\0]|(?:^|/)\.\.(?:/|$)|\.(?:min|local|generated|pb)\.|_pb2\."
)
_MOST_FILES = 100_000
_MOST_RULE_BYTES = 65_536


def missing_from(project: Path) -> Callable[[str], bool]:
    """Return a test for "this file is missing". It never looks outside `project`."""
    return _ProjectFiles(project).lacks


class _ProjectFiles:
    def __init__(self, project: Path) -> None:
        self._project = project

    def lacks(self, name: str) -> bool:
        parts = [part for part in name.split("/") if part not in ("", ".")]
        if not parts or _NOT_PLAIN.search(name) or not _MADE.isdisjoint(parts[:-1]):
            return False
        if "." not in parts[-1] and not parts[-1].endswith("file"):
            return False  # "and/or", or a package.
        if self._may_have(parts) or self._may_have(["node_modules", parts[0]]):
            return False
        return not self._is_left_out(parts) and not self._has_deeper([part.lower() for part in parts])

    def _may_have(self, parts: list[str]) -> bool:
        path = str(self._project)
        for part in parts:
            path = os.path.join(path, part)
            try:
                if stat.S_ISLNK(os.lstat(path).st_mode):
                    return True  # Links are never followed.
            except (FileNotFoundError, NotADirectoryError):
                return False
            except (OSError, ValueError):
                return True
        return True

    def _is_left_out(self, parts: list[str]) -> bool:
        """Whether git ignores the path or it is in a submodule, so that another checkout may have it."""
        leads = ["/".join(parts[:length]) for length in range(2, len(parts) + 1)]
        return any(fnmatchcase(piece, rule) for rule in self._rules for piece in (*parts, *leads))

    @cached_property
    def _rules(self) -> list[str]:
        ignored = [line for line in self._lines(".gitignore") if not line.startswith(("#", "!"))]
        modules = [line.partition("=")[2] for line in self._lines(".gitmodules") if line.startswith("path")]
        return [rule.strip().removeprefix("**/").strip("/") for rule in ignored + modules if rule]

    def _lines(self, name: str) -> list[str]:
        path = self._project / name
        with suppress(OSError):
            if stat.S_ISREG(path.lstat().st_mode):
                with path.open(encoding="utf-8-sig", errors="replace") as file:
                    return [line.strip() for line in file.read(_MOST_RULE_BYTES).splitlines()]
        return []

    def _has_deeper(self, parts: list[str]) -> bool:
        if self._listing is None:
            return True
        paths, closed = self._listing
        if not closed.isdisjoint(parts[:-1]):
            return True
        if parts[0] == self._project.name.lower():
            parts = parts[1:] or parts
        folder = "/".join(["", *parts[:-1]])
        # TypeScript imports `x.ts` as `x.js`, and a template stands for the file that is copied from it.
        names = [
            parts[-1],
            re.sub(r"\.js$", ".ts", parts[-1]),
            *(parts[-1] + end for end in (".example", ".sample")),
        ]
        return any(holder.endswith(folder) for name in names for holder in paths.get(name, ()))

    @cached_property
    def _listing(self) -> tuple[dict[str, list[str]], set[str]] | None:
        """The folders that hold each name, and the names of those not looked into. None if too many."""
        paths: dict[str, list[str]] = {}
        closed = set()
        waiting, count = [(str(self._project), "")], 0
        while waiting:
            folder, relative = waiting.pop()
            try:
                with os.scandir(folder) as entries:
                    for entry in entries:
                        if (count := count + 1) > _MOST_FILES:
                            return None
                        name = entry.name.lower()
                        paths.setdefault(name, []).append(relative)
                        if entry.is_symlink():
                            closed.add(name)
                        elif name not in _MADE and entry.is_dir(follow_symlinks=False):
                            waiting.append((entry.path, f"{relative}/{name}"))
            except OSError:
                if not relative:
                    return None
                closed.add(relative.rpartition("/")[2])
        return paths, closed
