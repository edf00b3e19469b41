"""Tells from installers' records which skills were installed, and have not been changed since."""

from __future__ import annotations

import hashlib
import json
import os
import re
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from memtui.disk import limits
from memtui.disk.files import peek

Files = Mapping[str, bytes]
"""A skill's files, by their names inside its folder."""

_CLOCK_TICK = 2.0
_COLLATION = "_-,;:!?.'\"()[]{}@*/\\&#%`^+<=>|~$"


def _digest(algorithm: str, files: Files, names: Iterable[str], joint: bytes = b"") -> str:
    digest = hashlib.new(algorithm, usedforsecurity=False)
    for name in names:
        digest.update(os.fsencode(name) + joint)
        digest.update(files[name])
    return digest.hexdigest()


def _in_path_order(files: Files) -> list[str]:
    return sorted(files, key=lambda name: name.split("/"))


def _in_dictionary_order(files: Files) -> list[str]:
    """As JavaScript's `localeCompare` has ASCII names: punctuation first, and letter case last."""

    def rank(name: str) -> tuple[list[int], str]:
        return [
            _COLLATION.find(c) if c < "0" or c in _COLLATION else ord(c) for c in name.lower()
        ], name.swapcase()

    return sorted(files, key=rank)


# Each record, from the skills folder, with the checksum that its installer writes there.
_CHECKSUMS: dict[str, Callable[[Files], str]] = {
    ".bundled_manifest": lambda files: _digest("md5", files, _in_path_order(files)),
    ".hub/lock.json": lambda files: _digest("sha256", files, _in_path_order(files), b"\0")[:16],
    "../../skills-lock.json": lambda files: _digest("sha256", files, _in_dictionary_order(files)),
}
_DATED = "../../.agents/.skill-lock.json"
_ORIGIN = ".clawhub/origin.json"


def record_files(root: Path) -> list[Path]:
    return [Path(os.path.normpath(root / name)) for name in (*_CHECKSUMS, _DATED)]


class Receipts:
    def __init__(self, root: Path, is_users: bool, may_read: Callable[[Path], bool]) -> None:
        """Only in the user's own folders do files' times mean anything: a checkout sets them all."""
        self._root, self._is_users = root, is_users
        *summed, dated = (
            peek(path, limits.TEXT_BYTES) if may_read(path) else b"" for path in record_files(root)
        )
        self._recorded = [
            (checksum, set(re.findall(r"[0-9a-f]{16,64}", record.decode("latin-1"))))
            for checksum, record in zip(_CHECKSUMS.values(), summed, strict=True)
            if record
        ]
        self._dated, self._all = dated, b"\n" + b"\n".join((*summed, dated))

    def mention(self, name: str, files: Files) -> bool:
        """Whether a skill of this name was installed, whatever it holds now."""
        word = re.escape(os.fsencode(name))
        return _ORIGIN in files or bool(re.search(rb'\n%s:|"%s": ?\{' % (word, word), self._all))

    def cover(self, name: str, files: Files) -> bool:
        """Whether the skill in the folder `name` is as an installer left it."""
        if any(checksum(files) in recorded for checksum, recorded in self._recorded):
            return True
        with suppress(OSError, ValueError, LookupError, TypeError, RecursionError):
            if self._is_users and (self._dated or _ORIGIN in files):
                written = {file: os.stat(self._root / name / file).st_mtime for file in files}
                installed = written.get(_ORIGIN) or self._installed_at(name)
                return max(written.values()) <= installed + _CLOCK_TICK
        return False

    def _installed_at(self, name: str) -> float:
        return datetime.fromisoformat(json.loads(self._dated)["skills"][name]["updatedAt"]).timestamp()
