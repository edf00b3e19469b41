"""Finds a way to write a text so that it reads back as one block holding just that text."""

from __future__ import annotations

from collections.abc import Iterable

from memtui.errors import Refused
from memtui.stores.markdown import entry_text
from memtui.stores.markdown.document import governor_of
from memtui.stores.markdown.layout import BlockList, BlockNode
from memtui.stores.markdown.split import split

STAND_ALONE = ("fence", "table", "quote", "comment", "html", "definition")
"""The kinds of block that new text is kept as, instead of going under a bullet."""


def spell(
    blocks: BlockList, text: str, ways: Iterable[str], was: str = "", may_be_open: bool = False
) -> BlockNode:
    """Return a node for the first way that reads back as `text`, or else for a bullet."""
    bullets = (entry_text.written(text, marker, blocks.newline) for marker in ("- ", "* "))
    for source in (*ways, *bullets):
        node = read_as_one(blocks, source, text, may_be_open)
        if not node or node.kind == "rule":
            continue
        if node.kind == was or not ("front matter" in (node.kind, was) or node.kind == "heading"):
            return node
    why = (
        "front matter is `key: value` lines between two lines of ---"
        if was == "front matter"
        else "this text cannot be kept as one Markdown entry. Save it in parts"
    )
    raise Refused(f"{blocks.document.path}: {why}")


def read_as_one(blocks: BlockList, source: str, text: str, may_be_open: bool = False) -> BlockNode | None:
    """Return a node for `source`, if it is one block that reads as `text` and leaves what follows alone."""
    found = split(blocks.document.path, source if may_be_open else source + "\n\nend")
    if not found or found[0].start or found[0].tail != len(source):
        return None
    block = found[0]
    if entry_text.text_of(source, entry_text.marker_of(block.kind, source)) != text:
        return None
    return BlockNode(block.kind, source, tail=blocks.newline, own=governor_of(source, block))


def is_mended(blocks: BlockList, old: str, new: str) -> bool:
    """Whether a broken fence or comment, which had to be put under a bullet, can stand alone again."""
    opening = old[:3]
    if opening not in ("```", "~~~", "<!-") or not new.startswith(opening) or read_as_one(blocks, old, old):
        return False
    node = read_as_one(blocks, new, new)
    return bool(node and node.kind in STAND_ALONE)


def is_open(blocks: BlockList, node: BlockNode) -> bool:
    """Whether it is a fence or comment that already runs to the end of the file."""
    return node.next is blocks.root and len(split(blocks.document.path, node.body + "\n\nend")) == 1
