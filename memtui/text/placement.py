"""Where a sentence goes back into a Markdown text, so that it stands under what governed it before."""

from __future__ import annotations

import re
from collections.abc import Sequence

from memtui.text.passages import Passage, passages


def placed_as_before(
    now: Sequence[str], before: Sequence[str], line: int, lost: Passage
) -> tuple[int, list[str]]:
    """Return the index in `now` at which to insert, and the lines. `lost` stood at `line` of `before`.

    It follows the last passage with the same heading and lead-in. What is missing of those comes with it.
    """
    text, heading = "\n".join(now), lost.headings[-1:]
    section = [each for each in passages(text) if _heading_of(each) == heading]
    same = [each for each in section if (each.lead_in, each.kind) == (lost.lead_in, lost.kind)]
    lines = _lines(lost)
    if same and lost.kind in ("item", "row"):
        return _end_of_block(now, text, same[-1]), lines
    if lost.kind == "row" and lost.lead_in:
        lines = [lost.lead_in, "|" + " --- |" * (lost.lead_in.count("|") - 1), *lines]
    elif lost.lead_in:
        lines = [*lost.lead_in.split("\n"), *lines]
    if section:
        at = _end_of_section(now, text, section[-1])
    elif heading:
        marks = (
            match[1]
            for old in reversed(before[:line])
            if (match := re.match(r" *(#+)", old)) and heading[0] in old
        )
        at, lines = len(now), [f"{next(marks, '##')} {heading[0]}", "", *lines]
    else:  # It stood under no heading, so it goes above the first.
        at = next((text.count("\n", 0, each.start) for each in passages(text)), len(now))
    above, below = (bool(near and near[0].strip()) for near in (now[at - 1 : at], now[at : at + 1]))
    return at, [""] * above + lines + [""] * below


def _heading_of(passage: Passage) -> tuple[str, ...]:
    return (passage.text,) if passage.kind == "heading" else passage.headings[-1:]


def _lines(lost: Passage) -> list[str]:
    lines = lost.text.split("\n")
    if lost.kind == "item":
        return [f"- {lines[0]}", *lines[1:]]
    return ["```", *lines, "```"] if lost.kind == "code" else lines


def _end_of_block(lines: Sequence[str], text: str, passage: Passage) -> int:
    at = text.count("\n", 0, passage.end) + 1
    while at < len(lines) and lines[at][:1].isspace() and lines[at].strip():
        at += 1
    return at


def _end_of_section(lines: Sequence[str], text: str, last: Passage) -> int:
    """Return the index after the section's last written line, which may be a fence with no word in it."""
    following = (each for each in passages(text) if each.start > last.start and each.kind == "heading")
    at = next((text.count("\n", 0, each.start) for each in following), len(lines))
    while at and not lines[at - 1].strip():
        at -= 1
    return at
