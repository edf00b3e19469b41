"""Collects the changes to MEMORY.md and applies them line by line."""

from __future__ import annotations

from collections.abc import Callable

from memtui.formats.claude_code.index import IndexFile, Pointer, lines_alone
from memtui.formats.claude_code.links import link_to
from memtui.model import Add, Delete, Edit, Entry, Restore, Update
from memtui.stores.markdown.edit import apply_edits
from memtui.stores.markdown.restore import OldPlace


class IndexEdits:
    def __init__(self, index: IndexFile):
        self.index = index
        self.edits: list[Edit] = []
        self._shares: dict[Pointer, str | None] = {}
        """The new text of a note's part of a line. None removes that part."""
        self._taken: set[Entry] = set()
        self._changed: set[Entry] = set()

    def direct(self, edit: Edit, line: Entry | None = None) -> None:
        """Queue an edit to apply unchanged. `line` is the index line that it changes, if any."""
        self.edits.append(edit)
        if line:
            self._taken.add(line)

    def add_line(self, text: str, kind: str, beside: Pointer | None = None) -> None:
        """Add a line after that of `beside`, or else under a heading that names the type, or at the end."""
        if beside and beside.movable and beside.line.place.kind == "item":
            self.edits.append(Add(text, beside=beside.line))
            return
        headings = (block.heading for block in self.index.document.blocks if block.kind == "heading")
        title = next((heading for heading in headings if kind and heading.casefold() == kind), None)
        self.edits.append(Add(text, title=title))

    def remove(self, pointer: Pointer) -> None:
        self._shares[pointer] = None

    def reword(self, pointer: Pointer, label: str, hook: str) -> None:
        if (label, hook) != (pointer.label, pointer.hook):
            self._shares[pointer] = reworded(pointer, label, hook)

    def restore(self, old: list[Entry], over: list[Pointer]) -> None:
        """Replace a note's current index lines with its earlier ones."""
        now = lines_alone(over)
        shared = [(text, pointer.line.title) for pointer, text in now.items() if pointer.shared]
        if len(shared) == len(now) and shared == [(line.text, _heading_of(line)) for line in old]:
            return  # Its part of a line that other notes share is as it was.
        replaceable = [pointer for pointer in now if not pointer.shared][: len(old)]
        for pointer in over:  # This has no effect on a line that is replaced whole below.
            self.remove(pointer)
        for number, line in enumerate(old):
            current = replaceable[number].line if number < len(replaceable) else None
            self.direct(Restore(line, current), current)

    def finish(self, relink: Callable[[str], str]) -> bytes | None:
        """Return the new file, or None if nothing changed. `relink` updates the links of each kept line."""
        self._changed = {pointer.line for pointer in self._shares}
        for line in self.index.document.entries:
            if line in self._taken or line.place.kind in ("fence", "front matter"):
                continue
            text = self._text(line)
            if text is None:
                self.edits.append(Delete(line))
            elif (text := relink(text)) != line.text:
                self.edits.append(Update(line, text))
        return apply_edits(self.index.document, self.edits) if self.edits else None

    def _text(self, line: Entry) -> str | None:
        if line not in self._changed:
            return line.text
        pointers = self.index.on_line[line]
        parts: list[str] = []
        done = 0
        for pointer in pointers:
            share = self._shares.get(pointer, line.text[pointer.link.start : pointer.end])
            if share is not None:
                parts += (line.text[done : pointer.link.start] if parts else pointer.opening, share)
            done = pointer.end
        return "".join((*parts, line.text[done:])) if parts else None


def _heading_of(line: Entry) -> str | None:
    governors = OldPlace(line).wanted.governors
    return next((governor.words for governor in reversed(governors) if governor.is_heading), None)


def reworded(pointer: Pointer, label: str, hook: str) -> str:
    text, link = pointer.line.text, pointer.link
    head = text[link.start : link.end] if label == pointer.label else link_to(label, link.target)
    dash = text[link.end : pointer.hook_start]
    if bool(hook) != bool(pointer.hook):
        emphasis = dash[: len(dash) - len(dash.lstrip("*_"))]
        dash = f"{emphasis} — " if hook else emphasis
    return head + dash + hook
