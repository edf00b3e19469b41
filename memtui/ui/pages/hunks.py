"""Draws the hunks of one file: context, changed words, moved text and flags, with the rest folded."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from rich.style import Style

from memtui.model import Finding
from memtui.review.file_diff import FileDiff, Hunk
from memtui.stores.entry_files import front_matter_lines
from memtui.text.plural import counted
from memtui.text.safe import one_line
from memtui.ui.colours import Colours
from memtui.ui.lines import Line, Piece, Span, excerpt, fit, marked, wrap
from memtui.ui.pages.page import PageRow
from memtui.ui.pages.word_marks import HunkLine, hunk_lines

_CONTEXT = 2
_BULLET = re.compile(r" {0,12}(?:[-*+] |\d{1,3}[.)] )?")
_IN_LIST = re.compile(r"\s|[-*+] |\d{1,3}[.)] ")
_HEADING = re.compile(r"#{1,6} ")
_CODE = re.compile(r"`[^`\n]+`")
_BOLD = re.compile(r"(?<!\w)\*\*[^*\s][^*\n]*(?<!\s)\*\*")
_LONGEST_STYLED = 4000


class PlacedFlag(NamedTuple):
    line: int
    """An index into the file's `after`."""
    finding: Finding
    words: str
    """The flagged words on that line, masked as the file is."""


def flag_line(colours: Colours, flag: Finding) -> Line:
    place = "" if flag.field == "text" else f" (in its {flag.field})"
    return [
        (f"! {flag.kind.replace('-', ' ')}: ", colours.bad + colours.strong),
        (excerpt(flag.why.removeprefix("came back: ") + place), colours.bad),
    ]


class HunkRows:
    """`file` is masked already. Its first hunk is the page's stop number `first_stop`."""

    def __init__(
        self, colours: Colours, file: FileDiff, width: int, first_stop: int, flags: Sequence[PlacedFlag] = ()
    ) -> None:
        self._colours, self._file, self._width = colours, file, width
        self._first_stop, self._flags = first_stop, flags
        self._front_matter = front_matter_lines(file.after)

    def rows(self, context: int = _CONTEXT) -> Iterator[PageRow]:
        """`context` is how many unchanged lines stand on each side of a hunk."""
        done = 0
        for number, hunk in enumerate(self._file.hunks):
            if context:
                yield from self._between(done, hunk.new_start, hunk.heading, context, is_first=not number)
            yield from self._hunk(hunk, self._first_stop + number)
            done = hunk.new_start + len(hunk.added)
        if context and self._file.hunks:
            yield from self._between(done, len(self._file.after), None, context, is_first=False)

    def _between(
        self, start: int, end: int, heading: str | None, context: int, is_first: bool
    ) -> Iterator[PageRow]:
        """Yield the unchanged lines before a hunk under `heading`, or with None, those after the last."""
        after = self._file.after
        head = start if is_first else min(start + context, end)
        tail = end if heading is None else max(end - context, head)
        if tail - head < 2:
            head = tail
        yield from (self._context(after[at]) for at in range(start, head))
        if tail > head:
            colours = self._colours
            line: Line = [(f"⋯ {counted(tail - head, 'line')} ", colours.muted)]
            in_view = self._up_to_first_words(tail, end)
            if heading and not any(_HEADING.match(text) and heading in text for text in in_view):
                line.append((f"⋯ {one_line(heading)} ", colours.accent))
            if heading is not None and (lead_in := self._lead_in(end)) in range(head, tail):
                line.append((f"› {one_line(after[lead_in])} ", colours.accent))
            yield PageRow(fit(line, self._width, "┄", colours.frame))
        yield from (self._context(after[at]) for at in range(tail, end))

    def _up_to_first_words(self, start: int, hunk_start: int) -> Sequence[str]:
        """Return the lines from `start` to the first of the hunk that is not blank."""
        after = self._file.after
        first = next((at for at in range(hunk_start, len(after)) if after[at].strip()), hunk_start)
        return after[start : first + 1]

    def _lead_in(self, line: int) -> int:
        """Return the line, such as "Never:", that governs the list in which this one stands, or -1."""
        for at in reversed(range(line)):
            text = self._file.after[at]
            if text.strip() and not _IN_LIST.match(text):
                return at if text.rstrip("* ").endswith(":") else -1
        return -1

    def _context(self, text: str) -> PageRow:
        line = marked(text, (), self._colours.muted, end=self._width * 2)
        return PageRow(fit([("  ", None), *line], self._width))

    def _hunk(self, hunk: Hunk, stop: int) -> Iterator[PageRow]:
        colours, last_move = self._colours, ""
        folded = 0
        if self._file.status == "new" and not hunk.new_start and self._front_matter <= len(hunk.added):
            folded = self._front_matter * all(flag.line >= self._front_matter for flag in self._flags)
        if folded:  # As one paragraph, or it would fill the first screen.
            fields = marked(
                " · ".join(line.strip() for line in hunk.added[1 : folded - 1]), (), colours.muted
            )
            for at, row in enumerate(wrap(fields, self._width - 2)):
                yield PageRow([("  " if at else "+ ", colours.good + colours.strong), *row], stop)
        for line in hunk_lines(hunk.removed, hunk.added, hunk.moved_to, hunk.moved_from):
            if folded and line.new and line.new.stop <= folded:
                continue
            flags = [flag for flag in self._flags if flag.line - hunk.new_start in line.new]
            move = self._move(hunk.moved_to, line.old, "to") or self._move(hunk.moved_from, line.new, "from")
            if move and move != last_move:
                yield PageRow([(f"  {move}", colours.accent)], stop)
            if move or line.words[0].text.strip():
                last_move = move
            sign, pieces = self._styled(hunk, line, flags, bool(move))
            for at, row in enumerate(wrap_item(pieces, self._width - 2)):
                yield PageRow([("  ", None) if at else sign, *row], stop)
            for flag in flags:
                for row in wrap(flag_line(colours, flag.finding), self._width - 2, 2):
                    yield PageRow([("  ", None), *row], stop, flag.finding)

    def _move(self, ends: Mapping[int, str], lines: range, way: str) -> str:
        if not lines or not (path := ends.get(lines.start)):
            return ""
        name = "another place in this file" if path == self._file.path else one_line(os.path.basename(path))
        return f"moved {way} {name}:"

    def _styled(
        self, hunk: Hunk, line: HunkLine, flags: Sequence[PlacedFlag], is_moved: bool
    ) -> tuple[Piece, Line]:
        colours, text = self._colours, line.words[0].text
        if line.old and line.new:
            return ("~ ", colours.warn + colours.strong), self._edited(line, flags)
        alarms = self._alarms(text, flags)
        if is_moved:
            return ("« " if line.old else "» ", colours.accent), marked(text, alarms, colours.muted)
        if line.old:
            return ("- ", colours.bad + colours.strong), marked(text, (), colours.bad)
        base: Style | None = colours.good
        if self._file.status == "new":  # A whole page in green is hard to read.
            base = colours.muted if hunk.new_start + line.new.start < self._front_matter else None
            alarms += source_spans(colours, text)
        return ("+ ", colours.good + colours.strong), marked(text, alarms, base)

    def _edited(self, line: HunkLine, flags: Sequence[PlacedFlag]) -> Line:
        """Mark the changed words. A long stretch that is the same is cut, so that they are in view."""
        colours, keep = self._colours, self._width * 2 // 3
        pieces: Line = []
        for at, (kind, text) in enumerate(line.words):
            alarms = self._alarms(text, flags)
            if kind == "removed":
                pieces += marked(f"[-{text}-]", (), colours.removed)
            elif kind == "added":
                pieces += marked(f"{{+{text}+}}", self._alarms(f"{{+{text}", flags), colours.added)
            elif len(text) > keep * 3 and not alarms and len(line.new) == 1:
                head, tail = text[:keep], text[-keep:]
                pieces += marked(head.rpartition(" ")[0] or head, ())
                pieces.append((" ⋯ ", colours.accent))
                pieces += marked(tail.partition(" ")[2] or tail, ()) if at < len(line.words) - 1 else []
            else:
                pieces += marked(text, alarms)
        if all(words.kind == "same" for words in line.words):
            pieces.append((" (only its line breaks changed)", colours.muted))
        return pieces

    def _alarms(self, text: str, flags: Sequence[PlacedFlag]) -> list[Span]:
        found = ((text.find(flag.words), flag.words) for flag in flags)
        return [(at, at + len(words), self._colours.alarm) for at, words in found if at >= 0]


def wrap_item(line: Line, width: int) -> list[Line]:
    """Wrap a line of Markdown, with the rest of a list item indented as its first words are."""
    bullet = _BULLET.match(line[0][0]) if line else None
    return wrap(line, width, bullet.end() if bullet else 0)


def source_spans(colours: Colours, line: str) -> list[Span]:
    """Return styles for a line of Markdown that is shown as written."""
    if _HEADING.match(line):
        return [(0, len(line), colours.key)]
    styles = ((_CODE, colours.accent), (_BOLD, colours.strong))
    return [
        (*match.span(), style) for rule, style in styles for match in rule.finditer(line[:_LONGEST_STYLED])
    ]
