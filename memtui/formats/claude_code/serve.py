"""What Claude Code is told at the start of a session: the index, up to its limits."""

from __future__ import annotations

import os
import re

from memtui.formats.claude_code.index import INVISIBLE, MOST_LINES
from memtui.formats.claude_code.links import INDEX
from memtui.formats.claude_code.parse import ParsedFolder
from memtui.model import Entry
from memtui.stores.markdown.lines import with_lf
from memtui.stores.served import Hit, LeftOut, Served, Tools


def serve(memory: ParsedFolder, tools: Tools, doubt: str | None) -> Served:
    loaded = memory.index.loaded
    told = _told(memory)
    path = memory.root / memory.index_name
    text = f"Contents of {path} (auto memory):\n\n{with_lf(loaded.text).rstrip()}" if loaded.text else ""
    return Served(
        hits=[Hit(entry, words, tools.count(words)) for entry, words in told.items()],
        left_out=[
            LeftOut(entry, _why_not(memory, entry))
            for entry in memory.entries
            if entry not in told and not entry.scaffold
        ],
        text=text,
        tokens=tools.count(text),
        inexact=doubt or _doubt(memory),
        remark="the index only; the agent opens a topic file when it chooses to",
    )


def _told(memory: ParsedFolder) -> dict[Entry, str]:
    index = memory.index
    told: dict[Entry, list[str]] = {}
    for line in index.document.entries:
        block = line.place
        if block.start >= index.loaded.cut_at or block.kind in index.hidden_kinds or line.scaffold:
            continue
        words = with_lf(index.document.text[block.start : min(block.tail, index.loaded.cut_at)]).rstrip()
        for pointer in index.on_line.get(line, ()):
            if pointer.link.start < len(words):
                share = line.text[pointer.link.start : pointer.end] if pointer.shared else words
                told.setdefault(memory.by_file[pointer.link.key], []).append(share)
        if line not in index.on_line:
            told[line] = [words]
    return {entry: "\n".join(lines) for entry, lines in told.items()}


def _why_not(memory: ParsedFolder, entry: Entry) -> str:
    kinds = {advice.kind for advice in entry.advice}
    if "withheld" in kinds:
        return f"{entry.place.kind} is not loaded"
    if "cut" in kinds or entry.id in memory.index.pointers:
        return f"past the {memory.index.loaded.limit} limit"
    return "no index line"


def _doubt(memory: ParsedFolder) -> str | None:
    loaded = memory.index.loaded
    comments = sum(
        block.kind == "comment" for block in memory.index.document.blocks if memory.index.hidden_kinds
    )
    if memory.index_name != INDEX:
        return f"Claude Code looks for {INDEX}, and on most Linux disks would not find {memory.index_name}"
    if loaded.limit:
        return "Claude Code adds a warning where it cuts the index; `--for claude-code` shows the main one's"
    if comments and loaded.lines + comments > MOST_LINES:
        return "the blank lines left by comments may move the cut"
    if memory.index.hidden_kinds and memory.notes and not os.path.lexists(memory.root / INDEX):
        return f"Claude Code will write a new {INDEX} from the notes; `--for claude-code` shows it"
    if memory.index.hidden_kinds and (
        re.search(r"(?m)^<!--", loaded.text) or INVISIBLE.search(with_lf(loaded.text))
    ):
        return "Claude Code drops comments and invisible characters; `--for claude-code` shows what is left"
    if any(note.keys.get("metadata.pinned") == "true" for note in memory.notes.values()):
        return "some releases also load the files that are marked as pinned"
    return None
