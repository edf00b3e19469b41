"""Moves a pinned block to the top of its file, where it is always loaded, with the words that govern it."""

from __future__ import annotations

from memtui.errors import Refused
from memtui.stores.markdown import entry_text, steps
from memtui.stores.markdown.find_place import WantedContext, can_follow, governor_node
from memtui.stores.markdown.layout import BlockList, BlockNode
from memtui.stores.markdown.outline import LEAD_IN, Governor, Governors, as_phrase, context_of


class BlockPinner:
    def __init__(self, blocks: BlockList) -> None:
        self.blocks = blocks
        self._latest: BlockNode | None = None
        """Blocks pinned together keep their order."""

    def pin(self, node: BlockNode, leaves_section: bool) -> None:
        if node.kind == "front matter" or node.own:
            return
        if self._is_first(node) and not leaves_section:
            self._latest = node
            return
        marker = entry_text.marker_of(node.kind, node.body)
        if steps.number_of(marker) is not None:
            raise self._refusal("a numbered step stays in its list")
        if node.is_introduction:
            raise self._refusal("it introduces the lines after it")
        title = self.blocks.title
        start = title if title and title.own in node.above else self.blocks.top
        leads = tuple(governor for governor in node.above if not governor.is_heading)
        wanted = WantedContext((*start.scope.governors, *leads) if leaves_section else node.above)
        self.blocks.remove(node)
        introduction = "" if leaves_section else node.introduction
        if introduction or not self._put_under_governors(node, start, wanted):
            governors = wanted.governors[len(start.scope.governors) :]
            if introduction:
                outer = (each for each in governors if each.rank < LEAD_IN)
                governors = (*outer, Governor(LEAD_IN, introduction))
            self._put_with_words(node, marker, start, governors)
        self._latest = node

    def _is_first(self, node: BlockNode) -> bool:
        before = node.previous
        while (before.is_structure or before.is_introduction) and before is not self._latest:
            before = before.previous
        return before is self._latest or before.kind in ("start", "front matter")

    def _put_under_governors(self, node: BlockNode, start: BlockNode, wanted: WantedContext) -> bool:
        """Put it first under its governors if they open the file, or else under a copy of them."""
        blocks = self.blocks
        places = [self._latest] if self._latest else []
        after = start
        while after is start or after.is_structure:
            places.append(after)
            after = after.next
        for after in places:
            if can_follow(blocks, node, after, wanted):
                blocks.insert(node, after)
                return True
        for after in (self._latest or start, start):
            missing = wanted.governors[len(start.scope.governors) :]
            copies = [governor_node(blocks, governor) for governor in missing]
            scope = after.scope
            for each in copies:
                scope = scope.after(each.kind, each.own)
            if wanted.is_met_by(scope.above(node.kind, None)) and not blocks.disturbs(
                scope.after(node.kind, None), after
            ):
                for each in (*copies, node):
                    blocks.insert(each, after)
                    after = each
                return True
        return False

    def _put_with_words(self, node: BlockNode, marker: str, start: BlockNode, governors: Governors) -> None:
        """Write the governing words into the line, where a copy of its heading would govern others too."""
        phrase = as_phrase(context_of(governors))
        wanted = WantedContext(start.scope.governors)
        places = (after for after in (self._latest, start) if after)
        after = next((after for after in places if can_follow(self.blocks, node, after, wanted)), None)
        if node.kind not in ("item", "paragraph") or not after:
            raise self._refusal(f"it would no longer stand under “{phrase}”")
        node.body = f"{marker}{phrase} {node.body[len(marker) :]}"
        node.hash, node.rewritten, node.introduction, node.passes_on = "", True, "", ""
        self.blocks.insert(node, after)

    def _refusal(self, why: str) -> Refused:
        return Refused(f"not moved to the top of {self.blocks.document.name}: {why}")
