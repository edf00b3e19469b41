"""Gives each row that an action wrote the vector that Timmy's search needs. Timmy never fills one in."""

from __future__ import annotations

import json
from pathlib import Path

from memtui.disk.database import Row, encode_row, text_of
from memtui.formats.timmy import rows
from memtui.stores.base import Embed, Image

_SMALL_CORRECTION = 0.5
"""The share of their words that two texts have in common, from which one's vector may stand for the other."""
_KEPT = "without the model the row keeps its old vector, so Timmy still finds it by its old meaning"
_NONE = "without the model the row has no vector, so Timmy finds it only by whole shared words"


def with_vectors(
    root: Path, before: Image, after: Image, embed: Embed, erasing: bool
) -> tuple[Image, list[str]]:
    table = rows.table(root)
    earlier = dict(table.rows(before))
    written = dict(table.rows({part: data for part, data in after.items() if data != before.get(part)}))
    embedded = (row for row in earlier.values() if row.get("embedding"))
    newest = max(embedded, key=lambda row: text_of(row.get("timestamp")), default={})
    # A Timmy that has no model hashes its queries, and the model's vector would hide the row from it.
    bare = {
        part: row
        for part, row in written.items()
        if not row.get("embedding")
        if _has_model_vector(earlier[part] if earlier.get(part, {}).get("embedding") else newest)
    }
    if not bare:
        return after, []
    if (vectors := embed([text_of(row.get("content")) for row in bare.values()])) is not None:
        made = dict(zip(bare, map(json.dumps, vectors.tolist()), strict=True))
        remarks = []
    else:
        made = {
            part: earlier[part]["embedding"]
            for part, row in bare.items()
            if not erasing and _has_model_vector(earlier.get(part, {})) and _alike(earlier[part], row)
        }
        remarks = [_KEPT if part in made else _NONE for part in bare]
    return after | {part: encode_row(bare[part] | {"embedding": made[part]}) for part in made}, remarks


def _has_model_vector(row: Row) -> bool:
    return rows.model_vector(row.get("embedding")) is not None


def _alike(old: Row, new: Row) -> bool:
    first, second = (set(text_of(row.get("content")).lower().split()) for row in (old, new))
    return len(first & second) >= _SMALL_CORRECTION * len(first | second)
