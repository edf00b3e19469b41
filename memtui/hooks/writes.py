"""The text that a tool call is about to put into memory."""

from __future__ import annotations

import re
import shlex
from collections.abc import Iterator
from typing import NamedTuple

from memtui.hooks.event import HookEvent, is_memory

_PATCHED_FILE = re.compile(r"(?m)^\*\*\* (?:Add|Update) File: (.+)$(?:\n\*\*\* Move to: (.+)$)?")
_HERE_DOCUMENT = re.compile(
    r"<<-?\s*['\"]?(\w+)['\"]?[^\n]*\n(.*?)(?:\n\s*\1\s*$|\Z)", re.DOTALL | re.MULTILINE
)
_WRITES = re.compile(r"(?<![\d&])>(?!&|\s*/dev/)|\btee\b|\s-\w*i\b|\bwrite\w*\(|\bappend\w*\(", re.IGNORECASE)


class PlannedWrite(NamedTuple):
    path: str | None
    """None for a shell command, whose file is not certain."""
    text: str


def planned_writes(event: HookEvent, known: list[str]) -> Iterator[PlannedWrite]:
    command = event.given("command")
    if path := event.given("file_path"):
        edits = listed if isinstance(listed := event.input.get("edits"), list) else []
        texts = [event.given("content"), event.given("new_string")]
        texts += [str(edit.get("new_string", "")) for edit in edits if isinstance(edit, dict)]
        yield PlannedWrite(event.absolute(path), "\n".join(filter(None, texts)))
    elif headers := list(_PATCHED_FILE.finditer(command)):
        for header, end in zip(headers, [*(each.start() for each in headers[1:]), len(command)], strict=True):
            if is_memory(path := event.absolute((header[2] or header[1]).strip()), known):
                lines = command[header.end() : end].split("\n")
                yield PlannedWrite(path, "\n".join(line[1:] for line in lines if line.startswith("+")))
    elif _WRITES.search(command):
        yield from (PlannedWrite(None, text) for text in _texts_in(command))


def _texts_in(command: str) -> list[str]:
    """Return a shell command's here-documents and arguments. What it only runs is not written."""
    documents = [match[2] for match in _HERE_DOCUMENT.finditer(command)]
    rest = _HERE_DOCUMENT.sub("", command)
    try:
        words = shlex.split(rest)
    except ValueError:
        words = [rest]
    unquoted = re.findall(r"\b(?:echo|printf)\s+([^'\"|;&>\n]+)", rest)
    return [*documents, *unquoted, *(word.replace("\\n", "\n") for word in words)]
