"""Finds where a block can stand under given headings and lead-in, and makes any that are missing."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from memtui.errors import Refused
from memtui.stores.markdown.layout import BlockList, BlockNode
from memtui.stores.markdown.outline import LEAD_IN, Governor, Governors, InForce, context_of, source_of


class WantedContext(NamedTuple):
    """What is to govern a block."""

    governors: Governors
    is_partial: bool = False
    """Only the nearest headings are known: others may stand above them, and a lead-in below."""
    is_new: bool = False
    """The block has not stood in this file, so no list's introduction is meant for it."""

    def is_met_by(self, above: Governors) -> bool:
        if not self.is_partial:
            return context_of(above) == context_of(self.governors)
        wanted = context_of(self.governors)
        if all(governor.is_heading for governor in self.governors):
            above = tuple(governor for governor in above if governor.is_heading)
        return context_of(above)[-len(wanted) :] == wanted


def can_follow(blocks: BlockList, node: BlockNode, after: BlockNode, wanted: WantedContext) -> bool:
    """Whether `node` would be governed as wanted there, and leave the meaning of all else alone."""
    if after.gone or after in blocks.closed or after.next.kind == "front matter":
        return False
    if wanted.is_new and after.passes_on and not node.own:
        return False
    if not wanted.is_met_by(after.scope.above(node.kind, node.own)):
        return False
    scope = after.scope.after(node.kind, node.own)
    if node.own and node.own.rank == LEAD_IN:  # Its list is still to come.
        scope = InForce(scope.governors, node.introduces)
    return not blocks.disturbs(scope, after)


def last_place(blocks: BlockList, node: BlockNode, wanted: WantedContext) -> BlockNode | None:
    """Return the last place where `node` would stand under just what is wanted, before a closing rule."""
    innermost = wanted.governors[-1].words if wanted.governors else None
    after = blocks.root.previous
    found = None
    while True:
        above = after.scope.above(node.kind, node.own)
        if (above[-1].words if above else None) == innermost and can_follow(blocks, node, after, wanted):
            if node.own or after.kind not in ("rule", "ignored"):
                return after
            found = found or after
        if after is blocks.root:
            return found
        after = after.previous


def put(blocks: BlockList, node: BlockNode, wanted: WantedContext, near: Sequence[BlockNode] = ()) -> None:
    """Put a block under what is wanted: after the first of `near` that will do, or else as late as it can."""
    after = _first_place(blocks, node, wanted, near)
    if not after and node.own and near:  # A section goes after the one that its old neighbour is in.
        after = _first_place(blocks, node, wanted, blocks.following(near[0]))
    after = after or last_place(blocks, node, wanted)
    if not after and wanted.governors:
        after = governor_node(blocks, wanted.governors[-1])
        after.introduces = node.kind
        outer = wanted.governors[:-1]
        if wanted.is_partial and not outer:
            put_anywhere(blocks, after, near)
        else:
            put(blocks, after, wanted._replace(governors=outer), near)
    if not after:
        raise Refused(f"{blocks.document.path}: not saved, as there is no place where it would mean the same")
    blocks.insert(node, after)


def put_anywhere(blocks: BlockList, node: BlockNode, near: Sequence[BlockNode] = ()) -> None:
    """Put a governor in under whatever parents, at the first place from `near` where it disturbs nothing."""
    places = (near[0], *blocks.following(near[0])) if near and not near[0].gone else ()
    harmless = (
        after
        for after in places
        if can_follow(blocks, node, after, WantedContext(after.scope.above(node.kind, node.own)))
    )
    blocks.insert(node, next(harmless, blocks.root.previous))


def governor_node(blocks: BlockList, model: Governor) -> BlockNode:
    own = Governor(model.rank, model.words)
    return BlockNode(
        "heading" if own.is_heading else "paragraph", source_of(own), tail=blocks.newline, own=own
    )


def _first_place(
    blocks: BlockList, node: BlockNode, wanted: WantedContext, places: Iterable[BlockNode]
) -> BlockNode | None:
    return next((after for after in places if can_follow(blocks, node, after, wanted)), None)
