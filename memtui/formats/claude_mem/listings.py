"""The lines that list rows by id and title, in the blocks that claude-mem generates."""

from __future__ import annotations

import re

from memtui.disk.database import text_of
from memtui.formats.claude_mem.rows import row_of
from memtui.model import Entry


def relisted(block: str, before: Entry, after: Entry | None) -> str:
    """Return the block without the line of a deleted row, or with the new title of an edited one."""
    if not (old := _title(before)):
        return block
    line = rf"(?m)^((?:\| #|\*\*)?{re.escape(before.id)}[ *].*?){re.escape(old)}(.*\n)"
    if not after:
        return re.sub(line, "", block)
    # A title is one line, and may not end the block.
    new = " ".join(_title(after).replace("<", "&lt;").split())
    return block if _title(after) == old else re.sub(line, lambda found: found[1] + new + found[2], block)


def _title(entry: Entry) -> str:
    row = row_of(entry)
    return text_of(row.get("title") or row.get("request"))
