"""The form that Codex demands of its summary, and how much of it the agent gets."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from pathlib import Path

from memtui.formats.codex.layout import FOLDERS, SUMMARY_BYTES
from memtui.model import Entry
from memtui.stores.base import Gauge
from memtui.stores.markdown import MarkdownBlock, MarkdownFile
from memtui.stores.markdown.load_limit import fitting, units
from memtui.stores.shapes.loaded_file import LoadedFile

FIRST_LINE = "v1"
"""Also in the v2 folder."""
SECTION_FOR_NEW = "General Tips"
_HEADINGS = ("## User Profile", "## User preferences", f"## {SECTION_FOR_NEW}", "## What's in Memory")
EMPTY = "\n\n".join((FIRST_LINE, *_HEADINGS)).encode() + b"\n"


def read_summary(path: Path, data: bytes | None) -> MarkdownFile:
    return MarkdownFile(path, data, adjust=_adjust, describe=_describe)


def _adjust(text: str, blocks: list[MarkdownBlock]) -> list[MarkdownBlock]:
    """Like front matter, the first line has to stay above all else."""
    if blocks and not blocks[0].start and text[: blocks[0].tail].rstrip() == FIRST_LINE:
        return [blocks[0]._replace(kind="front matter"), *blocks[1:]]
    return blocks


def _describe(document: MarkdownFile, block: MarkdownBlock, entry: Entry) -> Entry | None:
    return None if _is_fixed(entry) else entry


def _is_fixed(entry: Entry) -> bool:
    """Whether it is the first line or a required heading. Those hold no memory, so they are no entries."""
    raw = entry.raw if isinstance(entry.raw, dict) else {}
    if raw.get("kind") == "heading":
        return entry.text in _HEADINGS
    return entry.text == FIRST_LINE and raw.get("at") == 0 and not raw["marker"]


def recut(old: Entry) -> Sequence[Entry] | None:
    return () if _is_fixed(old) else None


def faults(path: Path, data: bytes) -> Iterator[str]:
    """Yield what Codex needs of a summary and this one lacks."""
    lines = [line.rstrip() for line in data.decode("utf-8-sig", "replace").splitlines()]
    if lines[:1] != [FIRST_LINE]:
        yield f"`{FIRST_LINE}` as the first line"
    if path.parent.name == FOLDERS["v2"]:
        yield from (f"the heading `{heading}`" for heading in _HEADINGS if heading not in lines)
        if len(data) >= SUMMARY_BYTES:
            yield f"fewer than {SUMMARY_BYTES:,} bytes"


def cut_middle(file: LoadedFile) -> None:
    body = file.text.strip()
    size = units(body, "utf-8")
    file.gauges.append(Gauge(size, SUMMARY_BYTES, "bytes", "Codex leaves out the middle"))
    if size > SUMMARY_BYTES:
        start = len(file.text) - len(file.text.lstrip())
        head = fitting(body, SUMMARY_BYTES // 2, "utf-8")
        tail = fitting(body, SUMMARY_BYTES // 2, "utf-8", from_end=True)
        file.cut(start + head, start + len(body) - tail, "in the middle that Codex cuts at 2,500 tokens")
        file.inexact = "Codex puts a marker where it cuts; `--for codex` shows it"
    file.text = file.text.strip()
