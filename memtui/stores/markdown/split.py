"""Splits a text into blocks, loading the Markdown parser only when there is a text."""

from __future__ import annotations

from pathlib import Path

from memtui.stores.markdown.blocks import MarkdownBlock


def split(path: Path | str, text: str) -> list[MarkdownBlock]:
    """Return the top-level blocks, with only blank lines between them. Raises `Unreadable` past a limit."""
    if not text:
        return []
    from memtui.stores.markdown.scanner import scan

    return scan(path, text)
