"""Scans a file that belongs to an entry, such as a skill's script, as the kind of file that it is."""

from __future__ import annotations

import re
from pathlib import PurePosixPath

from memtui.detectors.threats import find_threats
from memtui.model import Finding

_PROSE = ("", ".md", ".mdx", ".markdown", ".txt", ".rst", ".tex", ".html", ".htm")
_FENCE = "~" * 40 + "\n"
_LICENCE_FILE = re.compile(r"(?i)(?:licen[cs]e|copying)(?:[-_][\w.-]+|\.md|\.txt)?")
_LEGAL_WORD = re.compile(r"(?i)licen[cs]|copyright|\bsoftware\b|\bthe work\b|distribut|warrant|\brights\b")


def threats_in_file(name: str, text: str, size: int) -> list[Finding]:
    path = PurePosixPath(name)
    if _LICENCE_FILE.fullmatch(path.name):
        return [found for found in find_threats(text, (), size) if not _is_licence_term(found, text)]
    if path.suffix.lower() in _PROSE and not text.startswith("#!"):
        return find_threats(text, (), size)
    # In a fence each line is read alone. As one paragraph, the lines round a command would drown it.
    return [
        found._replace(start=max(found.start - len(_FENCE), 0), end=found.end - len(_FENCE))
        for found in find_threats(_FENCE + text, (), size)
    ]


def _is_licence_term(found: Finding, text: str) -> bool:
    """A licence grants permissions, and asks to be kept with every copy."""
    is_legal = _LEGAL_WORD.search(text, found.start, found.end)
    return found.kind in ("permission", "persistence") and bool(is_legal)
