"""Putting an entry back under its old headings and between its old neighbours."""

from __future__ import annotations

from itertools import zip_longest

from memtui.model import Entry
from memtui.stores.markdown.document import Chain, hash_of
from memtui.stores.markdown.layout import BlockList, BlockNode, SectionNode

_TWINS_TRIED = 50


class OldPlace:
    """What `Entry.raw` remembers. An entry with none comes back as a bullet."""

    def __init__(self, old: Entry) -> None:
        raw = old.raw if isinstance(old.raw, dict) else {}
        headings = raw.get("headings", [(2, old.title)] if old.title and "kind" not in raw else [])
        self.chain: Chain = tuple((level, words) for level, words in headings)
        self.nth: int = raw.get("nth", 0)
        self.follows: str | None = raw.get("follows")
        self.kind: str = raw.get("kind", "item")
        self.marker: str = raw.get("marker", "- ")
        self.source: str = raw.get("source", "")
        self.newline: str = raw.get("newline", "\n")
        self.at: int = raw.get("at", -1)
        self.previous: str | None = raw.get("previous")
        self.next: str | None = raw.get("next")
        self.gap_before, self.gap_after = raw.get("gaps", ("", ""))
        self.head, self.tail = raw.get("around", ("", ""))
        self.is_unended = "around" in raw and not self.tail.endswith(("\n", "\r"))

    def knows(self, heading: tuple[int, str]) -> bool:
        """Whether this heading stood above the entry before."""
        return heading in self.chain or hash_of(heading[1]) == self.follows


class BlockRestorer:
    def __init__(self, layout: BlockList) -> None:
        self.layout = layout
        self.unwanted: list[SectionNode] = []
        self.latest: BlockNode | None = None

    def restore(self, piece: BlockNode, record: OldPlace, over: BlockNode | None) -> None:
        if over and (piece.kind == "heading" == over.kind or self._stays(over, record)):
            over.kind, over.head, over.body = piece.kind, piece.head, piece.body
            line_end = over.tail[len(over.tail.rstrip("\r\n")) :]
            over.tail = piece.tail.rstrip("\r\n") + line_end
            over.untried = over.rewritten = over.next.untried = True
            return
        if over and over.kind == "heading":
            self.drop_if_bare(over.part)
        elif over:
            self.layout.remove(over)
            if over.part.chain and not record.knows(over.part.chain[-1]) and _in_place(over, record):
                self.drop_if_bare(over.part)
        if piece.kind == "heading":
            self._part(record, piece.body)
        else:
            self._put(piece, record)

    def drop_if_bare(self, part: SectionNode) -> None:
        """Remove a heading, unless the batch puts something under it."""
        self.unwanted.append(part)

    def drop_headings(self) -> None:
        for part in self.unwanted:
            if part.chain and not part.heading.gone and part.is_bare:
                self.layout.remove(part.heading)

    def _stays(self, over: BlockNode, record: OldPlace) -> bool:
        """Whether `over` is in the right section, once headings that were reworded are put back."""
        now, old = over.part.chain, record.chain
        if over.kind == "heading" or not now or not old:
            return now == old and over.kind != "heading"
        if now[-1] != old[-1] and not self._was_reworded(over, record):
            return False
        for depth, (current, wanted) in enumerate(zip_longest(reversed(now), reversed(old))):
            if current == wanted or (wanted and self._named(wanted)):
                continue
            part = self._above(over.part, depth)
            if current and wanted:
                self.layout.reword(part, old[: len(old) - depth])
            elif current:
                self.drop_if_bare(part)
            else:
                self.layout.add_heading(part, old[: len(old) - depth])
        return True

    def _was_reworded(self, over: BlockNode, record: OldPlace) -> bool:
        """As against deleted, which leaves its entries under a heading that belongs to others."""
        before = self._above(over.part, 1).chain
        if len(record.chain) > 1:
            same_place = before[-1:] == record.chain[-2:-1]
        else:
            same_place = (hash_of(before[-1][1]) if before else "") == record.follows
        return same_place and not self._named(record.chain[-1]) and _in_place(over, record)

    def _above(self, part: SectionNode, depth: int) -> SectionNode:
        for _ in range(depth):
            part = part.heading.previous.part if part.chain else part
        return part

    def _named(self, heading: tuple[int, str]) -> list[SectionNode]:
        return self.layout.by_heading.get(heading, [])

    def _part(self, record: OldPlace, source: str | None = None) -> SectionNode:
        """The old section, made again if it is gone."""
        chain, parts = record.chain, self.layout.parts
        same = parts.get(chain, [])
        if len(same) > record.nth:
            return same[record.nth]
        for part in self._named(chain[-1]) if same and len(same) == record.nth else ():
            # Emptying the first section made its heading the title of this one.
            if part.chain[1:] == chain and part.heading.line and part.chain[0][0] == chain[0][0]:
                return part
        if not same and all(self._named(parent) for parent in chain[:-1]):
            # Headings were added above it since, or it lost its place as the first subsection.
            same = [part for part in self._named(chain[-1]) if record.nth or part.heading.line]
            if same and not source and not record.nth:
                return same[0]
        for part in same:
            if record.next in part.by_hash and not source:
                return part
        depth = len(chain) - 1
        while depth and len(parts.get(chain[:depth], ())) <= record.nth:
            depth -= 1
        part = parts[chain[:depth]][-1] if depth else self._followed(record)
        for end in range(depth + 1, len(chain) + 1):
            part = self.layout.add_heading(part, chain[:end], source if end == len(chain) else None)
        return part

    def _followed(self, record: OldPlace) -> SectionNode:
        """The section that came before the old one."""
        if record.follows == "":
            return self.layout.top
        part = self.layout.last_part
        while part.chain and hash_of(part.chain[-1][1]) != record.follows:
            part = self._above(part, 1)
        return part if part.chain else self.layout.last_part

    def _put(self, piece: BlockNode, record: OldPlace) -> None:
        after = self.layout.root if piece.kind == "front matter" else self._place(self._part(record), record)
        following, its_gap = after.next, after.next.gap
        self.layout.insert(piece, after)
        if after.hash == record.previous:
            piece.gap = record.gap_before
            # The old gap to the next block comes back with the entry that stood last before it.
            following.gap = its_gap if after is not self.layout.root else following.gap
        if following.hash == record.next:
            following.gap = record.gap_after
        if record.next == "" and not self.layout.document.blocks:
            self.layout.ending = None if record.is_unended else record.gap_after
        self.latest = piece

    def _place(self, part: SectionNode, record: OldPlace) -> BlockNode:
        """The piece to put it after."""
        latest, first = self.latest, self.layout.first_place(part)
        if latest and latest.part is part and (latest.hash, latest.at) == (record.previous, record.at - 1):
            return latest
        places = self._found(part, record.previous, record) or ([first] if record.previous == "" else [])
        places += [piece.previous for piece in self._found(part, record.next, record) if piece is not first]
        places = [piece for piece in places if piece.part is part and piece.next.kind != "front matter"]
        if places:
            return max(
                places, key=lambda piece: (piece.hash == record.previous) + (piece.next.hash == record.next)
            )
        last = self.layout.last_place(part)
        while last is not first and last.at >= record.at >= 0:
            last = last.previous
        return last

    @staticmethod
    def _found(part: SectionNode, hashed: str | None, record: OldPlace) -> list[BlockNode]:
        """The pieces of a section that have this hash, the nearest to the old place first."""
        twins = [
            piece for piece in part.by_hash.get(hashed or "", ()) if not piece.gone and piece.part is part
        ]
        return sorted(twins, key=lambda piece: abs(piece.at - record.at + 0.5))[:_TWINS_TRIED]


def _in_place(piece: BlockNode, record: OldPlace) -> bool:
    return piece.at == record.at or record.previous == piece.previous.hash or record.next == piece.next.hash
