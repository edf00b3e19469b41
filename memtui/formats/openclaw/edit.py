"""OpenClaw's own rules for edits: a file for each type, pins that move only when it helps, and limits."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from memtui.disk.files import decode
from memtui.errors import Refused
from memtui.formats.openclaw.context import StartupFiles, length_of, today
from memtui.formats.openclaw.parse import PROMOTED, is_promoted
from memtui.model import Add, Delete, Edit, Entry, Pin, Restore, Update
from memtui.stores.base import Image, Snapshot
from memtui.stores.markdown import MarkdownFile
from memtui.stores.markdown.outline import LABEL
from memtui.stores.shapes.markdown_folder import MarkdownFiles, file_of

_OWN_HEADING = "Notes"


def apply(
    store: MarkdownFiles[StartupFiles], snapshot: Snapshot[StartupFiles], edits: Sequence[Edit], now: float
) -> Image:
    context = snapshot.parsed
    steps = [step for edit in edits for step in _steps(store, context, edit, now)]
    image = store.apply_steps(snapshot.image, context.documents, steps)
    if any(isinstance(edit, Add | Update) for edit in edits):
        for name in dict.fromkeys(name for name, _ in steps):
            _check_room(context, name, store.path / name, image)
    return image


def _check_room(context: StartupFiles, name: str, path: Path, image: Image) -> None:
    room, old = context.room.get(name), context.documents.get(name)
    if room and length_of(old.text if old else "") <= room < length_of(decode(path, image[str(path)]).text):
        raise Refused(
            f"{path}: not saved, as it would pass {room:,} characters and OpenClaw would then leave out "
            "its middle. Shorten or delete another entry first"
        )


def _steps(
    store: MarkdownFiles[StartupFiles], context: StartupFiles, edit: Edit, now: float
) -> Iterator[tuple[str, Edit]]:
    if isinstance(edit, Add):
        yield _place_new(context, edit, now)
    elif isinstance(edit, Update) and edit.type not in (None, edit.entry.type):
        yield file_of(edit.entry), Delete(edit.entry)
        yield file_for(edit.type, now), Restore(_moved(edit))
    elif not isinstance(edit, Pin):
        yield from store.route(edit, now)
    elif _is_at_risk(context, edit.entry):
        yield file_of(edit.entry), replace(edit, leaves_section=is_promoted(edit.entry))


def _place_new(context: StartupFiles, edit: Add, now: float) -> tuple[str, Add]:
    if edit.beside and edit.type in (None, edit.beside.type):
        return file_of(edit.beside), edit
    name = file_for(edit.type, now)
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
    leads = [[rank, words] for rank, words in entry.raw["under"] if rank >= LABEL]
    return Entry(text, raw={**raw, "under": [[2, " ".join(title.split())], *leads], "partial": True})


def _is_at_risk(context: StartupFiles, entry: Entry) -> bool:
    document = context.documents[file_of(entry)]
    is_cut = document.name in context.texts and length_of(document.text) > context.room[document.name]
    return is_cut or is_promoted(entry)


def file_for(kind: str | None, now: float) -> str:
    files = {"long-term": "MEMORY.md", "user": "USER.md", "daily": f"memory/{today(now)}.md"}
    if kind and kind not in files:
        raise Refused(f"OpenClaw has no type {kind!r}; choose long-term, user or daily")
    return files[kind or "long-term"]
