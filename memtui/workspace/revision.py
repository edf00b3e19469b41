"""A repository's stores as they were at one commit."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from memtui.disk import limits
from memtui.disk.files import is_within
from memtui.errors import MemtuiError
from memtui.ledger.git import run_git
from memtui.ledger.refile import Refiling
from memtui.stores.base import Snapshot, Store
from memtui.stores.draft import parse

_LINK = b"120000"
_GIT_SECONDS = 120


class _Blob(NamedTuple):
    path: str
    mode: bytes
    name: bytes
    size: int


class Revision:
    """Some files of one commit, written out in a temporary folder so that the formats can read them."""

    def __init__(self, project: Path, copy: Path) -> None:
        self.project, self.copy = project, copy

    def snapshot_of(self, store: Store) -> Snapshot:
        """Return what a store of the project held at the commit. Raises `Unreadable`."""
        there = Refiling(str(self.project), str(self.copy))
        back = Refiling(str(self.copy), str(self.project))
        twin = replace(store, path=Path(there(str(store.path))), project=self.copy, boundary=self.copy)
        image = twin.read() if twin.may_follow(twin.path) else {}
        return parse(replace(store), {back(part): data for part, data in image.items()})


@contextmanager
def revision_of(
    project: Path, commit: str, wanted: Callable[[str], bool], *within: str
) -> Iterator[Revision]:
    """Write out the commit's files whose paths, counted from the project's folder, are `wanted`."""
    blobs = [blob for blob in _listed(project, commit, within) if wanted(blob.path)]
    if sum(blob.size for blob in blobs) > limits.STORE_BYTES:
        raise MemtuiError(f"{project}: its memory files at {commit[:12]} are over the size limit")
    names = [blob.name for blob in blobs]
    output = run_git(str(project), "cat-file", "--batch", lines=names, seconds=_GIT_SECONDS) if blobs else b""
    contents, at = {}, 0
    for blob in blobs:
        header = b"%s blob %d\n" % (blob.name, blob.size)
        if not output.startswith(header, at):
            raise MemtuiError(f"{project}: git cannot give {blob.path} at {commit[:12]}; fetch it in full")
        contents[blob] = output[at + len(header) : at + len(header) + blob.size]
        at += len(header) + blob.size + 1
    with TemporaryDirectory(prefix="memtui-") as folder:
        copy = Path(os.path.realpath(folder), project.name or "project")
        (copy / ".git").mkdir(parents=True)
        for blob in sorted(blobs, key=lambda blob: blob.mode == _LINK):
            _write(copy, blob, contents[blob])
        yield Revision(project, copy)


def _listed(project: Path, commit: str, within: tuple[str, ...]) -> Iterator[_Blob]:
    listing = run_git(str(project), "ls-tree", "-r", "-l", "-z", commit, "--", *within, seconds=_GIT_SECONDS)
    for row in filter(None, listing.split(b"\0")):
        about, _, path = row.partition(b"\t")
        mode, kind, name, size = about.split()
        if kind == b"blob":  # A partial clone has no size for a blob that it lacks.
            yield _Blob(os.fsdecode(path), mode, name, int(size) if size.isdigit() else -1)


def _write(copy: Path, blob: _Blob, data: bytes) -> None:
    """Write one file, unless its name or a link would lead it out of the copy."""
    target = copy / blob.path
    if is_within(target, copy) and not os.path.lexists(target):
        with suppress(NotADirectoryError, FileExistsError, ValueError):
            target.parent.mkdir(parents=True, exist_ok=True)
            if blob.mode == _LINK:
                os.symlink(os.fsdecode(data), target)
            else:
                target.write_bytes(data)
