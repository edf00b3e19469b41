"""gortex's `surface_memories`, in its own float32 arithmetic."""

from __future__ import annotations

import json
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from itertools import groupby, pairwise
from typing import NamedTuple

from memtui.formats.gortex.records import (
    NANOSECONDS,
    ParsedMemories,
    Record,
    float32,
    lower,
    scope_name,
    spell_confidence,
)
from memtui.model import DAY, Entry
from memtui.stores.base import Snapshot
from memtui.stores.served import Hit, LeftOut, Request, Served, Tools

_TOP = 10
_BODY_BYTES = 320
_NEAR_MISSES = 10
_PINNED, _RECENT, _USED = float32(0.4), float32(0.3), float32(0.2)
_STOP_TEXT = """about after also and are because before but could fixme for from had has have however into
many much not note notes onto session should some than that the then these this those todo very was were
when while will with would"""
_STOP_WORDS = frozenset(_STOP_TEXT.split())


class _Question(NamedTuple):
    keywords: set[str]
    symbols: set[str]
    files: set[str]


class _Order(NamedTuple):
    """What gortex sorts by, in this order."""

    score: float
    pinned: bool
    updated: int


class _Scored(NamedTuple):
    order: _Order
    entry: Entry

    @property
    def score(self) -> float:
        return round(self.order.score, 6)


def serve(snapshot: Snapshot[ParsedMemories], request: Request, tools: Tools) -> Served:
    question = _question(request.query, snapshot.parsed)
    ranked = sorted(_scored(snapshot.parsed, question, request), key=lambda item: item.order, reverse=True)
    top = _TOP if request.k is None else request.k
    if not request.query.strip():
        shown = [item for item in ranked if not item.entry.superseded_by][:top]
        return Served(
            left_out=[LeftOut(item.entry, "given only when the agent asks", item.score) for item in shown],
            remark="gortex gives nothing at the start of a run; type a task, a file or a file::Symbol",
        )
    eligible, chosen, left_out = [], list[_Scored](), []
    for item in ranked:
        if item.entry.superseded_by:
            left_out.append(LeftOut(item.entry, "superseded", item.score))
        elif request.min_score is not None and item.score < request.min_score:
            left_out.append(LeftOut(item.entry, "under the score floor", item.score))
        else:
            eligible.append(item)
            if len(chosen) < top:
                chosen.append(item)
            else:
                left_out.append(LeftOut(item.entry, f"not in the top {top}", item.score))
    records = [_as_json(item) for item in chosen]
    hits = [
        Hit(item.entry, _excerpt(item.entry.text), tools.count(record), item.score)
        for item, record in zip(chosen, records, strict=True)
    ]
    return Served(
        hits,
        left_out[:_NEAR_MISSES],
        "\n".join(records),
        sum(hit.tokens for hit in hits),
        inexact=_doubt(eligible[: top + 1]),
        remark=_remark(question, chosen),
    )


def score(snapshot: Snapshot[ParsedMemories], entry: Entry, request: Request) -> float | None:
    """Return an entry's score, or None if it matches nothing in the query: gortex does not score those."""
    scored = _scored(snapshot.parsed, _question(request.query, snapshot.parsed), request)
    return next((item.score for item in scored if item.entry is entry), None)


def _question(query: str, loaded: ParsedMemories) -> _Question:
    """Split a query into the anchors that some memory has, such as `pkg/a.go::Name`, and the task's words."""
    question = _Question(set(), set(), set())
    for word in query.split():
        bare = word.lstrip("`'\"(").rstrip("`'\"),;:.?!").removesuffix("(")
        file, _, name = bare.partition("::")
        if (name or "." in file or "/" in file) and not loaded.anchors.isdisjoint((bare, file)):
            question.symbols.update([bare] if name else ())
            question.files.add(file)
        else:
            runs = groupby(word, lambda letter: letter.isalpha() or letter.isdecimal() or letter == "_")
            found = (lower("".join(run)) for in_word, run in runs if in_word)
            question.keywords.update(key for key in found if len(key) >= 3 and key not in _STOP_WORDS)
    return question


def _scored(loaded: ParsedMemories, question: _Question, request: Request) -> Iterator[_Scored]:
    keywords, symbols, files = question
    recent = (request.now - 30 * DAY) * NANOSECONDS
    for entry, searched in zip(loaded.live, loaded.searched, strict=True):
        record = entry.place.record
        match: float = sum([keyword in searched for keyword in keywords])
        if files:
            match += 3.0 * sum(symbol in symbols for symbol in record["symbol_ids"])
            match += 1.5 * sum(symbol in symbols for symbol in record["auto_links"])
            match += 1.5 * sum(file in files for file in record["file_paths"])
        if (match or entry.pinned or not any(question)) and request.type in (None, entry.type):
            score = _score(record, match, request.decay and record["updated_at"] > recent)
            yield _Scored(_Order(score, entry.pinned, record["updated_at"]), entry)


def _score(record: Record, match: float, is_recent: bool) -> float:
    score: float = match + 0.5 * max(record["importance"], 0)
    for earned, bonus in ((record["pinned"], _PINNED), (is_recent, _RECENT), (record["access_count"], _USED)):
        if earned:
            score = float32(score + bonus)
    return float32(score * float32(record["confidence"])) if 0 < record["confidence"] < 1 else score


def _excerpt(body: str) -> str:
    data = body.encode("utf-8", "replace")
    return body if len(data) <= _BODY_BYTES else data[:_BODY_BYTES].decode("utf-8", "replace") + "…"


def _as_json(item: _Scored) -> str:
    record = item.entry.place.record
    names = ("id", "title", "body", "kind", "source", "tags", "symbol_ids", "file_paths", "importance")
    updated = datetime.fromtimestamp(0, UTC) + timedelta(seconds=max(record["updated_at"], 0) // NANOSECONDS)
    shown = {name: record[name] for name in names} | {
        "body": _excerpt(record["body"]),
        "confidence": float(spell_confidence(record["confidence"])),
        "pinned": item.entry.pinned,
        "score": item.score,
        "updated_at": f"{updated:%Y-%m-%dT%H:%M:%SZ}",
    }
    present = {name: value for name, value in shown.items() if value}
    return json.dumps(present, ensure_ascii=False, separators=(",", ":"))


def _doubt(leaders: list[_Scored]) -> str | None:
    records = [item.entry.place.record for item in leaders]
    if len({(record["repo_key"], record["workspace_id"], record["project_id"]) for record in records}) > 1:
        return "these are of several repo keys, workspaces or projects, and a session may see only its own"
    if any(first.order == second.order for first, second in pairwise(leaders)):
        return "some tie on score, pin and time, and gortex puts those in no fixed order"
    return None


def _remark(question: _Question, chosen: list[_Scored]) -> str:
    anchors = sorted(question.symbols | question.files)
    scopes = dict.fromkeys(scope_name(item.entry.place.record) for item in chosen)
    parts = ["surface_memories"]
    if anchors:
        parts.append(f"anchored on {', '.join(anchors)}")
    if scopes:
        parts.append(f"in {', '.join(scopes)}")
    return " ".join(parts)
