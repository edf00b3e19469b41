"""Parses the three pages (hot file, handoff, profile), and marks the parts that Timmy overwrites."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from memtui.formats.timmy.checkout import HANDOFF, HOT, HOT_TITLE, PAGES
from memtui.model import Advice, Entry
from memtui.stores.markdown import MarkdownBlock, MarkdownFile

LOCALE_FALLBACK = "cp1252"
REWRITTEN = {
    "## User Profile": "Timmy replaces this section whenever it hears a name",
    "## Current Session": "Timmy replaces this section at the end of a session",
}

_TITLES = (HOT_TITLE, "Last Session Handoff", "User Profile")
_HEADINGS = {
    *_TITLES,
    *("Current Status", "Standing Rules", "Agent Roster", "Key Decisions", "Pending Actions"),
    *("Current Session", "Basic Information", "Interests & Expertise", "Preferences", "Important Facts"),
    *("Summary", "Open Items", "Next Steps", "Context for Next Session"),
}
_SECTION = re.compile(r"[\r\n]## ")
_KEY = re.compile(r"\*\*[^*\r\n]{1,80}:\*\*")
# Filler is not reviewed, so it must be unable to carry a message: fixed words, dates, one-word keys.
_FILLER = re.compile(
    r"""(?:[-*][ ](?:\[[ ]\][ ])?)? (?:\*\*[a-z]{1,12}:\*\*[ ])?
        \((?:none|none[ ]yet|not[ ]set|unknown|to[ ]be[ ]learned|to[ ]be[ ]extracted|calculated[ ]on[ ]read)\)
    | \*(?:Prune[ ]date|Last[ ]updated):[ ][0-9-]{10}\*
    | \*\*Session[ ]End:\*\*[ ][0-9T:.+Z-]{10,35}
    | \*This[ ]handoff[ ]will[ ]be[ ]auto-loaded[ ]at[ ]next[ ]session[ ]start\*
    | >[ ](?:Working[ ]RAM[ ]—[ ]always[ ]loaded,[ ]~300[ ]lines[ ]max,[ ]pruned[ ]monthly
        | Last[ ]updated:[ ][0-9-]{10} | Learned[ ]information[ ]about[ ]the[ ]user\.)""",
    re.VERBOSE | re.IGNORECASE,
)


def is_filler(source: str) -> bool:
    """Whether it is only placeholders, dates and the template's own remarks."""
    return len(source) < 200 and all(_FILLER.fullmatch(line.strip()) for line in source.splitlines() or [""])


def read_page(root: Path, name: str, data: bytes | None) -> MarkdownFile:
    document = MarkdownFile(root / name, data, name, _adjust, _describe, LOCALE_FALLBACK)
    for entry, why in _overwritten(document):
        entry.advice += (Advice("overwritten", why),)
    return document


def _adjust(text: str, blocks: list[MarkdownBlock]) -> Iterator[MarkdownBlock]:
    for whole in blocks:
        for block in _by_key(text, whole) if whole.kind == "paragraph" else (whole,):
            yield block.ignored() if is_filler(text[block.body : block.tail]) else block


def _by_key(text: str, paragraph: MarkdownBlock) -> list[MarkdownBlock]:
    """Each `**Key:** value` line starts an entry."""
    blocks: list[MarkdownBlock] = []
    for line in paragraph.lines(text):
        if blocks and not _KEY.match(text, line.start):
            blocks[-1] = blocks[-1]._replace(end=line.end, tail=line.tail)
        else:
            blocks.append(line)
    return blocks


def _describe(document: MarkdownFile, block: MarkdownBlock, entry: Entry) -> Entry | None:
    fields = tuple(field for field in entry.fields if field[0] != "above" or field[1] not in _TITLES)
    if block.kind == "heading" and block.heading in _HEADINGS and not fields:
        return None
    return replace(entry, type=PAGES[document.name], fields=fields)


def _overwritten(document: MarkdownFile) -> Iterator[tuple[Entry, str]]:
    if document.name == HOT:
        for heading, why in REWRITTEN.items():
            start, end = section_span(document.text, heading)
            yield from ((e, why) for e in document.entries if e.place.tail > start and e.place.start < end)
    elif document.name == HANDOFF:
        yield from ((e, "Timmy replaces the handoff at the end of a session") for e in document.entries)
    else:
        why = "Timmy replaces this line whenever it hears a name"
        yield from ((entry, why) for entry in document.entries if "**Name:**" in entry.text)


def section_span(text: str, heading: str) -> tuple[int, int]:
    """Return a section's start and end as Timmy finds them: from the first mention of its heading."""
    start = text.find(heading)
    if start < 0:
        return 0, 0
    following = _SECTION.search(text, start)
    return start, following.start() if following else len(text)
