"""Stores that are a folder of Markdown files. Imports are late, for start-up time."""

from __future__ import annotations

import posixpath
from abc import abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar, Self

from memtui.disk.files import walk
from memtui.errors import Refused
from memtui.model import Add, Delete, Edit, Entry, Restore
from memtui.stores.base import Abilities, Image, Snapshot, Store, T
from memtui.stores.places import Places, repository_root
from memtui.stores.served import Request, Served, Tools

if TYPE_CHECKING:
    from memtui.stores.markdown import MarkdownFile

Documents = Mapping[str, "MarkdownFile"]
"""Parsed files, by their names relative to the store's folder."""


def file_of(entry: Entry) -> str:
    """The name of the file that holds an entry, relative to the store's folder."""
    return str(entry.raw["file"])


class MarkdownFiles(Store[T]):
    """Parses the Markdown files below `path`, and sends each edit to the file that it changes."""

    folder_word: ClassVar[str] = "folder"
    """What messages call the store's folder."""

    @abstractmethod
    def holds(self, name: str) -> bool:
        """Whether a file of this name, relative to `path`, belongs to the store."""

    @abstractmethod
    def file_for(self, entry_type: str | None, now: float) -> str:
        """The name of the file that takes a new entry of this type."""

    def parse_file(self, name: str, data: bytes | None) -> MarkdownFile:
        from memtui.stores.markdown import MarkdownFile

        return MarkdownFile(self.path / name, data, name)

    def parse_files(self, image: Image) -> Documents:
        """Parse every file of the image, in the order that `in_order` gives."""
        names = (Path(part).relative_to(self.path).as_posix() for part in image)
        return {name: self.parse_file(name, image[str(self.path / name)]) for name in self.in_order(names)}

    def in_order(self, names: Iterable[str]) -> list[str]:
        return sorted(names, key=lambda name: ("/" in name, name))

    def route(self, edit: Edit, now: float) -> Iterator[tuple[str, Edit]]:
        """Yield the steps of an edit, each with the name of the file that it changes."""
        if isinstance(edit, Add):
            yield file_of(edit.beside) if edit.beside else self.file_for(edit.type, now), edit
        elif isinstance(edit, Restore):
            name = edit.old.raw.get("file") if isinstance(edit.old.raw, dict) else None
            name = name or self.file_for(edit.old.type, now)
            if edit.over and file_of(edit.over) != name:
                yield file_of(edit.over), Delete(edit.over)
                edit = Restore(edit.old)
            yield name, edit
        else:
            yield file_of(edit.entry), edit

    def apply_steps(self, image: Image, documents: Documents, steps: Iterable[tuple[str, Edit]]) -> Image:
        """Return the image after steps such as `route` yields. A file that is missing is made."""
        from memtui.stores.markdown.edit import apply_edits

        batches: dict[str, list[Edit]] = {}
        for name, step in steps:
            batches.setdefault(name, []).append(step)
        image = dict(image)
        for name, batch in batches.items():
            path = self.path / name
            if not self.holds(name) or not self.may_follow(path):
                raise Refused(f"{path} is not a memory file inside this {self.folder_word}")
            image[str(path)] = apply_edits(documents.get(name) or self.parse_file(name, None), batch)
        return image


class MarkdownFolder(MarkdownFiles[Documents]):
    """A complete format for the Markdown files in a folder of fixed name. See docs/stores.md."""

    folder: ClassVar[str]
    """Where the store is: relative to the project, or starting with `~/` for a user's store."""
    new_entries_file: ClassVar[str] = "notes.md"
    _endings: ClassVar[tuple[str, ...]] = (".md",)

    @classmethod
    def discover(cls, places: Places) -> Iterable[Self]:
        if cls.folder.startswith("~/"):
            store = cls(places.home / cls.folder[2:], "user")
        else:
            store = cls(places.project / cls.folder, "project", places.project, places.project)
        return [store] if places.look(store.path) else []

    @classmethod
    def recognise(cls, path: Path) -> Iterable[Self]:
        if cls.folder.startswith("~/"):
            return [cls(path, "user")] if path == Path.home() / cls.folder[2:] else []
        return [cls(path, "project", repository_root(path))] if path.match(cls.folder) else []

    def files(self) -> Iterable[Path]:
        return [
            path
            for path in walk(self.path, self._endings)
            if self.holds(path.relative_to(self.path).as_posix())
        ]

    def holds(self, name: str) -> bool:
        return name.lower().endswith(self._endings) and name == posixpath.normpath(f"/{name}").lstrip("/")

    def file_for(self, entry_type: str | None, now: float) -> str:
        return self.new_entries_file

    def loads(self, name: str) -> bool:
        """Whether the agent is given this file at the start of a run."""
        return True

    def parse(self, image: Image) -> Snapshot[Documents]:
        from memtui.stores.markdown import steady_ids

        documents = self.parse_files(image)
        entries = [entry for document in documents.values() for entry in document.entries]
        return Snapshot(image, steady_ids(entries), Abilities(titles=True, contexts=True), parsed=documents)

    def apply(self, snapshot: Snapshot[Documents], edits: Sequence[Edit], now: float) -> Image:
        steps = (step for edit in edits for step in self.route(edit, now))
        return self.apply_steps(snapshot.image, snapshot.parsed, steps)

    def serve(self, snapshot: Snapshot[Documents], request: Request, tools: Tools) -> Served:
        from memtui.stores.markdown.load_limit import Loss, sort_out

        loaded = {name: document for name, document in snapshot.parsed.items() if self.loads(name)}
        skipped = (entry for entry in snapshot.entries if file_of(entry) not in loaded)
        losses = dict.fromkeys(skipped, Loss("not loaded at the start"))
        hits, left_out = sort_out(snapshot.entries, losses, tools)
        text = "\n\n".join(document.text.strip() for document in loaded.values())
        inexact = f"{self.owner} may order and frame the files differently"
        return Served(hits, left_out, text, tools.count(text), inexact=inexact)
