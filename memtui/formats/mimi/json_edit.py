"""Edits to the JSON layout. index.json and each refs.json are updated to match."""

from __future__ import annotations

import copy
import json
import re
from collections.abc import Sequence
from datetime import date
from typing import Any

from memtui.errors import Refused
from memtui.formats.mimi import json_parse as reading
from memtui.formats.mimi.json_files import FileChanges
from memtui.formats.mimi.json_parse import FOLDERS, INDEX, SESSION_KEYS, JsonFolder, listed, words
from memtui.formats.mimi.names import clean_text, name_for
from memtui.model import Add, Delete, Edit, Entry, Restore, Update
from memtui.stores import jsondoc
from memtui.stores.base import Image, Snapshot

_LIST_FIELDS = {"tags": "tags", "files": "related_files"}
_MOST_CHANGES = 10


class JsonFolderEditor:
    def __init__(self, snapshot: Snapshot[JsonFolder], now: float):
        self.memory = snapshot.parsed
        self.files = FileChanges(self.memory, snapshot.image)
        self.today = date.fromtimestamp(now).isoformat()
        self.ids = {entry.id for entry in snapshot.entries}
        self.by_id = snapshot.by_key

    def apply(self, edits: Sequence[Edit]) -> Image:
        # Deletions go first, so that their names are free for restored entries.
        for edit in edits:
            if isinstance(edit, Delete):
                self._remove(edit.entry, edit.successor)
            elif isinstance(edit, Restore) and edit.over:
                self._remove(edit.over)
        for edit in edits:
            if isinstance(edit, Add):
                self._add(edit)
            elif isinstance(edit, Update):
                self._update(edit)
            elif isinstance(edit, Restore):
                self._restore(edit.old.raw)
            elif not isinstance(edit, Delete):
                raise Refused("mimi's JSON memory has no pins and no mark for a superseded memory")
        return self.files.finish()

    def _remove(self, entry: Entry, successor: Entry | None = None) -> None:
        kind, name, position = entry.place
        if kind in ("record", "broken"):
            self.files.delete(name)
        if kind in ("record", "row"):
            self.ids.discard(entry.id)
            if position >= 0:
                self.files.items(INDEX).removed.add(position)
            if entry.raw["id"] == entry.id:  # If two entries share an id, the links belong to the first.
                self.files.relinks[entry.id] = successor.raw.get("id") if successor else None
        elif position >= 0:
            self.files.items(name, kind).removed.add(position)
        elif kind != "broken":
            self.files.record(name)[kind] = "" if kind == "summary" else []

    def _add(self, edit: Add) -> None:
        text, beside = clean_text(edit.text), edit.beside
        kind = edit.type or (beside.type if beside else "")
        if beside and kind == beside.type and beside.place.kind in SESSION_KEYS.values():
            self._add_to_session(text, beside)
            return
        if edit.type and edit.type not in FOLDERS:
            raise Refused(f"mimi has no type {edit.type!r}; choose component or decision")
        kind = kind if kind in FOLDERS else "component"
        stem = name_for(edit.title or text)
        rewritten = self.by_id.get(f"{stem}-component") if edit.owner_rules and edit.title else None
        if rewritten and kind == "component" and rewritten.place.kind == "record":
            detail = "" if "\n\n" in text else words(self.memory.value(rewritten.where).get("detail"))
            self._update(Update(rewritten, f"{text}\n\n{detail}"))
            self._link_to_latest(rewritten.id)
            return
        name = self._free_name(f"{FOLDERS[kind]}/{stem}", "-")
        record = self._new_record(kind, reading.id_from_name(name), text)
        self.files.put(name, jsondoc.dump(record, 2, ascii_only=True).encode())
        self.ids.add(record["id"])
        self.files.items(INDEX).append(_row_for(record, name))
        if beside and beside.raw.get("links"):
            self.files.link(record["id"], beside.raw["links"])
        else:
            self._link_to_latest(record["id"])

    def _link_to_latest(self, identifier: str) -> None:
        """Add the id to the latest session's refs.json, since a session is told only of what that lists."""
        session = self.memory.latest_session()
        if session and reading.refs_file(session) not in self.memory.broken:
            self.files.link(identifier, {session: None})

    def _new_record(self, kind: str, identifier: str, text: str) -> dict[str, Any]:
        summary, _, detail = text.partition("\n\n")
        head = {"id": identifier, "type": kind, "created_at": self.today, "updated_at": self.today}
        body = {"tags": [], "summary": summary, "detail": detail}
        if kind == "decision":
            return {**head, **body}
        return {**head, "related_files": [], **body, "decisions": [], "changes": []}

    def _add_to_session(self, text: str, beside: Entry) -> None:
        key, name, position = beside.place
        value = _session_value(key, beside.raw["value"], text)
        if position >= 0:
            self._put_item(name, key, position, value)
        elif self.files.record(name).get(key):
            raise Refused(f"a session has one {beside.type}; edit it instead")
        else:
            self.files.record(name)[key] = value

    def _put_item(self, name: str, key: str, position: int, value: Any) -> None:
        items = self.files.items(name, key)
        if key == "recent_changes" and len(items) >= _MOST_CHANGES:
            raise Refused(f"a session keeps {_MOST_CHANGES} recent changes; delete one first")
        items.insert(position, value)

    def _free_name(self, stem: str, joint: str) -> str:
        name, count = f"{stem}.json", 1
        while self.files.has(name) or reading.id_from_name(name) in self.ids:
            count += 1
            name = f"{stem}{joint}{count}.json"
        return name

    def _update(self, edit: Update) -> None:
        entry = edit.entry
        kind, name, position = entry.place
        if edit.title not in (None, entry.title or ""):
            raise Refused("mimi's memories have no title to change; add a new one under the other name")
        if kind == "broken" or (kind == "row" and not isinstance(entry.raw["row"], dict)):
            raise Refused(f"{name} is damaged there; mend it by hand, or delete this entry")
        if kind in ("record", "row"):
            self._update_record(edit)
            return
        if edit.type not in (None, entry.type) or any(edit.fields.values()):
            raise Refused(f"only the text of a session's {entry.type.removeprefix('session ')} can change")
        if edit.text is not None:
            value = _session_value(kind, entry.raw["value"], clean_text(edit.text))
            if position >= 0:
                self.files.items(name, kind).replaced[position] = value
            else:
                self.files.record(name)[kind] = value

    def _update_record(self, edit: Update) -> None:
        entry = edit.entry
        kind, name, position = entry.place
        row = copy.deepcopy(entry.raw["row"])
        record = self.files.record(name) if kind == "record" else row
        if edit.text is not None and kind == "row":
            record["summary"] = clean_text(edit.text)
        elif edit.text is not None:
            _set_text(record, clean_text(edit.text))
        _set_lists(record, edit, kind == "record")
        if edit.type not in (None, entry.type):
            if edit.type not in FOLDERS:
                raise Refused(f"mimi has no type {edit.type!r}; choose component or decision")
            record["type"] = edit.type
            if kind == "record":
                record.setdefault("id", entry.raw["id"])
                name = self._refile(name, FOLDERS[edit.type])
                row = row and {**row, "type": edit.type, "file": name}
        if kind == "record":
            record["updated_at"] = self.today
            fresh = _row_for({**record, "id": entry.raw["id"], "type": edit.type or entry.type}, name)
            row = {**(row or fresh), "tags": fresh["tags"], "summary": fresh["summary"]}
        if position < 0:
            self.files.items(INDEX).append(row)
        elif row != entry.raw["row"]:
            self.files.items(INDEX).replaced[position] = row

    def _refile(self, name: str, folder: str) -> str:
        moved = f"{folder}/{name.partition('/')[2]}"
        if moved != name:
            if self.files.has(moved):
                raise Refused(f"{moved} exists already; merge the two instead")
            self.files.moves[name] = moved
        return moved

    def _restore(self, raw: dict[str, Any]) -> None:
        kind, name = raw["kind"], raw.get("file", INDEX)
        if not reading.is_store_file(name) or ".." in name.split("/"):
            raise Refused(f"{name} is not a file of this store")
        if kind in ("record", "row"):
            self._restore_record(raw)
        elif kind == "broken":
            if self.files.has(name):
                raise Refused(f"{name} has been written again since; delete that first")
            self.files.put(name, raw["bytes"].encode("latin-1"))
        else:
            meta = self.files.record(name, {**raw["head"], **_empty_session()})
            if raw["position"] >= 0:
                self._put_item(name, kind, raw["position"], raw["value"])
            elif meta.get(kind):
                raise Refused(f"{name} has a newer {kind}; delete that first")
            else:
                meta[kind] = raw["value"]

    def _restore_record(self, raw: dict[str, Any]) -> None:
        identifier, row = raw["id"], raw["row"]
        if raw["kind"] == "record":
            name, source = raw["file"], raw["source"]
            if self.files.has(name) or identifier in self.ids:
                folder = name.partition("/")[0]
                stem = re.sub(r"[^\w/-]", "_", reading.title_of(identifier)).strip("/")[:100]
                name = self._free_name(f"{folder}/{stem}.restored", "")
                identifier = reading.id_from_name(name)
                source = jsondoc.dump({**json.loads(source), "id": identifier}, 2, ascii_only=True)
                row = row and {**row, "id": identifier, "file": name}
            self.files.put(name, source.encode())
        elif identifier in self.ids:
            identifier = f"{reading.title_of(identifier)}.restored{len(self.ids)}"
            row = {**row, "id": identifier}
        if raw["position"] >= 0:
            self.files.items(INDEX).insert(raw["position"], row)
        if identifier:
            self.ids.add(identifier)
            self.files.link(identifier, raw["links"])


def _empty_session() -> dict[str, Any]:
    return {"focus_files": [], "summary": "", "open_issues": [], "recent_changes": []}


def _row_for(record: dict[str, Any], name: str) -> dict[str, Any]:
    head = {"id": record["id"], "type": record["type"], "file": name}
    return {**head, "tags": record.get("tags", []), "summary": record.get("summary", "")}


def _session_value(key: str, old: Any, text: str) -> Any:
    if key == "focus_files":
        return text.split(", ")
    return {**old, "what": text} if key == "recent_changes" and isinstance(old, dict) else text


def _set_text(record: dict[str, Any], text: str) -> None:
    """Split a text into summary and detail.

    The summary is the first paragraph, or a longer one left intact.
    """
    summary = words(record.get("summary"))
    if not summary or not f"{text}\n\n".startswith(f"{summary}\n\n"):
        summary = text.partition("\n\n")[0]
    record["summary"], record["detail"] = summary, text[len(summary) + 2 :]


def _set_lists(record: dict[str, Any], edit: Update, has_file: bool) -> None:
    settable = _LIST_FIELDS if has_file else {"tags": "tags"}
    for field, value in edit.fields.items():
        if field not in settable and value != dict(edit.entry.fields).get(field, ""):
            raise Refused(f"{field} cannot be set here; only {' and '.join(settable)} can")
    for field, key in settable.items():
        current = listed(record.get(key))
        joined = [edit.fields.get(field, current), *(dict(e.fields).get(field, "") for e in edit.absorbs)]
        if joined[0] != current or any(joined[1:]):
            record[key] = list(dict.fromkeys(filter(None, map(str.strip, ",".join(joined).split(",")))))


def repaired(memory: JsonFolder, image: Image) -> Image:
    """Every file as plain UTF-8, and an id on every row of the index."""
    files = FileChanges(memory, image)
    for position, row in enumerate(memory.rows):
        if reading.row_id(row) is None:
            whole = row if isinstance(row, dict) else {"summary": words(row)}
            record = memory.value(words(whole.get("file")))
            identifier = reading.row_id(record) or memory.by_row[position].id
            files.items(INDEX).replaced[position] = {"id": identifier, **whole}
    result = files.finish()
    for name, (source, _) in memory.documents.items():
        part = str(memory.root / name)
        result[part] = result[part].removeprefix(source.bom).decode(source.encoding).encode()
    return result
