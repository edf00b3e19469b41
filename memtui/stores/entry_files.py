"""Which file holds an entry, and that file's text as lines."""

from __future__ import annotations

import re
from collections.abc import Sequence
from pathlib import Path

from memtui.disk.files import decode
from memtui.errors import Unreadable
from memtui.model import Entry
from memtui.stores.base import Store

_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")


def is_markdown(path: str) -> bool:
    return path.lower().endswith((".md", ".mdc", ".markdown", ".cursorrules", ".windsurfrules"))


def path_of(store: Store, entry: Entry) -> str:
    """Return the file that holds the entry's text, or held it."""
    root = str(store.path)
    if is_markdown(root):  # It may have notes in a folder beside it.
        return str(store.path.parent / entry.where) if is_note(f"/{entry.where}", entry) else root
    if entry.file.startswith(f"{root}/"):
        return entry.file
    # An entry from the ledger may name no file, or one in a folder that has since moved.
    name = re.sub(r":\d+$", "", entry.where)
    return f"{root}/{name}" if is_markdown(name) else root


def is_note(path: str, entry: Entry) -> bool:
    """Whether the entry is the whole of its file."""
    return is_markdown(path) and path.endswith((f"/{entry.id}", f"/{entry.id}.md"))


def lines_with_ends(text: str) -> list[str]:
    return _LINE.findall(text)


def lines_of(path: str, data: bytes | None) -> list[str]:
    """Return a file's lines without their ends. Bytes that are not text show as replacement marks."""
    try:
        text = decode(Path(path), data or b"").text
    except Unreadable:
        text = (data or b"").decode("utf-8", "replace")
    lines = text.replace("\r\n", "\n").replace("\r", "\n").split("\n")
    return lines if lines[-1] else lines[:-1]


def front_matter_lines(lines: Sequence[str]) -> int:
    closing = (at + 1 for at, line in enumerate(lines) if at and line.rstrip() == "---")
    return next(closing, 0) if lines and lines[0].rstrip() == "---" else 0
