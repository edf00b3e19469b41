"""Turns the lines of a hunk into what a person reads: a line that was edited is one line, with marks."""

from __future__ import annotations

import re
from collections.abc import Container, Iterator, Sequence
from typing import Literal, NamedTuple

from memtui.text.diff import word_diff

Kind = Literal["same", "removed", "added"]

_WORD = r"[\u3040-\u9fff]|\w+"  # Its range is too slow to compile at start-up.
_OPENS_BLOCK = re.compile(
    r"\s*($|[-*+]\s|---|[>|#]|\*\*[^*]{1,40}(:\*\*|\*\*:)|\d+[.)]\s|```|~~~|[\w-]+:(\s|$))"
)
_ENDS_BLOCK = re.compile(r"\s*($|[|#]|---|```|~~~)")
_WRAPPED_AT = range(50, 125)
"""The lengths of a line that an editor broke, as against one that its writer ended."""
_NAME_BEFORE = re.compile(r"(?a)(?<![\w./-])\w[\w./-]*$")
_NAME_AFTER = re.compile(r"(?a)[\w./-]*\w(?![./-]*\w)")
_GOES_ON = re.compile(r"(?a)[./-]?\w")
_LONGEST_NAME = 40
_ALIKE = 0.45
_LEAST_KEPT = 0.4
_LOOK_AHEAD = 40
_SHORTEST_SAME = 5


class Words(NamedTuple):
    kind: Kind
    text: str


class HunkLine(NamedTuple):
    """A line, or a paragraph whose line breaks mean nothing. The ranges are indexes into the hunk."""

    old: range
    new: range
    words: Sequence[Words]


class _Paragraph(NamedTuple):
    lines: range
    text: str
    words: frozenset[str]


def hunk_lines(
    removed: Sequence[str], added: Sequence[str], moved_out: Container[int], moved_in: Container[int]
) -> Iterator[HunkLine]:
    """Yield every line of the hunk once. Moved lines are never paired with others."""
    old, new = _paragraphs(removed, moved_out, bool(added)), _paragraphs(added, moved_in, bool(removed))
    old_done = new_done = 0
    for at, paragraph in enumerate(old):
        ahead = range(new_done, min(new_done + _LOOK_AHEAD, len(new)))
        best = max(ahead, key=lambda other: _likeness(paragraph, new[other]), default=None)
        if best is None or (likeness := _likeness(paragraph, new[best])) < _ALIKE:
            continue
        if any(_likeness(later, new[best]) > likeness for later in old[at + 1 : at + _LOOK_AHEAD]):
            continue
        if words := marked_words(paragraph.text, new[best].text):
            yield from _unpaired(old[old_done:at], new[new_done:best])
            yield HunkLine(paragraph.lines, new[best].lines, words)
            old_done, new_done = at + 1, best + 1
    yield from _unpaired(old[old_done:], new[new_done:])


def _unpaired(old: Sequence[_Paragraph], new: Sequence[_Paragraph]) -> Iterator[HunkLine]:
    yield from (HunkLine(each.lines, range(0), [Words("removed", each.text)]) for each in old)
    yield from (HunkLine(range(0), each.lines, [Words("added", each.text)]) for each in new)


def is_continued(line: str, following: str) -> bool:
    """Whether two lines are one paragraph that was wrapped by hand."""
    if len(line) in _WRAPPED_AT and line.startswith("> ") and following.startswith("> "):
        return not _ENDS_BLOCK.match(line[2:]) and not _OPENS_BLOCK.match(following[2:])
    return len(line) in _WRAPPED_AT and not _ENDS_BLOCK.match(line) and not _OPENS_BLOCK.match(following)


def unindented(line: str) -> str:
    """Return a paragraph's further line without its indent, or the mark of a quotation."""
    return line.removeprefix("> ").lstrip()


def _paragraphs(lines: Sequence[str], moved: Container[int], to_pair: bool) -> list[_Paragraph]:
    paragraphs, start, in_code = [], 0, False
    for at, line in enumerate(lines):
        in_code ^= line.lstrip().startswith(("```", "~~~"))
        same_kind = (at in moved) == (at + 1 in moved)
        if at + 1 < len(lines) and same_kind and not in_code and is_continued(line, lines[at + 1]):
            continue
        text = " ".join([lines[start], *(unindented(each) for each in lines[start + 1 : at + 1])])
        words = re.findall(_WORD, text.casefold()) if to_pair and at not in moved else ()
        paragraphs.append(_Paragraph(range(start, at + 1), text, frozenset(words)))
        start = at + 1
    return paragraphs


def _likeness(old: _Paragraph, new: _Paragraph) -> float:
    """Return the share of words in common. A line that only grew or shrank scores well too."""
    shared = len(old.words & new.words)
    fewer, more = sorted((len(old.words), len(new.words)))
    return shared and (shared / fewer * 0.6 + shared / more * 0.4)


def marked_words(old: str, new: str) -> list[Words] | None:
    """Return both texts as one, or None if so little is kept that they read better apart."""
    words: list[Words] = []
    out = into = ""
    spans = word_diff(old, new)
    for at, span in enumerate(spans):
        text = (old if span.kind == "removed" else new)[span.start : span.end]
        # A scrap between two changes, such as "the", would chop one replacement into many.
        is_scrap = 0 < at < len(spans) - 1 and len(text.strip()) < _SHORTEST_SAME
        if span.kind == "same" and not is_scrap:
            words += [Words("removed", out), Words("added", into), Words("same", text)]
            out = into = ""
        else:
            out += text * (span.kind != "added")
            into += text * (span.kind != "removed")
    if sum(len(each.text) for each in words if each.kind == "same") < _LEAST_KEPT * min(len(old), len(new)):
        return None
    return _in_whole_words([*words, Words("removed", out), Words("added", into), Words("same", "")])


def _in_whole_words(words: Sequence[Words]) -> list[Words]:
    """Widen each change to whole names, and move the spaces that both sides have out of it.

    `words` goes removed, added, same, over and over.
    """
    made: list[Words] = []
    same = ""
    for (_, out), (_, into), (_, following) in zip(words[::3], words[1::3], words[2::3], strict=True):
        if out or into:
            head = _NAME_BEFORE.search(same[-_LONGEST_NAME:])
            if head and any(_GOES_ON.match(side) for side in (out, into)):
                same, out, into = same[: -len(head[0])], head[0] + out, head[0] + into
            tail = _NAME_AFTER.match(following[:_LONGEST_NAME])
            if tail and any(side[-1:].isalnum() or side.endswith(tuple("-_./")) for side in (out, into)):
                following, out, into = following[tail.end() :], out + tail[0], into + tail[0]
            if out.endswith(" ") and into.endswith(" "):
                out, into, following = out[:-1], into[:-1], " " + following
            if out.startswith(" ") and into.startswith(" "):
                same, out, into = same + " ", out[1:], into[1:]
            made += [Words("same", same), Words("removed", out), Words("added", into)]
            same = ""
        same += following
    return [each for each in (*made, Words("same", same)) if each.text]
