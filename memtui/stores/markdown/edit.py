"""Applies a batch of edits to a Markdown file. A block that no edit names keeps its bytes and context."""

from __future__ import annotations

from collections.abc import Sequence, Set
from itertools import takewhile

from memtui.errors import Refused
from memtui.model import Add, Delete, Edit, Entry, Pin, Restore, Update
from memtui.stores.markdown import entry_text, steps
from memtui.stores.markdown.block_source import STAND_ALONE, is_mended, is_open, read_as_one, spell
from memtui.stores.markdown.blocks import TITLE_CHARS
from memtui.stores.markdown.document import MarkdownFile
from memtui.stores.markdown.find_place import WantedContext, can_follow, put
from memtui.stores.markdown.generated import check_generated, is_generated
from memtui.stores.markdown.introductions import closing_lead_in, words_of_outer_item
from memtui.stores.markdown.layout import BlockList, BlockNode
from memtui.stores.markdown.outline import COLONS, LABEL, LEAD_IN, Governor, Governors
from memtui.stores.markdown.pin import BlockPinner
from memtui.stores.markdown.render import render
from memtui.stores.markdown.restore import BlockRestorer, OldPlace, Restoration

NEUTRAL_HEADING = "Notes"
"""New text goes under this, where the end of the file is under a heading or lead-in that could alter it."""


def apply_edits(document: MarkdownFile, edits: Sequence[Edit]) -> bytes:
    """Return the file's bytes after all of the edits, or raise `Refused`."""
    old = next((edit.old for edit in edits if isinstance(edit, Restore)), None)
    newline = OldPlace(old).newline if old and not document.text else document.newline
    blocks = BlockList(document, newline)
    if not any(isinstance(edit, Restore) and is_generated(edit.old) for edit in edits):
        blocks.closed = {
            blocks.by_start[each.start] for each in document.blocks if each.tail in document.generated
        }
    MarkdownEditor(blocks).apply(edits)
    text = render(blocks)
    check_generated(document.path, document.text, text, edits)
    return document.decoded.encode(text)


class MarkdownEditor:
    def __init__(self, blocks: BlockList) -> None:
        self.blocks = blocks
        self.newline = blocks.newline
        self.pinner = BlockPinner(blocks)
        self.unwanted: list[BlockNode] = []
        """Governors that go if nothing is left under them."""
        self.spared: list[BlockNode] = []
        """Lead-ins that go only if they have come to govern something else."""

    def apply(self, edits: Sequence[Edit]) -> None:
        for edit in edits:
            if isinstance(edit, Add):
                self._add(edit)
            elif isinstance(edit, Update):
                self._update(edit)
            elif isinstance(edit, Pin) and edit.on:
                node = self._node(edit.entry)
                governors = (self.blocks.by_governor[each] for each in node.above if each.is_structure)
                self.unwanted += (each for each in governors if each is not self.blocks.title)
                self.pinner.pin(node, edit.leaves_section)
            elif not isinstance(edit, Delete | Restore | Pin):
                raise self._refusal("Markdown has no mark for a superseded entry. Delete the old one instead")
        restorations = [self._restoration(edit) for edit in edits if isinstance(edit, Restore)]
        self._delete([edit for edit in edits if isinstance(edit, Delete)])
        restorer = BlockRestorer(self.blocks)
        restorer.restore(restorations)
        self.unwanted += (node for node in self.spared if node.next.would_be_misplaced(node.next.above))
        restored = {each.over or each.node for each in restorations} - set(restorer.vacated)
        for node in sorted({*self.unwanted, *restorer.vacated} - restored, key=lambda node: -node.rank):
            if not node.gone and not self.blocks.is_needed(node):
                self._remove_governor(node)
        for node in (self._node(edit.entry) for edit in edits if isinstance(edit, Delete)):
            if node.own and not node.gone and not self.blocks.disturbs(node.previous.scope, node):
                self.blocks.remove(node)  # It only repeats the one above.
        restorer.restore_spacing()

    def _node(self, entry: Entry) -> BlockNode:
        return self.blocks.by_start[entry.place.start]

    def _refusal(self, why: str) -> Refused:
        return Refused(f"{self.blocks.document.path}: {why}")

    def _delete(self, edits: Sequence[Delete]) -> None:
        nodes = [self._node(edit.entry) for edit in edits]
        going = set(nodes)
        for edit, node in zip(edits, nodes, strict=True):
            if not edit.spares_lead_in:
                self._check_leaves_no_lines(node, going)
        for edit, node in zip(edits, nodes, strict=True):
            if not node.is_structure and not node.gone:
                self._note_leaving(node, edit.spares_lead_in)
                is_line = node.kind == node.next.kind == "paragraph" and not node.next.gap
                self.blocks.remove(node)
                if is_line:  # The rest of a paragraph that a format has split up takes its place.
                    node.next.kept_under = node.next.above
        for node in sorted((node for node in nodes if node.is_structure), key=lambda node: -node.rank):
            if node.gone:
                continue
            if not self.blocks.is_needed(node):
                self._remove_governor(node)
            else:
                self.unwanted.append(node)

    def _check_leaves_no_lines(self, node: BlockNode, going: Set[BlockNode]) -> None:
        """Refuse to take out an item that the next items stand under, though it is no governor."""
        following = self.blocks.following(node)
        if node.next.head.isspace() and words_of_outer_item(node.body):
            under = takewhile(lambda other: len(other.head) > len(node.head), following)
            why = "has lines nested in it. Edit it, or delete them together"
        elif node.is_introduction and closing_lead_in(node.body):
            under = takewhile(lambda other: other.introduction, following)
            why = (
                f"ends in “{node.passes_on}”, which the next lines stand under. Put a blank line before that"
            )
        else:
            return
        if not all(other in going for other in under):
            raise self._refusal(f"not saved, as the item at line {node.line} {why}")

    def _remove_governor(self, node: BlockNode) -> None:
        """Remove it, and one of the rules that set its section apart, if two would meet."""
        before, after = node.previous, node.next
        self.blocks.remove(node)
        if before.kind == "rule" and (after.kind == "rule" or after is self.blocks.root):
            self.blocks.remove(before)

    def _note_leaving(self, node: BlockNode, spares_lead_in: bool = False) -> None:
        """A lead-in goes with the last of its lines, or it would govern whatever came next."""
        above = node.kept_under or node.above
        if above and above[-1].rank == LEAD_IN and above[-1].is_structure:
            (self.spared if spares_lead_in else self.unwanted).append(self.blocks.by_governor[above[-1]])

    def _add(self, edit: Add) -> None:
        blocks, text = self.blocks, self._given(edit.text)
        beside = self._node(edit.beside) if edit.beside else None
        if beside and edit.title not in (None, "", _nearest_heading(beside.scope.governors)):
            beside = None
        kinds = STAND_ALONE + (("paragraph",) if beside and beside.kind == "paragraph" else ())
        node = read_as_one(blocks, entry_text.written(text, "", self.newline), text)
        if not node or node.kind not in kinds or node.own:
            node = spell(blocks, text, [])
        if beside:
            wanted = WantedContext(beside.above if not beside.own else beside.scope.governors)
            if can_follow(blocks, node, beside, wanted) or beside.kind == node.kind:
                blocks.insert(node, beside)
            else:
                put(blocks, node, wanted)
        else:
            put(blocks, node, self._wanted(node, edit.title, edit.context)._replace(is_new=True))
        if node.kind == node.previous.kind == "item":
            marker = entry_text.marker_of("item", node.previous.body)
            if node.previous is not beside and steps.number_of(marker) is not None:
                node.gap = self.newline  # It is no further step.
            else:
                marker = marker if node.previous is beside else f"{marker.strip()} "
                node.body = spell(blocks, text, [entry_text.written(text, marker, self.newline)]).body

    def _wanted(self, node: BlockNode, title: str | None, context: Sequence[str] = ()) -> WantedContext:
        """Return what is to govern a block that is new here: the words given, or else neutral ones."""
        heading = self.blocks.title
        outer: Governors = (heading.own,) if heading and heading.own else ()
        if title and not context:
            title = " ".join(entry_text.trimmed(title).split("\n"))
            if len(title) >= TITLE_CHARS:
                raise self._refusal(f"a heading must be under {TITLE_CHARS} characters")
            for other in self.blocks:
                if other.own and other.own.is_heading and other.own.words == title:
                    return WantedContext(other.scope.governors)
            return WantedContext((*outer, Governor(self._section_level, title)))
        if context:
            level = self._section_level
            for depth, words in enumerate(context, 1):
                rank = (LEAD_IN if depth == len(context) else LABEL) if words.endswith(COLONS) else level
                outer, level = (*outer, Governor(rank, words)), min(level + 1, LABEL)
            return WantedContext(outer)
        last = self.blocks.root.previous
        if last.scope.above(node.kind, None) == outer and not last.passes_on:
            return WantedContext(outer)
        return self._wanted(node, NEUTRAL_HEADING)

    @property
    def _section_level(self) -> int:
        """The level of heading that comes under no other section."""
        title = self.blocks.title
        return 2 if title or not any(block.level == 1 for block in self.blocks.document.blocks) else 1

    def _update(self, edit: Update) -> None:
        if edit.type not in (None, edit.entry.type) or not edit.fields.items() <= set(edit.entry.fields):
            raise self._refusal("only the text and the heading of a Markdown entry can be changed")
        blocks, node = self.blocks, self._node(edit.entry)
        marker = entry_text.marker_of(node.kind, node.body)
        old = entry_text.text_of(node.body, marker)
        if edit.text is not None and (text := self._given(edit.text)) != old:
            ways = [
                entry_text.rewritten(node.body, marker, text, self.newline),
                entry_text.written(text, marker, self.newline),
            ]
            if node.kind == "item" and is_mended(blocks, old, text):
                ways.insert(0, entry_text.written(text, "", self.newline))
            new = spell(blocks, text, ways, node.kind, is_open(blocks, node))
            blocks.rewrite(node, new, settle=bool(node.own or new.own))
        if edit.title is not None and edit.title.strip() != (edit.entry.title or ""):
            if node.kind in ("heading", "front matter") or node.own:
                raise self._refusal(
                    f"this {node.kind} cannot go under another heading. Edit its text instead"
                )
            # It takes its label and lead-in along.
            leads = tuple(governor for governor in node.above if not governor.is_heading)
            headings = self._wanted(node, edit.title).governors if edit.title.strip() else ()
            self._note_leaving(node)
            blocks.remove(node)
            put(blocks, node, WantedContext((*headings, *leads)))

    def _restoration(self, edit: Restore) -> Restoration:
        place = OldPlace(edit.old)
        text = entry_text.trimmed(edit.old.text)
        over = self._node(edit.over) if edit.over else None
        ways = [place.source, entry_text.written(text, place.marker, self.newline)]
        last = not place.next and (over is None or over.next is self.blocks.root)
        node = spell(self.blocks, text, ways, place.kind, may_be_open=last)
        node.head, node.tail = place.head, self.blocks.ended(place.tail)
        if over:
            over.kept_under = None
        return Restoration(node, place, over)

    def _given(self, text: str) -> str:
        if not text.strip():
            raise self._refusal("an entry cannot be empty. Delete it instead")
        return entry_text.trimmed(text)


def _nearest_heading(governors: Governors) -> str:
    return next((governor.words for governor in reversed(governors) if governor.is_heading), "")
