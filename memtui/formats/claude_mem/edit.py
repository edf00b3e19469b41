"""Turns edits into changed rows. Sessions are never written: deleting one would take its rows with it."""

from __future__ import annotations

import hashlib
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime

from memtui.disk.database import Row, Table, encode_row, replacer, scrub_value, text_of
from memtui.errors import Refused
from memtui.formats.claude_mem import texts
from memtui.formats.claude_mem.rows import (
    CLAUDE,
    LISTS,
    SUMMARY,
    has_broken_concepts,
    is_summary,
    number_of,
    platform_of,
    row_of,
)
from memtui.formats.claude_mem.tables import ClaudeMemTables
from memtui.formats.claude_mem.timeline import Timeline
from memtui.model import Add, Delete, Edit, Entry, Restore, Update
from memtui.stores.base import Image, Snapshot
from memtui.stores.draft import target_of

_WHEREABOUTS = ("id", "memory_session_id", "project", "merged_into_project", "created_at", "created_at_epoch")


class RowEditor:
    def __init__(self, tables: ClaudeMemTables, snapshot: Snapshot[Timeline], now: float) -> None:
        self._tables, self._snapshot, self._now = tables, snapshot, now
        self._image = dict(snapshot.image)
        sessions = (row for _, row in tables.sessions.rows(snapshot.image) if row.get("memory_session_id"))
        self._sessions = {text_of(row["memory_session_id"]): row for row in sessions}
        self._last_ids = {row["name"]: number_of(row["seq"]) for _, row in tables.last_ids.rows(self._image)}

    def apply(self, edits: Sequence[Edit]) -> Image:
        for edit in edits:
            if (target := target_of(edit)) and target.place.is_synced:
                raise Refused(f"{target.id} is shared by cloud sync, so a change here would not hold")
            if isinstance(edit, Delete):
                del self._image[edit.entry.place.part]
            elif isinstance(edit, Update):
                self._change(edit.entry, self._updated(edit))
            elif isinstance(edit, Restore) and edit.over:
                old = row_of(edit.old).items()
                self._change(edit.over, {name: value for name, value in old if name not in _WHEREABOUTS})
            elif isinstance(edit, Restore):
                self._bring_back(edit.old)
            elif isinstance(edit, Add):
                self._insert(self._tables.observations, self._new_row(edit))
            else:
                raise Refused("claude-mem has no pins or links; edit or delete the entry instead")
        return self._image

    def _change(self, entry: Entry, values: Row) -> None:
        """`content_hash` stays, which keeps the same session from saving the old words again."""
        self._image[entry.place.part] = encode_row(row_of(entry) | values)

    def _insert(self, table: Table, row: Row) -> None:
        if row.get("id") is None or table.part(row) in self._image:
            held = (number_of(other.get("id")) for _, other in table.rows(self._snapshot.image))
            last = self._last_ids[table.name] = max(self._last_ids.get(table.name, 0), *held, 0) + 1
            row = row | {"id": last}
        self._image[table.part(row)] = encode_row(row)

    def _bring_back(self, old: Entry) -> None:
        table = self._tables.summaries if is_summary(old) else self._tables.observations
        self._insert(table, row_of(old) | {"memory_session_id": self._session_for(row_of(old))})

    def _session_for(self, like: Row) -> str:
        """Return the session of `like` if it is still there, or else Claude Code's newest."""
        if (own := text_of(like.get("memory_session_id"))) in self._sessions:
            return own
        usable = {name: row for name, row in self._sessions.items() if platform_of(row) == CLAUDE}
        if not usable:
            raise Refused(
                "claude-mem files each memory under a session; run Claude Code in this project first"
            )
        return max(usable, key=lambda name: number_of(usable[name].get("started_at_epoch")))

    def _new_row(self, edit: Add) -> Row:
        settings, text = self._snapshot.parsed.settings, _checked(edit.text)
        if edit.title and edit.title not in text:
            text = f"{_checked(edit.title)}\n\n{text}"
        like = row_of(edit.beside) if edit.beside else {}
        session, moment = self._session_for(like), datetime.fromtimestamp(self._now, UTC)
        # With none of these concepts, no start would have it.
        concepts = texts.items_of(like.get("concepts"))
        concepts += settings.concepts[:1] if set(concepts).isdisjoint(settings.concepts) else ()
        kind = edit.type or like.get("type")
        row = texts.observation_columns(text) | {
            "memory_session_id": session,
            "project": like.get("project", self._snapshot.parsed.projects[0]),
            "type": self._type(kind) if edit.type or kind in settings.types else default_type(settings.types),
            "concepts": texts.as_column(concepts),
            "files_read": like.get("files_read") or "[]",
            "files_modified": like.get("files_modified") or "[]",
            "created_at": moment.isoformat(timespec="milliseconds").replace("+00:00", "Z"),
            "created_at_epoch": int(self._now * 1000),
        }
        optional = {"merged_into_project": like.get("merged_into_project"), "agent_type": edit.agent or None}
        optional["content_hash"] = hashlib.sha256(f"{session}\0{self._now}\0{text}".encode()).hexdigest()[:16]
        columns = self._tables.observations.columns()
        return row | {name: value for name, value in optional.items() if name in columns}

    def _type(self, name: object) -> str:
        known = self._snapshot.parsed.settings.mode.signs
        if name not in known:
            raise Refused(f"claude-mem's mode has no type {name!r}; use one of {', '.join(known)}")
        return str(name)

    def _updated(self, edit: Update) -> Row:
        entry, values = edit.entry, Row()
        fields = {
            name: text for name, text in edit.fields.items() if text != dict(entry.fields).get(name, "")
        }
        if edit.title:
            raise Refused("the title is the first line of the text; edit that")
        if is_summary(entry) and (fields or edit.type not in (None, SUMMARY)):
            raise Refused("only the text of a session summary can be changed")
        if edit.text is not None and edit.text != entry.text:
            split = texts.summary_columns if is_summary(entry) else texts.observation_columns
            values |= split(_checked(edit.text))
        if edit.type not in (None, entry.type):
            values["type"] = self._type(edit.type)
        for name, text in fields.items():
            if name not in LISTS:
                raise Refused(f"{name} cannot be set; claude-mem's fields are {', '.join(LISTS)}")
            values[LISTS[name]] = texts.as_column(filter(None, map(str.strip, _storable(text).split(","))))
        for column in LISTS.values() if edit.absorbs and not is_summary(entry) else ():
            rows = (row_of(entry) | values, *map(row_of, edit.absorbs))
            items = (item for row in rows for item in texts.items_of(row.get(column)))
            values[column] = texts.as_column(dict.fromkeys(items))
        return values


def default_type(types: Sequence[str]) -> str:
    return "discovery" if "discovery" in types else types[0]


def _storable(text: str) -> str:
    if "\0" in text or text.encode(errors="ignore").decode() != text:
        raise Refused("the text holds a NUL or a lone surrogate, which claude-mem cannot read back")
    return text.replace("\r\n", "\n").strip()


def _checked(text: str) -> str:
    if not text.strip():
        raise Refused("a memory cannot be empty; delete it instead")
    return _storable(text)


def repaired(tables: ClaudeMemTables, image: Image) -> Image:
    """Make a JSON list of each `concepts` that is none."""
    mended = dict(image)
    for part, row in tables.observations.rows(image):
        if has_broken_concepts(row):
            words = (word.strip("[]\"' ") for word in text_of(row["concepts"]).split(","))
            mended[part] = encode_row(row | {"concepts": texts.as_column(filter(None, words))})
    return mended


def scrubbed(tables: ClaudeMemTables, image: Image, replacements: Mapping[str, str]) -> Image:
    replace, clean = replacer(replacements), dict(image)
    for table in (tables.observations, tables.summaries, tables.sessions):
        for part, row in table.rows(image):
            words = {
                name: scrub_value(value, replace) for name, value in row.items() if name not in _WHEREABOUTS
            }
            clean[part] = encode_row(row | words)
    return clean
