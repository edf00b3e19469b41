"""The index of Claude Code's auto memory as it is sent: cut, cleaned, or rebuilt if it is missing."""

from __future__ import annotations

import os
import re
from pathlib import Path

from memtui.agents.listing import files_below
from memtui.agents.start.claude_text import HIDDEN, shown
from memtui.agents.start.start import Span, Start
from memtui.disk.files import utf16_length
from memtui.formats.claude_code.index import INVISIBLE, MOST_LINES, MOST_UNITS
from memtui.stores.markdown import front_matter
from memtui.stores.markdown.load_limit import fitting

_HEADING = (
    "Contents of {} (user's auto-memory, persists across conversations):\n\n"
    'Each line\'s leading "> " was added here: leave it out of edits to the file.\n\n'
)
_WARNING = (
    "> \n> WARNING: MEMORY.md is {size}. Only part of it was loaded: {lost}. "
    "Keep index entries to one line under ~200 chars; move detail into topic files.\n"
)
_QUOTED = 80
_REBUILT_LINES, _REBUILT_LINE, _REBUILT_SIZE = 140, 150, 17_500


def give_index(start: Start, folder: Path) -> None:
    path = folder / "MEMORY.md"
    source = start.text(path)
    if source is None:
        return None if os.path.lexists(path) else _give_rebuilt(start, path)
    text, spans, _ = shown(start, path, source)
    body = text.strip()
    lines = body.split("\n")
    kept = "\n".join(lines[:MOST_LINES])
    limit = f"{MOST_LINES}-line"
    if utf16_length(kept) > MOST_UNITS:
        room = fitting(kept, MOST_UNITS, "utf-16-le")
        line_end = kept.rfind("\n", 0, room + 1)
        kept, limit = kept[: line_end if line_end > 0 else room], "25 KB"
    is_cut = len(kept) < len(body)
    if is_cut:
        start.cut(path, f"past the {limit} limit")
    start.leave_out(path, HIDDEN)
    if kept:
        sent = _HEADING.format(path) + _quoted(kept) + (_warning(body, kept) if is_cut else "")
        length, written = len(text) - len(text.lstrip()) + len(kept), "".join(source[a:b] for a, b in spans)
        if written != text:  # Its line ends were changed.
            length = sum(map(len, re.findall(r"(?s)\r\n|.", written)[:length]))
        start.give(path, "index", sent + "\n", _first(spans, length))
    return None


def cleaned(text: str) -> str:
    """Return an index line without the invisible characters that Claude Code drops."""
    return INVISIBLE.sub("", text)


def _quoted(text: str) -> str:
    return "".join(f"> {line.removeprefix('> ')}\n" for line in cleaned(text).split("\n"))


def _first(spans: list[Span], length: int) -> list[Span]:
    """Return the spans that hold the first `length` characters of them all."""
    kept = []
    for span in spans:
        if length > 0:
            kept.append(Span(span.start, min(span.end, span.start + length)))
        length -= span.end - span.start
    return kept


def _warning(body: str, kept: str) -> str:
    lines, given = body.split("\n"), kept.count("\n") + 1
    size = f"{len(lines)} lines (limit: {MOST_LINES})"
    if utf16_length(body) > MOST_UNITS:
        amount = f"{utf16_length(body) / 1024:.1f}KB"
        size = f"{amount} (limit: {MOST_UNITS / 1024:.1f}KB) — index entries are too long"
        size = f"{len(lines)} lines and {amount}" if len(lines) > MOST_LINES else size
    if body[len(kept)] != "\n":
        lost = f"everything after the first {utf16_length(kept)} characters of line 1 was cut off"
    else:
        first = cleaned(lines[given]).strip()
        if len(first) > _QUOTED:
            word_end = first.rfind(" ", _QUOTED // 2, _QUOTED)
            first = first[: word_end if word_end > 0 else _QUOTED - 1] + "…"
        lost = f"{len(lines) - given} of {len(lines)} lines were cut off, starting at line {given + 1}"
        lost += f' ("{first}")' if first else ""
    return _WARNING.format(size=size, lost=lost)


def _give_rebuilt(start: Start, index: Path) -> None:
    folder = index.parent
    notes = [
        note
        for note in files_below(folder, ".md")
        if note.suffix == ".md" and "/." not in f"/{note.relative_to(folder)}" and os.path.isfile(note)
    ]
    notes.sort(key=lambda note: -os.path.getmtime(note))
    room, heading = _REBUILT_SIZE, _HEADING.format(index)
    for note in notes[:_REBUILT_LINES]:
        description = front_matter.read(start.text(note) or "").get("description")
        line = f"- [{note.stem}]({note.relative_to(folder)})" + (f" — {description}" if description else "")
        room -= min(len(line), _REBUILT_LINE) + 1
        if len(line) > _REBUILT_LINE or room < 0:
            start.doubt("where Claude Code cuts an index that it rebuilds is known only roughly")
        if room < 0:
            break
        start.give(note, "index", heading + _quoted(line[:_REBUILT_LINE]))
        heading = ""
    if notes:
        start.remarks.append("there is no MEMORY.md, so Claude Code will write one from the notes")
