"""One `memory.json` as a store."""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Self

from memtui.disk.files import decode, read_file
from memtui.errors import Unreadable
from memtui.formats.openchamber import index, locations, records, rules, settings
from memtui.formats.openchamber.records import RecordsFile
from memtui.model import Advice, Edit, Entry
from memtui.stores.base import Abilities, Gauge, Image, Snapshot, Store
from memtui.stores.places import Places
from memtui.stores.served import LeftOut, Request, Served, Tools

_ABILITIES = Abilities(own_ids=True, titles=True, types=rules.TYPES, revisions_advance=True)


class OpenChamber(Store[RecordsFile]):
    ledger_id = "OpenChamber"
    format = "openchamber"
    entries_travel = True
    owner = "OpenChamber"
    owner_writes_in_place = False

    @classmethod
    def discover(cls, places: Places) -> Iterable[Self]:
        for path, project in locations.known_files(places):
            yield cls(path, "project", project) if project else cls._at(path)

    @classmethod
    def recognise(cls, path: Path) -> Iterable[Self]:
        return [cls._at(file) for file in locations.files_meant_by(path)]

    @classmethod
    def _at(cls, path: Path) -> Self:
        if locations.is_project_file(path):
            return cls(path, "project", locations.project_of(path.parent.name))
        return cls(path, "user")

    @property
    def label(self) -> str:
        if self.scope == "user":
            return "openchamber (global)"
        return f"openchamber (project {self.project.name if self.project else self.path.parent.name[:20]})"

    def for_project(self, project: Path) -> Self | None:
        if self.scope != "project" or not self.path.parent.name.startswith("path_"):
            return None
        paths = [
            self.path.parent.with_name(name) / self.path.name for name in locations.folder_names(project)
        ]
        return type(self)(next(filter(os.path.exists, paths), paths[-1]), "project", project)

    def files(self) -> Iterable[Path]:
        """The clean-up's copy of the entries is read only so that a redaction reaches it."""
        copy = self.path.with_name(locations.DREAM)
        return (
            (self.path, copy) if self.path.name == locations.NAME and os.path.isfile(copy) else (self.path,)
        )

    def watched(self) -> Iterable[Path]:
        return (*self.files(), *filter(None, [locations.settings_of(self.path)]))

    def parse(self, image: Image) -> Snapshot[RecordsFile]:
        capacity = rules.CAPACITY[self.scope]
        document = records.read_document(self.path, image.get(str(self.path), records.EMPTY), capacity)
        entries = records.entries_of(document, capacity)
        own = index.section(self.scope, document.kept)
        for position, _, end in own.lines:
            if index.ADVICE + end > index.LIMIT:
                why = f"its title lies past the index's {index.LIMIT:,} characters, so agents do not see it"
                entries[position].advice += (Advice("cut", why),)
        held = len(records.valid_positions(document.records))
        gauges = [Gauge(held, capacity, "entries", "new saves are refused")]
        if self.scope == "project":  # The global titles alone cannot fill the index.
            when_full = "the newest titles are cut; the global titles take from the same room"
            gauges.append(Gauge(own.length, index.LIMIT - index.ADVICE, "index characters", when_full))
        snapshot = Snapshot(image, entries, _ABILITIES, gauges, parsed=document)
        if not settings.memory_switch(locations.settings_of(self.path))[0]:
            snapshot.warnings = [f"memory is {settings.OFF}, so no agent is given these entries"]
        if isinstance(document.version, int | float) and document.version > 1:
            snapshot.read_only = f"it is version {document.version}, and memtui knows only version 1"
        if not document.source.is_plain_utf8:
            snapshot.owner_error = "the file starts with a byte-order mark, so OpenChamber cannot read it"
            snapshot.repair = "save it as UTF-8 with no byte-order mark"
        return snapshot

    def apply(self, snapshot: Snapshot[RecordsFile], edits: Sequence[Edit], now: float) -> Image:
        from memtui.formats.openchamber.edit import edited

        text = edited(snapshot.parsed, edits, rules.CAPACITY[self.scope], now)
        return snapshot.image | {str(self.path): snapshot.parsed.source.encode(text)}

    def serve(self, snapshot: Snapshot[RecordsFile], request: Request, tools: Tools) -> Served:
        if snapshot.owner_error:
            left_out = [LeftOut(entry, "the file does not load") for entry in snapshot.entries]
            return Served(left_out=left_out, remark=snapshot.owner_error)
        is_on, doubt = settings.memory_switch(locations.settings_of(self.path))
        if not is_on:
            return Served(left_out=[LeftOut(entry, settings.OFF) for entry in snapshot.entries])
        own = index.section(self.scope, snapshot.parsed.kept)
        served = index.serve_section(own, snapshot.entries, self._global_index_length(), tools)
        return replace(served, inexact=doubt or served.inexact)

    def _global_index_length(self) -> int:
        """Measure the global file's index.

        It is read apart, so that a fault in it cannot break this store.
        """
        if self.scope == "user" or self.path.parent.parent.name != "projects":
            return 0
        path = self.path.parents[2] / locations.NAME
        try:
            data = read_file(path, self.file_limit) or records.EMPTY
            document = records.read_document(path, data, rules.CAPACITY["user"])
        except Unreadable:
            return 0
        return index.section("user", document.kept).length if document.source.is_plain_utf8 else 0

    def caveat(self, entry: Entry | None) -> str | None:
        return "An agent's save with the same title, or mostly the same words, will replace this."

    def dependants(self, snapshot: Snapshot[RecordsFile], entry: Entry) -> Iterable[Entry]:
        """Return the entries with the same id. They are numbered in order, so a deletion renames them."""
        shared = records.string(entry.raw["record"], "id")
        return [other for other in snapshot.entries if records.string(other.raw["record"], "id") == shared]

    def repair(self, image: Image) -> Image:
        if not self.parse(image).repair:
            return super().repair(image)
        return image | {str(self.path): decode(self.path, image[str(self.path)]).text.encode()}
