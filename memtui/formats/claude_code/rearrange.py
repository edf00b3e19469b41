"""A memory folder as notes that can be split, fitted under the load limit and promoted."""

from __future__ import annotations

import posixpath
from collections.abc import Collection, Sequence

from memtui.disk.files import splice
from memtui.errors import Refused
from memtui.formats.claude_code import links
from memtui.formats.claude_code.edit_index import IndexEdits
from memtui.formats.claude_code.fit import IndexFitter, is_index_line
from memtui.formats.claude_code.index import IndexFile
from memtui.formats.claude_code.new_notes import FolderDraft, NewNote, with_definitions
from memtui.formats.claude_code.note import Note
from memtui.formats.claude_code.parse import ParsedFolder
from memtui.model import Entry
from memtui.stores import titles
from memtui.stores.base import Image, Snapshot
from memtui.stores.notes import IndexedNotes, MayQuote, MovedText, Rearranged
from memtui.stores.sections import (
    SectionPart,
    find_section,
    opening_words,
    outline,
    section_names,
    with_top_level,
)
from memtui.text.plural import counted


class MemoryNotes(IndexedNotes):
    def __init__(self, snapshot: Snapshot[ParsedFolder]) -> None:
        self.memory, self.image = snapshot.parsed, snapshot.image
        self.index_name = self.memory.index_name

    def is_note(self, entry: Entry) -> bool:
        return isinstance(entry.place, Note)

    def path_of(self, note: Entry) -> str:
        return str(self.memory.root / note.id)

    def note_named(self, name: str) -> Entry | None:
        files = self.memory.files_by_name.get(links.name_key(name))
        return self.memory.by_file[files[0]] if files else None

    def summaries(self, note: Entry) -> list[str]:
        pointers = self.memory.index.pointers.get(note.id, ())
        return [note.place.description, *(each.hook for each in pointers if is_index_line(each))]

    def headings(self, entry: Entry | None) -> list[str]:
        named = section_names(self._outline(entry))
        return [name for name, chain in named.items() if chain[-1].children]

    def _outline(self, entry: Entry | None) -> SectionPart:
        if entry and self.is_note(entry):
            return outline(entry.text, entry.id)
        return outline(self.memory.index.document.text, self.index_name)

    def split(
        self, entry: Entry | None, headings: Sequence[str], now: float, may_quote: MayQuote
    ) -> Rearranged:
        note = entry if entry and self.is_note(entry) else None
        chains = _chosen(self._outline(note), headings, note.id if note else self.index_name)
        draft = FolderDraft(self.memory, now, may_quote)
        if note:
            self._split_note(draft, note, chains)
        else:
            draft.cut_index([draft.move_from_index(chain, set(chain[-1].leaves())) for chain in chains])
        if draft.index(draft.index_text).loaded.lines_lost > self.memory.index.loaded.lines_lost:
            raise Refused(
                f"not split: {self.index_name} has no room for the new index lines within what Claude Code "
                f"loads; `memtui fit` or `memtui split {self.index_name}` makes room"
            )
        return draft.result()

    def _split_note(self, draft: FolderDraft, entry: Entry, chains: Sequence[Sequence[SectionPart]]) -> None:
        source: Note = entry.place
        text, cuts, made = source.body, [], list[NewNote]()
        for chain in chains:
            section = chain[-1]
            own = text[section.start : section.end].rstrip("\n")
            body = with_top_level("".join(f"{part.source}\n\n" for part in chain[:-1]) + own, 1)
            title = ": ".join(
                dict.fromkeys((titles.readable_title(entry, 40), *(part.heading for part in chain)))
            )
            hook = opening_words(section, draft.may_quote)
            note = draft.add_note(
                title, hook, source.type or "project", with_definitions(body, text), entry.id
            )
            size = counted(own.count("\n") + 1, "line")
            draft.moves.append(MovedText([entry], note.file, f"“{section.heading}” ({size})"))
            cuts.append((section.children[0].start, section.end, f"See {note.link(source.folder)}.\n"))
            made.append(note)
        draft.files[source.file] = source.rewritten(with_definitions(splice(text, cuts), text), {}, draft.now)
        beside = next(iter(self.memory.index.pointers.get(source.file, ())), None)
        for note in made:  # One at a time, so that each line follows the one before.
            index = draft.index(draft.index_text)
            edits = IndexEdits(index)
            edits.add_line(note.index_line, source.type, beside and index.pointers[beside.link.key][0])
            index = IndexFile(
                self.memory.root, self.index_name, edits.finish(str), draft.files, self.memory.by_claude
            )
            draft.index_text, beside = index.document.text, index.pointers[note.file][0]

    def fit(
        self, pinned: Collection[Entry], waiting: Collection[Entry], now: float, may_quote: MayQuote
    ) -> Rearranged:
        return IndexFitter(self.memory, pinned, waiting, now, may_quote).fit()

    def as_merged(self, text: str, kept: Entry, absorbed: Sequence[Entry]) -> str:
        root, folder = str(self.memory.root), posixpath.dirname(kept.id)
        parts: list[Note] = [each.place for each in absorbed if self.is_note(each)]
        successors: dict[str, str | None] = {}
        for note in (note for note in parts if note.folder != folder):
            meant = {link.target: link.key for link in links.links_in(note.body, root, note.folder)}
            for link in links.links_in(note.body, root, folder):
                if link.target and link.key not in self.memory.notes and link.target in meant:
                    successors[link.key] = meant[link.target]
        gone = {key for note in parts for key in (note.file, *note.names)}
        if self.is_note(kept):  # What linked to it is now part of it.
            gone |= {kept.id, *kept.place.names} - {link.key for link in kept.place.links}
        return links.relinked(
            links.relinked(text, root, folder, successors), root, folder, dict.fromkeys(gone)
        )

    def unlinked(self, note: Entry, remark: str) -> Image:
        memory, image = self.memory, dict(self.image)
        keys = {note.id, *(name for name in note.place.names if memory.files_by_name[name] == [note.id])}

        def as_words(text: str, folder: str, spared: Collection[str] = ()) -> str:
            def words(link: links.NoteLink) -> str:
                is_name = link.label.casefold().removesuffix(".md") in (note.place.name, note.place.stem)
                is_slug = is_name and titles.is_slug(link.label)
                return (titles.as_words(link.label) if is_slug else link.label) + remark

            found = (link for link in links.links_in(text, str(memory.root), folder) if link.key in keys)
            return splice(
                text,
                [(each.start, each.end, words(each)) for each in found if _line_at(text, each) not in spared],
            )

        for other in memory.notes.values():
            if other.file != note.id and not other.fault:
                body = as_words(other.body, posixpath.dirname(other.file))
                image[str(memory.root / other.file)] = other.rewritten(body, {}, None)
        document = memory.index.document
        own = [each.line.place for each in memory.index.pointers.get(note.id, ()) if is_index_line(each)]
        spared = {line for block in own for line in document.text[block.start : block.end].splitlines()}
        if (text := as_words(document.text, "", spared)) != document.text:
            image[str(document.path)] = document.decoded.encode(text)
        return image


def _line_at(text: str, link: links.NoteLink) -> str:
    return text[text.rfind("\n", 0, link.start) + 1 :].partition("\n")[0].removesuffix("\r")


def _chosen(root: SectionPart, headings: Sequence[str], file: str) -> list[tuple[SectionPart, ...]]:
    """Return the named sections in the text's order."""
    chains = sorted({find_section(root, name, file) for name in headings}, key=lambda each: each[-1].start)
    for chain in chains:
        if not chain[-1].children:
            raise Refused(f"{file} has nothing under “{chain[-1].heading}”")
        if outer := next((other[-1] for other in chains if other[-1] in chain[:-1]), None):
            raise Refused(f"“{chain[-1].heading}” is part of “{outer.heading}”; name only one of them")
    return chains
