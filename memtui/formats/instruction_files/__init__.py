"""CLAUDE.md, AGENTS.md, GEMINI.md, Cursor rules, Codex memories and any other Markdown: a store a file."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Self

from memtui.errors import Refused
from memtui.formats.instruction_files import roles
from memtui.formats.instruction_files.roles import Role
from memtui.model import Add, Edit, Entry, Update
from memtui.stores.base import Abilities, Image, Snapshot, Store
from memtui.stores.places import Places, repository_root
from memtui.stores.served import Request, Served, Tools

_GEMINI_HEADING = "Gemini Added Memories"


@dataclass(eq=False)
class InstructionFile(Store):
    found_as: Role | None = field(default=None, repr=False)
    """What discovery learnt from settings and imports. It sharpens the preview; no entry depends on it."""

    ledger_id = "InstructionFile"
    format = "instruction-files"
    follows_branches = True
    owner = "the agent"

    @classmethod
    def discover(cls, places: Places) -> Iterable[Self]:
        from memtui.formats.instruction_files.finding import find

        return [cls(*found) for found in find(places)]

    @classmethod
    def recognise(cls, path: Path) -> Iterable[Self]:
        from memtui.formats.instruction_files.finding import named

        return [cls(*found) for found in named(path)]

    @cached_property
    def role(self) -> Role:
        return self.found_as or roles.role_of(self.path)

    @property
    def label(self) -> str:
        if roles.is_managed(self.path):
            return f"{self.path.name} (managed)"
        if self.project and self.path.is_relative_to(self.project):
            return f"{self.path.relative_to(self.project)} ({self.scope})"
        return f"{self.path.parent.name}/{self.path.name} ({self.scope})"

    def watched(self) -> Iterable[Path]:
        return (self.path, *self.role.earlier)

    def parse(self, image: Image) -> Snapshot:
        from memtui.formats.instruction_files.reading import Reading
        from memtui.stores.markdown import MarkdownFile, steady_ids

        document = MarkdownFile(self.path, image.get(str(self.path)))
        reading = Reading(self.path, self.role, document)
        abilities = Abilities(titles=True)
        if reading.is_cut:
            abilities = Abilities(titles=True, pin="moves", pin_effect="moved to the top, which is loaded")
        return Snapshot(
            image,
            steady_ids(document.entries),
            abilities,
            gauges=reading.gauges,
            read_only="your organisation manages it" if roles.is_managed(self.path) else None,
            warnings=reading.warnings,
            parsed=reading,
        )

    def apply(self, snapshot: Snapshot, edits: Sequence[Edit], now: float) -> Image:
        document, old = snapshot.parsed.document, snapshot.image.get(str(self.path), b"")
        if self.role.kind == "gemini" and any(block.heading == _GEMINI_HEADING for block in document.blocks):
            edits = [_among_gemini_memories(edit) for edit in edits]
        from memtui.stores.markdown.edit import apply_edits

        data = apply_edits(document, edits)
        if any(isinstance(edit, Add | Update) for edit in edits):
            for gauge in snapshot.gauges:
                if gauge.used <= gauge.limit < gauge.used + len(data) - len(old):
                    raise Refused(
                        f"{self.path}: not saved, as it would pass {gauge.limit:,} {gauge.unit} and then "
                        f"{gauge.when_full}. Shorten or delete another entry first"
                    )
        return {str(self.path): data}

    def serve(self, snapshot: Snapshot, request: Request, tools: Tools) -> Served:
        served: Served = snapshot.parsed.serve(tools)
        return served

    def caveat(self, entry: Entry | None) -> str | None:
        return roles.CAVEATS.get(self.role.kind, "the agent sees this from its next session")

    def erase_traces(self) -> list[str]:
        return [f"any commits of {self.path}"] if repository_root(self.path.parent) else []


def _among_gemini_memories(edit: Edit) -> Edit:
    if isinstance(edit, Add) and not edit.title and not edit.beside:
        return Add(edit.text, title=_GEMINI_HEADING)
    return edit
