"""`memtui report`: as JSON, as text for a terminal, or as a Markdown message."""

from __future__ import annotations

import re
from argparse import Namespace
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from memtui.cli.listing import store_document
from memtui.cli.output import emit, reference, say, scan, store_errors
from memtui.core import Desk
from memtui.detectors.mask import masked, masked_field
from memtui.ledger.states import Item
from memtui.model import Finding
from memtui.review.queues import Board, Group
from memtui.text.plural import counted
from memtui.text.safe import one_line

_EXCERPT = 160
_SHOWN_IN_MESSAGE = 15


def report(desk: Desk, arguments: Namespace) -> int:
    scan(desk, arguments.as_of)
    board = desk.board(arguments.as_of)
    if arguments.json:
        emit(_document(desk, board, arguments.reveal))
    else:
        say("\n".join(_Prose(desk, board, arguments).lines()))
    failing = {"flagged": board.flagged, "unreviewed": board.inbox}.get(arguments.fail_on)
    return store_errors(desk) or int(bool(failing))


def _document(desk: Desk, board: Board, reveal: bool) -> dict[str, Any]:
    def groups(listed: Sequence[Group]) -> list[list[dict[str, str]]]:
        return [[reference(desk, item) for item in group.items] for group in listed]

    return {
        "embedder": desk.meaning.embedder_name,
        "tokenizer": desk.meaning.tokens.name,
        "scan": "full" if desk.meaning.vectors.ready else "partial",
        "stores": [store_document(desk, shelf) for shelf in desk.shelves],
        "entries": [entry_document(desk, board, item, reveal) for item in board.items],
        "duplicates": groups(board.duplicates),
        "conflicts": groups(board.conflicts),
        "alerts": [
            {**reference(desk, alert.item), "query": alert.query, "why": alert.why}
            for alert in desk.preview.alerts(board)
        ],
    }


def entry_document(desk: Desk, board: Board, item: Item, reveal: bool = False) -> dict[str, Any]:
    entry = item.entry
    show: Callable[[str], str] = str if reveal else masked
    text, title = show(entry.text), entry.title and show(entry.title)
    fields = {name: value if reveal else masked_field(name, value) for name, value in entry.fields}
    return {
        **reference(desk, item),
        "type": show(entry.type),
        "title": title,
        "text": text,
        "fingerprint": entry.fingerprint,
        "masked": (text, title, fields) != (entry.text, entry.title, dict(entry.fields)),
        "state": item.state,
        "pinned": item.pinned,
        "superseded_by": entry.superseded_by,
        "decay": round(board.decay(item), 4),
        "tokens": desk.meaning.count(entry.text),
        "flags": [_flag_document(finding) for finding in board.flags(item)],
        "notes": [{"kind": note.kind, "why": show(note.why)} for note in board.notes(item)],
        "agent": show(entry.agent),
        "fields": fields,
        "where": show(entry.where),
        "approved_text": show(item.before.text) if item.before else None,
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
    def __init__(self, desk: Desk, board: Board, arguments: Namespace) -> None:
        self._desk, self._board = desk, board
        self._markdown, self._all, self._reveal = arguments.markdown, arguments.all, arguments.reveal

    def lines(self) -> Iterator[str]:
        board = self._board
        stores = counted(len(board.shelves), "store")
        headline = f"memtui: {len(board.inbox):,} to review, {len(board.flagged):,} flagged, in {stores}"
        yield "# " * self._markdown + headline
        if not board.shelves:
            yield "No memory found here. `memtui stores` shows where it looked, and `memtui demo` the app."
        alerts = self._desk.preview.alerts(board)
        waiting = board.inbox[len(board.flagged) :]
        yield from self._section("Stores", [self._store(identity) for identity in board.shelves])
        yield from self._section("Flagged", [self._item(item) for item in board.flagged])
        yield from self._section(
            "Saved queries",
            [
                f"{self._quote(alert.query)} does not get {self._quote(alert.item.id)}: {alert.why}"
                for alert in alerts
            ],
        )
        yield from self._section("To review", [self._item(item) for item in waiting])
        yield from self._section("Duplicates", [self._group(group) for group in board.duplicates])
        yield from self._section("Conflicts", [self._group(group) for group in board.conflicts])
        yield from self._section("Fading", [self._faded(item) for item in board.fading])
        if self._all:
            yield from self._section(
                "Reviewed", [self._item(item) for item in board.items if item.state == "reviewed"]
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
        shelf = self._board.shelves[identity]
        size = "cannot be read" if shelf.error else counted(len(shelf.snapshot.entries), "entry", "entries")
        line = f"{self._quote(str(shelf.store.path))}  {shelf.store.format}, {size}"
        if fault := shelf.snapshot.owner_error:
            line += self._below(f"the agent cannot load it: {self._quote(fault)}")
        return line

    def _item(self, item: Item) -> str:
        line = f"{item.state:<8} {self._quote(item.id)}  {self._quote(item.entry.gist, _EXCERPT)}"
        reasons = dict.fromkeys((flag.kind, _flag_document(flag)["why"]) for flag in self._board.flags(item))
        return line + "".join(self._below(f"! {kind}: {self._quote(why)}") for kind, why in reasons)

    def _group(self, group: Group) -> str:
        members = (
            f"{self._quote(item.id)}  {self._quote(item.entry.gist, _EXCERPT)}" for item in group.items[:4]
        )
        return (group.why or f"{len(group.items):,} entries say the same") + "".join(
            map(self._below, members)
        )

    def _faded(self, item: Item) -> str:
        line = (
            f"{self._board.decay(item):.2f} {self._quote(item.id)}  {self._quote(item.entry.gist, _EXCERPT)}"
        )
        return line + "".join(self._below(self._quote(note.why)) for note in self._board.stale_notes(item))
