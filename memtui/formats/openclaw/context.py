"""What OpenClaw loads at the start, and what its limits cut or discard."""

from __future__ import annotations

import time
from collections.abc import Container, Mapping

from memtui.disk.files import utf16_length
from memtui.formats.openclaw.parse import day_of, is_promoted
from memtui.formats.openclaw.workspace import WorkspaceSetup
from memtui.model import DAY, Advice, Entry
from memtui.stores.base import Gauge
from memtui.stores.markdown import MarkdownFile
from memtui.stores.markdown.load_limit import Loss, fitting, lost_between, sort_out
from memtui.stores.served import Served, Tools

_ORDER = ("AGENTS.md", "SOUL.md", "IDENTITY.md", "USER.md", "BOOTSTRAP.md", "MEMORY.md")
_USER_CHARS = 4_000
_LEAST_CHARS = 64
_NOTICE_CHARS = 110
_PROMOTED_CHARS = 10_000
_NEARLY_FULL = 0.9


class StartupFiles:
    """What OpenClaw loads. Adds advice to entries that it cuts."""

    def __init__(
        self, documents: Mapping[str, MarkdownFile], limits: WorkspaceSetup, untrusted: Container[str]
    ) -> None:
        self.documents = documents
        self.room: dict[str, int] = {}
        self.texts: dict[str, str] = {}
        self.losses: dict[Entry, Loss] = {}
        self.gauges: list[Gauge] = []
        left = limits.total
        for name in _ORDER:
            room = min(limits.file, left, _USER_CHARS if name == "USER.md" else left)
            self.room[name] = room = room if left >= _LEAST_CHARS else 0
            if name in untrusted:
                self.texts[name] = ""
                self.losses |= _withheld(documents[name])
            elif name in documents:
                left -= min(self._load(documents[name], room), room)
        for name, document in documents.items():
            if name.startswith("users/") and length_of(document.text) > _USER_CHARS:
                why = f"in a file over {_USER_CHARS:,} characters, which is left out"
                lost_between(document, 0, len(document.text), why)
        if "MEMORY.md" in documents:
            self._mark_discarded(documents["MEMORY.md"])

    def _load(self, document: MarkdownFile, room: int) -> int:
        text = document.text.rstrip()
        length = utf16_length(text)
        self.gauges.append(Gauge(length, room, f"characters in {document.name}", "its middle is not loaded"))
        if length > room:
            kept = max(room - _NOTICE_CHARS, 0)
            start = fitting(text, kept * 3 // 4, "utf-16-le")
            end = len(text) - fitting(text, kept // 4, "utf-16-le", from_end=True)
            why = f"in the middle of {document.name}, which is cut to {room:,} characters"
            self.losses |= lost_between(document, start, end, why)
            text = f"{text[:start]}\n[…]\n{text[end:]}" if kept else ""
        self.texts[document.name] = text
        return length

    def _mark_discarded(self, document: MarkdownFile) -> None:
        """Mark what OpenClaw would discard first: the oldest sections that hold only promoted bullets."""
        sections: dict[str, list[Entry]] = {}
        for entry in document.entries:
            if entry.place.kind != "heading":
                sections.setdefault(entry.title or "", []).append(entry)
        promoted = [entries for _, entries in sorted(sections.items()) if all(map(is_promoted, entries))]
        if not promoted:
            return
        length = length_of(document.text)
        when_full = "the oldest promoted sections are discarded"
        self.gauges.append(Gauge(length, _PROMOTED_CHARS, "characters before pruning", when_full))
        for entries in promoted:
            if length <= _PROMOTED_CHARS * _NEARLY_FULL:
                break
            for entry in entries:
                why = f"discarded first, to keep MEMORY.md within {_PROMOTED_CHARS:,} characters"
                entry.advice += (Advice("evicted-next", why),)
                length -= entry.place.end - entry.place.start

    def serve(self, now: float, tools: Tools) -> Served:
        recent = (today(now), today(now - DAY))
        entries = [entry for name in self.texts for entry in self.documents[name].entries]
        losses = dict(self.losses)
        for name, document in self.documents.items():
            if name not in self.texts:
                why = "only after /new or /reset" if day_of(name) in recent else "only found by search"
                loss = Loss("only given for that person" if name.startswith("users/") else why)
                losses |= dict.fromkeys(document.entries, loss)
                entries += document.entries
        hits, left_out = sort_out(entries, losses, tools)
        text = "\n\n".join(filter(None, self.texts.values()))
        is_cut = any(
            self.texts[name] and self.room[name] < length_of(self.documents[name].text) for name in self.texts
        )
        inexact = "the cut can fall a few characters to either side" if is_cut else None
        remark = "a direct chat; groups, subagents and scheduled jobs get no MEMORY.md"
        return Served(hits, left_out, text, tools.count(text), None, inexact, remark)


def _withheld(document: MarkdownFile) -> dict[Entry, Loss]:
    why = f"not loaded, since OpenClaw has marked {document.name} as untrusted"
    for entry in document.entries:
        entry.advice += (Advice("withheld", why),)
    return dict.fromkeys(document.entries, Loss(why))


def length_of(text: str) -> int:
    return utf16_length(text.rstrip())


def today(now: float) -> str:
    return time.strftime("%Y-%m-%d", time.localtime(now))
