"""The JSON layout's files, read into entries."""

from __future__ import annotations

import os
import re
from pathlib import Path
from typing import Any, NamedTuple

from memtui.disk import limits
from memtui.disk.files import Decoded, decode
from memtui.errors import Unreadable
from memtui.formats.mimi.names import day
from memtui.model import Advice, Entry, digest
from memtui.stores import jsondoc
from memtui.stores.base import Image

INDEX = "index.json"
FOLDERS = {"component": "components", "decision": "decisions"}
SESSION_KEYS = {
    "session summary": "summary",
    "focus files": "focus_files",
    "open issue": "open_issues",
    "recent change": "recent_changes",
}
_NOT_FIELDS = {"id", "type", "created_at", "updated_at", "summary", "detail", "tags", "related_files"}


class JsonFile(NamedTuple):
    source: Decoded
    value: Any


class Place(NamedTuple):
    kind: str
    """"record", "row" (an index row with no file), "broken" (a whole file), or a key of meta.json."""
    file: str
    position: int = -1
    """The position of the index row, or of the item in its list."""


def is_store_file(name: str) -> bool:
    parts = name.split("/")
    if parts[0] == "sessions":
        return len(parts) == 3 and parts[2] in ("meta.json", "refs.json")
    return name == INDEX or (len(parts) > 1 and parts[0] in FOLDERS.values())


def meta_file(session: str) -> str:
    return f"sessions/{session}/meta.json"


def refs_file(session: str) -> str:
    return f"sessions/{session}/refs.json"


def words(value: Any) -> str:
    """Any JSON value as text that a person can review."""
    if value is None:
        return ""
    return value.replace("\r\n", "\n") if isinstance(value, str) else jsondoc.dump(value, None)


def listed(value: Any) -> str:
    return ", ".join(map(words, value)) if isinstance(value, list) else words(value)


def row_id(row: Any) -> str | None:
    return words(row["id"]) if isinstance(row, dict) and "id" in row else None


def id_from_name(name: str) -> str:
    folder, _, stem = name[: -len(".json")].partition("/")
    return f"{stem}-component" if folder == "components" else stem


def text_of(record: dict[str, Any]) -> str:
    summary, detail = words(record.get("summary")), words(record.get("detail"))
    return f"{summary}\n\n{detail}" if detail else summary


def title_of(identifier: str) -> str:
    return re.sub(r"\.restored\d{0,6}$", "", identifier.removesuffix("-component"))


def _filled(*fields: tuple[str, str]) -> tuple[tuple[str, str], ...]:
    return tuple(field for field in fields if field[1])


def _others(record: dict[str, Any], known: set[str]) -> list[tuple[str, str]]:
    return [(key, listed(value)) for key, value in sorted(record.items()) if key not in known]


class JsonFolder:
    """A parsed `.mimi/memory` folder. File names are relative to it."""

    def __init__(self, root: Path, image: Image):
        self.root = root
        self.documents: dict[str, JsonFile] = {}
        self.broken: dict[str, tuple[bytes, str]] = {}
        start = len(os.path.join(root, ""))
        for part in sorted(image):
            self._load(part[start:], image[part])
        self.rows: list[Any] = self.value(INDEX) or []
        limits.check_capped(self.root / INDEX, len(self.rows))
        self.sessions = sorted({name.split("/")[1] for name in self.documents if name[:9] == "sessions/"})
        self.links: dict[str, dict[str, int]] = {}
        for session in self.sessions:
            for position, ref in enumerate(self.value(refs_file(session)) or []):
                self.links.setdefault(words(ref), {}).setdefault(session, position)
        self.by_row: dict[int, Entry] = {}
        self.by_session = {session: self._session_entries(session) for session in self.sessions}
        self.entries = self._records()
        self.entries += [entry for entries in self.by_session.values() for entry in entries]
        self.entries += [self._broken(name) for name in self.broken]

    def value(self, name: str) -> Any:
        return self.documents[name].value if name in self.documents else None

    def latest_session(self) -> str | None:
        def activity(session: str) -> tuple[str, str]:
            meta = self.value(meta_file(session)) or {}
            return words(meta.get("last_active")), words(meta.get("started"))

        return max(self.sessions, key=activity, default=None)

    def _load(self, name: str, data: bytes) -> None:
        path = self.root / name
        is_list = name == INDEX or (name.startswith("sessions/") and name.endswith("/refs.json"))
        try:
            source = decode(path, data)
            value = jsondoc.load(path, source.text)
            jsondoc.check_nesting(path, value)
            if not isinstance(value, list if is_list else dict):
                raise Unreadable(path, f"is not a JSON {'array' if is_list else 'object'}")
        except Unreadable as error:
            if name == INDEX:
                raise
            self.broken[name] = (data, f"line {error.line}: {error.cause}" if error.line else error.cause)
        else:
            self.documents[name] = JsonFile(source, value)

    def _records(self) -> list[Entry]:
        free: dict[str | None, list[int]] = {}
        for position, row in enumerate(self.rows):
            free.setdefault(row_id(row), []).append(position)
        unindexed = []
        for name, (_, record) in self.documents.items():
            if name.partition("/")[0] in FOLDERS.values():
                identifier = words(record.get("id")) or id_from_name(name)
                if free.get(identifier):
                    position = free[identifier].pop(0)
                    self.by_row[position] = self._record(name, identifier, position)
                else:
                    unindexed.append(self._record(name, identifier, -1))
        for position in range(len(self.rows)):
            if position not in self.by_row:
                self.by_row[position] = self._lone_row(position)
        return [self.by_row[position] for position in range(len(self.rows))] + unindexed

    def _record(self, name: str, identifier: str, position: int) -> Entry:
        source, record = self.documents[name]
        row = self.rows[position] if position >= 0 else None
        summary, links = words(record.get("summary")), self.links.get(identifier, {})
        fields = _filled(
            ("tags", listed(record.get("tags"))),
            ("files", listed(record.get("related_files"))),
            ("sessions", ", ".join(links)),
            *_others(record, _NOT_FIELDS),
        )
        advice = self._marks(name)
        if not isinstance(record.get("summary"), str):
            advice += (Advice("odd", "its summary is not a text"),)
        if row is None:
            advice += (Advice("orphan", "not in index.json, so no session is told of it"),)
        elif (indexed := words(row.get("summary"))) != summary:
            fields += (("index summary", indexed),)
            advice += (
                Advice("info", "index.json has another summary, and that is the one the agent is told"),
            )
        elif "\n\n" in summary:  # The text alone does not show where such a summary ends.
            fields += (("summary paragraphs", str(summary.count("\n\n") + 1)),)
        if row is not None and listed(row.get("tags")) not in ("", listed(record.get("tags"))):
            fields += (("index tags", listed(row["tags"])),)
        return Entry(
            text_of(record),
            id=identifier,
            type=words(record.get("type")) or name.partition("s/")[0],
            title=title_of(identifier),
            fields=fields,
            created=day(record.get("created_at")),
            updated=day(record.get("updated_at")),
            where=name,
            advice=advice,
            raw={"kind": "record", "file": name, "source": source.text, "id": identifier}
            | {"row": row, "position": position, "links": links},
            place=Place("record", name, position),
        )

    def _lone_row(self, position: int) -> Entry:
        row = self.rows[position]
        identifier, record = row_id(row), row if isinstance(row, dict) else {"summary": row}
        links = self.links.get(identifier, {}) if identifier else {}
        note = Advice("dangling", "this row of index.json has no readable file of its own")
        return Entry(
            words(record.get("summary")),
            id=identifier or f"row-{digest(words(row))[:8]}",
            type=words(record.get("type")),
            title=title_of(identifier) if identifier else None,
            fields=_filled(("tags", listed(record.get("tags"))), ("sessions", ", ".join(links))),
            where=INDEX,
            advice=(Advice("odd", "this row of index.json has no id") if identifier is None else note,),
            raw={"kind": "row", "id": identifier, "row": row, "position": position, "links": links},
            place=Place("row", INDEX, position),
        )

    def _session_entries(self, session: str) -> list[Entry]:
        meta = self.value(meta_file(session)) or {}
        entries = []
        for kind, key in SESSION_KEYS.items():
            value = meta.get(key)
            if key in ("open_issues", "recent_changes") and isinstance(value, list):
                entries += [self._session_entry(session, kind, item, i) for i, item in enumerate(value)]
            elif value:
                entries.append(self._session_entry(session, kind, value, -1))
        seen: dict[str, int] = {}
        for entry in entries:  # Repeats are normal here, so they are numbered and get no advice.
            seen[entry.id] = count = seen.get(entry.id, 0) + 1
            entry.id += f".{count}" if count > 1 else ""
        return entries

    def _session_entry(self, session: str, kind: str, value: Any, position: int) -> Entry:
        name, key = meta_file(session), SESSION_KEYS[kind]
        meta = self.value(name)
        text, subject = listed(value) if key == "focus_files" else words(value), ""
        fields = [("session", words(meta.get("id")) or session)]
        if key == "recent_changes" and isinstance(value, dict):
            text, subject = words(value.get("what")), words(value.get("file"))
            fields += _others(value, {"what"})
        identifier = session if key == "summary" else f"{session}/{kind.split()[-1]}"
        advice = self._marks(name)
        expected = {"focus_files": list, "recent_changes": dict}.get(key, str)
        if not isinstance(value, expected) or (position < 0 and key in ("open_issues", "recent_changes")):
            advice += (Advice("odd", f"{key} does not have the shape that mimi writes"),)
        head = {part: meta[part] for part in ("id", "started", "last_active") if part in meta}
        return Entry(
            text,
            id=f"{identifier}-{digest(words(value))[:6]}" if position >= 0 else identifier,
            type=kind,
            fields=_filled(*fields),
            created=day(meta.get("started")),
            updated=day(meta.get("last_active")),
            subject=subject,
            where=name,
            advice=advice,
            raw={"kind": key, "file": name, "value": value, "position": position, "head": head},
            place=Place(key, name, position),
        )

    def _broken(self, name: str) -> Entry:
        data, cause = self.broken[name]
        return Entry(
            data.decode(errors="replace").replace("\r\n", "\n"),
            id=name,
            where=name,
            advice=(Advice("odd", f"{name}: {cause}; mimi takes it for empty and may write over it"),),
            raw={"kind": "broken", "file": name, "bytes": data.decode("latin-1")},
            place=Place("broken", name),
        )

    def _marks(self, name: str) -> tuple[Advice, ...]:
        if self.documents[name].source.is_plain_utf8:
            return ()
        return (Advice("odd", f"{name} starts with a byte order mark, so mimi takes it for empty"),)
