"""Reads from a project's git history which files and branches it once had."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable
from functools import cached_property
from typing import Protocol

_COMMITS = 2000
_RENAMES_FOLLOWED = 5
_BRANCH_IN_SUBJECT = re.compile(
    r"^(?:Merge branch '([^']+)'|Merge pull request #\d+ from [^/\s]+/(\S+)|checkout: moving from (\S+) to )",
    re.MULTILINE,
)


class Git(Protocol):
    """Runs a git command in the project and returns its output, which is empty on any failure."""

    def __call__(self, *words: str, lines: Iterable[bytes] = ()) -> bytes: ...


class GitHistory:
    """Each question is put to git once, and only when it is first asked."""

    def __init__(self, git: Git) -> None:
        self._git = git
        self._renames: dict[bytes, dict[str, str]] = {}

    def once_had(self, path: str) -> bool:
        return path in self._removals

    def later_names(self, path: str) -> list[str]:
        """Return the paths to which a file was renamed, the latest first."""
        names = [path]
        while len(names) <= _RENAMES_FOLLOWED and (commit := self._removals.get(names[0])):
            if (name := self._renamed_by(commit).get(names[0])) is None:
                break
            names.insert(0, name)
        return names[:-1]

    @cached_property
    def gone_branches(self) -> frozenset[str]:
        """Branches that a merge or the reflog names, and that no local or remote ref has now."""
        refs = os.fsdecode(self._git("for-each-ref", "--format=%(refname)")).split()
        if not refs:
            return frozenset()
        subjects = self._git("rev-list", "--merges", f"-{_COMMITS}", "--format=%s", "HEAD", "--")
        subjects += self._git(
            "reflog", "show", "--no-show-signature", f"-{_COMMITS}", "--format=%gs", "HEAD", "--"
        )
        named = {"".join(groups) for groups in _BRANCH_IN_SUBJECT.findall(os.fsdecode(subjects))}
        standing = {ref.split("/", depth)[-1] for ref in refs for depth in (2, 3)}
        return frozenset(name for name in named - standing if not re.fullmatch(r"[0-9a-f]{40,}", name))

    @cached_property
    def _removals(self) -> dict[str, bytes]:
        """For each path, the latest commit that deleted or renamed it."""
        commits = self._git("rev-list", "--no-merges", f"-{_COMMITS}", "HEAD", "--").split()
        listed = self._diff("--no-renames", "--diff-filter=D", commits=commits)
        known, commit = set(commits), b""
        removals: dict[str, bytes] = {}
        for word in listed:
            if word in known:
                commit = word
            elif word != b"D":
                removals.setdefault(os.fsdecode(word), commit)
        return removals

    def _renamed_by(self, commit: bytes) -> dict[str, str]:
        if commit not in self._renames:
            words = self._diff("--find-renames", "--diff-filter=R", "--no-commit-id", commits=[commit])
            paths = list(map(os.fsdecode, words))
            self._renames[commit] = dict(zip(paths[1::3], paths[2::3], strict=False))
        return self._renames[commit]

    def _diff(self, *options: str, commits: list[bytes]) -> list[bytes]:
        command = ("diff-tree", "--stdin", "-r", "-z", "--relative", "--name-status", *options)
        return self._git(*command, lines=commits).split(b"\0")[:-1] if commits else []
