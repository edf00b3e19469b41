"""mimi's current layout: `.mimi/MEMORY.md` and `.mimi/RULES.md`."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, Self

from memtui.disk.files import peek
from memtui.errors import Refused, Unreadable
from memtui.formats.mimi.locations import project_of, started_in
from memtui.model import Add, Delete, Edit, Entry, Pin, Restore, Update
from memtui.stores.base import Abilities, Gauge, Image, Snapshot, Store
from memtui.stores.places import Places
from memtui.stores.served import Hit, Request, Served, Tools

if TYPE_CHECKING:
    from memtui.formats.mimi.memory_file import MemoryFile
    from memtui.stores.markdown import MarkdownFile

_MEMORY, _RULES = "MEMORY.md", "RULES.md"
_FILE_OF = {"component": _MEMORY, "rule": _RULES}
_ABILITIES = Abilities(
    titles=True,
    types=tuple(_FILE_OF),
    fields=("files", "tags", "change"),
    pin="moves",
    pin_effect="a block moves to the end, which the 200-line cap reaches last",
)


class MimiFiles(NamedTuple):
    rules: MarkdownFile
    memory: MemoryFile

    def by_name(self) -> dict[str, MarkdownFile | MemoryFile]:
        return {_RULES: self.rules, _MEMORY: self.memory}


class MimiMarkdown(Store[MimiFiles]):
    ledger_id = "MimiMarkdown"
    format = "mimi"
    owner = "mimi"
    entries_travel = True

    @classmethod
    def discover(cls, places: Places) -> Iterable[Self]:
        for folder in started_in(places):
            if sum(places.look(folder / ".mimi" / name) for name in (_MEMORY, _RULES)):
                yield cls(folder / ".mimi", project=folder, boundary=places.project)

    @classmethod
    def recognise(cls, path: Path) -> Iterable[Self]:
        is_file = path.name in (_MEMORY, _RULES)
        for folder in [path.parent] if is_file else [path, path / ".mimi"]:
            present = is_file or any(os.path.lexists(folder / name) for name in (_MEMORY, _RULES))
            if (folder.name == ".mimi" and present) or _has_blocks(folder / _MEMORY):
                return [cls(folder, project=project_of(folder))]
        return []

    @property
    def label(self) -> str:
        return "mimi"

    def files(self) -> Iterable[Path]:
        return self.path / _MEMORY, self.path / _RULES

    def read(self) -> Image:
        for path in self.files():
            if not self.may_follow(path):
                raise Unreadable(path, "is a link out of the project; name its target to open it")
        return super().read()

    def parse(self, image: Image) -> Snapshot[MimiFiles]:
        from memtui.formats.mimi.memory_file import MOST_LINES, MemoryFile
        from memtui.stores.markdown import MarkdownFile, steady_ids

        memory_path, rules_path = self.files()
        memory = MemoryFile(memory_path, image.get(str(memory_path)))
        rules = MarkdownFile(
            rules_path, image.get(str(rules_path)), describe=lambda _, __, e: replace(e, type="rule")
        )
        gauge = Gauge(memory.lines, MOST_LINES, "lines", "mimi cuts the top off, silently")
        entries = steady_ids([*rules.entries, *memory.entries])
        snapshot = Snapshot(image, entries, _ABILITIES, (gauge,), parsed=MimiFiles(rules, memory))
        for name, file in snapshot.parsed.by_name().items():
            if file.decoded.encoding != "utf-8":
                snapshot.owner_error = f"{name} is UTF-16, and mimi reads only UTF-8"
                snapshot.repair = "save the files as UTF-8"
        return snapshot

    def apply(self, snapshot: Snapshot[MimiFiles], edits: Sequence[Edit], now: float) -> Image:
        routed: dict[str, list[Edit]] = {_MEMORY: [], _RULES: []}
        for edit in edits:
            for name, step in _route(edit):
                routed[name].append(step)
        image = dict(snapshot.image)
        if routed[_MEMORY]:
            image[str(self.path / _MEMORY)] = snapshot.parsed.memory.apply(routed[_MEMORY], now)
        if routed[_RULES]:
            from memtui.stores.markdown.edit import apply_edits

            image[str(self.path / _RULES)] = apply_edits(snapshot.parsed.rules, routed[_RULES])
        return image

    def repair(self, image: Image) -> Image:
        texts = {
            str(self.path / name): file.text for name, file in self.parse(image).parsed.by_name().items()
        }
        return {part: texts[part].encode() for part in image}

    def serve(self, snapshot: Snapshot[MimiFiles], request: Request, tools: Tools) -> Served:
        from memtui.stores.markdown.lines import with_lf

        if snapshot.owner_error:
            return Served(remark=snapshot.owner_error)
        headings = {_RULES: "## Behavioral rules", _MEMORY: "## Memory"}
        bodies = {
            heading: with_lf(snapshot.parsed.by_name()[name].text).strip()
            for name, heading in headings.items()
        }
        text = "\n\n".join(f"{heading}\n{body}" for heading, body in bodies.items() if body)
        told = {e: with_lf(e.raw["source"]) if e.type == "component" else e.text for e in snapshot.entries}
        hits = [Hit(entry, words, tools.count(words)) for entry, words in told.items()]
        return Served(hits, text=text, tokens=tools.count(text), remark="both files, whole, at every turn")

    def caveat(self, entry: Entry | None) -> str | None:
        if entry and entry.type == "rule":
            return "when a session ends, mimi's model may rewrite RULES.md"
        return None


def _route(edit: Edit) -> Iterator[tuple[str, Edit]]:
    """The steps of an edit, each with the file that it changes."""
    if isinstance(edit, Add):
        kind = edit.type or (edit.beside.type if edit.beside else "component")
        beside = edit.beside if edit.beside and edit.beside.type == kind else None
        yield _file_of(kind), replace(edit, beside=beside)
    elif isinstance(edit, Restore):
        if edit.over and edit.over.type != edit.old.type:
            yield _file_of(edit.over.type), Delete(edit.over)
            edit = Restore(edit.old)
        yield _file_of(edit.old.type), edit
    elif isinstance(edit, Update) and edit.type not in (None, edit.entry.type):
        entry = edit.entry
        labels = [name for name, value in (dict(entry.fields) | dict(edit.fields)).items() if value]
        if labels and entry.type == "component":
            raise Refused(f"a rule has no {labels[0]}, so that would be lost; clear it first")
        yield _file_of(entry.type), Delete(entry)
        yield _file_of(edit.type or ""), Add(edit.text or entry.text, title=edit.title or entry.title)
    elif isinstance(edit, Update) and edit.entry.type == "rule":
        yield _RULES, replace(edit, fields={name: value for name, value in edit.fields.items() if value})
    # Rules have no cap, so a pin need not move one.
    elif not (isinstance(edit, Pin) and edit.entry.type == "rule"):
        yield _file_of(edit.entry.type), edit


def _file_of(kind: str) -> str:
    if kind not in _FILE_OF:
        raise Refused(f"mimi has no type {kind!r}; choose component or rule")
    return _FILE_OF[kind]


def _has_blocks(path: Path) -> bool:
    """Whether the file looks like mimi's MEMORY.md: it has a dated heading with a summary under it."""
    lines = [line.strip() for line in peek(path, 16384).splitlines() if line.strip()]
    pairs = pairwise(lines)
    return any(a.startswith(b"## ") and a.endswith(b"]") and b.startswith(b"**summary:**") for a, b in pairs)
