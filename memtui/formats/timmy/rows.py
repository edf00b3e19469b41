"""The table `memory_entries`, where Timmy's own "remember this" tool writes."""

from __future__ import annotations

import json
import uuid
from collections.abc import Mapping
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, NamedTuple

from memtui.disk.database import Row, Table, encode_row, replacer, scrub_value, text_of
from memtui.errors import Refused
from memtui.formats.timmy.checkout import DATABASE, ROW_TYPES
from memtui.model import Add, Advice, Delete, Edit, Entry, Pin, Restore, Update
from memtui.stores.base import Image

SEARCHED = 15
_SHOWN = {"agent id": "agent_id", "task": "task_id", "session": "session_id", "metadata": "metadata"}
_PRUNED = Advice("info", "by default Timmy deletes it once it is 90 days old, as it is not a fact")
_NO_VECTOR = Advice("info", "it has no vector, so Timmy finds it only by whole shared words")
_UNSEARCHED = Advice("cut", f"Timmy's search looks at only the {SEARCHED} newest rows")


class StoredRow(NamedTuple):
    """What `Entry.place` holds."""

    part: str
    embedding: Any


def table(root: Path) -> Table:
    return Table(root / DATABASE, "memory_entries", ("id",))


def seconds_of(timestamp: str) -> float | None:
    try:
        moment = datetime.fromisoformat(timestamp)
        return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
    except (ValueError, OverflowError):
        return None


def read_rows(root: Path, image: Image) -> list[Entry]:
    """Return the rows as entries, newest first. Timestamps are compared as text, as SQLite does."""
    entries = [_entry(part, row) for part, row in table(root).rows(image)]
    entries.sort(key=lambda entry: (timestamp_of(entry), entry.id), reverse=True)
    for entry in entries[SEARCHED:]:
        entry.advice += (_UNSEARCHED,)
    for entry in entries[:SEARCHED]:
        if not entry.place.embedding:
            entry.advice += (_NO_VECTOR,)
        elif _vector(entry.place.embedding) is None:
            entry.advice += (Advice("odd", "its embedding is not a list of 384 numbers"),)
    return entries


def timestamp_of(entry: Entry) -> str:
    return text_of(entry.raw["row"].get("timestamp"))


def model_vector(embedding: Any) -> list[float] | None:
    """The vector, if the model made it. The model's have both signs; those of Timmy's hash are counts."""
    vector = _vector(embedding)
    return vector if vector and min(vector) < 0 else None


def _vector(embedding: Any) -> list[float] | None:
    vector = _json(embedding)
    is_vector = isinstance(vector, list) and len(vector) == 384
    return vector if is_vector and all(type(x) in (int, float) and abs(x) < 1e6 for x in vector) else None


def _json(value: Any) -> Any:
    try:
        return json.loads(text_of(value))
    except (ValueError, RecursionError):
        return None


def _entry(part: str, row: Row) -> Entry:
    embedding = row.pop("embedding", None)
    created, kind = seconds_of(text_of(row.get("timestamp"))), text_of(row.get("context_type"))
    faults = {
        "it has no id": not row.get("id"),
        "its content is not text": not isinstance(row.get("content"), str),
        "its timestamp is not a date": created is None,
        "its metadata is not a JSON object": row.get("metadata")
        and not isinstance(_json(row["metadata"]), dict),
    }
    advice = tuple(Advice("odd", why) for why, found in faults.items() if found)
    return Entry(
        text_of(row.get("content")).replace("\r\n", "\n"),
        text_of(row.get("id")),
        kind,
        agent=text_of(row.get("source")),
        fields=tuple((name, text_of(row[column])) for name, column in _SHOWN.items() if row.get(column)),
        created=created,
        where=DATABASE,
        advice=advice if kind == "fact" else (*advice, _PRUNED),
        raw={"row": row},
        place=StoredRow(part, embedding),
    )


def carry_out(root: Path, image: Image, edit: Edit, now: float) -> None:
    """Change `image` by one edit."""
    timestamp = datetime.fromtimestamp(now, UTC).isoformat()
    if isinstance(edit, Delete):
        del image[edit.entry.place.part]
    elif isinstance(edit, Update):
        _change(image, edit.entry, _updated(edit))
    elif isinstance(edit, Pin) and edit.on:
        newer = {"timestamp": timestamp} if _UNSEARCHED in edit.entry.advice else {}
        _change(image, edit.entry, {"context_type": "fact", **newer})
    elif isinstance(edit, Restore) and edit.over:
        _change(image, edit.over, edit.old.raw["row"] | {"id": edit.over.raw["row"].get("id")})
    elif isinstance(edit, Restore):
        _insert(root, image, edit.old.raw["row"])
    elif isinstance(edit, Add):
        _insert(root, image, _new_row(edit) | {"timestamp": timestamp})


def _change(image: Image, entry: Entry, values: Row) -> None:
    old = json.loads(image[entry.place.part])
    image[entry.place.part] = encode_row(_without_stale_vector(old, old | values))


def _without_stale_vector(old: Row, new: Row) -> Row:
    is_stale = new.get("content") != old.get("content") and "embedding" in old
    return new | {"embedding": None} if is_stale else new


def _insert(root: Path, image: Image, row: Row) -> None:
    if not row.get("id") or table(root).part(row) in image:
        row = row | {"id": str(uuid.uuid4())}
    image[table(root).part(row)] = encode_row(row | {"embedding": None})


def _updated(edit: Update) -> Row:
    entry, values = edit.entry, {}
    if edit.title or not edit.fields.items() <= set(entry.fields):
        raise Refused("only the text and the type of a database row can be changed")
    if edit.type not in (None, entry.type):
        if edit.type not in ROW_TYPES:
            raise Refused(f"a row's type is one of {', '.join(ROW_TYPES)}; for another, add a new entry")
        values["context_type"] = edit.type
    if edit.text is not None and edit.text != entry.text:
        values["content"] = _given(edit.text)
    return values


def _given(text: str) -> str:
    if not text.strip():
        raise Refused("a memory cannot be empty; delete it instead")
    if text.encode(errors="ignore").decode() != text:
        raise Refused("the text holds a lone surrogate, which Timmy cannot read")
    return text.replace("\r\n", "\n").strip()


def _new_row(edit: Add) -> Row:
    like = edit.beside.raw.get("row", {}) if edit.beside else {}
    return {
        **dict.fromkeys(_SHOWN.values()),
        **{column: like.get(column) for column in ("agent_id", "task_id", "session_id")},
        "content": _given(edit.text),
        "source": edit.agent or ("agent" if edit.owner_rules else "user"),
        "context_type": edit.type or like.get("context_type") or "fact",
    }


def scrubbed(root: Path, image: Image, replacements: Mapping[str, str]) -> Image:
    """All the rows, with these secrets replaced."""
    replace, clean = replacer(replacements), {}
    for part, old in table(root).rows(image):
        new = {
            name: value if name == "embedding" else scrub_value(value, replace) for name, value in old.items()
        }
        moved = new.get("id") != old.get("id")
        clean[table(root).part(new) if moved else part] = encode_row(_without_stale_vector(old, new))
    return clean
