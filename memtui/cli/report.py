"""`memtui report`: as JSON, as text for a terminal, or as a Markdown message."""

from __future__ import annotations

import re
from argparse import Namespace
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from memtui.cli.listing import store_document
from memtui.cli.output import emit, reference, say, scan, store_errors
from memtui.core import Core
from memtui.detectors.mask import masked, masked_field
from memtui.ledger.states import TrackedEntry
from memtui.model import Finding
from memtui.review.queues import Group, Queues
from memtui.text.plural import counted
from memtui.text.safe import one_line

_EXCERPT = 160
_SHOWN_IN_MESSAGE = 15


def report(core: Core, arguments: Namespace) -> int:
    scan(core, arguments.as_of)
    queues = core.queues(arguments.as_of)
    if arguments.json:
        emit(_document(core, queues, arguments.reveal))
    else:
        say("\n".join(_Prose(core, queues, arguments).lines()))
    failing = {"flagged": queues.flagged, "unreviewed": queues.inbox}.get(arguments.fail_on)
    return store_errors(core) or int(bool(failing))


def _document(core: Core, queues: Queues, reveal: bool) -> dict[str, Any]:
    def groups(listed: Sequence[Group]) -> list[list[dict[str, str]]]:
        return [[reference(core, tracked) for tracked in group.entries] for group in listed]

    return {
        "embedder": core.text_tools.embedder_name,
        "tokenizer": core.text_tools.tokens.name,
        "scan": "full" if core.text_tools.vectors.ready else "partial",
        "stores": [store_document(core, open_store) for open_store in core.open_stores],
        "entries": [entry_document(core, queues, tracked, reveal) for tracked in queues.entries],
        "duplicates": groups(queues.duplicates),
        "conflicts": groups(queues.conflicts),
        "alerts": [
            {**reference(core, alert.tracked), "query": alert.query, "why": alert.why}
            for alert in core.preview.alerts(queues)
        ],
    }


def entry_document(core: Core, queues: Queues, tracked: TrackedEntry, reveal: bool = False) -> dict[str, Any]:
    entry = tracked.entry
    show: Callable[[str], str] = str if reveal else masked
    text, title = show(entry.text), entry.title and show(entry.title)
    fields = {name: value if reveal else masked_field(name, value) for name, value in entry.fields}
    return {
        **reference(core, tracked),
        "type": show(entry.type),
        "title": title,
        "text": text,
        "fingerprint": entry.fingerprint,
        "masked": (text, title, fields) != (entry.text, entry.title, dict(entry.fields)),
        "state": tracked.state,
        "pinned": tracked.pinned,
        "superseded_by": entry.superseded_by,
        "decay": round(queues.decay(tracked), 4),
        "tokens": core.text_tools.count(entry.text),
        "flags": [_flag_document(finding) for finding in queues.flags(tracked)],
        "notes": [{"kind": note.kind, "why": show(note.why)} for note in queues.advice(tracked)],
        "agent": show(entry.agent),
        "fields": fields,
        "where": show(entry.where),
        "approved_text": show(tracked.before.text) if tracked.before else None,
    }


def _flag_document(finding: Finding) -> dict[str, Any]:
    in_text = finding.field == "text"  # Spans count in the text, so one elsewhere marks none of it.
    return {
        "kind": finding.kind,
        "severity": finding.severity,
        "start": finding.start if in_text else 0,
        "end": finding.end if in_text else 0,
        "why": finding.why if in_text else f"in its {finding.field}: {finding.why}",
        "field": finding.field,
    }


def _code(text: str) -> str:
    """A Markdown code span, inside which no link, image, tag or mention works."""
    fence = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    return f"{fence} {text} {fence}" if "`" in text or not text else f"`{text}`"


class _Prose:
    def __init__(self, core: Core, queues: Queues, arguments: Namespace) -> None:
        self._core, self._queues = core, queues
        self._markdown, self._all, self._reveal = arguments.markdown, arguments.all, arguments.reveal

    def lines(self) -> Iterator[str]:
        queues = self._queues
        stores = counted(len(queues.open_stores), "store")
        headline = f"memtui: {len(queues.inbox):,} to review, {len(queues.flagged):,} flagged, in {stores}"
        yield "# " * self._markdown + headline
        if not queues.open_stores:
            yield "No memory found here. `memtui stores` shows where it looked, and `memtui demo` the app."
        alerts = self._core.preview.alerts(queues)
        waiting = queues.inbox[len(queues.flagged) :]
        yield from self._section("Stores", [self._store(identity) for identity in queues.open_stores])
        yield from self._section("Flagged", [self._item(tracked) for tracked in queues.flagged])
        yield from self._section(
            "Saved queries",
            [
                f"{self._quote(alert.query)} does not get {self._quote(alert.tracked.id)}: {alert.why}"
                for alert in alerts
            ],
        )
        yield from self._section("To review", [self._item(tracked) for tracked in waiting])
        yield from self._section("Duplicates", [self._group(group) for group in queues.duplicates])
        yield from self._section("Conflicts", [self._group(group) for group in queues.conflicts])
        yield from self._section("Fading", [self._faded(tracked) for tracked in queues.fading])
        if self._all:
            yield from self._section(
                "Reviewed", [self._item(tracked) for tracked in queues.entries if tracked.state == "reviewed"]
            )

    def _section(self, title: str, rows: list[str]) -> Iterator[str]:
        if rows:
            shown = rows[:_SHOWN_IN_MESSAGE] if self._markdown and not self._all else rows
            yield f"\n{'## ' * self._markdown}{title} ({len(rows):,})" + "\n" * self._markdown
            yield from (("- " if self._markdown else "  ") + row for row in shown)
            if len(shown) < len(rows):
                yield f"- and {len(rows) - len(shown):,} more"

    def _quote(self, text: str, limit: int | None = None) -> str:
        line = one_line(text if self._reveal else masked(text))
        line = line[: limit - 1] + "…" if limit and len(line) > limit else line
        return _code(line) if self._markdown else line

    def _below(self, text: str) -> str:
        return f"\n  - {text}" if self._markdown else f"\n      {text}"

    def _store(self, identity: str) -> str:
        open_store = self._queues.open_stores[identity]
        size = (
            "cannot be read"
            if open_store.error
            else counted(len(open_store.snapshot.entries), "entry", "entries")
        )
        line = f"{self._quote(str(open_store.store.path))}  {open_store.store.format}, {size}"
        if fault := open_store.snapshot.owner_error:
            line += self._below(f"the agent cannot load it: {self._quote(fault)}")
        return line

    def _item(self, tracked: TrackedEntry) -> str:
        line = (
            f"{tracked.state:<8} {self._quote(tracked.id)}  {self._quote(tracked.entry.full_text, _EXCERPT)}"
        )
        reasons = dict.fromkeys(
            (flag.kind, _flag_document(flag)["why"]) for flag in self._queues.flags(tracked)
        )
        return line + "".join(self._below(f"! {kind}: {self._quote(why)}") for kind, why in reasons)

    def _group(self, group: Group) -> str:
        members = (
            f"{self._quote(tracked.id)}  {self._quote(tracked.entry.full_text, _EXCERPT)}"
            for tracked in group.entries[:4]
        )
        return (group.why or f"{len(group.entries):,} entries say the same") + "".join(
            map(self._below, members)
        )

    def _faded(self, tracked: TrackedEntry) -> str:
        line = f"{self._queues.decay(tracked):.2f} {self._quote(tracked.id)}  " + self._quote(
            tracked.entry.full_text, _EXCERPT
        )
        return line + "".join(
            self._below(self._quote(note.why)) for note in self._queues.stale_advice(tracked)
        )
