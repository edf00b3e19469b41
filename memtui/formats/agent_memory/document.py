"""Parses a store.json, and builds its bytes after a change."""

from __future__ import annotations

import json
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import Any

from memtui.disk.files import Decoded, decode
from memtui.errors import Unreadable
from memtui.formats.agent_memory.entry_spans import BAD_JSON, EntrySpans, scan
from memtui.formats.agent_memory.hash_embedder import pack, unpack
from memtui.formats.agent_memory.schema import NEW_HEADER, NEWEST_FORMAT, Record, StoreHeader
from memtui.stores import jsondoc


class StoreFile:
    def __init__(self, header: StoreHeader, items: EntrySpans, saved_as: Decoded):
        self.header = header
        self.items = items
        self.records = items.records
        self.saved_as = saved_as
        """The file's BOM and encoding, with no text."""

    @classmethod
    def empty(cls, path: Path, header: Mapping[str, Any] = NEW_HEADER) -> StoreFile:
        return cls.read(path, jsondoc.dump({**header, "entries": []}).encode())

    @classmethod
    def read(cls, path: Path, data: bytes, earlier: StoreFile | None = None) -> StoreFile:
        """Parse a file. Records whose bytes are unchanged since `earlier` are reused, as the same objects."""
        saved_as, known = Decoded(""), earlier.items if earlier else None
        try:
            members, items = scan(path, data, known)
        except Unreadable:
            raise
        except BAD_JSON:
            source = _decode(path, data)
            saved_as = source._replace(text="")
            members, items = _scan_or_explain(path, source.text, known)
        jsondoc.check_nesting(path, members)
        version = members.get("format", 1)
        if type(version) is not int or version < 1:
            raise Unreadable(path, f'its "format" is {json.dumps(version)[:40]}, where 1, 2 or 3 is expected')
        if items is None:
            newer = f", and format {version} is newer than memtui knows" if version > NEWEST_FORMAT else ""
            raise Unreadable(path, f'has no list of "entries"{newer}')
        return cls(StoreHeader(members), items, saved_as)

    def whole_record(self, index: int) -> Any:
        """Return a copy of a record, with its vector, that the caller may change."""
        array = self.items.array
        return json.loads(self.items.body[array.starts[index] : array.ends[index]].decode())

    def spliced(
        self,
        replace: Mapping[int, Any],
        remove: Collection[int] = (),
        insert: Sequence[tuple[int, Any]] = (),
    ) -> bytes:
        """The file with these items changed, and every other byte as it was."""
        escaped = not self.saved_as.encoding.startswith("utf")
        body = memoryview(self.items.body)
        pieces: list[bytes | memoryview] = []
        done = 0
        for start, end, text in self.items.array.cuts(replace, remove, insert, escaped):
            pieces += (body[done:start], text.encode())
            done = end
        data = b"".join((*pieces, body[done:]))
        return data if self.saved_as.is_plain_utf8 else self.saved_as.encode(data.decode())

    def with_header(
        self, path: Path, header: Mapping[str, Any], vectors: Mapping[int, str | None]
    ) -> StoreFile:
        """Return the file rewritten with these header values, and with these entries' vectors replaced."""
        payload = json.loads(self.items.body.decode())
        jsondoc.check_nesting(path, payload["entries"])
        for index, vector in vectors.items():
            if type(record := payload["entries"][index]) is dict:
                set_vector(record, vector)
        text = jsondoc.dump({"format": None, **payload, **header}, 2, self.saved_as.encoding == "cp1252")
        text += "\n" if self.items.body.endswith(b"\n") else ""
        if "\r\n" in self.items.array.lead:
            text = text.replace("\n", "\r\n")
        return StoreFile.read(path, self.saved_as.encode(text))

    def writable(self, path: Path) -> StoreFile:
        """Return the file in a format that is safe to write: format 1, which has no lock, becomes 2."""
        if self.header.version > 1:
            return self
        sized = (index for index, size in enumerate(self.items.vector_sizes) if size == self.header.dim)
        values = ((index, unpack(self.whole_record(index)["embedding"], self.header.dim)) for index in sized)
        return self.with_header(path, {"format": 2}, {index: pack(row) for index, row in values if row})


def set_vector(record: Record, vector: str | None) -> None:
    """Set or remove a record's vector. agent-memory computes a missing one from the text."""
    if vector is None:
        record.pop("embedding", None)
    else:
        record["embedding"] = vector


def _decode(path: Path, data: bytes) -> Decoded:
    # Formats 1 and 2 use the locale's encoding. But a file that is partly UTF-8 is damaged, not cp1252.
    return decode(path, data, "cp1252" if data.decode("utf-8", "ignore").isascii() else None)


def _scan_or_explain(
    path: Path, text: str, known: EntrySpans | None
) -> tuple[dict[str, Any], EntrySpans | None]:
    try:
        return scan(path, text.encode(), known)
    except Unreadable:
        raise
    except BAD_JSON:
        jsondoc.check_nesting(path, jsondoc.load(path, text))
        return {}, None
