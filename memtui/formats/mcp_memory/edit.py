"""Edits to the graph that keep its entities and relations consistent."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Any

from memtui.errors import Refused
from memtui.formats.mcp_memory import forks
from memtui.formats.mcp_memory.graph import ARROW, DEFAULT_TYPE, KEYS, RELATION, Graph, is_relation, triple
from memtui.formats.mcp_memory.rows import Observation, Row, render
from memtui.model import Add, Delete, Edit, Entry, Restore, Update
from memtui.stores.base import Duplicate

_DEFAULT_NAME = "Notes"


def edited(graph: Graph, entries: Sequence[Entry], edits: Sequence[Edit]) -> str:
    """The file's text after the edits."""
    draft = _Draft(graph, entries)
    for edit in edits:
        if isinstance(edit, Delete):
            draft.delete(edit)
        elif isinstance(edit, Update):
            draft.update(edit)
        elif not isinstance(edit, Add | Restore):
            raise Refused("the memory server has no pins or links; edit or delete the entry instead")
    restores = [edit for edit in edits if isinstance(edit, Restore)]
    for restore in sorted(restores, key=lambda edit: (edit.old.raw["line"], edit.old.raw.get("position", 0))):
        draft.restore(restore)
    for edit in edits:
        if isinstance(edit, Add):
            draft.add(edit)
    draft.settle()
    if any(line.record and forks.is_snake_case(line.record) for line in graph.lines):
        for row in draft.added:
            row.record = forks.in_snake_case(row.record)
    return render(graph, draft.rows, draft.returned, draft.added)


class _Draft:
    def __init__(self, graph: Graph, entries: Sequence[Entry]):
        self.entries = entries
        self.rows = {at: Row.of(line, line.record) for at, line in enumerate(graph.lines) if line.record}
        self.observations = {
            (at, held.origin): held for at, row in self.rows.items() for held in row.observations
        }
        self.named: dict[str, list[Row]] = {}
        for row in self.rows.values():
            if row.is_entity:
                self.named.setdefault(row.record["name"], []).append(row)
        self.returned: list[tuple[int, Row]] = []
        self.added: list[Row] = []
        self.returned_to: dict[tuple[int, str, str], Row] = {}
        # What `settle` needs, once every edit is known.
        self.renamed: dict[Row, str] = {}
        self.emptied: dict[Row, Row | None] = {}
        """Entities that lost an entry, each with the entity that inherits its relations."""
        self.deleted: set[Row] = set()
        self.wanted_bare: set[Row] = set()

    def delete(self, edit: Delete) -> None:
        row = self.rows[edit.entry.place.line]
        if not row.is_entity:
            row.gone = True
            return
        successor = (
            self.rows[edit.successor.place.line]
            if edit.successor and not is_relation(edit.successor)
            else None
        )
        if observation := self.observations.get(edit.entry.place):
            observation.gone = True
            # One fact replacing another does not make two entities the same; only matching names do.
            if successor and _plain(successor.record["name"]) != _plain(row.record["name"]):
                successor = None
        else:
            self.deleted.add(row)
        self.emptied[row] = successor or self.emptied.get(row)

    def update(self, edit: Update) -> None:
        entry, row = edit.entry, self.rows[edit.entry.place.line]
        if not edit.fields.items() <= set(entry.fields):
            raise Refused("only the text, entity name (title) and entity type can be changed here")
        text = None if edit.text in (None, entry.text) else _checked(edit.text or "")
        if not row.is_entity:
            if edit.title or edit.type not in (None, RELATION):
                raise Refused("a relation has no title or type of its own; edit its text")
            if text:
                row.change(**_relation_from(text))
            return
        if text and (observation := self.observations.get(entry.place)):
            observation.value = forks.reworded(observation.value, text)
        elif text:
            row.observations.append(Observation(text))
        if edit.type not in (None, entry.type):
            row.change(entityType=_checked(edit.type or "", "an entity's type"))
        if edit.title not in (None, entry.title):
            name = _checked(edit.title or "", "an entity's name")
            if self.renamed.setdefault(row, name) != name:
                raise Refused(f'"{entry.title}" is one entity, and cannot take two names')

    def add(self, edit: Add) -> None:
        text = edit.text.replace("\r\n", "\n").strip()
        beside = edit.beside
        relates = edit.type == RELATION or (beside is not None and is_relation(beside))
        if relates and not edit.title and (edit.type == RELATION or text.count(ARROW) == 2):
            self._refuse_repeat(edit, None, text)
            self.added.append(Row({"type": RELATION, **_relation_from(text)}))
            return
        kind = edit.type or (beside.type if beside and not relates else DEFAULT_TYPE)
        default_name = _DEFAULT_NAME if kind == DEFAULT_TYPE else f"{_DEFAULT_NAME} ({kind})"
        name = (edit.title or "").strip() or (beside and beside.title) or default_name
        if text or not edit.title or name in self.named:
            text = _checked(text)
        self._refuse_repeat(edit, name, text)
        if name not in self.named:
            self.added.append(self._entity({"type": "entity", "name": name, "entityType": kind}))
        if text:
            row = self.named[name][0]
            if beside and beside.place and beside.title == name:
                row = self.rows[beside.place.line]
            row.observations.append(Observation(text))

    def _refuse_repeat(self, edit: Add, name: str | None, text: str) -> None:
        for entry in self.entries if edit.owner_rules else ():
            if (entry.title, entry.text) == (name, text):
                raise Duplicate(entry)

    def _entity(self, record: dict[str, Any]) -> Row:
        row = Row(record)
        self.named.setdefault(record["name"], []).append(row)
        return row

    def restore(self, edit: Restore) -> None:
        raw, over = edit.old.raw, edit.over
        record = raw["record"]
        former = self.rows[over.place.line] if over else None
        replaced = self.observations.get(over.place) if over else None
        if former and former.is_entity:
            self.emptied.setdefault(former, None)
            if replaced:
                replaced.gone = True
        elif former and is_relation(edit.old):
            former.change(**{key: record[key] for key in KEYS[RELATION]})
            return
        elif former:
            former.gone = True
        if is_relation(edit.old):
            self.returned.append((raw["line"], Row(record)))
            return
        in_place = former is not None and former.is_entity and former.record["name"] == record["name"]
        row = former if former and in_place else self._home_of(raw)
        row.change(entityType=record["entityType"])
        if "observation" not in raw:
            self.wanted_bare.add(row)
        elif replaced and in_place:
            replaced.value, replaced.gone = raw["observation"], False
        else:
            row.observations.insert(raw["position"], Observation(raw["observation"]))

    def _home_of(self, raw: dict[str, Any]) -> Row:
        """Return the entity that a restored entry belongs to, restoring it too if it has gone."""
        record = raw["record"]
        key = (raw["line"], record["name"], record["entityType"])
        if key in self.returned_to:
            return self.returned_to[key]
        candidates = self.named.get(record["name"], [])
        if raw["twin"]:  # The name alone does not tell which entity it was.
            candidates = [
                row for row in candidates if row.line and row.record["entityType"] == record["entityType"]
            ]
            candidates.sort(key=lambda row: row is not self.rows.get(raw["line"]))
        if candidates and (not raw["twin"] or "observation" in raw):
            return candidates[0]
        row = self.returned_to[key] = self._entity(record)
        self.returned.append((raw["line"], row))
        return row

    def settle(self) -> None:
        """Carry renames and removals of entities through to the relations that name them."""
        successors: dict[str, Row | None] = {}
        emptied = [row for row in self.emptied if not row.values and row not in self.wanted_bare]
        for row in emptied:
            successor = self.emptied[row]
            if row in self.deleted or (successor and successor is not row):
                row.gone = True
                successors[row.record["name"]] = successor
        successors |= {row.record["name"]: row for row in self.renamed}
        # Relations stay if another entity still has the name.
        successors = {name: row for name, row in successors.items() if not self._bearer(name)}
        self._rename()
        relations = [row for row in self._all_rows() if not row.is_entity and not row.gone]
        _repoint(relations, {name: row.record["name"] if row else None for name, row in successors.items()})
        related = {row.record[end] for row in relations if not row.gone for end in ("from", "to")}
        for row in emptied:
            if not row.values and row.record["name"] not in related:
                row.gone = True

    def _bearer(self, name: str) -> Row | None:
        staying = (row for row in self.named.get(name, ()) if not row.gone and row not in self.renamed)
        return next((row for row in staying if row.record["name"] == name), None)

    def _rename(self) -> None:
        """Rename entities. One that takes another's name is merged into it."""
        for row, name in list(self.renamed.items()):
            row.change(name=name)
            if target := self._bearer(name):
                target.observations += map(Observation, row.values)
                target.record = {**row.record, **target.record}
                row.gone = True
            else:
                self.named[name] = [row]
                del self.renamed[row]

    def _all_rows(self) -> list[Row]:
        return [*self.rows.values(), *(row for _, row in self.returned), *self.added]


def _repoint(relations: list[Row], names: dict[str, str | None]) -> None:
    """Update the relations' ends. A relation is removed if an end has gone or it now repeats another."""
    moved = [row for row in relations if row.record["from"] in names or row.record["to"] in names]
    known = {triple(row.record) for row in set(relations).difference(moved)}
    for row in moved:
        ends = {end: names.get(row.record[end], row.record[end]) for end in ("from", "to")}
        row.record = {**row.record, **ends}
        row.gone = None in ends.values() or triple(row.record) in known
        known.add(triple(row.record))


def _checked(text: str, what: str = "an observation") -> str:
    if not text.strip():
        raise Refused(f"{what} cannot be empty")
    return text.replace("\r\n", "\n").strip()


def _relation_from(text: str) -> dict[str, str]:
    parts = text.split(ARROW)
    if len(parts) != 3 or "\n" in text or not all(part and part == part.strip() for part in parts):
        raise Refused(
            f'write a relation on one line as "from{ARROW}relation{ARROW}to", or add an observation'
        )
    return {"from": parts[0], "to": parts[2], "relationType": parts[1]}


def _plain(name: str) -> str:
    return re.sub(r"[\s_-]+", "", name.casefold())
