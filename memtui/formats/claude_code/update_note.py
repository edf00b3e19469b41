"""Works out an edit of a note, with the description, title and index lines that were copied from it."""

from __future__ import annotations

from typing import NamedTuple

from memtui.errors import Refused
from memtui.formats.claude_code.index import Pointer
from memtui.formats.claude_code.links import without_links
from memtui.formats.claude_code.note import Topic
from memtui.formats.claude_code.summaries import following, one_line, title_for
from memtui.model import Update
from memtui.stores.markdown.entry_text import trimmed

FIELDS = ("description", "hook", "index title")


class Plan(NamedTuple):
    body: str
    title: str
    keys: dict[str, str]
    """The front matter that changes."""
    lines: list[tuple[str, str]]
    """The label and hook of each index line, including a new line if the note needs its first."""


def plan_update(edit: Update, pointers: list[Pointer]) -> Plan:
    topic: Topic = edit.entry.place
    given = _changed_fields(edit)
    body = topic.body if edit.text is None else trimmed(edit.text)
    if not body.strip() and body != topic.body:
        raise Refused("a memory cannot be empty; delete it instead")
    old_title = edit.entry.title or ""
    title = _title(edit, body)
    description = given.get(
        "description", following(topic.description, topic.body, body) or topic.description
    )

    keys = {}
    if title != old_title and (topic.name or not pointers):
        keys["name"] = title
    if description != topic.description:
        keys["description"] = description
    if edit.type not in (None, topic.type):
        keys[topic.key_for("type")] = one_line(edit.type or "")

    def hook_after(hook: str) -> str:
        if hook and hook == topic.description != description:
            return without_links(description)
        return following(hook, topic.body, body) or hook

    lines = [(title if p.label == old_title else p.label, hook_after(p.hook)) for p in pointers]
    if given.keys() & {"hook", "index title"}:
        label, hook = lines[0] if lines else (title, "")
        lines[:1] = [(given.get("index title", label) or title, without_links(given.get("hook", hook)))]
    return Plan(body, title, keys, lines)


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
