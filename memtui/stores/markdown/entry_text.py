"""Converts between a block's source and its entry's text, which has no marker, indent or CR."""

from __future__ import annotations

import re

from memtui.stores.markdown.lines import lines_of, with_lf

_MARKER = r" *(?:[-*+]|[0-9]{1,9}[.)])(?: {1,4}(?=[^ \r\n])|[ \t])?"


def marker_of(kind: str, source: str) -> str:
    """Return the bullet, number or indent that stands before the text on a block's first line."""
    if kind != "item":
        indent = source[: len(source) - len(source.lstrip(" \t"))]
        return "\t" if indent.startswith("\t") else indent[:4]
    if source.startswith("- ") and source[2:3].strip():
        return "- "
    found = re.match(_MARKER, source)
    return found[0] if found else ""


def indent_for(marker: str) -> str:
    """Return the indent of the lines after the first, in a block that opens with `marker`."""
    if not marker.strip():
        return marker
    return " " * (len(marker.expandtabs(4)) + (marker[-1] not in " \t"))


def text_of(source: str, marker: str) -> str:
    text = with_lf(source)[len(marker) :]
    if marker and "\n" in text:
        indent = indent_for(marker)
        first, *rest = text.split("\n")
        text = "\n".join([first, *(line[len(_margin(line, indent)) :] for line in rest)])
    return trimmed(text)


def trimmed(text: str) -> str:
    return with_lf(text).strip(" \t\n")


def written(text: str, marker: str, newline: str) -> str:
    """Return `text` as the source of a block that opens with `marker`, with no last line end."""
    first, *rest = text.split("\n")
    indent = indent_for(marker)
    return newline.join([marker + first, *(line and indent + line for line in rest)])


def rewritten(source: str, marker: str, text: str, newline: str) -> str:
    """Return `source` holding `text` instead. A line keeps the indent and line end of the one it replaces."""
    kept = source.rstrip(" \t")
    indent = indent_for(marker)
    opening = kept[: len(kept) - len(kept[len(marker) :].lstrip(" \t\r\n"))]
    old = lines_of(kept[len(opening) :])
    new = text.split("\n")
    margins = ["", *(_margin(line, indent) for line in old[1:])]
    words = [line[len(margin) :].rstrip("\r\n") for line, margin in zip(old, margins, strict=False)]
    shift, same_end = len(words) - len(new), 0
    while same_end < min(len(words), len(new)) - 1 and words[-1 - same_end] == new[-1 - same_end]:
        same_end += 1
    pieces = [opening]
    for number, line in enumerate(new):
        at_end = number >= len(new) - same_end
        was = number + shift if at_end else number
        if at_end or was < len(words) - same_end:
            is_alike = (bool(line), line[:1] == "\t") == (bool(words[was]), words[was][:1] == "\t")
            margin = margins[was] if not was or is_alike else line and indent
            pieces += (margin, line, old[was][len(old[was].rstrip("\r\n")) :] or newline)
        else:
            pieces += (line and indent, line, newline)
    return "".join(pieces[:-1]) + source[len(kept) :]


def _margin(line: str, indent: str) -> str:
    return indent if line.startswith(indent) else " " * min(len(indent), len(line) - len(line.lstrip(" ")))
