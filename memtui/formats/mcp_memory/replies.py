"""The server's replies to `read_graph` and `search_nodes`."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from typing import Any

from memtui.formats.mcp_memory.graph import KEYS, Graph, is_entity, is_relation, words_of
from memtui.model import Entry
from memtui.stores import jsondoc
from memtui.stores.served import Hit, LeftOut, Request, Served, Tools


class Replies:
    """The server's replies for one snapshot. Cached, since the preview asks at every keystroke."""

    def __init__(self, graph: Graph, entries: Sequence[Entry], inexact: str | None):
        self.graph, self._inexact = graph, inexact
        self.entries = sorted(entries, key=is_relation)

    @cached_property
    def _searched(self) -> list[tuple[int, str, list[str]]]:
        return [
            (at, record["name"], _lowered(record["name"], record["entityType"], *record["observations"]))
            for at, line in enumerate(self.graph.lines)
            if (record := line.record) and is_entity(line)
        ]

    @cached_property
    def relations_naming(self) -> dict[str, list[Entry]]:
        naming: dict[str, list[Entry]] = {}
        for entry in filter(is_relation, self.entries):
            for name in {entry.raw["record"][end] for end in ("from", "to")}:
                naming.setdefault(name, []).append(entry)
        return naming

    def serve(self, request: Request, tools: Tools) -> Served:
        if request.query and not request.boot:
            found = self._search(request.query.lower())
            remark = "search_nodes: entities that hold the whole query, unranked, and their relations"
        else:
            found = list(self.entries)
            remark = "read_graph: nothing is sent until the agent asks, and then everything is"
        found = [entry for entry in found if request.type in (None, entry.type)]
        given = found[: request.k]
        texts = [entry.text or entry.title or "" for entry in given]
        hits = [Hit(entry, text, tools.count(text)) for entry, text in zip(given, texts, strict=True)]
        left_out = [LeftOut(entry, "past the number asked for") for entry in found[len(given) :]]
        reply = _reply(given)
        return Served(hits, left_out, reply, tools.count(reply), inexact=self._inexact, remark=remark)

    def _search(self, query: str) -> list[Entry]:
        found = {at: name for at, name, texts in self._searched if any(query in text for text in texts)}
        names = set(found.values())
        return [
            entry
            for entry in self.entries
            if entry.place.line in found
            or (
                is_relation(entry)
                and not names.isdisjoint(entry.raw["record"][end] for end in ("from", "to"))
            )
        ]


def _lowered(*texts: Any) -> list[str]:
    return [words_of(text).lower() for text in texts]


def _reply(entries: Sequence[Entry]) -> str:
    entities: dict[int, dict[str, Any]] = {}
    relations = []
    for entry in entries:
        record = entry.raw["record"]
        if is_relation(entry):
            relations.append({key: record[key] for key in KEYS["relation"]})
            continue
        empty = {"name": record["name"], "entityType": record["entityType"], "observations": []}
        entity = entities.setdefault(entry.place.line, empty)
        if "observation" in entry.raw:
            entity["observations"].append(entry.raw["observation"])
    return jsondoc.dump({"entities": list(entities.values()), "relations": relations})
