"""What git knows of a file: whether it tracks it, and what its other versions say."""

from __future__ import annotations

import hashlib
import os
from collections.abc import Callable, Iterable
from functools import cache

from memtui.ledger.states import GitState
from memtui.model import Entry

_COMMITS = 100
_VERSION_BYTES = 1 << 20
# Git's other variables can name another repository, index or history. It sets some for its own hooks.
_HARMLESS_VARIABLES = ("GIT_CONFIG_", "GIT_EXEC_PATH", "GIT_DISCOVERY_ACROSS_FILESYSTEM")


def git_state(
    path: str, data: bytes, entries_of: Callable[[bytes], Iterable[Entry]] = lambda _: ()
) -> GitState:
    """Ask git about the file, whose content is `data`. `entries_of` parses one version of it.

    Only commits count. An agent can stage a file as easily as write it.
    """
    folder, name = os.path.split(os.path.realpath(path))
    while not os.path.isdir(folder):  # A checkout takes empty folders away.
        folder, name = os.path.dirname(folder), os.path.join(os.path.basename(folder), name)
    head = b"".join(run_git(folder, "ls-tree", "HEAD", "--", name).split()[2:3])
    tracked = bool(head or run_git(folder, "ls-files", "--", name))

    def entries_in(blobs: Iterable[bytes]) -> list[Entry]:
        return [entry for version in _contents(folder, blobs) for entry in entries_of(version)]

    @cache
    def in_head() -> list[Entry]:
        return entries_in([head] if head else [])

    @cache
    def texts_in(*revisions: str) -> set[str]:
        if data and not head:
            return set()
        commits = run_git(
            folder, "rev-list", "--full-history", f"-{_COMMITS}", *revisions, "--", name
        ).split()
        return {
            entry.text for entry in entries_in(b"%s:./%s" % (each, os.fsencode(name)) for each in commits)
        }

    clean = is_blob(data, head)
    return GitState(
        tracked,
        clean,
        in_head,
        lambda: texts_in("HEAD"),
        lambda: texts_in("--branches", "--remotes", "--tags"),
    )


def _contents(folder: str, names: Iterable[bytes]) -> list[bytes]:
    """Read each distinct blob among these git objects, skipping large ones."""
    listed = run_git(folder, "cat-file", "--batch-check", lines=names) if (names := list(names)) else b""
    rows = (line.split() for line in listed.splitlines())
    sizes = {row[0]: int(row[2]) for row in rows if row[1:2] == [b"blob"] and row[-1].isdigit()}
    sizes = {blob: size for blob, size in sizes.items() if size <= _VERSION_BYTES}
    output = run_git(folder, "cat-file", "--batch", lines=sizes) if sizes else b""
    versions, at = [], 0
    for size in sizes.values():
        start = output.find(b"\n", at) + 1
        versions.append(output[start : start + size])
        at = start + size + 1
    return versions


def run_git(folder: str, *words: str, lines: Iterable[bytes] = (), seconds: float = 5) -> bytes:
    """Run a git plumbing command, with fsmonitor and fetching off. The output is empty on any failure."""
    import subprocess

    environment = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith("GIT_") or name.startswith(_HARMLESS_VARIABLES)
    }
    try:
        result = subprocess.run(
            ["git", "-c", "core.fsmonitor=false", "--literal-pathspecs", *words],
            cwd=folder,
            env={**environment, "GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": ""},
            input=b"".join(line + b"\n" for line in lines),
            capture_output=True,
            timeout=seconds,
        )
    except (OSError, subprocess.TimeoutExpired):
        return b""
    return b"" if result.returncode else result.stdout


def is_blob(data: bytes, name: bytes) -> bool:
    """Whether `data` is the git blob of this name, as it is or with LF line ends."""
    algorithm = "sha1" if len(name) == 40 else "sha256"
    forms = (b"blob %d\0%s" % (len(form), form) for form in (data, data.replace(b"\r\n", b"\n")))
    return any(hashlib.new(algorithm, form).hexdigest().encode() == name for form in forms)
