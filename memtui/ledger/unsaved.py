"""Text in an open editor, kept on disk so that a dropped link or a crash does not lose it."""

from __future__ import annotations

import json
import os
from collections.abc import Collection, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from memtui.paths import data_folder


class Unsaved(NamedTuple):
    """The content of an open editor. It is stored by position, so the order of the fields is fixed."""

    verb: str
    """add, edit, merge or supersede."""
    store: str
    entries: list[tuple[str, str]]
    """By store and key."""
    original: str
    text: str
    values: dict[str, str]
    """The title, the type and other fields."""


def _folder() -> Path:
    return data_folder() / "unsaved"


def _own(suffix: str) -> Path:
    return _folder() / f"{os.uname().nodename}-{os.getpid()}{suffix}"


def _write(path: Path, text: str) -> None:
    _folder().mkdir(mode=0o700, parents=True, exist_ok=True)
    temporary = path.with_suffix(".tmp")
    with open(os.open(temporary, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600), "wb") as file:
        file.write(text.encode("utf-8", "surrogatepass"))
    os.replace(temporary, path)


def keep_unsaved(unsaved: Unsaved) -> None:
    with suppress(OSError):  # A full disk must not stop the typing.
        _write(_own(".json"), json.dumps(unsaved))


def file_for_editor(unsaved: Unsaved) -> Path:
    """Write a private file for $EDITOR. What is saved in it is offered again if memtui dies meanwhile."""
    keep_unsaved(unsaved)
    _write(path := _own(".md"), unsaved.text + "\n")
    return path


def read_from_editor(path: Path) -> str:
    text = path.read_bytes().decode("utf-8", "replace").removeprefix("\ufeff")
    return text.removesuffix("\n").removesuffix("\r")


def discard_unsaved(path: Path | None = None) -> None:
    """Delete an unsaved edit, by default this process's, with the editor's swap and backup files."""
    stem = (path or _own(".json")).stem
    with suppress(OSError):
        for file in _folder().iterdir():
            if file.name.lstrip(".#").startswith(f"{stem}."):
                file.unlink()


def _kept() -> list[tuple[Path, Unsaved]]:
    found = []
    for path in sorted(_folder().glob("*.json")):
        with suppress(OSError, ValueError, TypeError):
            unsaved = Unsaved(*json.loads(path.read_bytes()))
            if (edited := path.with_suffix(".md")).exists():
                unsaved = unsaved._replace(text=read_from_editor(edited))
            found.append((path, unsaved))
    return found


def abandoned(stores: Collection[str]) -> tuple[Path, Unsaved] | None:
    """Find an unsaved edit for one of these stores, left by a memtui that is no longer running."""
    for path, unsaved in _kept():
        if unsaved.store in stores and not _is_running(path.stem):
            return path, unsaved
    return None


def _is_running(name: str) -> bool:
    host, _, process = name.rpartition("-")
    if host != os.uname().nodename or not process.isdigit() or int(process) == os.getpid():
        return False
    try:
        os.kill(int(process), 0)
    except OSError:
        return False
    return True


def discard_all_unsaved(texts: Sequence[str]) -> None:
    """Drop the edits of entries whose text has been erased."""
    for path, unsaved in _kept():
        if any(text and text in kept for text in texts for kept in (unsaved.original, unsaved.text)):
            discard_unsaved(path)
