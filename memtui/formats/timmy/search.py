"""Timmy's search tool, over the newest rows."""

from __future__ import annotations

import math
from collections.abc import Sequence

from memtui.formats.timmy.rows import model_vector, timestamp_of
from memtui.model import Entry
from memtui.stores.served import Hit, LeftOut, Request, Served, Tools

_TOP = 5
_FLOOR = 0.2
_CHARS = 300
_NEAR_MISSES = 10


def serve(rows: list[Entry], request: Request, tools: Tools) -> Served:
    top = _TOP if request.k is None else request.k
    floor = _FLOOR if request.min_score is None else request.min_score
    rows = [row for row in rows if request.type in (None, row.type)]
    newest, older = rows[: 3 * top], rows[3 * top :]
    scores, doubt = _scores(newest, request.query, tools)
    if newest and older and timestamp_of(newest[-1]) == timestamp_of(older[0]):
        doubt = "rows with the same timestamp tie for the last place among those searched"
    hits: list[Hit] = []
    left_out = []
    for score, row in sorted(zip(scores, newest, strict=True), key=lambda pair: -pair[0]):
        if score < floor or len(hits) == top:
            left_out.append(
                LeftOut(row, "under the score floor" if score < floor else f"not in the top {top}", score)
            )
        else:
            hits.append(Hit(row, row.text[:_CHARS], tools.count(_line(row)), score))
    missed = [row for row in older if _shared_words(request.query, row.text) >= _FLOOR][:_NEAR_MISSES]
    left_out += (LeftOut(row, f"not among the {3 * top} newest rows") for row in missed)
    text = "\n\n".join(_line(hit.entry) for hit in hits)
    remark = f"the search tool: the {3 * top} newest database rows, and none of the Markdown"
    return Served(hits, left_out, text, tools.count(text), inexact=doubt, remark=remark)


def _line(row: Entry) -> str:
    return f"[{row.type or 'memory'}] {row.text[:_CHARS]}"


def _scores(rows: list[Entry], query: str, tools: Tools) -> tuple[list[float], str | None]:
    embedded = tools.embed([query]) if any(row.place.embedding for row in rows) else None
    scores, doubt = [], None
    for row in rows:
        score = _shared_words(query, row.text)
        if row.place.embedding:
            if (vector := model_vector(row.place.embedding)) is None:
                doubt = "some vectors are not the model's and cannot be reproduced, so words are compared"
            elif embedded is None:
                doubt = "Timmy compares vectors; without the model, words are compared"
            else:
                score = _cosine(embedded[0].tolist(), vector)
        scores.append(score)
    return scores, doubt


def _cosine(unit: Sequence[float], vector: Sequence[float]) -> float:
    return sum(a * b for a, b in zip(unit, vector, strict=True)) / math.hypot(*vector)


def _shared_words(query: str, text: str) -> float:
    words = set(query.lower().split())
    return len(words.intersection(text.lower().split())) / len(words)
