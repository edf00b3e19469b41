"""Where a sentence goes back into a Markdown text, so that it stands under what governed it before."""

from __future__ import annotations

import re
from collections.abc import Sequence
from textwrap import dedent
from typing import NamedTuple

from memtui.text.passages import Passage, passages

_MARKER = re.compile(r"[ \t>]*(?:[-*+]|\d{1,9}[.)])[ \t]+")
_FENCE = re.compile(r"[ \t>]*(`{3,}+(?!.*`)|~{3,})")


class Insertion(NamedTuple):
    at: int
    """The index of the line above which `lines` go."""
    lines: list[str]


class _Located(NamedTuple):
    passage: Passage
    first: int
    last: int
    """The indexes of its first and last lines."""

    @property
    def path(self) -> tuple[str, ...]:
        """The headings of its section, outermost first."""
        return self.passage.headings + (self.passage.text,) * (self.passage.kind == "heading")


def placed_as_before(now: Sequence[str], before: Sequence[str], line: int, lost: Passage) -> Insertion:
    """Return what to insert in `now`, and where. `lost` stood at `line` of `before`.

    It goes under the same headings, lead-in and outer items. What is missing of those comes with it.
    """
    lines, located = _own_lines(before, line, lost), _located(now)
    if lost.kind == "code" and any(list(now[at : at + len(lines)]) == lines for at in range(len(now))):
        return Insertion(0, [])  # It came back with another line of its block.
    section = _section(located, lost.headings)
    if lost.kind == "item":
        peers = [
            each for each in section if (each.passage.kind, each.passage.lead_in) == ("item", lost.lead_in)
        ]
        for at in (line, *_outer_items(before, line)):
            lines = lines if at == line else [before[at], *lines]
            if found := _in_list(now, peers, before, at, lines):
                return found
    elif lost.kind == "row" and lost.lead_in:
        if rows := [each for each in section if lost.lead_in in (each.passage.lead_in, each.passage.text)]:
            return Insertion(rows[-1].last + 1 + (rows[-1].passage.text == lost.lead_in), lines)
        lines = [lost.lead_in, _table_rule(lost.lead_in), *lines]
    if lost.lead_in and lost.kind != "row":
        if lead_in := next((each for each in section if each.passage.text == lost.lead_in), None):
            return _set_apart(now, lead_in.last + 1, lines, above=False)
        lines = [*lost.lead_in.split("\n"), *lines]
    if section:
        # At the end of the section, a block with no lead-in would come under that of another.
        has_none = lost.kind in ("item", "code") and not lost.lead_in
        if has_none and (led := next((each for each in section if each.passage.lead_in), None)):
            return _set_apart(now, _above_lead_in(now, section, led), lines)
        return _set_apart(now, _end_of_section(now, located, section[-1]), lines)
    if not lost.headings:  # It stood under no heading, so it goes above the first.
        return _set_apart(now, located[0].first if located else len(now), lines)
    return _with_headings(now, before[:line], lost.headings, lines)


def _located(lines: Sequence[str]) -> list[_Located]:
    text = "\n".join(lines)
    return [
        _Located(each, text.count("\n", 0, each.start), text.count("\n", 0, each.end))
        for each in passages(text)
    ]


def _section(located: Sequence[_Located], path: tuple[str, ...]) -> list[_Located]:
    """Return the passages right under these headings. A merge may have put more headings above them."""
    exact = [each for each in located if each.path == path]
    return exact or [each for each in located if path and each.path[-len(path) :] == path]


def _own_lines(before: Sequence[str], line: int, lost: Passage) -> list[str]:
    """An item keeps its indent and number. A line of code means little alone, so it brings its block."""
    lines = lost.text.split("\n")
    if lost.kind == "item":
        marker = next((found[0] for old in before[line::-1] if (found := _MARKER.match(old))), "- ")
        return [marker + lines[0], *lines[1:]]
    if lost.kind == "code":
        return dedent("\n".join(_code_block(before, line))).split("\n")
    return [*lines, _table_rule(lost.text)] if lost.kind == "row" and not lost.lead_in else lines


def _table_rule(header: str) -> str:
    return "|" + " --- |" * max(header.count("|") - 1, 1)


def _code_block(lines: Sequence[str], within: int) -> list[str]:
    start, fence = 0, ""
    for at, line in enumerate(lines):
        if (mark := _FENCE.match(line)) and mark[1].startswith(fence):
            if fence and at > within:
                return list(lines[start : at + 1])
            start, fence = at, "" if fence else mark[1]
    return [*lines[start:], fence]


def _indent(line: str) -> int:
    return len(line.expandtabs(4)) - len(line.expandtabs(4).lstrip())


def _outer_items(lines: Sequence[str], line: int) -> list[int]:
    """Return the first lines of the items around the one that holds `line`, innermost first."""
    starts: list[int] = []
    for at in range(line, -1, -1):
        if lines[at].strip() and (not starts or _indent(lines[at]) < _indent(lines[starts[-1]])):
            if _MARKER.match(lines[at]):
                starts.append(at)
            elif starts:
                break
    return starts[1:]


def _words(line: str) -> str:
    marker = _MARKER.match(line)
    return line[marker.end() if marker else 0 :].strip()


def _in_list(
    now: Sequence[str], peers: Sequence[_Located], before: Sequence[str], line: int, lines: list[str]
) -> Insertion | None:
    """Place an item among its siblings in the old order, or else in its outer item. None if all are gone."""

    def outer(text: Sequence[str], at: int) -> list[str]:
        return [_words(text[each]) for each in _outer_items(text, at)]

    wanted, starts = outer(before, line), [each.first for each in peers if _MARKER.match(now[each.first])]
    if siblings := [at for at in starts if outer(now, at) == wanted]:
        later = {*map(_words, before[line + 1 :])} - {*map(_words, before[:line])}
        following = (at for at in siblings if _words(now[at]) in later)
        at, indent = next(following, _end_of_item(now, peers, siblings[-1])), _indent(now[siblings[-1]])
    elif parents := [at for at in starts if [_words(now[at]), *outer(now, at)] == wanted]:
        at = _end_of_item(now, peers, parents[0])
        indent = _indent(now[parents[0]]) + _indent(lines[0]) - _indent(before[_outer_items(before, line)[0]])
    else:
        return None
    old = _indent(lines[0])
    moved = [" " * max(_indent(each) + indent - old, 0) + each.lstrip() for each in lines]
    return Insertion(at, lines if indent == old else moved)


def _end_of_item(lines: Sequence[str], peers: Sequence[_Located], start: int) -> int:
    """Return the index after the item's own sentences and all that is indented below it."""
    end = start + 1
    for each in peers:
        if start <= each.first < end:
            end = max(end, each.last + 1)
    for at, line in enumerate(lines[end:], end):
        if line.strip():
            if _indent(line) <= _indent(lines[start]):
                break
            end = at + 1
    return end


def _above_lead_in(lines: Sequence[str], section: Sequence[_Located], led: _Located) -> int:
    """Return the index of the first line of the paragraph that introduces `led`."""
    at = next((each.first for each in section if each.passage.text == led.passage.lead_in), led.first)
    while at and lines[at - 1].strip() and not lines[at - 1].startswith(("#", "---", "```", "~~~")):
        at -= 1
    return at


def _end_of_section(lines: Sequence[str], located: Sequence[_Located], last: _Located) -> int:
    """Return the index after the section's last written line, which may be a fence with no word in it."""
    following = (each for each in located if each.first > last.first and each.passage.kind == "heading")
    at = next((each.first for each in following), len(lines))
    while at and not lines[at - 1].strip():
        at -= 1
    return at


def _with_headings(
    now: Sequence[str], above: Sequence[str], path: tuple[str, ...], lines: list[str]
) -> Insertion:
    """Bring back the headings that are gone, at the end of the innermost one that is left."""
    located, old = _located(now), _located(above)
    levels = {each.path: _level(above[each.first]) for each in old if each.passage.kind == "heading"}
    kept = next((depth for depth in range(len(path) - 1, 0, -1) if _section(located, path[:depth])), 0)
    at, shift = len(now), 0
    if kept:
        heading = _section(located, path[:kept])[0]
        inside = [each for each in located if each.path[: len(heading.path)] == heading.path]
        at = _end_of_section(now, located, inside[-1])
        shift = _level(now[heading.first]) - levels.get(path[:kept], 1)
    for depth in range(len(path), kept, -1):
        lines = [f"{'#' * min(levels.get(path[:depth], 2) + shift, 6)} {path[depth - 1]}", "", *lines]
    return _set_apart(now, at, lines)


def _level(heading: str) -> int:
    return len(heading.split()[0])


def _set_apart(now: Sequence[str], at: int, lines: list[str], above: bool = True) -> Insertion:
    blank_above, blank_below = (
        bool(near and near[0].strip()) for near in (now[at - 1 : at], now[at : at + 1])
    )
    return Insertion(at, [""] * (above and blank_above) + lines + [""] * blank_below)
