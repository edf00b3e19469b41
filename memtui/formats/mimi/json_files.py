"""Pending changes to the JSON layout's files, written out in each file's own style."""

from __future__ import annotations

import copy
import re
from collections.abc import Mapping
from typing import Any

from memtui.disk.files import Decoded
from memtui.errors import Refused
from memtui.formats.mimi.json_parse import JsonFile, JsonFolder, refs_file, words
from memtui.stores import jsondoc
from memtui.stores.base import Image


class ArrayChanges:
    """Changes to one JSON array, by the positions that it has now."""

    def __init__(self, old: list[Any]):
        self.old = old
        self.replaced: dict[int, Any] = {}
        self.removed: set[int] = set()
        self._added: list[tuple[float, Any]] = []

    def __len__(self) -> int:
        return len(self.old) - len(self.removed) + len(self._added)

    def append(self, value: Any) -> None:
        self._added.append((float("inf"), value))

    def insert(self, position: int, value: Any) -> None:
        """Insert a value so that it has `position` in the result."""
        self._added.append((position, value))

    def insertions(self) -> list[tuple[int, Any]]:
        kept = [index for index in range(len(self.old)) if index not in self.removed]
        found = []
        for earlier, (position, value) in enumerate(sorted(self._added, key=lambda added: added[0])):
            before = max(position - earlier, 0)
            found.append((kept[int(before)] if before < len(kept) else len(self.old), value))
        return found

    def applied_to(self, source: Decoded, key: str | None) -> Decoded:
        changes = (self.replaced, sorted(self.removed), self.insertions())
        return source._replace(text=jsondoc.edit_array(source, key, *changes, ascii_only=True))


class FileChanges:
    def __init__(self, memory: JsonFolder, image: Image):
        self.memory = memory
        self.image = dict(image)
        self.moves: dict[str, str] = {}
        self.relinks: dict[str, str | None] = {}
        """For each removed id, the id that replaces it in refs.json, or None."""
        self._links: dict[str, dict[str, int | None]] = {}
        self._records: dict[str, dict[str, Any]] = {}
        self._items: dict[tuple[str, str | None], ArrayChanges] = {}
        self._taken = {part.casefold() for part in image}

    def has(self, name: str) -> bool:
        return self._part(name).casefold() in self._taken

    def put(self, name: str, data: bytes) -> None:
        self.image[self._part(name)] = data
        self._taken.add(self._part(name).casefold())

    def delete(self, name: str) -> None:
        del self.image[self._part(name)]
        self._taken.discard(self._part(name).casefold())

    def record(self, name: str, default: dict[str, Any] | None = None) -> dict[str, Any]:
        """A file's object, to be changed in place."""
        if name not in self._records:
            self._records[name] = copy.deepcopy(self._document(name, default).value)
        return self._records[name]

    def items(self, name: str, key: str | None = None) -> ArrayChanges:
        if (name, key) not in self._items:
            old = self._document(name, []).value if key is None else self.record(name).setdefault(key, [])
            if not isinstance(old, list):
                raise Refused(f"{name}: {key} is not a list; delete that entry first")
            self._items[name, key] = ArrayChanges(old)
        return self._items[name, key]

    def link(self, identifier: str, positions: Mapping[str, int | None]) -> None:
        """Add `identifier` to the refs.json of these sessions."""
        for session, position in positions.items():
            self._links.setdefault(session, {})[identifier] = position

    def finish(self) -> Image:
        self._follow_links()
        sources = {name: self._rewritten(name, record) for name, record in self._records.items()}
        for (name, key), items in self._items.items():
            sources[name] = items.applied_to(sources.get(name) or self._document(name, []).source, key)
        for name, source in sources.items():
            self.image[self._part(name)] = source.encode(source.text)
        for name, moved in self.moves.items():
            self.image[self._part(moved)] = self.image.pop(self._part(name))
        return self.image

    def _follow_links(self) -> None:
        for session in sorted({*self.memory.sessions, *self._links}):
            name = refs_file(session)
            refs = [words(ref) for ref in self.memory.value(name) or []]
            wanted = self._links.get(session, {})
            staying = {ref for ref in refs if ref not in self.relinks or ref in wanted}
            for position, ref in enumerate(refs):
                if ref in self.relinks and ref not in wanted:
                    successor = self.relinks[ref]
                    if successor and successor not in staying:
                        self.items(name).replaced[position] = successor
                        staying.add(successor)
                    else:
                        self.items(name).removed.add(position)
            for identifier, old_position in wanted.items():
                if identifier not in staying and old_position is None:
                    self.items(name).append(identifier)
                elif identifier not in staying and old_position is not None:
                    self.items(name).insert(old_position, identifier)

    def _rewritten(self, name: str, record: dict[str, Any]) -> Decoded:
        source, old = self._document(name, None)
        if record == old:
            return source
        body = source.text.strip()
        indent = re.match(r"\{\r?\n([ \t]*)", body)
        text = jsondoc.dump(record, indent[1] if indent else None if old else 2, source.text.isascii())
        return source._replace(text=source.text.replace(body, text.replace("\n", source.newline), 1))

    def _document(self, name: str, default: Any) -> JsonFile:
        if name in self.memory.broken and self.has(name):
            raise Refused(f"{name} is damaged; mend it by hand or delete its entry first")
        return self.memory.documents.get(name) or JsonFile(Decoded("[]" if default == [] else "{}"), default)

    def _part(self, name: str) -> str:
        return str(self.memory.root / name)
