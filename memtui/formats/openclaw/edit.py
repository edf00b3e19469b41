"""Chooses the file that each edit changes."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

from memtui.disk.files import decode
from memtui.errors import Refused
from memtui.formats.openclaw.context import Context, length_of, today
from memtui.formats.openclaw.notes import PROMOTED, is_promoted, read_document
from memtui.formats.openclaw.workspace import type_of
from memtui.model import Add, Delete, Edit, Entry, Pin, Restore, Update
from memtui.stores.base import Image, Snapshot, Store
from memtui.stores.markdown import MarkdownFile
from memtui.stores.markdown.edit import apply_edits

_OWN_HEADING = "Notes"


def apply(store: Store, snapshot: Snapshot, edits: Sequence[Edit], now: float) -> Image:
    context: Context = snapshot.native
    batches: dict[str, list[Edit]] = {}
    for edit in edits:
        for name, step in _steps(context, edit, now):
            batches.setdefault(name, []).append(step)
    image = dict(snapshot.image)
    for name, batch in batches.items():
        path = store.path / name
        if not type_of(name) or not store.may_follow(path):
            raise Refused(f"{path} is not a memory file inside this workspace")
        document = context.documents.get(name) or read_document(store.path, name, None)
        image[str(path)] = data = apply_edits(document, batch)
        room = context.room.get(name)
        is_new_text = any(isinstance(edit, Add | Update) for edit in edits)
        if room and is_new_text and length_of(document.text) <= room < length_of(decode(path, data).text):
            raise Refused(
                f"{path}: not saved, as it would pass {room:,} characters and OpenClaw would then leave out "
                "its middle. Shorten or delete another entry first"
            )
    return image


def _steps(context: Context, edit: Edit, now: float) -> Iterator[tuple[str, Edit]]:
    if isinstance(edit, Add):
        yield _adding(context, edit, now)
    elif isinstance(edit, Restore):
        name = edit.old.raw.get("file") if isinstance(edit.old.raw, dict) else None
        name = name or _file_for(edit.old.type, now)
        if edit.over and _file_of(edit.over) != name:
            yield _file_of(edit.over), Delete(edit.over)
            edit = Restore(edit.old)
        yield name, edit
    elif isinstance(edit, Update) and edit.type not in (None, edit.entry.type):
        yield _file_of(edit.entry), Delete(edit.entry)
        yield _file_for(edit.type, now), Restore(_moved(edit))
    elif not isinstance(edit, Pin) or _is_at_risk(context, edit.entry):
        yield _file_of(edit.entry), edit


def _adding(context: Context, edit: Add, now: float) -> tuple[str, Add]:
    if edit.beside and edit.type in (None, edit.beside.type):
        return _file_of(edit.beside), edit
    name = _file_for(edit.type, now)
    title = edit.title or (_OWN_HEADING if _ends_in_owners_part(context.documents.get(name)) else None)
    return name, replace(edit, title=title, beside=None)


def _ends_in_owners_part(document: MarkdownFile | None) -> bool:
    last = document.blocks[-1] if document and document.blocks else None
    return last is not None and (last.kind == "ignored" or last.heading.startswith(PROMOTED))


def _moved(edit: Update) -> Entry:
    """Return the entry to put in another file: with its comments, and without its old position."""
    entry = edit.entry
    text = entry.text if edit.text is None else edit.text
    if entry.scaffold or entry.place.kind in ("heading", "front matter") or not text.strip():
        raise Refused(f"{entry.where}: only an entry with text of its own can move to another file")
    title = edit.title or (None if is_promoted(entry) else entry.title) or _OWN_HEADING
    raw = {name: value for name, value in entry.raw.items() if name in ("kind", "marker", "source", "around")}
    return Entry(text, raw={**raw, "headings": [[2, " ".join(title.split())]]})


def _is_at_risk(context: Context, entry: Entry) -> bool:
    document = context.documents[_file_of(entry)]
    is_cut = document.name in context.texts and length_of(document.text) > context.room[document.name]
    return is_cut or is_promoted(entry)


def _file_of(entry: Entry) -> str:
    return str(entry.raw["file"])


def _file_for(kind: str | None, now: float) -> str:
    files = {"long-term": "MEMORY.md", "user": "USER.md", "daily": f"memory/{today(now)}.md"}
    if kind and kind not in files:
        raise Refused(f"OpenClaw has no type {kind!r}; choose long-term, user or daily")
    return files[kind or "long-term"]
