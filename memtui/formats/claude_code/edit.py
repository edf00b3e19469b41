"""Edits to a memory folder. The index, the notes and the links between them change together."""

from __future__ import annotations

import os
import posixpath
from collections.abc import Sequence
from dataclasses import replace

from memtui.disk.files import Decoded
from memtui.errors import Refused
from memtui.formats.claude_code import hubs, links, summaries
from memtui.formats.claude_code.edit_index import IndexEdits
from memtui.formats.claude_code.fit import is_index_line
from memtui.formats.claude_code.index import MOST_LINES, IndexFile, lines_alone
from memtui.formats.claude_code.note import Note, new_note
from memtui.formats.claude_code.parse import ParsedFolder, content_of, remembered_line
from memtui.formats.claude_code.update_note import plan_update
from memtui.model import Add, Delete, Edit, Entry, Pin, Restore, Update
from memtui.stores.base import Image, Snapshot
from memtui.stores.markdown.document import specific_context
from memtui.stores.markdown.edit import apply_edits
from memtui.stores.markdown.entry_text import trimmed
from memtui.stores.markdown.outline import as_phrase

DEFAULT_TYPE = "project"


class FolderEditor:
    def __init__(self, snapshot: Snapshot[ParsedFolder], now: float):
        self.memory = snapshot.parsed
        self.now = now
        self.root = str(self.memory.root)
        self.pointers = self.memory.index.pointers
        self.index = IndexEdits(self.memory.index)
        self.index_data = snapshot.image.get(str(self.memory.root / self.memory.index_name))
        self.files = {file: note.data for file, note in self.memory.notes.items()}
        self.taken = {file.casefold() for file in (*self.files, self.memory.index_name)}
        self.successors: dict[str, str | None] = {}
        """The new target for each link, by key, whose note is deleted or renamed. None removes the link."""
        self.titles: dict[str, str] = {}
        self.exact_files: set[str] = set()
        """Files whose text the edit supplied. Their links are not rewritten."""
        self.absorbed: set[str] = set()
        self.given_lines: set[str] = set()
        self.pinned: list[str] = []
        self.lifted: set[str] = set()
        self.unnested: list[str] = []
        self.plain_texts: list[str] = []

    def apply(self, edits: Sequence[Edit]) -> Image:
        # Titles are settled before links follow them, and names are freed before they are taken.
        order = {Update: 0, Delete: 1}
        for edit in sorted(edits, key=lambda edit: order.get(type(edit), 2)):
            self._carry_out(edit)
        self._mend_links()
        data = self.index.finish(self._relinked_line)
        if data is not None:
            self.index_data = data
            self._check_index(edits)
        self._move_pinned()
        folder = os.path.join(self.root, "")
        parts = (
            self.files if self.index_data is None else {**self.files, self.memory.index_name: self.index_data}
        )
        return {f"{folder}{file}": content for file, content in parts.items()}

    def _relinked_line(self, text: str) -> str:
        if self.successors and any(
            link.key in self.successors for link in links.links_on_line(text, self.root)
        ):
            return links.relinked(text, self.root, "", self.successors)
        return text

    def _carry_out(self, edit: Edit) -> None:
        if isinstance(edit, Add):
            self._add(edit)
        elif isinstance(edit, Restore):
            self._restore(edit)
        elif not isinstance(edit, Update | Delete | Pin):
            raise Refused("Claude Code has no mark for a superseded memory; delete the old one instead")
        elif not isinstance(edit.entry.place, Note):
            self._edit_line(edit)
        elif isinstance(edit, Update):
            self._update(edit)
        elif isinstance(edit, Delete):
            self._delete(edit.entry.place, edit.successor)
        elif edit.on:
            self._pin(edit.entry)

    def _edit_line(self, edit: Update | Delete | Pin) -> None:
        if isinstance(edit, Update):
            edit = replace(edit, fields={name: value for name, value in edit.fields.items() if value})
            if edit.text is not None and edit.entry.place.kind not in ("fence", "comment"):
                self.plain_texts.append(edit.text)
        block = edit.entry.place
        # A nested line moves without its indent.
        if isinstance(edit, Pin) and edit.on and block.body > block.start:
            self.unnested.append(self._lift(edit.entry, edit.entry.text))
            edit = Delete(edit.entry)
        self.index.direct(edit, edit.entry)

    def _add(self, edit: Add) -> None:
        text, beside = trimmed(edit.text), edit.beside
        if not text.strip():
            raise Refused("a memory cannot be empty")
        if self._belongs_in_index(edit):
            self.plain_texts.append(text)
            self.index.direct(edit)
            return
        kind = summaries.one_line(edit.type or (beside.type if beside else "")) or DEFAULT_TYPE
        title = summaries.one_line(edit.title or "") or summaries.title_for(text)
        hook = summaries.hook_for(text)
        file = self._free_name(summaries.file_stem_for(title), "-")
        notes = self.memory.notes.values()
        is_flat = any("type" in note.keys for note in notes) and not any(
            "metadata" in note.keys for note in notes
        )
        source = new_note(title, hook, kind, text, None if is_flat else self.now)
        self._put(file, Decoded("").encode(source.replace("\n", self.memory.index.document.newline)))
        near = self.pointers.get(beside.id, [None])[0] if beside else None
        self.index.add_line(_line(title, file, hook), kind, near)

    def _belongs_in_index(self, edit: Add) -> bool:
        """Whether to add an index line, not a note: beside such a line, or in a folder with no notes."""
        if edit.type or links.file_links(edit.text, self.root):
            return False
        if edit.beside:
            return not isinstance(edit.beside.place, Note)
        facts = (e for e in self.memory.entries if not e.scaffold and not e.advice)
        return not self.memory.notes and not edit.title and any(facts)

    def _free_name(self, stem: str, joint: str) -> str:
        dangling = {link.key.casefold() for dead in self.memory.index.missing.values() for link in dead}
        file, count = f"{stem}.md", 1
        while file.casefold() in self.taken or file.casefold() in dangling or file.lower() == "claude.md":
            count += 1
            file = f"{stem}{joint}{count}.md"
        return file

    def _put(self, file: str, data: bytes) -> None:
        self.files[file] = data
        self.taken.add(file.casefold())
        self.exact_files.add(file)

    def _drop(self, file: str) -> None:
        del self.files[file]
        self.taken.discard(file.casefold())

    def _update(self, edit: Update) -> None:
        note: Note = edit.entry.place
        pointers = self.pointers.get(note.file, [])
        plan = plan_update(edit, pointers)
        self.files[note.file] = note.rewritten(plan.body, plan.keys, self.now)
        self.titles[note.file] = plan.title
        self.absorbed.update(entry.id for entry in edit.absorbs)
        if edit.text is not None:
            self.exact_files.add(note.file)
        for pointer, (label, hook) in zip(pointers, plan.lines, strict=False):
            self.index.reword(pointer, label, hook)
        if len(plan.lines) > len(pointers):
            self._give_line(edit.entry, *plan.lines[0])
        if note.name and plan.title != note.name:
            self._redirect_names({links.name_key(note.name)}, note, self._link_name(note))

    def _give_line(self, entry: Entry, label: str = "", hook: str = "") -> None:
        note: Note = entry.place
        if note.file not in self.given_lines:
            self.given_lines.add(note.file)
            now = Note(self.memory.root, note.file, self.files[note.file])
            hook = (
                hook
                or links.without_links(summaries.one_line(now.description))
                or summaries.hook_for(now.body)
            )
            label = summaries.one_line(label or now.name or entry.title or "")
            self.index.add_line(_line(label, note.file, hook), note.type)

    def _link_name(self, note: Note) -> str:
        name = self.titles.get(note.file, note.name) if note.name else note.stem
        return note.stem if set(name) & set("[]|#") else name

    def _redirect_names(self, names: set[str], note: Note, successor: str | None) -> None:
        for name in names:
            if all(file == note.file or file not in self.files for file in self.memory.files_by_name[name]):
                self.successors[name] = successor

    def _delete(self, note: Note, successor: Entry | None) -> None:
        self._drop(note.file)
        kept = successor.place if successor and isinstance(successor.place, Note) else None
        for pointer in self.pointers.get(note.file, ()):
            # In a merge, prose that links to the note stays, and its link follows.
            if is_index_line(pointer) or not (kept and note.file in self.absorbed):
                self.index.remove(pointer)
        self.successors[note.file] = kept.file if kept else None
        self._redirect_names(note.names, note, self._link_name(kept) if kept else None)
        if successor and kept and note.file in self.pointers and kept.file not in self.pointers:
            self._give_line(successor)

    def _pin(self, entry: Entry) -> None:
        pointers = self.pointers.get(entry.id)
        if not pointers:
            self._give_line(entry)
        elif not any(pointer.movable for pointer in pointers):
            first, text = next(iter(lines_alone(pointers).items()))
            for pointer in pointers:
                if pointer.line is first.line:
                    self.index.remove(pointer)
            self._lift(first.line, text)
        self.pinned.append(entry.id)

    def _lift(self, line: Entry, text: str) -> str:
        """Add a line for text that cannot move as it stands, with the words that it stood under."""
        text = f"{as_phrase(specific_context(line))} {text}".lstrip()
        self.index.add_line(text, "")
        self.lifted.add(text)
        return text

    def _restore(self, edit: Restore) -> None:
        old, over = edit.old, edit.over
        current = over.place if over and isinstance(over.place, Note) else None
        is_note = isinstance(old.raw, dict) and "topic" in old.raw
        if current:
            self._drop(current.file)
        pointers = self.pointers.get(current.file, []) if current else []
        if not is_note:
            self.index.restore([], pointers)
            self.index.direct(Restore(old, None if current else over), over)
            return
        if over and not current:
            self.index.direct(Delete(over), over)
        file, lines = old.raw["topic"], [remembered_line(line) for line in old.raw["lines"]]
        if file != posixpath.normpath(f"/{file}")[1:] or not file.lower().endswith(".md"):
            raise Refused(f"{file} is not a topic file of this folder")
        if file.casefold() in self.taken:
            renamed = self._free_name(f"{file[:-3].partition('.restored')[0]}.restored", "")
            lines = [
                replace(line, text=links.relinked(line.text, self.root, "", {file: renamed}))
                for line in lines
            ]
            file = renamed
        self._put(file, content_of(old.raw))
        for stale, missing in self.memory.index.missing.items():
            if (
                [link.key for link in missing] == [file]
                and stale is not over
                and stale not in self.memory.index.on_line
            ):
                self.index.direct(Delete(stale), stale)
        self.index.restore(lines, pointers)

    def _mend_links(self) -> None:
        referrers = {entry for key in self.successors for entry in self.memory.referrers.get(key, ())}
        for file in ({entry.id for entry in referrers} & self.files.keys()) - self.exact_files:
            note = Note(self.memory.root, file, self.files[file])
            if not note.fault:
                itself = (file, self._link_name(note))
                successors = {key: None if new in itself else new for key, new in self.successors.items()}
                body = links.relinked(self._without_hub_lines(note), self.root, note.folder, successors)
                self.files[file] = note.rewritten(body, {}, None)

    def _without_hub_lines(self, note: Note) -> str:
        """Return its body less the lines that were the index lines of notes that have gone."""
        listed = {line.link.key for line in hubs.listed_in(note)}
        gone = {
            file
            for file in listed & self.successors.keys()
            if self.successors[file] in (None, note.file, *listed)
            if file not in self.pointers or hubs.is_hub(note)
        }
        return hubs.without_lines(note, gone) if gone else note.body

    def _new_index(self) -> IndexFile:
        return IndexFile(
            self.memory.root, self.memory.index_name, self.index_data, self.files, self.memory.by_claude
        )

    def _check_index(self, edits: Sequence[Edit]) -> None:
        """Refuse edits that push lines past the index's limits.

        Entries restored to this folder are exempt.
        """
        origins = {(edit.old.raw or {}).get("store") for edit in edits if isinstance(edit, Restore)}
        if origins <= {self.memory.store_mark} and not any(isinstance(edit, Add | Update) for edit in edits):
            return
        index = self._new_index()
        for text in self.plain_texts:
            for link in links.file_links(text, self.root):
                if index.note_at(link.key):
                    raise Refused(
                        f"a link to {link.key} would make this that memory's index line; edit its hook"
                    )
        if index.loaded.lines_lost > self.memory.index.loaded.lines_lost:
            raise Refused(
                f"not saved: Claude Code loads only {MOST_LINES} lines or 25 KB of the index, and "
                f"this would pass the {index.loaded.limit} limit. Merge or delete some memories first"
            )

    def _move_pinned(self) -> None:
        if self.pinned or self.unnested:
            index = self._new_index()
            pointers = (index.pointers.get(file, ()) for file in self.pinned)
            own = (next((p.line for p in some if p.movable), None) for some in pointers)
            by_text = {line.text: line for line in index.document.entries}
            lines = (*own, *map(by_text.get, self.unnested))
            # A line that was only just added has nothing to do with the heading that it was put under.
            added = {
                pointer.line.text for file in self.given_lines for pointer in index.pointers.get(file, ())
            }
            pins = [Pin(line, leaves_section=line.text in added | self.lifted) for line in lines if line]
            self.index_data = apply_edits(index.document, pins)


def _line(label: str, file: str, hook: str) -> str:
    link = links.link_to(label[:300], links.target_for(file))
    return f"{link} — {hook}" if hook else link
