"""Works out an edit of a note, with the description, title and index lines that were copied from it."""

from __future__ import annotations

from typing import NamedTuple

from memtui.errors import Refused
from memtui.formats.claude_code.index import Pointer
from memtui.formats.claude_code.links import without_links
from memtui.formats.claude_code.note import Note
from memtui.formats.claude_code.summaries import one_line, same_excerpt, title_for
from memtui.model import Update
from memtui.stores.markdown.entry_text import trimmed

FIELDS = ("description", "hook", "index title")


class NoteUpdate(NamedTuple):
    body: str
    title: str
    keys: dict[str, str]
    """The front matter that changes."""
    lines: list[tuple[str, str]]
    """The label and hook of each index line, including a new line if the note needs its first."""


def plan_update(edit: Update, pointers: list[Pointer]) -> NoteUpdate:
    note: Note = edit.entry.place
    given = _changed_fields(edit)
    body = note.body if edit.text is None else trimmed(edit.text)
    if not body.strip() and body != note.body:
        raise Refused("a memory cannot be empty; delete it instead")
    old_title = edit.entry.title or ""
    title = _title(edit, body)
    description = given.get(
        "description", same_excerpt(note.description, note.body, body) or note.description
    )

    keys = {}
    if title != old_title and (note.name or not pointers):
        keys["name"] = title
    if description != note.description:
        keys["description"] = description
    if edit.type not in (None, note.type):
        keys[note.key_for("type")] = one_line(edit.type or "")

    def hook_after(hook: str) -> str:
        if hook and hook == note.description != description:
            return without_links(description)
        return same_excerpt(hook, note.body, body) or hook

    lines = [(title if p.label == old_title else p.label, hook_after(p.hook)) for p in pointers]
    if given.keys() & {"hook", "index title"}:
        label, hook = lines[0] if lines else (title, "")
        lines[:1] = [(given.get("index title", label) or title, without_links(given.get("hook", hook)))]
    return NoteUpdate(body, title, keys, lines)


def _changed_fields(edit: Update) -> dict[str, str]:
    before = dict(edit.entry.fields)
    changed = {name: one_line(value) for name, value in edit.fields.items() if value != before.get(name, "")}
    if fixed := sorted(changed.keys() - FIELDS):
        raise Refused(f"{fixed[0]} cannot be set here; these can: {', '.join(FIELDS)}")
    return changed


def _title(edit: Update, body: str) -> str:
    old = edit.entry.title or ""
    if edit.title not in (None, old):
        title = one_line(edit.title or "")
        if not 0 < len(title) <= 300:
            raise Refused("a topic's title is one line of up to 300 characters, and cannot be empty")
        return title
    # A title cut from the text would otherwise go on telling the agent the old fact.
    return title_for(body) if edit.entry.place.name == title_for(edit.entry.text) else old
