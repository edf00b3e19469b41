"""`.agents/memory` with an index: the layout of a Claude Code folder, but none of its load limits."""

from __future__ import annotations

import os
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Self

from memtui.formats.claude_code.discovery import DOT_AGENTS
from memtui.formats.claude_code.store import ClaudeCode
from memtui.stores.base import Image, Snapshot
from memtui.stores.places import Places
from memtui.stores.served import Request, Served, Tools

if TYPE_CHECKING:
    from memtui.formats.claude_code.parse import ParsedFolder


class DotAgents(ClaudeCode):
    ledger_id = "DotAgents"
    format = "dot-agents"
    owner = "the agent"
    read_by_claude = False

    @classmethod
    def discover(cls, places: Places) -> Iterable[Self]:
        home, project = places.home, places.project
        stores = [cls(home / DOT_AGENTS, "user"), cls(project / DOT_AGENTS, "project", project, project)]
        return [store for store in stores if places.look(store.path / "MEMORY.md")]

    @classmethod
    def recognise(cls, path: Path) -> Iterable[Self]:
        for folder in (path / "memory", path, *path.parents):
            if folder.match(DOT_AGENTS) and os.path.lexists(folder / "MEMORY.md"):
                root = folder.parents[1]
                return [cls(folder, "user") if root == Path.home() else cls(folder, "project", root)]
        return []

    @property
    def label(self) -> str:
        return f"{DOT_AGENTS} ({self.scope})"

    def parse(self, image: Image) -> Snapshot[ParsedFolder]:
        snapshot = super().parse(image)
        snapshot.gauges = ()
        snapshot.abilities = replace(snapshot.abilities, pin_effect="its line moves to the top of the index")
        return snapshot

    def serve(self, snapshot: Snapshot[ParsedFolder], request: Request, tools: Tools) -> Served:
        served = super().serve(snapshot, request, tools)
        text = "" if snapshot.owner_error else snapshot.parsed.index.loaded.text
        doubt = "no agent documents what it loads of this folder; the whole index is shown"
        return replace(served, text=text, tokens=tools.count(text), inexact=doubt)
