"""Turns an edited list of blocks into text, and refuses a text that would be read in another way."""

from __future__ import annotations

from typing import NamedTuple

from memtui.errors import Refused
from memtui.stores.markdown.layout import BlockList, BlockNode
from memtui.stores.markdown.outline import context_of
from memtui.stores.markdown.split import split


class _Written(NamedTuple):
    start: int
    end: int
    node: BlockNode


class _ReadBack(NamedTuple):
    """By the offset at which a block starts."""

    kinds: dict[int, str]
    ends: dict[int, int]
    """Only of the format's own blocks."""


def render(blocks: BlockList) -> str:
    chunks: list[str] = []
    spans: list[_Written] = []
    position = 0
    for node in blocks:
        if node.untried and node.previous is not blocks.root:
            _keep_apart(blocks, node.previous, node)
        chunks += (node.gap, source := node.source)
        position += len(node.gap) + len(source)
        spans.append(_Written(position - len(source), position, node))
    text = "".join(chunks)
    text = (
        text.removesuffix("\n").removesuffix("\r") if blocks.ending is None else text and text + blocks.ending
    )
    found = _read(blocks, text)
    for span in spans:
        if why := _fault(span, found, len(text)):
            raise Refused(f"{blocks.document.path}: not saved, as {why}")
    return text


def _keep_apart(blocks: BlockList, before: BlockNode, node: BlockNode) -> None:
    if before.tail.endswith("\r") and node.gap.startswith("\n"):  # The two would be one line end.
        node.gap = "\r" + node.gap
    if not node.gap and len(before.source) not in _read(blocks, before.source + node.source).kinds:
        node.gap = "\r\n" if before.tail.endswith("\r\n") else before.tail[-1]


def _read(blocks: BlockList, text: str) -> _ReadBack:
    document = blocks.document
    plain = split(document.path, text)
    own = list(document.adjust(text, list(plain))) if document.adjust else plain
    return _ReadBack(
        {block.start: block.kind for block in plain + own}, {block.start: block.end for block in own}
    )


def _fault(span: _Written, found: _ReadBack, length: int) -> str | None:
    node = span.node
    if span.start not in found.kinds:
        return (
            f"{_name(node)} would become part of {_name(node.previous)}. Look for an "
            "indent, or a fence or comment that is never closed, and edit or delete that entry first"
        )
    if node.rewritten and found.ends.get(span.start, span.end) < min(span.end, length):
        return "the text would be read as several entries. Save them one at a time"
    if found.kinds[span.start] == "front matter" != node.kind:
        return f"{_name(node)} would be read as front matter. Put a title above it first"
    if node.kind == "front matter" and node.previous.kind != "start":
        return "the file already has front matter. Edit that instead"
    if not node.is_structure and node.kind != "comment" and node.would_be_misplaced(node.above):
        was, now = context_of(node.kept_under or ()), context_of(node.above)
        if lost := [words for words in was if words not in now]:
            return (
                f"{_name(node)} would no longer stand under “{lost[-1]}”. Edit that, or delete them together"
            )
        return f"{_name(node)} would come to stand under “{now[-1]}”. Edit the file to keep them apart"
    return None


def _name(node: BlockNode) -> str:
    return f"the {node.kind} at line {node.line}" if node.line else "the new text"
