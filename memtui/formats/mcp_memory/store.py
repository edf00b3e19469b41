"""One graph file as a store."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Self

from memtui.disk import limits
from memtui.formats.mcp_memory import forks, locations
from memtui.formats.mcp_memory.graph import (
    DEFAULT_TYPE,
    KEYS,
    Graph,
    Line,
    entries_of,
    is_relation,
    read_graph,
)
from memtui.formats.mcp_memory.replies import Replies
from memtui.model import Edit, Entry
from memtui.stores.base import Abilities, Image, Snapshot, Store
from memtui.stores.places import Places
from memtui.stores.served import LeftOut, Request, Served, Tools


class McpMemory(Store[Replies]):
    ledger_id = "McpMemory"
    format = "mcp-memory"
    owner = "the MCP memory server"
    file_limit = 64 * limits.MIB

    @classmethod
    def discover(cls, places: Places) -> Iterable[Self]:
        stores: dict[Path, Self] = {}
        for path, project in locations.known_files(places):
            inside = project is not None and path.is_relative_to(project)
            stores.setdefault(
                path, cls(path, "project" if project else "user", project, project if inside else None)
            )
        return stores.values()

    @classmethod
    def recognise(cls, path: Path) -> Iterable[Self]:
        return [cls(file, "user") for file in locations.files_meant_by(path)]

    @property
    def label(self) -> str:
        cached = self.path.parts[-7:-5]
        if cached[:1] == ("_npx",):
            return f"mcp-memory (npx {cached[1][:6]})"
        return f"mcp-memory ({self.path.parent.name}/{self.path.name})"

    def parse(self, image: Image) -> Snapshot[Replies]:
        graph = read_graph(self.path, image.get(str(self.path), b""))
        entries = entries_of(graph.lines, self.path.name)
        in_use = sorted(
            {entry.type for entry in entries if entry.type and not is_relation(entry)} - {DEFAULT_TYPE}
        )
        abilities = Abilities(titles=True, types=(DEFAULT_TYPE, *in_use), ranks=True)
        foreign = [number for number, line in enumerate(graph.lines, 1) if _is_foreign(line)]
        doubt = (
            "a fork seems to have written it, and this is the reference server's reply" if foreign else None
        )
        snapshot = Snapshot(
            image,
            entries,
            abilities,
            warnings=_warnings(graph, foreign),
            parsed=Replies(graph, entries, doubt),
        )
        faults = (f"line {number} {line.fault}" for number, line in enumerate(graph.lines, 1) if line.fault)
        if fault := next(faults, None):
            snapshot.owner_error = f"{fault}, so reading the graph fails"
            snapshot.repair = "give every record all of its keys, with text for their values"
        elif not graph.source.is_plain_utf8:
            snapshot.owner_error = "the file starts with a byte-order mark, so every call fails"
            snapshot.repair = "save it as UTF-8 with no byte-order mark"
        return snapshot

    def apply(self, snapshot: Snapshot[Replies], edits: Sequence[Edit], now: float) -> Image:
        from memtui.formats.mcp_memory.edit import edited

        graph = snapshot.parsed.graph
        text = edited(graph, snapshot.entries, edits)
        if self.path.parent.name == forks.MARKED_FOLDER and not graph.source.text.strip():
            text = f"{forks.MARKER}\n{text}"
        return {str(self.path): graph.source.encode(text)}

    def serve(self, snapshot: Snapshot[Replies], request: Request, tools: Tools) -> Served:
        if snapshot.owner_error:
            left_out = [LeftOut(entry, "the file does not load") for entry in snapshot.entries]
            return Served(left_out=left_out, remark=snapshot.owner_error)
        replies = snapshot.parsed
        return replies.serve(request, tools)

    def dependants(self, snapshot: Snapshot[Replies], entry: Entry) -> Iterable[Entry]:
        """Return the relations that name the entry's entity: a rename, merge or deletion changes them."""
        replies = snapshot.parsed
        return [] if entry.title is None else replies.relations_naming.get(entry.title, [])

    def repair(self, image: Image) -> Image:
        from memtui.formats.mcp_memory.repair import repaired

        return {part: repaired(self.path, data) for part, data in image.items()}


def _is_foreign(line: Line) -> bool:
    """Whether the line has anything that the reference server does not write."""
    if not line.record:
        return bool(line.text.strip()) and not line.fault
    has_objects = line.record["type"] == "entity" and any(map(forks.text_key, line.record["observations"]))
    return has_objects or len(line.record) > 1 + len(KEYS[line.record["type"]])


def _warnings(graph: Graph, foreign: Sequence[int]) -> list[str]:
    if not (foreign := [number for number in foreign if not forks.is_marker(graph.lines[number - 1].text)]):
        return []
    others = f" and {len(foreign) - 1:,} more" if len(foreign) > 1 else ""
    return [f"line {foreign[0]}{others}: a fork's keys or records, which the reference server drops"]
