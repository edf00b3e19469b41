"""A batch of edits to one document."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from memtui.errors import Refused
from memtui.model import Add, Delete, Edit, Entry, Pin, Restore, Update
from memtui.stores.markdown import entry_text
from memtui.stores.markdown.blocks import TITLE_CHARS
from memtui.stores.markdown.document import MarkdownFile
from memtui.stores.markdown.layout import BlockList, BlockNode, SectionNode
from memtui.stores.markdown.restore import BlockRestorer, OldPlace
from memtui.stores.markdown.split import split

_STAND_ALONE = ("fence", "table", "quote", "comment", "html", "definition")


def apply_edits(document: MarkdownFile, edits: Sequence[Edit]) -> bytes:
    """Return the file's bytes after all of the edits, or raise `Refused`."""
    return MarkdownEditor(document).apply(edits)


class MarkdownEditor:
    def __init__(self, document: MarkdownFile) -> None:
        self.document = document

    def apply(self, edits: Sequence[Edit]) -> bytes:
        self.newline = self._newline(edits)
        self.layout = BlockList(self.document, self.newline)
        self.restorer = BlockRestorer(self.layout)
        self.pinned: dict[SectionNode, BlockNode] = {}
        # Deletes go last: until then their entries can mark a place for others.
        for edit in sorted(edits, key=lambda edit: isinstance(edit, Delete)):
            self._carry_out(edit)
        self.restorer.drop_headings()
        return self.document.decoded.encode(self.layout.render())

    def _newline(self, edits: Sequence[Edit]) -> str:
        old = next((edit.old for edit in edits if isinstance(edit, Restore)), None)
        return OldPlace(old).newline if old and not self.document.text else self.document.newline

    def _carry_out(self, edit: Edit) -> None:
        if isinstance(edit, Add):
            self._add(edit)
        elif isinstance(edit, Update):
            self._update(edit)
        elif isinstance(edit, Delete):
            self._delete(edit.entry)
        elif isinstance(edit, Restore):
            self._restore(edit)
        elif isinstance(edit, Pin):
            if edit.on:
                self._to_top(self._piece(edit.entry))
        else:
            raise self._refusal("Markdown has no mark for a superseded entry. Delete the old one instead")

    def _piece(self, entry: Entry) -> BlockNode:
        return self.layout.by_start[entry.place.start]

    def _refusal(self, why: str) -> Refused:
        return Refused(f"{self.document.path}: {why}")

    def _delete(self, entry: Entry) -> None:
        piece = self._piece(entry)
        if entry.scaffold:
            self.restorer.drop_if_bare(piece.part)
        elif not piece.gone:
            self.layout.remove(piece)

    def _add(self, edit: Add) -> None:
        text = self._given(edit.text)
        beside = self._piece(edit.beside) if edit.beside else None
        if beside and beside.gone:
            beside = None
        if beside and edit.title in (None, "", _title(beside.part)):
            after = beside
        else:
            after = self.layout.last_place(self._under(edit.title) if edit.title else self.layout.last_part)
        marker = entry_text.marker_of("item", after.body) if after.kind == "item" else "- "
        if after is not beside:
            marker = _next_marker(marker)
        kinds = _STAND_ALONE + (("paragraph",) if beside and beside.kind == "paragraph" else ())
        bare = entry_text.written(text, "", self.newline)
        first = bare if self._kind(bare, text) in kinds else entry_text.written(text, marker, self.newline)
        self.layout.insert(BlockNode(*self._spell(text, [first]), tail=self.newline), after)

    def _update(self, edit: Update) -> None:
        if edit.type not in (None, edit.entry.type) or not edit.fields.items() <= set(edit.entry.fields):
            raise self._refusal("only the text and the heading of a Markdown entry can be changed")
        piece = self._piece(edit.entry)
        marker = entry_text.marker_of(piece.kind, piece.body)
        if edit.text is not None and (text := self._given(edit.text)) != entry_text.text_of(
            piece.body, marker
        ):
            ways = [
                entry_text.rewritten(piece.body, marker, text, self.newline),
                entry_text.written(text, marker, self.newline),
            ]
            if piece.kind == "item" and self._is_mended(entry_text.text_of(piece.body, marker), text):
                ways.insert(0, entry_text.written(text, "", self.newline))
            piece.kind, piece.body = self._spell(text, ways, piece.kind, self._is_open(piece))
            piece.untried = piece.rewritten = piece.next.untried = True
        if edit.title is not None and edit.title.strip() != (edit.entry.title or ""):
            if piece.kind in ("heading", "front matter"):
                raise self._refusal(f"this {piece.kind} cannot go under a heading. Edit its text instead")
            part = self._under(edit.title)
            if part is not piece.part:
                self.layout.move(piece, self.layout.last_place(part))

    def _is_mended(self, old: str, new: str) -> bool:
        """Whether a broken fence or comment, which had to be put under a bullet, can stand alone again."""
        opening = old[:3]
        if opening not in ("```", "~~~", "<!-") or not new.startswith(opening):
            return False
        return not self._kind(old, old) and self._kind(new, new) in _STAND_ALONE

    def _is_open(self, piece: BlockNode) -> bool:
        """Whether it is a fence or comment that already runs to the end of the file."""
        return piece.next is self.layout.root and len(split(self.document.path, piece.body + "\n\nend")) == 1

    def _restore(self, edit: Restore) -> None:
        record = OldPlace(edit.old)
        text = entry_text.trimmed(edit.old.text)
        over = self._piece(edit.over) if edit.over else None
        ways = [record.source, entry_text.written(text, record.marker, self.newline)]
        last = not record.next and (over is None or over.next is self.layout.root)
        kind, body = self._spell(text, ways, record.kind, may_be_open=last)
        piece = BlockNode(kind, body, record.head, self.layout.ended(record.tail), at=record.at)
        self.restorer.restore(piece, record, over)

    def _to_top(self, piece: BlockNode) -> None:
        """To just under the file's title, or the top of its own section if no entry stands above that."""
        if piece.kind in ("heading", "front matter"):
            return
        first: SectionNode | None = self.layout.top
        while first and all(other.kind in ("rule", "front matter") for other in first.pieces()):
            first = first.following
        part = piece.part if first is piece.part else self._title_part()
        after = self.pinned.get(part) or self.layout.first_place(part)
        if after.next is not piece:
            self.layout.move(piece, after)
        self.pinned[part] = piece

    def _title_part(self) -> SectionNode:
        top = self.layout.top
        opens_file = self.layout.first_place(top).next.kind == "heading"
        return top.following if opens_file and top.following and top.following.chain[0][0] == 1 else top

    def _under(self, title: str) -> SectionNode:
        """The section with this heading, made at the end of the file if there is none."""
        title = " ".join(entry_text.trimmed(title).split("\n"))
        for parts in self.layout.parts.values():
            if parts and _title(parts[0]) == title:
                return parts[0]
        if len(title) >= TITLE_CHARS:
            raise self._refusal(f"a heading must be under {TITLE_CHARS} characters")
        return self.layout.add_heading(self.layout.last_part, ((2, title),))

    def _given(self, text: str) -> str:
        if not text.strip():
            raise self._refusal("an entry cannot be empty. Delete it instead")
        return entry_text.trimmed(text)

    def _spell(
        self, text: str, ways: Iterable[str], was: str = "", may_be_open: bool = False
    ) -> tuple[str, str]:
        """The kind and source of the first way that reads back as `text`. A bullet can hold any text."""
        bullets = (entry_text.written(text, marker, self.newline) for marker in ("- ", "* "))
        for source in (*ways, *bullets):
            kind = self._kind(source, text, may_be_open)
            if "front matter" in (kind, was) or kind == "heading":
                if kind == was:
                    return kind, source
            elif kind and kind != "rule":
                return kind, source
        if was == "front matter":
            raise self._refusal("front matter is `key: value` lines between two lines of ---")
        raise self._refusal("this text cannot be kept as one Markdown entry. Save it in parts")

    def _kind(self, source: str, text: str, may_be_open: bool = False) -> str | None:
        """Of `source`, if it is one block that reads as `text` and leaves what follows alone."""
        blocks = split(self.document.path, source if may_be_open else source + "\n\nend")
        if not blocks or blocks[0].start or blocks[0].tail != len(source):
            return None
        kind = blocks[0].kind
        return kind if entry_text.text_of(source, entry_text.marker_of(kind, source)) == text else None


def _title(part: SectionNode) -> str:
    return part.chain[-1][1] if part.chain else ""


def _next_marker(marker: str) -> str:
    bullet = marker.strip()
    return f"{int(bullet[:-1]) + 1}{bullet[-1]} " if bullet[:-1].isdigit() else f"{bullet} "
