"""A store that is a folder in which each Markdown file is one note, named by its path."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from memtui.disk.files import Decoded, decode, walk
from memtui.errors import Refused
from memtui.model import Add, Delete, Edit, Entry, Restore, Supersede, Update
from memtui.stores.base import Abilities, Image, Snapshot, Store

_BLANK = " \t\r\n"
_RESTORED = re.compile(r"\.restored\d{0,6}$")
_NAME_BYTES = 200


class NoteFolder(Store[None]):
    """An entry's text is its whole file. Its id is the file's path without `.md`, and so is its title."""

    entries_travel = True

    def relink(self, text: str, successors: Mapping[str, str]) -> str:
        """Return `text` with its links to renamed or replaced notes pointing at their successors."""
        return text

    def files(self) -> Iterable[Path]:
        return [path for path in walk(self.path, ".md") if path.suffix == ".md"]

    def parse(self, image: Image) -> Snapshot[None]:
        paths = map(Path, sorted(image))
        entries = [
            read_note(path, image[str(path)], path.relative_to(self.path).as_posix()) for path in paths
        ]
        return Snapshot(image, entries, Abilities(titles=True), parsed=None)

    def dependants(self, snapshot: Snapshot[None], entry: Entry) -> Iterable[Entry]:
        """Return the notes that link to this one."""
        moved = {entry.id: f"{entry.id}-moved"}
        return [other for other in snapshot.entries if self.relink(other.text, moved) != other.text]

    def apply(self, snapshot: Snapshot[None], edits: Sequence[Edit], now: float) -> Image:
        if any(isinstance(edit, Supersede) for edit in edits):
            raise Refused(f"{self.owner} has no mark for a superseded memory; delete the old one instead")
        notes = {entry.id: source_of(entry) for entry in snapshot.entries}
        # What leaves goes first, so that its name is free for what comes.
        for edit in edits:
            if isinstance(edit, Delete | Update):
                del notes[edit.entry.id]
            elif isinstance(edit, Restore) and edit.over:
                del notes[edit.over.id]
        unedited = list(notes)
        names: dict[str, str] = {}
        for edit in edits:
            if isinstance(edit, Update):
                names[edit.entry.id] = name = _name_after(edit, notes)
                notes[name] = with_text(source_of(edit.entry), edit.text)
        for edit in edits:
            if isinstance(edit, Restore):
                name = checked_name(edit.old.raw["name"])
                if _is_taken(name, notes):
                    name = free_name(f"{_RESTORED.sub('', name)}.restored", "", notes)
                notes[name] = source_of(edit.old)
            elif isinstance(edit, Add):
                notes[free_name(_new_name(edit), "_", notes)] = with_text(Decoded("\n"), edit.text)
            elif isinstance(edit, Delete) and edit.successor in snapshot.entries and edit.successor:
                names[edit.entry.id] = names.get(edit.successor.id, edit.successor.id)
        successors = {old: new for old, new in names.items() if old != new}
        for name in unedited if successors else ():
            notes[name] = notes[name]._replace(text=self.relink(notes[name].text, successors))
        image = {str(self.path / f"{name}.md"): note.encode(note.text) for name, note in notes.items()}
        return self.within_bounds(image, snapshot)


def read_note(path: Path, data: bytes, file: str) -> Entry:
    """`file` is its path within the store."""
    from memtui.stores.markdown import entry_text, front_matter

    source = decode(path, data)
    name, text = file.removesuffix(".md"), entry_text.trimmed(source.text)
    lead = source.text[: len(source.text) - len(source.text.lstrip(_BLANK))]
    heading = re.match(r"#{1,6} +(.{1,200})", text[front_matter.length(text) :].lstrip())
    return Entry(
        text,
        id=name,
        title=_RESTORED.sub("", name),  # Restored beside a newer note of its name, it is the same memory.
        where=file,
        file=str(path),
        line=len(re.findall(r"\r\n?|\n", lead)) + 1,
        description=front_matter.read(text).get("description") or (heading[1].strip() if heading else ""),
        raw={"name": name, "source": source.text, "bom": source.bom.hex(), "encoding": source.encoding},
    )


def source_of(entry: Entry) -> Decoded:
    return Decoded(entry.raw["source"], bytes.fromhex(entry.raw["bom"]), entry.raw["encoding"])


def with_text(note: Decoded, text: str | None) -> Decoded:
    """Return the note with another text, keeping its line ends and the blank space around the text."""
    from memtui.stores.markdown import entry_text

    if text is None or (text := entry_text.trimmed(text)) == entry_text.trimmed(note.text):
        return note
    if not text:
        raise Refused("a memory cannot be empty; delete it instead")
    old = note.text.strip(_BLANK)
    start = note.text.index(old)
    new = entry_text.rewritten(old, "", text, note.newline) if old else ""
    if entry_text.trimmed(new) != text:  # Among mixed line ends, a CR and an LF can run together.
        new = text.replace("\n", note.newline)
    return note._replace(text=note.text[:start] + new + note.text[start + len(old) :])


def _name_after(edit: Update, notes: Iterable[str]) -> str:
    if edit.type or any(edit.fields.values()):
        raise Refused("a note here has only a text and a title, which is its file's name")
    name = (
        edit.entry.id if edit.title in (None, edit.entry.title) else checked_name((edit.title or "").strip())
    )
    if name in notes or (name != edit.entry.id and _is_taken(name, notes)):
        raise Refused(f"another memory is already named {name}")
    return name


def _new_name(edit: Add) -> str:
    """Make a name from the title, or else from the first words, in the folder of `beside`."""
    words = re.findall(r"[^\W_]+", (edit.title or edit.text)[:200].lower())
    stem = "_".join(words if edit.title else words[:4])[:48] or "note"
    return posixpath.join(posixpath.dirname(edit.beside.id), stem) if edit.beside else stem


def checked_name(name: str) -> str:
    parts = name.split("/")
    fits = all(
        part.lower() not in ("", ".", "..", ".git") and len(part.encode(errors="replace")) <= _NAME_BYTES
        for part in parts
    )
    if not fits or not name.isprintable():
        raise Refused(f"{name[:80]!r} cannot name a file inside this folder")
    return name


def _is_taken(name: str, notes: Iterable[str]) -> bool:
    """Letter case is ignored, since many disks ignore it."""
    return name.casefold() in {other.casefold() for other in notes}


def free_name(stem: str, joint: str, notes: Iterable[str]) -> str:
    name, number = stem, 1
    while _is_taken(name, notes):
        number += 1
        name = f"{stem}{joint}{number}"
    return name
