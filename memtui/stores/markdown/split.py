"""Splits a text into blocks, loading the Markdown parser only when there is a text."""

from __future__ import annotations

from functools import lru_cache
from pathlib import Path

from memtui.stores.markdown.blocks import MarkdownBlock

_LONG = 5_000


def split(path: Path | str, text: str) -> list[MarkdownBlock]:
    """Return the top-level blocks, with only blank lines between them. Raises `Unreadable` past a limit."""
    if not text:
        return []
    return list(_scan_long(str(path), text)) if len(text) > _LONG else _scan(str(path), text)


def _scan(path: str, text: str) -> list[MarkdownBlock]:
    from memtui.stores.markdown.scanner import scan

    return scan(path, text)


_scan_long = lru_cache(maxsize=2)(_scan)
"""An edited text is split twice: to check it, and as the next reading of its store."""
