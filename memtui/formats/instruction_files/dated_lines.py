"""Lines that open with a date and time, as Roo logs them with no blank line between. Each is an entry."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from memtui.model import Entry
from memtui.stores.markdown import MarkdownBlock, MarkdownFile, entry_text
from memtui.stores.markdown.lines import lines_of
from memtui.stores.markdown.outline import COLONS

_DATED = re.compile(
    r"(?<![^\r\n])\[?\d{4}-\d\d-\d\d[ \xa0T]\d\d:\d\d(?::\d\d)?\]?[ \xa0]+[-\u2013\u2014][ \xa0]"
)
_TIME = re.compile(r":\d\d\]?[ \xa0]")
"""Far quicker to search for, as it opens with a fixed character."""
_RAW_OF_PART = ("kind", "marker", "source")


def has_dated_lines(text: str) -> bool:
    return bool(_TIME.search(text) and _DATED.search(text))


def split_dated(text: str, blocks: list[MarkdownBlock]) -> list[MarkdownBlock]:
    return [part for block in blocks for part in _parts(text, block)] if has_dated_lines(text) else blocks


def _parts(text: str, block: MarkdownBlock) -> Iterator[MarkdownBlock]:
    starts = [found.start() for found in _DATED.finditer(text, block.body + 1, block.tail)]
    is_led_in = (
        starts
        and not _DATED.match(text, block.body)
        and text[block.body : starts[0]].rstrip().endswith(COLONS)
    )
    if not starts or is_led_in or block.kind not in ("paragraph", "item"):
        yield block
        return
    kind, line = block.kind, block.line
    for start, end in pairwise([block.start, *starts, block.end]):
        tail = start + len(text[start:end].rstrip("\r\n"))
        yield MarkdownBlock(kind, start, end, line, start, tail, block.heading)
        kind, line = "paragraph", line + len(lines_of(text[start:end]))


def recut(old: Entry) -> Sequence[Entry] | None:
    """Earlier releases took a run of such lines for one entry."""
    raw = old.raw if isinstance(old.raw, dict) else {}
    if raw.get("kind") not in ("paragraph", "item") or not _DATED.search(old.text, 1):
        return None
    source = raw.get("source") or entry_text.written(old.text, raw["marker"], "\n")
    if "source" not in raw and not old.line:  # 0.1.0 kept no source for lines that had no indent.
        source = raw["marker"] + old.text
    parts = MarkdownFile(raw["file"], source.encode(), adjust=split_dated).entries
    return [_in_place_of(old, part, len(parts)) for part in parts] if len(parts) > 1 else None


def _in_place_of(old: Entry, part: Entry, count: int) -> Entry:
    raw = {name: value for name, value in old.raw.items() if name not in (*_RAW_OF_PART, "around")}
    raw |= {name: part.raw[name] for name in _RAW_OF_PART if name in part.raw}
    before, after = old.raw["gaps"]
    is_first, is_last = part.raw["at"] == 0, part.raw["at"] == count - 1
    raw["gaps"] = [before if is_first else "", after if is_last else ""]
    raw["previous"] = (old if is_first else part).raw["previous"]
    raw["next"] = (old if is_last else part).raw["next"]
    line = old.line and old.line + part.line - 1
    return replace(old, text=part.text, governs=part.governs, scaffold=part.scaffold, line=line, raw=raw)
