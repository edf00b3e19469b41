"""A row's text columns as the one text of its entry, and back. An edit thus leaves no old words behind."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable
from typing import Any

from memtui.disk.database import Row, text_of

SUMMARY_LABELS = {
    "investigated": "Investigated",
    "learned": "Learned",
    "completed": "Completed",
    "next_steps": "Next Steps",
    "notes": "Notes",
}
_LABEL = re.compile(rf"(?:^|\n\n)({'|'.join(SUMMARY_LABELS.values())}): ")
_LONGEST_TITLE = 200
_CUT = "..."


def items_of(value: Any) -> list[str]:
    """Return the texts of a JSON list. Any other value is one item, so that no word is hidden."""
    try:
        items = json.loads(text_of(value) or "null")
    except (ValueError, RecursionError):
        return [text_of(value)]
    items = items if isinstance(items, list) else [] if items is None else [items]
    return [item if isinstance(item, str) else json.dumps(item, ensure_ascii=False) for item in items]


def as_column(items: Iterable[str]) -> str:
    return json.dumps(list(items), ensure_ascii=False, separators=(",", ":"))


def observation_text(row: Row) -> str:
    """Return the title over the subtitle, then the narrative, then the facts as bullets."""
    title, subtitle, narrative, older = (
        text_of(row.get(name)) for name in ("title", "subtitle", "narrative", "text")
    )
    if narrative and not subtitle and title == _cut(narrative):
        title = ""
    facts = "\n".join(f"- {fact}" for fact in items_of(row.get("facts")))
    return _joined("\n".join(filter(None, (title, subtitle))), narrative, older, facts)


def observation_columns(text: str) -> Row:
    paragraphs = text.split("\n\n")
    last = paragraphs[-1].split("\n")
    has_facts = len(paragraphs) > 1 and all(line.startswith("- ") for line in last)
    paragraphs = paragraphs[: -1 if has_facts else None]
    title, _, subtitle = paragraphs[0].partition("\n")
    narrative = "\n\n".join(paragraphs[1:])
    if len(title) > _LONGEST_TITLE:  # Every start carries the title, within one budget for all.
        narrative = "\n\n".join(paragraphs)
        title, subtitle = _cut(narrative), ""
    facts = as_column(line[2:] for line in last if has_facts)
    columns = {"title": title, "subtitle": subtitle, "narrative": narrative, "facts": facts, "text": ""}
    return {name: value or None for name, value in columns.items()}


def summary_text(row: Row) -> str:
    labelled = (f"{label}: {text_of(row[name])}" for name, label in SUMMARY_LABELS.items() if row.get(name))
    return _joined(text_of(row.get("request")), *labelled)


def summary_columns(text: str) -> Row:
    request, *pieces = _LABEL.split(text)
    said: dict[str, list[str]] = {}
    for label, words in zip(pieces[::2], pieces[1::2], strict=True):
        said.setdefault(label, []).append(words)
    columns = {name: f"\n\n{label}: ".join(said.get(label, ())) for name, label in SUMMARY_LABELS.items()}
    return {name: value or None for name, value in {"request": request, **columns}.items()}


def _cut(narrative: str) -> str:
    return narrative[:_LONGEST_TITLE] + _CUT


def _joined(*paragraphs: str) -> str:
    return "\n\n".join(filter(None, paragraphs)).replace("\r\n", "\n")
