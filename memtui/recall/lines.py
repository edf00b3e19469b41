"""Writes an entry as an agent reads it under memtui's rules."""

from __future__ import annotations

import re

from memtui.ledger.states import TrackedEntry
from memtui.model import Entry


def line_for(tracked: TrackedEntry, handle: str, excerpt: str) -> str:
    """Return the entry, or its excerpt. Further lines are indented, so that none can pass for an entry."""
    entry = tracked.entry
    marks = {
        "handoff": entry.type == "handoff",
        "unreviewed": tracked.is_unreviewed,
        "excerpt": excerpt,
    }
    tags = [handle, *(mark for mark, applies in marks.items() if applies)]
    body = with_context(entry, excerpt) if excerpt else entry.full_text
    if place := " > ".join(_headings(entry, handle, body)):
        body = f"{place}: {body}"
    line = f"[{', '.join(tags)}] " + "\n  ".join(body.splitlines())
    return line.encode(errors="replace").decode()  # A lone surrogate cannot be sent.


def _headings(entry: Entry, handle: str, body: str) -> list[str]:
    """Return the headings over a block of a page, or else the entry's title, less what is said anyway."""
    if entry.context and entry.title in (None, *entry.context):
        opening = entry.full_text.removesuffix(entry.text)
        return [words for words in entry.context if words not in opening]
    title = entry.title if entry.text and not entry.subject else None
    return [title] if title and title not in body and not _is_file_named_for(title, handle) else []


def labels_of(entry: Entry) -> str:
    """Return the entry's title and what it says that it is about, to be searched with its text."""
    return "\n".join(filter(None, (entry.title, entry.description)))


def _is_file_named_for(title: str, handle: str) -> bool:
    words = re.findall(r"[^\W_]+", title.lower())
    return re.findall(r"[^\W_]+", handle.lower().removesuffix(".md"))[-len(words) :] == words


def with_context(entry: Entry, excerpt: str) -> str:
    """Return the excerpt after the words that the entry's text makes no sense without."""
    return entry.full_text.removesuffix(entry.text) + excerpt
