"""Runs markdown-it's block rules one top-level block at a time, within a budget of work."""

from __future__ import annotations

import re
from functools import cache
from itertools import accumulate
from pathlib import Path
from typing import Literal

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock, list_block
from markdown_it.token import Token

from memtui.disk import limits
from memtui.errors import Unreadable
from memtui.stores.markdown import front_matter
from memtui.stores.markdown.blocks import TITLE_CHARS, Block, lines_of, with_lf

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
    """A rule that matches nothing, and so sees every line that the others look at."""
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


def scan(path: Path | str, text: str) -> list[Block]:
    source = with_lf(text)
    if source.count("\n") > LINES:
        raise Unreadable(path, f"has more than the limit of {LINES:,} lines")
    lines = source.split("\n")
    if max(map(len, lines)) > limits.ENTRY_CHARS:
        raise Unreadable(path, f"has a line over the limit of {limits.ENTRY_CHARS:,} characters")
    starts = [0, *accumulate(map(len, lines_of(text)))]
    state = _State(source, _parser(), {}, [])
    state.path = path
    blocks: list[Block] = []
    heading = ""
    matter_end = front_matter.span(text)[1]
    first = state.skipEmptyLines(0)
    while first < state.lineMax:
        title, level = "", 0
        if matter_end and not blocks:
            kind, end = "front matter", starts.index(matter_end)
        elif plain := _plain_block(lines, first):
            kind, end = plain
        else:
            kind, title, level = _run_rules(state, first)
            end = min(state.line, state.lineMax)
        while not lines[end - 1].strip(" \t"):
            end -= 1
        if level:
            heading = title.replace("\n", " ")[:TITLE_CHARS]
        start, tail = starts[first], starts[end - 1] + len(lines[end - 1])
        blocks.append(Block(kind, start, starts[end], first + 1, start, tail, heading, level))
        first = state.skipEmptyLines(end)
    return blocks


def _plain_block(lines: list[str], first: int) -> tuple[str, int] | None:
    """The kind and end of a block whose end is plain to see. Most are, and the rules are far slower."""
    line, end = lines[first], first + 1
    if line[0].isalpha():
        return None if end < len(lines) and lines[end] else ("paragraph", end)
    if not _BULLET.match(line):
        return ("definition", end) if _DEFINITION.fullmatch(line) else None
    indent = " " * (line.index(" ") + 1)
    while end < len(lines) and (lines[end].startswith(indent) or not lines[end]):
        end += 1
    if (
        end == len(lines)
        or _BULLET.match(lines[end])
        or (not lines[end - 1] and lines[end][0] not in " 	")
    ):
        return "item", end
    return None


def _run_rules(state: _State, line: int) -> tuple[str, str, int]:
    """Read one block: its kind, and for a heading its words and level."""
    state.tokens.clear()
    state.line = line
    is_item = _BULLET.match(state.src, state.bMarks[line])  # Even if its first lines look like a table.
    for rule in [list_block] if is_item else state.md.block.ruler.getRules(""):
        if rule(state, line, state.lineMax, False):
            break
    token = state.tokens[0]
    kind = _KINDS[token.type]
    if kind == "heading":
        return kind, state.tokens[1].content, int(token.tag[1])
    return "comment" if kind == "html" and _only_comments(token.content) else kind, "", 0


def _only_comments(html: str) -> bool:
    *comments, rest = html.split("-->")
    return not rest.strip() and all(comment.lstrip().startswith("<!--") for comment in comments)
