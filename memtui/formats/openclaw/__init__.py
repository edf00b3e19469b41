"""OpenClaw's workspace: MEMORY.md, USER.md, the notes under memory/, and instructions such as SOUL.md."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Self

from memtui.formats.openclaw import workspace
from memtui.model import Edit, Entry
from memtui.stores.base import Abilities, Image, Snapshot
from memtui.stores.places import Places, repository_root
from memtui.stores.served import Request, Served, Tools
from memtui.stores.shapes.markdown_folder import MarkdownFiles

if TYPE_CHECKING:
    from memtui.formats.openclaw.context import StartupFiles
    from memtui.formats.openclaw.trust import TrustRecord
    from memtui.stores.markdown import MarkdownFile

_NAMED = 3
_ABILITIES = Abilities(
    titles=True,
    contexts=True,
    types=("long-term", "user", "daily"),
    pin="moves",
    pin_effect="moved to the top of its file if OpenClaw would cut or discard it; a note stays a note",
    decays=True,
    lasting_type="long-term",
)


@dataclass(eq=False)
class OpenClaw(MarkdownFiles["StartupFiles"]):
    setup: workspace.WorkspaceSetup = field(default=workspace.WorkspaceSetup(), repr=False)
    """From the settings that discovery found. No entry depends on it."""

    ledger_id = "OpenClaw"
    format = "openclaw"
    owner = "OpenClaw"
    hazard_can_be_accepted = True
    folder_word = "workspace"

    @classmethod
    def discover(cls, places: Places) -> Iterable[Self]:
        users, project = workspace.find(places), places.project
        stores = [cls(path, "user", setup=setup) for path, setup in users.items()]
        # A project's own settings are not read: in a clone they could name any folder.
        for path in places.folders_in(project / ".openclaw") if project != places.home else ():
            if path.name.startswith("workspace") and path not in users:
                stores.append(cls(path, "project", project, project))
        return stores

    @classmethod
    def recognise(cls, path: Path) -> Iterable[Self]:
        # Outside OpenClaw's own folder it may be a stranger's clone, whose links are not to be followed.
        return [
            cls(folder, "user", None, None if workspace.is_state(folder.parent) else folder, setup)
            for folder, setup in workspace.named(path).items()
        ]

    @property
    def label(self) -> str:
        profile = self.path.parent.name.removeprefix(".") if workspace.is_state(self.path.parent) else ""
        return f"{profile or self.format} ({'project, ' if self.scope == 'project' else ''}{self.path.name})"

    def files(self) -> Iterable[Path]:
        return workspace.memory_files(self.path)

    def holds(self, name: str) -> bool:
        return workspace.type_of(name) is not None

    def in_order(self, names: Iterable[str]) -> list[str]:
        return sorted(
            names, key=lambda name: (name in workspace.INSTRUCTION_FILES, name.startswith("memory/"), name)
        )

    def file_for(self, entry_type: str | None, now: float) -> str:
        from memtui.formats.openclaw.edit import file_for

        return file_for(entry_type, now)

    def parse_file(self, name: str, data: bytes | None) -> MarkdownFile:
        from memtui.formats.openclaw.parse import read_document

        return read_document(self.path, name, data)

    def parse(self, image: Image) -> Snapshot[StartupFiles]:
        from memtui.formats.openclaw.context import StartupFiles
        from memtui.stores.markdown import steady_ids

        documents = self.parse_files(image)
        # The database is not watched: a record changes only together with its file.
        records = {name: record for name, record in (self._records() or {}).items() if name in documents}
        untrusted = [name for name, record in records.items() if not record.trusted]
        context = StartupFiles(documents, self.setup, untrusted)
        entries = [entry for document in documents.values() for entry in document.entries]
        linked_out = [path for path in self.files() if not self.may_follow(path)] if self.boundary else []
        warnings = [f"{path} is a link out of the workspace, and was not read" for path in linked_out]
        warnings += (
            f"{name} was changed from outside, so the agent's next write to it makes it untrusted"
            for name, record in records.items()
            if record.is_broken_by(image.get(str(self.path / name)))
        )
        snapshot = Snapshot(
            image, steady_ids(entries), _ABILITIES, context.gauges, warnings=warnings, parsed=context
        )
        if dropped := " and ".join(name for name in context.texts if name in untrusted):
            snapshot.withheld = f"OpenClaw has marked {dropped} as untrusted, and loads none of it"
        return snapshot

    def apply(self, snapshot: Snapshot[StartupFiles], edits: Sequence[Edit], now: float) -> Image:
        from memtui.formats.openclaw.edit import apply

        return apply(self, snapshot, edits, now)

    def serve(self, snapshot: Snapshot[StartupFiles], request: Request, tools: Tools) -> Served:
        served = snapshot.parsed.serve(request.now, tools)
        if self.scope == "project":
            return replace(
                served, inexact="OpenClaw loads a project's own workspace only if its settings name it"
            )
        if self.setup.state and self._records() is None:
            return replace(served, inexact="OpenClaw's record of untrusted files cannot be read")
        return served

    def _records(self) -> Mapping[str, TrustRecord] | None:
        from memtui.formats.openclaw.trust import records

        return records(self.setup.state, self.path)

    def hazard(self) -> str | None:
        if (records := self._records()) is None:
            which = "memtui cannot read OpenClaw's record of which files that applies to"
        elif trusted := sorted(name for name, record in records.items() if record.trusted):
            more = f" and {len(trusted) - _NAMED} more" if len(trusted) > _NAMED else ""
            which = f"That applies to {', '.join(trusted[:_NAMED])}{more}; the other files can be edited"
        else:
            return None
        return (
            "After an outside edit OpenClaw can mark a memory file as untrusted, and then silently stops "
            f"loading MEMORY.md or USER.md and never promotes that daily note. {which}. "
            "No way back is known, so ask the agent to make the change, or allow writes if you accept that."
        )

    def hazard_applies(self, written: Mapping[str, bytes | None]) -> bool:
        if (records := self._records()) is None:
            return True
        paths = {str(self.path / name): record for name, record in records.items()}
        return any(part in paths and paths[part].is_broken_by(data) for part, data in written.items())

    def caveat(self, entry: Entry | None) -> str | None:
        if entry and any(advice.kind == "overwritten" for advice in entry.advice):
            return "OpenClaw generates this part of the note, and may write over it"
        if entry is None or entry.type == "long-term":
            return "OpenClaw's scheduled consolidation rewrites MEMORY.md, and may reword this"
        return None

    def erase_traces(self) -> list[str]:
        commits = [f"any commits in {self.path}"] if repository_root(self.path) else []
        return ["OpenClaw's session transcripts, dream files and search index", *commits]
