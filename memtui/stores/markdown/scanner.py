"""Runs markdown-it's block rules one top-level block at a time, within a budget of work."""

from __future__ import annotations

import re
from functools import cache
from itertools import accumulate
from pathlib import Path
from typing import Literal, NamedTuple

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock, list_block
from markdown_it.token import Token

from memtui.disk import limits
from memtui.errors import Unreadable
from memtui.stores.markdown import front_matter
from memtui.stores.markdown.blocks import TITLE_CHARS, MarkdownBlock
from memtui.stores.markdown.lines import lines_of, with_lf

LINES = 250_000
STEPS = 400_000
"""Some of markdown-it's rules are quadratic. Plain bullets and paragraphs cost no steps."""
_CHARS_IN_A_STEP = 20

_KINDS = {
    "bullet_list_open": "item",
    "ordered_list_open": "item",
    "paragraph_open": "paragraph",
    "table_open": "table",
    "fence": "fence",
    "code_block": "code",
    "blockquote_open": "quote",
    "html_block": "html",
    "heading_open": "heading",
    "hr": "rule",
}
_BULLET = re.compile(r"(?:[-*+]|[0-9]{1,9}[.)]) [-*]{0,2}+[^-*|:\s]")

_DEFINITION = re.compile(r""" {0,3}\[[^\[\]]++\]:[ \t]*+\S++(?:[ \t]++["'(].*["')])?[ \t]*+""")


class _State(StateBlock):
    path: Path | str
    steps = 0

    def spend(self, steps: int, line: int) -> None:
        self.steps += steps
        if self.steps > STEPS:
            raise Unreadable(self.path, "holds more Markdown than memtui can take apart; split it", line + 1)
        if self.level > limits.NESTING:
            raise Unreadable(self.path, f"is nested deeper than the limit of {limits.NESTING}", line + 1)

    def push(self, ttype: str, tag: str, nesting: Literal[-1, 0, 1]) -> Token:
        self.spend(1, self.line)
        return super().push(ttype, tag, nesting)


def _meter(state: StateBlock, line: int, _end: int, _silent: bool) -> bool:
    """Count the parser's work. As a rule that never matches, it is called for every line that others try."""
    assert isinstance(state, _State)
    state.spend(2 + (state.eMarks[line] - state.bMarks[line]) // _CHARS_IN_A_STEP, line)
    return False


def _ends_top_list(state: StateBlock, _line: int, _end: int, silent: bool) -> bool:
    return silent and state.level == 1


@cache
def _parser() -> MarkdownIt:
    parser = MarkdownIt("commonmark", {"maxNesting": 2 * limits.NESTING}).enable("table")
    parser.disable("reference")  # It takes minutes over a long address. `_DEFINITION` stands in for it.
    rules = parser.block.ruler
    rules.before("table", "meter", _meter, {"alt": ["paragraph", "blockquote", "list"]})
    rules.after("meter", "one item", _ends_top_list, {"alt": ["list"]})
    return parser


def scan(path: Path | str, text: str) -> list[MarkdownBlock]:
    source = with_lf(text)
    if source.count("\n") > LINES:
        raise Unreadable(path, f"has more than the limit of {LINES:,} lines")
    lines = source.split("\n")
    if max(map(len, lines)) > limits.ENTRY_CHARS:
        raise Unreadable(path, f"has a line over the limit of {limits.ENTRY_CHARS:,} characters")
    starts = [0, *accumulate(map(len, lines_of(text)))]
    state = _State(source, _parser(), {}, [])
    state.path = path
    blocks: list[MarkdownBlock] = []
    heading = ""
    matter_end = front_matter.length(text)
    first = state.skipEmptyLines(0)
    while first < state.lineMax:
        if matter_end and not blocks:
            found = _Found("front matter", starts.index(matter_end))
        else:
            found = _plain_block(lines, first) or _run_rules(state, first)
        end = found.end
        while not lines[end - 1].strip(" \t"):
            end -= 1
        if found.level:
            heading = found.title.replace("\n", " ")[:TITLE_CHARS]
        start, tail = starts[first], starts[end - 1] + len(lines[end - 1])
        blocks.append(
            MarkdownBlock(found.kind, start, starts[end], first + 1, start, tail, heading, found.level)
        )
        first = state.skipEmptyLines(end)
    return blocks


class _Found(NamedTuple):
    kind: str
    end: int
    """The number of the line after it, counted from 0."""
    title: str = ""
    level: int = 0


def _plain_block(lines: list[str], first: int) -> _Found | None:
    """Recognise a simple bullet or paragraph without the parser, which is far slower."""
    line, end = lines[first], first + 1
    if line[0].isalpha():
        return None if end < len(lines) and lines[end] else _Found("paragraph", end)
    if not _BULLET.match(line):
        return _Found("definition", end) if _DEFINITION.fullmatch(line) else None
    indent = " " * (line.index(" ") + 1)
    while end < len(lines) and (lines[end].startswith(indent) or not lines[end]):
        end += 1
    if (
        end == len(lines)
        or _BULLET.match(lines[end])
        or (not lines[end - 1] and lines[end][0] not in " 	")
    ):
        return _Found("item", end)
    return None


def _run_rules(state: _State, line: int) -> _Found:
    """Read the block that starts at `line` with the parser."""
    state.tokens.clear()
    state.line = line
    is_item = _BULLET.match(state.src, state.bMarks[line])  # Even if its first lines look like a table.
    for rule in [list_block] if is_item else state.md.block.ruler.getRules(""):
        if rule(state, line, state.lineMax, False):
            break
    token = state.tokens[0]
    kind, end = _KINDS[token.type], min(state.line, state.lineMax)
    if kind == "heading":
        return _Found(kind, end, state.tokens[1].content, int(token.tag[1]))
    return _Found("comment" if kind == "html" and _only_comments(token.content) else kind, end)


def _only_comments(html: str) -> bool:
    *comments, rest = html.split("-->")
    return not rest.strip() and all(comment.lstrip().startswith("<!--") for comment in comments)
