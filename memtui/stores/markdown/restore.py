"""Puts entries back under what governed them and between their old neighbours."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import islice, product, takewhile
from math import inf
from typing import NamedTuple

from memtui.model import Entry
from memtui.stores.markdown.document import hash_of
from memtui.stores.markdown.find_place import WantedContext, can_follow, put, put_anywhere
from memtui.stores.markdown.layout import BlockList, BlockNode
from memtui.stores.markdown.outline import Governor, Governors, context_of

_TWINS_TRIED = 50


class OldPlace:
    """Where and how an entry stood, as its `raw` tells. An entry with none comes back as a bullet."""

    def __init__(self, old: Entry) -> None:
        raw = old.raw if isinstance(old.raw, dict) else {}
        self.kind: str = raw.get("kind", "item")
        # 0.1.0 kept only the nearest headings, and a heading was the last of its own.
        nearest = raw.get("headings", [(2, old.title)] if old.title and "kind" not in raw else [])
        under = raw.get("under", nearest[:-1] if self.kind == "heading" else nearest)
        governors = tuple(Governor(rank, words) for rank, words in under)
        self.wanted = WantedContext(governors, is_partial="under" not in raw or "partial" in raw)
        self.marker: str = raw.get("marker", "- ")
        # 0.1.0 kept no source for an item whose further lines were indented by tabs.
        is_tabbed = self.wanted.is_partial and "\n\t" in old.text
        as_it_reads = self.marker + old.text.replace("\n", raw.get("newline", "\n"))
        self.source: str = raw.get("source", as_it_reads if is_tabbed else "")
        self.newline: str = raw.get("newline", "\n")
        self.at: int = raw.get("at", -1)
        self.turn: int = int(raw["turn"]) if "turn" in raw else self.at
        self.bounds: list[tuple[str, int] | None] = raw.get("bounds", [])
        """The hash and index of the blocks that it was approved between. None is an end of the file."""
        self.previous: str | None = raw.get("previous")
        self.next: str | None = raw.get("next")
        self.rule_before: dict[str, str] | None = raw.get("rule before")
        self.rule_after: dict[str, str] | None = raw.get("rule after")
        self.gap_before, self.gap_after = raw.get("gaps", ("", ""))
        self.head, self.tail = raw.get("around", ("", ""))
        self.is_unended = "around" in raw and not self.tail.endswith(("\n", "\r"))


class Restoration(NamedTuple):
    node: BlockNode
    place: OldPlace
    over: BlockNode | None


class _Bounds(NamedTuple):
    first: BlockNode
    end: float
    """The rank of the block that must come after."""

    def holds(self, node: BlockNode) -> bool:
        return node is self.first or self.first.rank < node.rank < self.end


class BlockRestorer:
    def __init__(self, blocks: BlockList) -> None:
        self.blocks = blocks
        self.vacated: list[BlockNode] = []
        """Governors that were put back elsewhere, and go if nothing is left under them."""
        self._latest: BlockNode | None = None
        self._restored: dict[BlockNode, OldPlace] = {}
        self._words: set[str] = set()
        """Of every governor in the file."""

    def restore(self, batch: Sequence[Restoration]) -> None:
        """Restore in the old order, so that each block finds the one before it."""
        for node, _, over in batch:
            node.hash = hash_of(node.body)
            if over:
                over.hash = node.hash
                self.blocks.by_hash.setdefault(over.hash, []).append(over)
        kinds = {each.node.hash: each.node.kind for each in batch}
        for each in batch:
            each.node.introduces = kinds.get(each.place.next or "", "item")
        self._words = {governor.words for governor, node in self.blocks.by_governor.items() if not node.gone}
        for each in sorted(batch, key=lambda each: each.place.turn if each.place.turn >= 0 else float("inf")):
            self._latest = self._restore(each.node, each.place, each.over)
            self._words.update(context_of(self._latest.scope.governors))
            self._restore_rule(self._latest.previous, each.place.rule_before)
            self._restored[self._latest] = each.place

    def _restore(self, node: BlockNode, place: OldPlace, over: BlockNode | None) -> BlockNode:
        blocks = self.blocks
        if over and self._can_stay(over, node, place):
            line_end = over.tail[len(over.tail.rstrip("\r\n")) :]
            over.head, over.tail = node.head, node.tail.rstrip("\r\n") + line_end
            blocks.rewrite(over, node, settle=bool(over.own or node.own))
            over.kept_under = over.above
            return over
        if over and over.is_structure and blocks.is_needed(over):
            self.vacated.append(over)
            over.hash = ""
        elif over:
            blocks.remove(over)
            rule = over.previous
            # Its rule is put back with it.
            is_its_own = place.rule_before and rule.kind == "rule" and not rule.gone
            if is_its_own and not blocks.disturbs(rule.previous.scope, rule):
                blocks.remove(rule)
        near = self._near(place)
        if node.kind == "front matter":
            blocks.insert(node, blocks.root)
        elif self._put_within_bounds(node, place, near):
            return node
        elif after := next((after for after in near if self._is_as_it_was(node, after, place)), None):
            blocks.insert(node, after)
        elif node.own and node.own.is_heading and place.wanted.is_partial and not place.wanted.governors:
            put_anywhere(blocks, node, near)
        else:
            put(blocks, node, place.wanted, near)
        return node

    def _put_within_bounds(self, node: BlockNode, place: OldPlace, near: Sequence[BlockNode]) -> bool:
        """Put it in its approved order. A rule may be needed on either side, to end a label or lead-in."""
        blocks, bounds = self.blocks, self._bounds(place)
        if not bounds:
            return False
        between = takewhile(bounds.holds, blocks.following(bounds.first))
        places = [*filter(bounds.holds, near), bounds.first, *islice(between, _TWINS_TRIED)]
        if after := next((after for after in places if self._is_as_it_was(node, after, place)), None):
            blocks.insert(node, after)
            return True
        for rule_before, rule_after, after in product((False, True), (False, True), places):
            scope = after.scope.after("rule", None) if rule_before else after.scope
            is_met = self._governs_alike(scope.above(node.kind, node.own), node, place)
            scope = scope.after(node.kind, node.own)
            if not is_met or after in blocks.closed or after.next.kind == "front matter":
                continue
            if not blocks.disturbs(scope.after("rule", None) if rule_after else scope, after):
                rules = (BlockNode("rule", "---", tail=blocks.newline) for _ in range(2))
                for each in (*islice(rules, rule_before), node, *islice(rules, rule_after)):
                    blocks.insert(each, after)
                    after = each
                return True
        return False

    def _can_stay(self, over: BlockNode, node: BlockNode, place: OldPlace) -> bool:
        """Whether the old text can take the place of the new: under the same words, and in the same order."""
        above = over.previous.scope.above(node.kind, node.own)
        if not self._governs_alike(above, node, place):
            return False
        if bounds := self._bounds(place):
            return bounds.holds(over) and over is not bounds.first
        if (over.previous.hash, over.next.hash) == (place.previous, place.next):
            return True
        if over.own and (over.previous.hash == place.previous or self.blocks.is_needed(over)):
            return True
        before, after = self._twins(place.previous, place), self._twins(place.next, place)
        has_passed = (len(before) == 1 and before[0].rank > over.rank) or (
            len(after) == 1 and after[0].rank < over.rank and after[0].kept_under is not None
        )
        has_passed = has_passed or any(other.next.hash == place.next for other in before)
        return not has_passed or not any(
            self._is_as_it_was(node, other, place) for other in self._near(place) if other is not over
        )

    def _governs_alike(self, above: Governors, node: BlockNode, place: OldPlace) -> bool:
        """Whether these are the old governors, allowing for outer headings that have been renamed since."""
        wanted = place.wanted
        if wanted.is_met_by(above) or (wanted.is_partial and node.kind == "heading" and not wanted.governors):
            return True
        old, now = context_of(wanted.governors), context_of(above)
        outer = sum(governor.is_heading for governor in wanted.governors) - 1
        return len(old) == len(now) and all(
            was == words or (depth < outer and was not in self._words)
            for depth, (was, words) in enumerate(zip(old, now, strict=True))
        )

    def _is_as_it_was(self, node: BlockNode, after: BlockNode, place: OldPlace) -> bool:
        above = after.scope.above(node.kind, node.own)
        return self._governs_alike(above, node, place) and can_follow(
            self.blocks, node, after, WantedContext(above)
        )

    def _bounds(self, place: OldPlace) -> _Bounds | None:
        """Return the stretch of the file in which the block is in its approved order, if that is known."""
        if not place.bounds:
            return None
        first, end = (self._bound(*bound) if bound else self.blocks.root for bound in place.bounds)
        if not first or not end:
            return None
        latest, end_rank = self._latest, inf if end is self.blocks.root else end.rank
        if latest and not latest.gone and first.rank <= latest.rank < end_rank:
            first = latest
        return _Bounds(first, end_rank)

    def _bound(self, hashed: str, at: int) -> BlockNode | None:
        found = (node for node in self.blocks.by_hash.get(hashed, ()) if node.line)
        nearest = min(found, key=lambda node: abs(node.rank - at), default=None)
        return nearest if nearest and not nearest.gone else None

    def _near(self, place: OldPlace) -> list[BlockNode]:
        """Return the nodes after which the block may have stood, the likeliest first."""
        latest = self._latest
        if latest and latest.hash == place.previous:
            return [latest]
        if place.rule_before:  # Rules are all alike, so go by the block before the rule.
            befores = self._twins(place.rule_before["previous"], place)
            places = [before.next if before.next.kind == "rule" else before for before in befores]
        else:
            places = self._twins(place.previous, place) if place.previous != "" else [self.blocks.top]
        places += [node.previous for node in self._twins(place.next, place)]
        places.sort(key=lambda node: -((node.hash == place.previous) + (node.next.hash == place.next)))
        return [*places, latest] if latest and place.at >= 0 else places

    def _twins(self, hashed: str | None, place: OldPlace) -> list[BlockNode]:
        """Return the nodes that have this hash, the nearest to the old place first."""
        found = self.blocks.by_hash.get(hashed, ()) if hashed else ()
        twins = [node for node in dict.fromkeys(found) if not node.gone and node.hash == hashed]
        return sorted(twins, key=lambda node: abs(node.rank - place.at + 0.5))[:_TWINS_TRIED]

    def _restore_rule(self, after: BlockNode, rule: dict[str, str] | None) -> None:
        """Put a rule back if the blocks that it stood between now meet."""
        blocks = self.blocks
        meet = rule and (after.hash, after.next.hash) == (rule["previous"], rule["next"])
        is_there = "rule" in (after.kind, after.next.kind)
        if rule and meet and not is_there and not blocks.disturbs(after.scope.after("rule", None), after):
            blocks.insert(node := BlockNode("rule", rule["source"], tail=blocks.newline), after)
            node.gap = rule["gap before"]
            if node.next is not blocks.root:
                node.next.gap = rule["gap after"]

    def restore_spacing(self) -> None:
        """Once every block is in its place, space each from those old neighbours that it has again."""
        root = self.blocks.root
        while self._restored and root.next.kind == "rule" and root.next.rank:  # It would open front matter.
            self.blocks.remove(root.next)
        for node, place in self._restored.items():
            self._restore_rule(node.previous, place.rule_before)
            self._restore_rule(node, place.rule_after)
            if node.previous.hash == place.previous:
                node.gap = place.gap_before
            if node.next is not root and node.next.hash == place.next:
                node.next.gap = place.gap_after
            elif node.next is root and place.next == "":
                self.blocks.ending = None if place.is_unended else place.gap_after
