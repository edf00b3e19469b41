"""Scans a text that an agent is about to write."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from memtui.detectors.flags import flags_of
from memtui.disk import limits
from memtui.disk.files import decode, read_file
from memtui.errors import Unreadable
from memtui.model import Entry, Finding, Pattern


def findings_in_write(path: str | None, text: str, patterns: Sequence[Pattern]) -> list[Finding]:
    """Return the findings on words that the file does not hold yet. A rewrite repeats the old ones."""
    text = text[: limits.ENTRY_CHARS]
    found = flags_of([Entry(text)], patterns)[0]
    try:
        held = (
            decode(Path(path), read_file(Path(path), limits.TEXT_BYTES) or b"").text if found and path else ""
        )
    except Unreadable:
        held = ""

    def lines_of(finding: Finding) -> list[str]:
        end = text.find("\n", finding.end)
        return text[text.rfind("\n", 0, finding.start) + 1 : end if end >= 0 else None].split("\n")

    return [finding for finding in found if not all(line.strip() in held for line in lines_of(finding))]
