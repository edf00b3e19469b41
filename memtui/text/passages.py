"""Cuts a Markdown text into passages: sentences, each with the heading and lead-in that govern it."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

PassageKind = Literal["prose", "item", "heading", "row", "code"]

_FENCE = re.compile(r"[ \t>]*(`{3,}+(?!.*`)|~{3,})")
_HEADING = re.compile(r" {0,3}(#{1,6})[ \t]+")
_ITEM = re.compile(r"[ \t>]*(?:[-*+]|\d{1,9}[.)])[ \t]+")
_SENTENCE_END = re.compile(
    r"`[^`\n]{1,300}`|\b(?:e\.g|i\.e|vs|cf|pp?|approx|incl|etc(?=\.\s+[a-z]))\.|\.\.+(?=\s+[a-z])"  # No ends.
    r"|(?P<end>[.!?][*_)\"”]*(?=\s+[^\sa-z])|\.(?=\s+[a-z])|[。！？])"
)
_LABEL = re.compile(r"\*\*[^*\n]{1,30}(?::\*\*|\*\*:) ")
_WORD = re.compile(r"\w")


class Passage(NamedTuple):
    """A sentence, a heading, a table row or a line of code. `start` and `end` count code points."""

    start: int
    end: int
    text: str
    kind: PassageKind
    headings: tuple[str, ...]
    """Outermost first."""
    lead_in: str
    """The line, such as "Never run:", that introduces its list or code. For a table row, the header row."""


def passages(text: str, headings: Sequence[str] = ()) -> list[Passage]:
    """Return the passages that hold a word, in order. `headings` stand above the whole text."""
    found = []
    above = [(0, heading) for heading in headings]
    lead_in, last_kind = "", ""
    for kind, start, end in _blocks(text):
        body = text[start:end]
        if kind == "heading" and (marker := _HEADING.match(body)):
            above = [(level, heading) for level, heading in above if level < len(marker[1])]
            start += marker.end()
        if kind in ("heading", "prose") or (kind == "row") != (last_kind == "row"):
            lead_in = ""
        governing = tuple(heading for _, heading in above)
        spans = _sentences(text, start, end) if kind in ("prose", "item") else [_trimmed(text, start, end)]
        found += [
            Passage(first, last, text[first:last], kind, governing, lead_in)
            for first, last in spans
            if _WORD.search(text, first, last)
        ]
        if kind == "heading" and marker:
            above.append((len(marker[1]), text[start:end].strip()))
        elif found and (
            kind == "row" != last_kind or (kind == "prose" and body.rstrip("*_ \r").endswith((":", "：")))
        ):
            lead_in = found[-1].text
        last_kind = kind
    return found


def _blocks(text: str) -> Iterator[tuple[PassageKind, int, int]]:
    """Yield each block's kind and span. Wrapped lines of a paragraph or a list item are one block."""
    wrapped: tuple[PassageKind, int, int] | None = None
    fence = ""
    for match in re.finditer(r"(?m)^.*$", text):
        line, (start, end) = match[0], match.span()
        mark, item = _FENCE.match(line), _ITEM.match(line)
        kind: PassageKind | None = "item" if item else "prose"
        if mark and (not fence or mark[1].startswith(fence)):
            fence, kind = "" if fence else mark[1], None
        elif not line.strip():
            kind = None
        elif fence:
            kind = "code"
        elif _HEADING.match(line):
            kind = "heading"
        elif line.lstrip().startswith("|"):
            kind = "row"
        if wrapped and kind == "prose" and not _LABEL.match(line):
            wrapped = wrapped[0], wrapped[1], end
            continue
        if wrapped:
            yield wrapped
        wrapped = None
        if kind == "item" or kind == "prose":
            wrapped = kind, start + (item.end() if item else 0), end
        elif kind:
            yield kind, start, end
    if wrapped:
        yield wrapped


def _sentences(text: str, start: int, end: int) -> list[tuple[int, int]]:
    cuts = [match.end() for match in _SENTENCE_END.finditer(text, start, end) if match["end"]]
    return [_trimmed(text, first, last) for first, last in zip([start, *cuts], [*cuts, end], strict=True)]


def _trimmed(text: str, start: int, end: int) -> tuple[int, int]:
    part = text[start:end]
    start += len(part) - len(part.lstrip())
    return start, start + len(part.strip())


def without_passage(text: str, start: int, end: int) -> str:
    """Return the text without a passage. A line that held nothing else goes too, with its list marker."""
    first, last = text.rfind("\n", 0, start) + 1, (text + "\n").index("\n", end)
    before, after = text[first:start], text[end:last]
    # Bold that opens or closes in the passage must not be left with one end.
    if text.count("**", start, end) % 2:
        if before.count("**") % 2:
            before = before.rstrip() + "** "
        elif "**" in after:
            after = "**" + after.lstrip()
    if label := _LABEL.match(text, start, end):
        before += label[0] * bool(_WORD.search(after))
    marker = _ITEM.match(before)
    if _WORD.search(before, marker.end() if marker else 0) or _WORD.search(after):
        return text[:first] + (before + after.lstrip(" ")).rstrip(" ") + text[last:]
    above, below = text[:first], text[last + 1 :]
    if not above or above.endswith("\n\n"):
        below = below.lstrip("\n")
    return above + below if below else above.rstrip("\n")
