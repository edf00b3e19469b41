"""One memory file, with OpenClaw's comments attached to the entries that they are about."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

from memtui.formats.openclaw.workspace import DATED, type_of
from memtui.model import Advice, Entry
from memtui.stores.markdown import MarkdownBlock, MarkdownFile

HALF_LIFE = 30.0
PROMOTED = "Promoted From Short-Term Memory"

_ANNOTATION = re.compile(r"<!-- *+(trigger|importance|project):([^<>\r\n]*?)-->")
_SCORES = re.compile(r"\[score=[\d.]++(?: (?:signals|recalls|avg)=[\d.]++)*+ source=([^\s\[\]]++)\]")
_PROMOTION = re.compile(r"<!-- *+openclaw-memory-promotion:([^<>\r\n]*?)-->")
_OBSERVED = re.compile(r"<!-- *+observed: *+(\d{4}-\d\d-\d\d) *+\| *+status:([^<>\r\n]*?)-->")
_GENERATED = re.compile(r"<!-- openclaw:dreaming:(?:light|rem):(start|end) -->")
_MOST_ANNOTATIONS = 8


def read_document(workspace: Path, name: str, data: bytes | None) -> MarkdownFile:
    document = MarkdownFile(workspace / name, data, name, _attach, _describe)
    generated = False
    entries = {entry.place.start: entry for entry in document.entries}
    for block in document.blocks:
        if block.kind == "ignored":
            generated = ":start" in document.text[block.start : block.end]
        elif generated and block.start in entries:
            entries[block.start].advice += (
                Advice("overwritten", "OpenClaw generates this part of the note"),
            )
    return document


def _attach(text: str, blocks: list[MarkdownBlock]) -> Iterator[MarkdownBlock]:
    lead: MarkdownBlock | None = None
    for block in blocks:
        if block.kind in ("item", "paragraph"):
            block = block._replace(tail=_annotations_start(text, block))
            block, lead = block.led_by(lead) if lead else block, None
        if lead:
            yield lead
        lead = None
        comment = text[block.body : block.tail].strip() if block.kind == "comment" else ""
        if _PROMOTION.fullmatch(comment) or _OBSERVED.fullmatch(comment):
            lead = block
        else:
            yield block.ignored() if _GENERATED.fullmatch(comment) else block
    if lead:
        yield lead


def _annotations_start(text: str, block: MarkdownBlock) -> int:
    """Return where a block's trailing comments and scores begin. Some text always stays before them."""
    source, tail = text[block.body : block.tail].rstrip(" \t"), block.tail
    for _ in range(_MOST_ANNOTATIONS):
        opening, pattern = ("[", _SCORES) if source.endswith("]") else ("<!--", _ANNOTATION)
        start = source.rfind(opening)
        if start < 0 or not pattern.fullmatch(source, start):
            break
        source = source[:start].rstrip(" \t")
        if source.endswith(("\n", "\r")) or re.fullmatch(r" *(?:[-*+]|\d+[.)])", source):
            break
        tail = block.body + len(source)
    return tail


def _describe(document: MarkdownFile, block: MarkdownBlock, entry: Entry) -> Entry:
    head, tail = document.text[block.start : block.body], document.text[block.tail : block.end]
    fields = [field for field in entry.fields if field[0] != "comments"]
    fields += [(name, value.strip()) for name, value in _ANNOTATION.findall(tail)]
    fields += [("source", source) for source in _SCORES.findall(tail)]
    fields += [("promotion", key.strip()) for key in _PROMOTION.findall(head)]
    if document.name.startswith("users/"):
        fields.append(("person", document.name.split("/")[1]))
    kind = type_of(document.name) or ""
    day = day_of(document.name) if kind == "daily" else ""
    advice: tuple[Advice, ...] = ()
    if observed := _OBSERVED.search(head):
        day = day or observed[1]
        fields.append(("status", observed[2].strip()))
        if observed[2].strip() == "superseded":
            advice = (Advice("info", "marked as superseded, but OpenClaw still loads it"),)
    created = _seconds(day)
    half_life = HALF_LIFE if kind == "daily" and created is not None else None
    return replace(
        entry, type=kind, fields=tuple(fields), created=created, half_life=half_life, advice=advice
    )


def day_of(name: str) -> str:
    dated = re.fullmatch(DATED, name.rpartition("/")[2])
    return dated[1] if dated else ""


def _seconds(day: str) -> float | None:
    try:
        return datetime.fromisoformat(day).replace(tzinfo=UTC).timestamp() if day else None
    except ValueError:
        return None


def is_promoted(entry: Entry) -> bool:
    return (entry.title or "").startswith(PROMOTED) and "promotion" in dict(entry.fields)
