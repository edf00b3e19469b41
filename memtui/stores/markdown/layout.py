"""A file as a linked list of blocks that can be put in and taken out, each knowing what governs it."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field

from memtui.stores.markdown.document import MarkdownFile, governor_of, hash_of
from memtui.stores.markdown.outline import WORDLESS, Governor, Governors, InForce, context_of


@dataclass(eq=False, repr=False)
class BlockNode:
    kind: str
    body: str
    head: str = ""
    tail: str = ""
    """Attached text, and the line end."""
    own: Governor | None = None
    """The block as a heading, label or lead-in."""
    introduces: str = "item"
    """Of a lead-in that is being put in: the kind of block that is to follow it."""
    passes_on: str = ""
    """The words that would introduce an item after it, as the file was read."""
    introduction: str = ""
    gap: str = ""
    """The blank lines before it."""
    hash: str = ""
    line: int = 0
    """0 for a block that the file did not have."""
    rank: int = -1
    """Its index among the blocks that the file had. One that is put in takes that of the block before it."""
    above: Governors = ()
    scope: InForce = field(default_factory=InForce)
    kept_under: Governors | None = None
    """What must govern it in the end. None while that is open."""
    untried: bool = True
    """It has not stood after its neighbour before, so the two might read as one."""
    rewritten: bool = True
    gone: bool = False
    previous: BlockNode = field(init=False)
    next: BlockNode = field(init=False)

    @property
    def source(self) -> str:
        return self.head + self.body + self.tail

    @property
    def is_structure(self) -> bool:
        return self.kind in WORDLESS or bool(self.own and self.own.is_structure)

    @property
    def is_introduction(self) -> bool:
        return self.passes_on != self.introduction and self.next.introduction == self.passes_on != ""

    def would_be_misplaced(self, above: Governors) -> bool:
        """Whether it would mean something else under these governors."""
        if self.kept_under is None or above == self.kept_under or self.kind in WORDLESS:
            return False
        return context_of(above) != context_of(self.kept_under)


class BlockList:
    """A ring: `root` stands before the first block and after the last."""

    def __init__(self, document: MarkdownFile, newline: str) -> None:
        self.document = document
        self.newline = newline
        self.root = BlockNode("start", "")
        self.root.previous = self.root.next = self.root
        self.by_start: dict[int, BlockNode] = {}
        self.by_hash: dict[str, list[BlockNode]] = {}
        self.by_governor: dict[Governor, BlockNode] = {}
        self.closed: set[BlockNode] = set()
        """The blocks after which nothing may be put, since that is inside a generated block."""
        self.ending: str | None = ""
        """The blank lines after the last block. None: it has no line end."""
        text = document.text
        if document.blocks:
            is_ended = text[document.blocks[-1].end - 1] in "\r\n"
            self.ending = document.gap_before(len(document.blocks)) if is_ended else None
        for index, block in enumerate(document.blocks):
            node = self.by_start[block.start] = BlockNode(
                block.kind,
                text[block.body : block.tail],
                head=text[block.start : block.body],
                tail=self.ended(text[block.tail : block.end]),
                own=governor_of(text, block),
                passes_on=document.introductions[index],
                introduction=document.introduction_of(index),
                gap=document.gap_before(index),
                hash=document.hashes[index],
                line=block.line,
            )
            self._link(node, self.root.previous)
            node.rank, node.untried, node.rewritten = index, False, False

    def __iter__(self) -> Iterator[BlockNode]:
        return self.following(self.root)

    def following(self, node: BlockNode) -> Iterator[BlockNode]:
        while (node := node.next) is not self.root:
            yield node

    def governed_by(self, node: BlockNode) -> Iterator[BlockNode]:
        for other in self.following(node):
            if node.own not in other.above:
                return
            yield other

    def is_needed(self, governor: BlockNode) -> bool:
        """Whether any block has to stay under it. One that has only slid under it does not."""
        return any(
            governor.own in (node.kept_under or ()) and node.kind != "rule"
            for node in self.governed_by(governor)
        )

    @property
    def top(self) -> BlockNode:
        """The node after which the file's first block may stand: the root, or the front matter."""
        return self.root.next if self.root.next.kind == "front matter" else self.root

    @property
    def title(self) -> BlockNode | None:
        node = self.document.title and self.by_start[self.document.title.start]
        return node if node and not node.gone else None

    def ended(self, tail: str) -> str:
        return tail if tail.endswith(("\n", "\r")) else tail + self.newline

    def disturbs(self, scope: InForce, after: BlockNode) -> bool:
        """Whether putting `scope` in force after this node would change what a later block means."""
        for node in self.following(after):
            if scope == node.previous.scope:
                break
            if node.would_be_misplaced(scope.above(node.kind, node.own)):
                return True
            scope = scope.after(node.kind, node.own)
        return False

    def insert(self, node: BlockNode, after: BlockNode) -> None:
        """Put a block in, with the spacing that its neighbours have."""
        following = after.next
        if node.kind == after.kind == "item":
            model = after if after.previous.kind == "item" else following
            node.gap = model.gap if model.kind == "item" else ""
        elif node.kind == following.kind == "item":
            node.gap = following.gap
            following.gap = following.next.gap if following.next.kind == "item" else ""
        else:
            hugs = node.kind == "item" and after.kind == "paragraph" and after.own
            node.gap = "" if after is self.root or hugs else self.newline
            following.gap = following.gap or self.newline
        node.hash, node.rank, node.gone = node.hash or hash_of(node.body), after.rank, False
        self._link(node, after)

    def _link(self, node: BlockNode, after: BlockNode) -> None:
        node.previous, node.next = after, after.next
        after.next.previous = node
        after.next = node
        node.untried = node.next.untried = True
        self.by_hash.setdefault(node.hash, []).append(node)
        self.update_scopes(node)
        node.kept_under = node.above

    def remove(self, node: BlockNode) -> None:
        before, following = node.previous, node.next
        if before is self.root or _height(node.gap) > _height(following.gap):
            following.gap = node.gap
        before.next, following.previous = following, before
        node.gone = following.untried = True
        self.update_scopes(following)

    def rewrite(self, node: BlockNode, new: BlockNode, settle: bool) -> None:
        """Give a block other words. With `settle`, the blocks after it may come under other governors."""
        node.kind, node.body = new.kind, new.body
        node.untried = node.rewritten = node.next.untried = True
        if node.own and new.own:
            node.own.rank, node.own.words = new.own.rank, new.own.words
            node.own.is_structure = new.own.is_structure
        else:
            node.own = new.own
        for changed in self.update_scopes(node, thorough=bool(node.own)):
            if changed is node or (settle and changed.kept_under is not None):
                changed.kept_under = changed.above

    def update_scopes(self, node: BlockNode, thorough: bool = False) -> list[BlockNode]:
        """Work out what governs this node and later ones. Returns those for which that changed."""
        changed, first = [], node
        if node.own:
            self.by_governor[node.own] = node
        while node is not self.root:
            before = node.previous.scope
            above, scope = before.above(node.kind, node.own), before.after(node.kind, node.own)
            if above != node.above:
                changed.append(node)
            elif scope == node.scope and node is not first and not (thorough and first.own in above):
                break
            node.above, node.scope = above, scope
            node = node.next
        return changed


def _height(gap: str) -> int:
    return max(gap.count("\n"), gap.count("\r"))
