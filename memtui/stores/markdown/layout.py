"""A document as a ring of pieces that can be put in and taken out, and the blank lines between them."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field

from memtui.errors import Refused
from memtui.stores.markdown.blocks import MarkdownBlock
from memtui.stores.markdown.document import STRUCTURE, Chain, MarkdownFile, hash_of
from memtui.stores.markdown.split import split


@dataclass(eq=False, repr=False)
class BlockNode:
    kind: str
    body: str
    head: str = ""
    tail: str = ""
    """Attached text, and the line end."""
    gap: str = ""
    """The blank lines before it."""
    at: int = -1
    """Its index among the blocks, now or when it was removed."""
    hash: str = ""
    line: int = 0
    untried: bool = True
    """It has not stood after its neighbour before, so the two might read as one."""
    rewritten: bool = True
    gone: bool = False
    previous: BlockNode = field(init=False)
    next: BlockNode = field(init=False)
    part: SectionNode = field(init=False)

    @property
    def source(self) -> str:
        return self.head + self.body + self.tail


@dataclass(eq=False, repr=False)
class SectionNode:
    """A section. The first one's heading is the ring's own empty piece."""

    chain: Chain
    heading: BlockNode
    following: SectionNode | None = None
    by_hash: dict[str, list[BlockNode]] = field(default_factory=dict)

    def pieces(self) -> Iterator[BlockNode]:
        piece = self.heading.next
        while piece.part is self and piece is not self.heading:
            yield piece
            piece = piece.next

    @property
    def is_bare(self) -> bool:
        return all(piece.kind in STRUCTURE for piece in self.pieces())


class BlockList:
    def __init__(self, document: MarkdownFile, newline: str) -> None:
        self.document = document
        self.newline = newline
        self.root = BlockNode("start", "")
        self.root.previous = self.root.next = self.root
        self.top = self.root.part = part = SectionNode((), self.root)
        self.parts: dict[Chain, list[SectionNode]] = {(): [self.top]}
        self.by_heading: dict[tuple[int, str], list[SectionNode]] = {}
        self.by_start: dict[int, BlockNode] = {}
        self.ending: str | None = ""
        """The blank lines after the last piece. None: it has no line end."""
        if document.blocks:
            is_ended = document.text[document.blocks[-1].end - 1] in "\r\n"
            self.ending = document.gap_before(len(document.blocks)) if is_ended else None
        chains = {section.first: section.chain for section in document.sections[1:]}
        for index, block in enumerate(document.blocks):
            piece = self.by_start[block.start] = self._piece(index, block)
            self._link(piece, self.root.previous)
            if index in chains:
                part = self._open(part, chains[index], piece)
            self._enter(piece, part)
        for piece in self.by_start.values():
            piece.untried = piece.rewritten = False

    def _piece(self, index: int, block: MarkdownBlock) -> BlockNode:
        document, text = self.document, self.document.text
        head, tail = text[block.start : block.body], text[block.tail : block.end]
        gap, hashed = document.gap_before(index), document.hashes[index]
        body = text[block.body : block.tail]
        return BlockNode(block.kind, body, head, self.ended(tail), gap, index, hashed, block.line)

    def ended(self, tail: str) -> str:
        return tail if tail.endswith(("\n", "\r")) else tail + self.newline

    def _link(self, piece: BlockNode, after: BlockNode) -> None:
        piece.previous, piece.next = after, after.next
        after.next.previous = piece
        after.next = piece
        piece.untried = piece.next.untried = True

    def _enter(self, piece: BlockNode, part: SectionNode) -> None:
        piece.part = part
        part.by_hash.setdefault(piece.hash, []).append(piece)

    def _open(self, after: SectionNode, chain: Chain, heading: BlockNode) -> SectionNode:
        after.following = part = SectionNode(chain, heading, after.following)
        self._index(part)
        return part

    def _index(self, part: SectionNode) -> None:
        self.parts.setdefault(part.chain, []).append(part)
        self.by_heading.setdefault(part.chain[-1], []).append(part)

    def reword(self, part: SectionNode, chain: Chain) -> None:
        self.parts[part.chain].remove(part)
        self.by_heading[part.chain[-1]].remove(part)
        part.chain, part.heading.body = chain, _heading_line(chain)
        self._index(part)

    @property
    def last_part(self) -> SectionNode:
        return self.root.previous.part

    def first_place(self, part: SectionNode) -> BlockNode:
        """The piece after which a section's first entry stands."""
        opening = part.heading
        return opening.next if opening.next.kind == "front matter" else opening

    def last_place(self, part: SectionNode) -> BlockNode:
        """The piece after which a section's last entry stands, which is before its closing rule."""
        last = self._end(part)
        return last.previous if last.kind == "rule" else last

    def _end(self, part: SectionNode) -> BlockNode:
        return (part.following.heading if part.following else self.root).previous

    def insert(self, piece: BlockNode, after: BlockNode) -> None:
        """With the spacing that its neighbours have."""
        self._insert(piece, after)
        self._enter(piece, after.part)

    def add_heading(self, after: SectionNode, chain: Chain, source: str | None = None) -> SectionNode:
        piece = BlockNode("heading", source or _heading_line(chain), tail=self.newline)
        self._insert(piece, self._end(after))
        part = self._open(after, chain, piece)
        self._enter(piece, part)
        return part

    def _insert(self, piece: BlockNode, after: BlockNode) -> None:
        following = after.next
        piece.hash = piece.hash or hash_of(piece.body)
        if piece.kind == after.kind == "item":
            model = after if after.previous.kind == "item" else following
            piece.gap = model.gap if model.kind == "item" else ""
        elif piece.kind == following.kind == "item":
            piece.gap = following.gap
            following.gap = following.next.gap if following.next.kind == "item" else ""
        else:
            piece.gap = "" if after is self.root else self.newline
            following.gap = following.gap or self.newline
        self._link(piece, after)

    def remove(self, piece: BlockNode) -> None:
        before, following = piece.previous, piece.next
        if before is self.root or _height(piece.gap) > _height(following.gap):
            following.gap = piece.gap
        before.next, following.previous = following, before
        piece.gone = following.untried = True

    def move(self, piece: BlockNode, after: BlockNode) -> None:
        self.remove(piece)
        piece.gone = False
        self.insert(piece, after)

    def render(self) -> str:
        """The text, once it is shown to fall into the same pieces when it is read again."""
        chunks: list[str] = []
        spans: list[tuple[int, int, BlockNode]] = []
        position = 0
        piece = self.root.next
        while piece is not self.root:
            if piece.untried and piece.previous is not self.root:
                self._keep_apart(piece.previous, piece)
            chunks += (piece.gap, source := piece.source)
            position += len(piece.gap) + len(source)
            spans.append((position - len(source), position, piece))
            piece = piece.next
        text = self._with_old_ending("".join(chunks))
        self._check(text, spans)
        return text

    def _with_old_ending(self, text: str) -> str:
        if self.ending is None:
            return text.removesuffix("\n").removesuffix("\r")
        return text and text + self.ending

    def _keep_apart(self, before: BlockNode, piece: BlockNode) -> None:
        if before.tail.endswith("\r") and piece.gap.startswith("\n"):  # The two would be one line end.
            piece.gap = "\r" + piece.gap
        if not piece.gap and len(before.source) not in self._read(before.source + piece.source)[0]:
            piece.gap = "\r\n" if before.tail.endswith("\r\n") else before.tail[-1]

    def _read(self, text: str) -> tuple[dict[int, str], dict[int, int]]:
        """The kind of block that starts at each place, and where each of the format's own blocks ends."""
        plain = split(self.document.path, text)
        own = list(self.document.adjust(text, list(plain))) if self.document.adjust else plain
        return {block.start: block.kind for block in plain + own}, {block.start: block.end for block in own}

    def _check(self, text: str, spans: list[tuple[int, int, BlockNode]]) -> None:
        kinds, ends = self._read(text)
        for start, end, piece in spans:
            if start not in kinds:
                why = (
                    f"{self._name(piece)} would become part of {self._name(piece.previous)}. Look for an "
                    "indent, or a fence or comment that is never closed, and edit or delete that entry first"
                )
            elif piece.rewritten and ends.get(start, end) < min(end, len(text)):
                why = "the text would be read as several entries. Save them one at a time"
            elif kinds[start] == "front matter" != piece.kind:
                why = f"{self._name(piece)} would be read as front matter. Put a title above it first"
            elif piece.kind == "front matter" and piece.previous is not self.root:
                why = "the file already has front matter. Edit that instead"
            else:
                continue
            raise Refused(f"{self.document.path}: not saved, as {why}")

    @staticmethod
    def _name(piece: BlockNode) -> str:
        return f"the {piece.kind} at line {piece.line}" if piece.line else "the new text"


def _heading_line(chain: Chain) -> str:
    level, words = chain[-1]
    closing = " #" if words.endswith("#") else ""  # Or the words' own last # would be read as one.
    return f"{'#' * level} {words}{closing}".rstrip(" ")


def _height(gap: str) -> int:
    return max(gap.count("\n"), gap.count("\r"))
