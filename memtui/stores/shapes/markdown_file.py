"""A store that is one Markdown file. Imports are late, for start-up time."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from memtui.errors import Refused
from memtui.model import Add, Edit, Update
from memtui.stores.base import Abilities, Image, Snapshot, Store
from memtui.stores.served import Request, Served, Tools

if TYPE_CHECKING:
    from memtui.stores.markdown import MarkdownFile
    from memtui.stores.shapes.loaded_file import LoadedFile

_WHOLE = Abilities(titles=True, contexts=True)
_CUT = Abilities(titles=True, contexts=True, pin="moves", pin_effect="moved to the top, which is loaded")


class MarkdownFileStore(Store["LoadedFile"]):
    """Parses, edits and serves the file at `path`. A subclass says how it is found, and may limit `load`."""

    def document(self, data: bytes | None) -> MarkdownFile:
        from memtui.stores.markdown import MarkdownFile

        return MarkdownFile(self.path, data)

    def load(self, file: LoadedFile) -> None:
        """Take out of `file` what the agent does not load. By default it loads everything."""

    def parse(self, image: Image) -> Snapshot[LoadedFile]:
        from memtui.stores.markdown import steady_ids
        from memtui.stores.shapes.loaded_file import LoadedFile

        file = LoadedFile(self.path, self.document(image.get(str(self.path))))
        self.load(file)
        if file.document.decoded.encoding != "utf-8":
            file.inexact = "the file is UTF-16, which the agent may not read; save it as UTF-8"
            file.warnings.append(file.inexact)
        entries, abilities = steady_ids(file.document.entries), _CUT if file.is_cut else _WHOLE
        return Snapshot(image, entries, abilities, file.gauges, warnings=file.warnings, parsed=file)

    def apply(self, snapshot: Snapshot[LoadedFile], edits: Sequence[Edit], now: float) -> Image:
        """Refuses new text that takes the file over a load limit. A file already over it can be edited."""
        from memtui.stores.markdown.edit import apply_edits

        data = apply_edits(snapshot.parsed.document, edits)
        if snapshot.gauges and any(isinstance(edit, Add | Update) for edit in edits):
            for gauge, after in zip(snapshot.gauges, self.parse({str(self.path): data}).gauges, strict=False):
                if gauge.used <= gauge.limit < after.used:
                    raise Refused(
                        f"{self.path}: not saved, as it would pass {gauge.limit:,} {gauge.unit} and then "
                        f"{gauge.when_full}. Shorten or delete another entry first"
                    )
        return {str(self.path): data}

    def serve(self, snapshot: Snapshot[LoadedFile], request: Request, tools: Tools) -> Served:
        return snapshot.parsed.serve(tools)
