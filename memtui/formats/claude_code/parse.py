"""A memory folder as entries: each note with its index lines, and the rest of the index."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any

from memtui.formats.claude_code.hubs import HubLine, Hubs, is_hub
from memtui.formats.claude_code.index import IndexFile, Pointer, lines_alone
from memtui.formats.claude_code.links import INDEX, NoteLink, links_in, links_on_line, target_for
from memtui.formats.claude_code.note import Note
from memtui.model import Advice, Entry, digest
from memtui.stores.base import Image
from memtui.stores.markdown import steady_ids

_PUNCTUATION = " \xa0\t\n-*+|>_"
_MOST_NAMED = 3
_MOST_DEAD_LINKS = 50


class ParsedFolder:
    """A parsed memory folder. `Entry.place` is the `Note` for a note, and the block for an index line."""

    def __init__(self, root: Path, image: Image, earlier: ParsedFolder | None, by_claude: bool):
        """What is the same as in the `earlier` reading is taken from it, and not parsed again."""
        self.root, self.by_claude = root, by_claude
        start = len(os.path.join(root, ""))
        files = {part[start:]: image[part] for part in sorted(image)}
        self.index_name = next((file for file in files if file.lower() == INDEX.lower()), INDEX)
        index = files.pop(self.index_name, None)
        known_notes = earlier.notes if earlier else {}
        self.notes: dict[str, Note] = {
            file: known if (known := known_notes.get(file)) and known.data == data else Note(root, file, data)
            for file, data in files.items()
        }
        self._index_source = (self.index_name, index, list(files))
        if earlier and earlier._index_source != self._index_source:
            earlier = None
        self.index: IndexFile = (
            earlier.index if earlier else IndexFile(root, self.index_name, index, self.notes, by_claude)
        )
        self.hubs = Hubs(self.notes, self.index.pointers, self.index.note_at)
        self.files_by_name: dict[str, list[str]] = {}
        for note in self.notes.values():
            for name in note.names:
                self.files_by_name.setdefault(name, []).append(note.file)
        self.by_file: dict[str, Entry] = {
            file: self._note_entry(note, earlier.by_file[file] if earlier else None)
            for file, note in self.notes.items()
        }
        self.entries = steady_ids(list(dict.fromkeys(self._in_order())))
        self.store_mark = digest(str(root))[:8]
        """Identifies this folder, to tell an entry that is restored from one moved in from another store."""
        for entry in self.entries:
            entry.raw["store"] = self.store_mark
            if entry.governors and any(each in self.index.on_line for each in entry.governors):
                entry.governors = tuple(each for each in entry.governors if each not in self.index.on_line)

    def _in_order(self) -> Iterator[Entry]:
        for line in self.index.document.entries:
            if pointers := self.index.on_line.get(line):
                yield from (self.by_file[pointer.link.key] for pointer in pointers)
            else:
                line.advice = self._line_advice(line)
                yield line
        yield from self.by_file.values()

    @cached_property
    def referrers(self) -> dict[str, list[Entry]]:
        """The entries that hold each link, by the link's key."""
        found: dict[str, list[Entry]] = {}
        for entry in self.entries:
            links = (
                entry.place.links
                if isinstance(entry.place, Note)
                else links_on_line(entry.text, str(self.root))
            )
            for key in {link.key for link in links}:
                found.setdefault(key, []).append(entry)
        return found

    @cached_property
    def _words_of_index(self) -> set[str]:
        """The words and [[names]] in the loaded index, to spot notes that it mentions without a link."""
        text = self.index.loaded.text
        words = {word.strip(".") for word in re.findall(r"[\w.-]+", text)}
        return words | {link.key for link in links_in(text, str(self.root)) if not link.target}

    def _line_advice(self, line: Entry) -> tuple[Advice, ...]:
        advice = _dead_links(self.index.missing.get(line, ()))
        if line.place.kind in self.index.hidden_kinds:
            advice += (
                Advice("withheld", f"Claude Code leaves out the index's {line.place.kind} when it loads it"),
            )
        elif line.place.tail > self.index.loaded.cut_at:
            advice += (self._cut(line),)
        return advice

    def _cut(self, line: Entry) -> Advice:
        loaded = self.index.loaded
        extent = "partly past" if line.place.start < loaded.cut_at else "past"
        return Advice("cut", f"{line.where} is {extent} the {loaded.limit} limit, so is not loaded at start")

    def _note_entry(self, note: Note, earlier: Entry | None) -> Entry:
        """`earlier` is the note's entry in a reading that had the same index."""
        pointers = self.index.pointers.get(note.file, [])
        advice = tuple(dict.fromkeys(self._note_advice(note, pointers)))
        description = self._description(note, pointers)
        if (
            earlier
            and earlier.place is note
            and (earlier.advice, earlier.description) == (advice, description)
        ):
            return earlier
        file = note.lasting_name
        title = note.name or (pointers and pointers[0].label) or os.path.basename(file)[: -len(".md")]
        first = pointers[0].line if pointers else None
        own = [
            ("description", note.description),
            ("file", file),
            ("front matter", note.other_front_matter),
        ]
        indexed = [
            (f"{name} {number}" if number > 1 else name, value)
            for number, pointer in enumerate(pointers, 1)
            for name, value in _pointer_fields(pointer, title)
        ]
        return Entry(
            note.body,
            id=note.file,
            type=note.type,
            title=title,
            fields=tuple(field for field in (*indexed, *own) if field[1]),
            updated=note.modified,
            where=note.file,
            file=note.path,
            line=note.body_line,
            context=first.context if first else (),
            governors=first.governors if first else (),
            description=description,
            advice=advice,
            raw={
                "topic": note.file,
                **note.content,
                "lines": [_remembered(*line) for line in lines_alone(pointers).items()],
            },
            place=note,
        )

    def _description(self, note: Note, pointers: list[Pointer]) -> str:
        if note.description:
            return note.description
        lines: Sequence[Pointer | HubLine] = pointers or self.hubs.lines.get(note.file, ())
        hook = lines[0].hook if lines else ""
        # After a link in the middle of a sentence, the hook is only the rest of that sentence.
        is_fragment = pointers and pointers[0].opening.strip(_PUNCTUATION) and not hook[:1].isupper()
        return (note.first_heading or hook) if is_fragment else hook or note.first_heading

    def _note_advice(self, note: Note, pointers: list[Pointer]) -> Iterator[Advice]:
        if note.fault:
            yield Advice("odd", note.fault)
        if note.front_matter_fault:
            yield Advice("front-matter", note.front_matter_fault)
        if not pointers and (listed := self.hubs.lines.get(note.file)):
            yield Advice("info", f"it is listed in {listed[0].hub.file}, which the agent opens on demand")
        elif not pointers and self._words_of_index & {os.path.basename(note.file), *note.names}:
            yield Advice("info", "the index names this file, but has no link to it")
        elif not pointers:
            yield Advice(
                "orphan", "no index line links to it: the agent is not told of it, but can still find it"
            )
        elif pointers[0].line.place.start >= self.index.loaded.cut_at:  # They are in the index's order.
            yield self._cut(pointers[0].line)
        for pointer in pointers if self.index.missing else ():
            for dead in _dead_links(self.index.missing.get(pointer.line, ())):
                yield Advice(dead.kind, dead.why)  # The link is not in the note's own text.
        if (dangling := self.hubs.dangling.get(note.file)) and is_hub(note):
            yield from _dead_links(dangling)
        if not note.links:
            return
        named = (link for link in note.links if not link.target)
        for link in islice((link for link in named if link.key not in self.files_by_name), _MOST_NAMED):
            yield Advice("info", "this [[link]] names no memory in the folder", link.start, link.end)


def _pointer_fields(pointer: Pointer, title: str) -> list[tuple[str, str]]:
    line, link = pointer.line, pointer.link
    return [
        ("hook", pointer.hook),
        ("index title", "" if pointer.label == title else pointer.label),
        ("index opening", pointer.opening.strip(_PUNCTUATION)),
        (
            "index link",
            "" if link.target.removeprefix("./") in (link.key, target_for(link.key)) else link.target,
        ),
        ("section", " > ".join(filter(None, (dict(line.fields).get("above"), line.title)))),
    ]


def _dead_links(links: Sequence[NoteLink]) -> tuple[Advice, ...]:
    return tuple(
        Advice("dangling", f"the index links to {link.key}, which is not there", link.start, link.end)
        for link in links[:_MOST_DEAD_LINKS]
    )


def content_of(raw: dict[str, Any]) -> bytes:
    return bytes(raw["source"], "utf-8") if "source" in raw else bytes(raw["bytes"], "latin-1")


def _remembered(pointer: Pointer, text: str) -> dict[str, Any]:
    raw = pointer.line.raw
    if pointer.shared:  # The source of a shared line holds other notes' text too.
        raw = {key: value for key, value in raw.items() if key != "source"}
    return {"text": text, "raw": raw}


def remembered_line(line: dict[str, Any]) -> Entry:
    return Entry(line["text"], raw=line["raw"])
