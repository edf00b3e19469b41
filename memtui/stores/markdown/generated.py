"""The block that claude-mem writes into instruction files. It replaces all between its tags, time and again.

The agent reads the block, so it is reviewed and scanned like the rest. But nothing written there would last.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from pathlib import Path

from memtui.errors import Refused
from memtui.model import Add, Advice, Edit, Entry, Pin, Restore, Update

_OPENING, _CLOSING = "<claude-mem-context>", "</claude-mem-context>"
_WHY = "claude-mem generates this block from its database"


def generated_span(text: str) -> range:
    """Return the offsets of the block with its tags. Empty if there is none."""
    opening = re.search(rf"(?<![^\r\n]){_OPENING}", text) if _OPENING in text else None
    end = text.find(_CLOSING, opening.end()) if opening else -1
    return range(opening.start(), end + len(_CLOSING)) if opening and end >= 0 else range(0)


def mark_generated(entries: Sequence[Entry], span: range) -> None:
    for entry in entries if span else ():
        if entry.place.start in span:
            entry.advice += (Advice("overwritten", _WHY),)
            entry.raw["generated"] = True


def is_generated(entry: Entry | None) -> bool:
    return bool(entry and isinstance(entry.raw, dict) and entry.raw.get("generated"))


def check_generated(path: Path | str, before: str, after: str, edits: Sequence[Edit]) -> None:
    """Refuse edits that put words in the block, or leave one tag, which has claude-mem replace other text."""
    if not (old := generated_span(before)):
        return
    new = generated_span(after)
    if not new and (_OPENING in after or _CLOSING in after):
        raise Refused(f"{path}: {_WHY}, and it needs both of its tags. Delete all of it, or the observation")
    writes = [edit for edit in edits if isinstance(edit, Add | Update | Pin)]
    targets = (edit.beside if isinstance(edit, Add) else edit.entry for edit in writes)
    grew = len(new) > len(old) and not any(isinstance(edit, Restore) for edit in edits)
    if grew or any(map(is_generated, targets)):
        raise Refused(f"{path}: {_WHY}, so a change there would be lost. Change the observation instead")
