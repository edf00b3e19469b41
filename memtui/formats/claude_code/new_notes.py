"""Writes the notes that text is moved into, and takes that text out of the index."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from memtui.disk.files import Decoded, splice
from memtui.formats.claude_code import links, summaries
from memtui.formats.claude_code.index import IndexFile, Pointer
from memtui.formats.claude_code.note import Note, new_note
from memtui.formats.claude_code.parse import ParsedFolder
from memtui.model import Entry
from memtui.stores.markdown.lines import with_lf
from memtui.stores.notes import MayQuote, MovedText, Rearranged
from memtui.stores.sections import (
    SectionPart,
    only,
    opening_words,
    outline,
    plain_words,
    title_of,
    with_top_level,
)
from memtui.text.links import Link, anchor_of, with_links
from memtui.text.plural import counted

_TITLE_CHARS = 70


class NewNote(NamedTuple):
    file: str
    title: str
    hook: str

    def link(self, folder: str = "") -> str:
        return links.link_to(self.title, links.target_for(posixpath.relpath(f"/{self.file}", f"/{folder}")))

    @property
    def index_line(self) -> str:
        return f"{self.link()} — {self.hook}" if self.hook else self.link()


class FolderDraft:
    """A memory folder as it is being rearranged."""

    def __init__(self, memory: ParsedFolder, now: float, may_quote: MayQuote) -> None:
        self.memory, self.now, self.may_quote = memory, now, may_quote
        self.document = memory.index.document
        self.files = {file: note.data for file, note in memory.notes.items()}
        self.moves: list[MovedText] = []
        self.index_text = self.document.text
        self._moved_anchors: dict[tuple[str, str], str] = {}

    def note(self, file: str) -> Note:
        return Note(self.memory.root, file, self.files[file])

    def index(self, text: str) -> IndexFile:
        """Read a text as the index."""
        data = self.document.decoded.encode(text)
        return IndexFile(self.memory.root, self.memory.index_name, data, self.files, self.memory.by_claude)

    def add_note(self, title: str, hook: str, kind: str, body: str, source: str) -> NewNote:
        """Write a note beside the file `source`, from which its body comes."""
        title = re.sub(r"[\[\]|]", "", plain_words(title)) if self.may_quote(title) else ""
        title = title if len(title) <= _TITLE_CHARS else f"{title[:_TITLE_CHARS].rsplit(' ', 1)[0]}…"
        title, hook = title or "Notes", summaries.hook_for(hook) if hook and self.may_quote(hook) else ""
        file = self._free_name(posixpath.join(posixpath.dirname(source), summaries.file_stem_for(title)))
        anchors = {anchor_of(part.heading) for part in outline(body).walk() if part.heading}
        self._moved_anchors |= {(source, anchor): file for anchor in anchors}

        def back_to_source(link: Link) -> str | None:
            stays = link.anchor and not link.path and link.anchor not in anchors
            return link.to(posixpath.basename(source)) if stays else None

        notes = self.memory.notes.values()
        is_flat = any("type" in note.keys for note in notes) and not any("metadata" in n.keys for n in notes)
        body = with_links(body, back_to_source).strip("\n")
        text = new_note(title, hook or title, kind, body, None if is_flat else self.now)
        self.files[file] = Decoded("").encode(text.replace("\n", self.document.newline))
        return NewNote(file, title, hook)

    def _free_name(self, stem: str) -> str:
        dangling = (link.key for dead in self.memory.index.missing.values() for link in dead)
        taken = {file.casefold() for file in (*self.files, *dangling, links.INDEX, "CLAUDE.md", "AGENTS.md")}
        file, count = f"{stem}.md", 1
        while file.casefold() in taken:
            count += 1
            file = f"{stem}-{count}.md"
        return file

    def lines_in(self, part: SectionPart) -> list[Entry]:
        """Return the lines of the index, as it was read, that are in a part's own block."""
        return [line for line in self.document.entries if part.start <= line.place.start < part.own_end]

    def pointers_in(self, part: SectionPart) -> list[Pointer]:
        return [each for line in self.lines_in(part) for each in self.memory.index.on_line.get(line, ())]

    def entries_in(self, parts: Iterable[SectionPart]) -> list[Entry]:
        """Return the entries that have text in these parts of the index."""
        on_line, found = self.memory.index.on_line, list[Entry]()
        for line in (line for part in parts for line in self.lines_in(part)):
            found += [self.memory.by_file[each.link.key] for each in on_line.get(line, ())] or [line]
        return list(dict.fromkeys(found))

    def move_from_index(
        self, chain: Sequence[SectionPart], leaves: Collection[SectionPart]
    ) -> tuple[int, int, str]:
        """Write a note of these leaves of the last section of `chain`, and return the cut in the index.

        The section keeps its heading, a line that links to the note, and its other leaves.
        """
        section, text, newline = chain[-1], self.document.text, self.document.newline
        body = with_lf(only(text, section, leaves)).strip("\n")
        pointers = [each for leaf in section.leaves() if leaf in leaves for each in self.pointers_in(leaf)]
        named = [part for part in chain if part.heading and part.start != self._title_start()]
        is_hub = len(pointers) >= len(leaves) > 1
        title = ": ".join(part.heading for part in named) or ("More notes" if is_hub else "More memory")
        if is_hub:
            hook = f"an index of {len(pointers)} notes: " + ", ".join(each.label for each in pointers)
        else:
            hook = opening_words(outline(body), self.may_quote)
        above = "".join(f"{with_lf(part.source)}\n\n" for part in named)
        whole = with_top_level(above + body, 1) if above else body
        note = self.add_note(title, hook, "reference", with_definitions(whole, text), self.memory.index_name)
        moved = [part for part in section.walk() if any(leaf in leaves for leaf in part.leaves())]
        size = counted(len(pointers), "index line") if is_hub else counted(body.count("\n") + 1, "line")
        what = f"{size} of “{note.title}”" if named else size
        written = self.note(note.file).body
        copied = [
            each for each in self.document.entries if each.place.kind == "definition" and each.text in written
        ]
        self.moves.append(MovedText([*self.entries_in(moved), *copied], note.file, what))
        staying = {leaf for leaf in section.leaves() if leaf not in leaves}
        start = next((part.start for part in section.children if part.kind != "front matter"), section.end)
        rest = only(text, section, {leaf for leaf in staying if leaf.kind != "front matter"})
        gap = "" if not rest or rest.startswith("- ") else newline
        return start, section.end, f"- {note.index_line}{newline}{gap}{rest}"

    def _title_start(self) -> int | None:
        title = title_of(outline(self.document.text))
        return title.start if title and title.rank == 1 else None

    def cut_index(self, cuts: Iterable[tuple[int, int, str]]) -> None:
        self.index_text = splice(self.document.text, sorted(cuts))

    def result(self) -> Rearranged:
        """Return the folder's bytes, with each link to a heading that has moved leading to its new file."""
        index_name = self.memory.index_name
        for file in self.files:
            note = self.note(file)
            if "#" in note.body and not note.fault:
                self.files[file] = note.rewritten(self._following_anchors(note.body, file), {}, None)
        files = dict(self.files)
        if self.index_text:
            files[index_name] = self.document.decoded.encode(
                self._following_anchors(self.index_text, index_name)
            )
        return Rearranged({str(self.memory.root / file): data for file, data in files.items()}, self.moves)

    def _following_anchors(self, text: str, file: str) -> str:
        folder = posixpath.dirname(file)

        def follow(link: Link) -> str | None:
            source = posixpath.normpath(posixpath.join(folder, link.path)) if link.path else file
            target = self._moved_anchors.get((source, link.anchor)) if link.anchor else None
            return link.to(posixpath.relpath(f"/{target}", f"/{folder}")) if target else None

        return with_links(text, follow)


def with_definitions(text: str, source: str) -> str:
    """Add the definitions of `source`, such as `[guide]: https://…`, that the text uses and lacks."""
    found = re.finditer(r"(?m)^ {0,3}(\[[^\[\]\n]+\]):[ \t]*\S.*$", with_lf(source))
    lacking = [each[0] for each in found if each[1].casefold() in text.casefold() and each[0] not in text]
    return "\n\n".join((text.rstrip("\n"), *lacking))
