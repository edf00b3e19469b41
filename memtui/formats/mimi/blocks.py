"""MEMORY.md as mimi sees it: not Markdown, but runs of lines that each start at a `## ` line."""

from __future__ import annotations

import re
from itertools import pairwise
from typing import NamedTuple

from memtui.disk.files import splice
from memtui.errors import Refused
from memtui.stores.markdown import entry_text
from memtui.stores.markdown.lines import lines_of

LABELS: tuple[str, ...] = ("summary", "files", "tags", "change")
_BLANK = " \t\r\n"


class BlockSpan(NamedTuple):
    start: int
    end: int


def spans_of(text: str) -> list[BlockSpan]:
    """Each block, less the blank lines after it. The first may be stray lines with no heading."""
    starts = [match.start() for match in re.finditer(r"(?<![^\r\n])## ", text)]
    first = len(text) - len(text.lstrip("\r\n"))
    spans = []
    for start, end in pairwise([first, *starts, len(text)]):
        if length := len(text[start:end].rstrip(_BLANK)):
            spans.append(BlockSpan(start, start + length))
    return spans


class ComponentBlock:
    """One block's source: a heading, labelled lines in their fixed order, then free detail."""

    def __init__(self, source: str):
        self.source = source
        lines = lines_of(source)
        self.heading = lines.pop(0).rstrip("\r\n") if source.startswith("## ") else ""
        dated = re.search(r" \[(\d{4}-\d\d-\d\d)\]$", self.heading.rstrip()[-13:])
        self.date = dated[1] if dated else ""
        self.name = self.heading[3:].rstrip()[: -13 if dated else None].strip()
        self.spans: dict[str, BlockSpan] = {}
        self.labels_end = len(self.heading)
        position, allowed = len(source) - sum(map(len, lines)), LABELS if self.heading else ()
        for line in lines:
            label = next((label for label in allowed if line[:12].lower().startswith(f"**{label}:**")), None)
            if label:
                self.labels_end = position + len(line.rstrip("\r\n"))
                self.spans[label] = BlockSpan(position, self.labels_end)
                allowed = allowed[allowed.index(label) + 1 :]
            elif line.strip():
                break
            position += len(line)
        self.detail_start = position

    def value(self, label: str) -> str:
        start, end = self.spans.get(label, (0, 0))
        return self.source[start + len(label) + 5 : end].strip(" \t")

    @property
    def text_start(self) -> int:
        return self.spans["summary"].start if "summary" in self.spans else self.detail_start

    @property
    def text(self) -> str:
        """The summary, then the detail."""
        if "summary" not in self.spans or self.detail_start == len(self.source):
            return entry_text.trimmed(self.value("summary") + self.source[self.detail_start :])
        return entry_text.trimmed(self.value("summary") + self.source[self.labels_end :])

    def with_text(self, text: str, newline: str) -> ComponentBlock:
        if text == self.text:
            return self
        if re.search(r"(?m)^## ", text[1:] if "summary" in self.spans and text[0] == "#" else text):
            raise Refused("a line that starts with ## would begin another block; indent it or use ###")
        block, rest = self, f"\n{text}" if self.heading else text
        if "summary" in self.spans:
            summary = text.partition("\n")[0]
            block, rest = self.with_label("summary", summary, newline), text[len(summary) :]
        block = ComponentBlock(block.source[: block.labels_end] + rest.replace("\n", newline))
        if block.spans.keys() != self.spans.keys():
            raise Refused("a line of the text would be read as a label such as **tags:**; reword it")
        return block

    def with_label(self, label: str, value: str, newline: str) -> ComponentBlock:
        if value == self.value(label):
            return self
        if not self.heading:
            raise Refused("these lines have lost their heading, so only their text can change")
        earlier = [span.end for name, span in self.spans.items() if LABELS.index(name) < LABELS.index(label)]
        after = max(earlier, default=len(self.heading))
        line = f"**{label}:** {value}"
        if label in self.spans:
            start, end = self.spans[label]
            return ComponentBlock(splice(self.source, [(start, end, line) if value else (after, end, "")]))
        return ComponentBlock(splice(self.source, [(after, after, newline + line)]))

    def with_name(self, name: str) -> ComponentBlock:
        if not self.heading or not name:
            raise Refused("a block needs a name, and lines that have lost their heading cannot take one")
        return ComponentBlock(heading_for(name, self.date) + self.source[len(self.heading) :])


def heading_for(name: str, date: str) -> str:
    return f"## {name} [{date}]" if date else f"## {name}"


def new_block(name: str, date: str, text: str, newline: str) -> ComponentBlock:
    return ComponentBlock(f"{heading_for(name, date)}{newline}**summary:**").with_text(text, newline)
