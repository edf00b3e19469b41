"""One Markdown file, and the part of it that an agent loads."""

from __future__ import annotations

from pathlib import Path

from memtui.model import Advice, Entry
from memtui.stores.base import Gauge
from memtui.stores.markdown import MarkdownFile
from memtui.stores.markdown.load_limit import Loss, lost_between, sort_out
from memtui.stores.served import Served, Tools


class LoadedFile:
    """Starts as the whole file. `MarkdownFileStore.load` takes out what the agent is not given."""

    def __init__(self, path: Path, document: MarkdownFile) -> None:
        self.path, self.document = path, document
        self.text = document.text
        """What the agent is given."""
        self.losses: dict[Entry, Loss] = {}
        self.gauges: list[Gauge] = []
        """The load limits."""
        self.warnings: list[str] = []
        self.is_cut = False
        self.inexact: str | None = None
        self.remark: str | None = None

    @property
    def size(self) -> int:
        """The whole file's length in bytes."""
        return len(self.document.decoded.encode(self.document.text))

    def leave_out(self, why: str, advice_kind: str = "") -> None:
        """Record that none of the file is loaded. With `advice_kind`, each entry also gets advice."""
        self.text, self.remark = "", why
        self.losses = dict.fromkeys(self.document.entries, Loss(why))
        for entry in self.document.entries if advice_kind else ():
            entry.advice += (Advice(advice_kind, why),)

    def cut(self, start: int, end: int, why: str) -> None:
        """Record that a limit cuts `start:end` out of the file."""
        self.is_cut = True
        self.losses = lost_between(self.document, start, end, why)
        self.text = self.document.text[:start] + self.document.text[end:]

    def serve(self, tools: Tools) -> Served:
        hits, left_out = sort_out(self.document.entries, self.losses, tools)
        return Served(hits, left_out, self.text, tools.count(self.text), None, self.inexact, self.remark)
