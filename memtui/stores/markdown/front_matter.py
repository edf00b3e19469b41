"""Reads and changes front matter line by line, because what agents write there is often not valid YAML.

Nested keys are dotted (`metadata.type`). Values are text; a list of `- x` lines is one item a line.
"""

from __future__ import annotations

import json
import re
from typing import NamedTuple

from memtui.disk.files import Decoded
from memtui.stores.markdown.lines import lines_of

_OPENING = r"(?:[ \t]*+(?:\r\n?|\n))*+---[ \t]*+(?:\r\n?|\n)"
_FIRST_KEY = r"(?:\s++|#[^\r\n]*+)*+(?:[\w\"'][^\r\n:]{0,80}:|---)"
_CLOSING = r"(?<=[\r\n])---[ \t]*+(?:\r\n?|\n|\Z)"
_KEY = r"([ \t]*+)([\w\"'][\w\"'. -]{0,80}):(?=\s|\Z)"
_PLAIN = r"[^\W\d](?:[^:#\x00-\x1f\x7f-\x9f\u2028\u2029]|:(?=\S)|(?<=\S)#)*+(?<! )"
_NOT_TEXT = ("true", "false", "null", "yes", "no", "on", "off")
_DEPTH = 8


class _Key(NamedTuple):
    start: int
    colon: int
    end: int
    """Where its value ends, before the line end."""
    indent: str


def length(text: str) -> int:
    """Return how many characters the front matter takes, with its closing line. 0 if there is none."""
    return _span(text).end


class _Span(NamedTuple):
    keys_start: int = 0
    end: int = 0


def _span(text: str) -> _Span:
    opening = re.match(_OPENING, text)
    if not opening or not re.compile(_FIRST_KEY).match(text, opening.end()):
        return _Span()
    closing = re.compile(_CLOSING).search(text, opening.end())
    return _Span(opening.end(), closing.end()) if closing else _Span()


def read(text: str) -> dict[str, str]:
    """Return the values in a file's front matter. If a key is repeated, the last one counts."""
    return {name: _value(text[key.colon : key.end]) for name, key in _keys(text).items()}


def items(value: str) -> list[str]:
    """Split a value that is a list, written as `[a, b]`, `a, b` or one item a line."""
    inner = value[1:-1] if value.startswith("[") and value.endswith("]") else value
    parts = re.findall(r"(?:\{[^{}\n]*+\}|[^,\n])++", inner)
    return [item for part in parts if (item := part.strip().strip("\"'"))]


def change(text: str, name: str, value: str | None) -> str:
    """Return `text` with one key set, or removed if `value` is None. Makes any missing parent keys."""
    newline = Decoded(text).newline
    keys = _keys(text)
    if key := keys.get(name):
        if value is None:
            return text[: key.start] + text[key.end :].removeprefix("\r").removeprefix("\n")
        if _value(text[key.colon : key.end]) == value:
            return text
        return f"{text[: key.colon]} {_spelt(value)}".rstrip(" ") + text[key.end :]
    if value is None:
        return text
    if not length(text):
        text = f"---{newline}---{newline}{text}"
    parent, _, own = name.rpartition(".")
    line = f"{own}: {_spelt(value)}".rstrip(" ")
    if not parent:
        closing = text.rindex("---", 0, length(text))
        return f"{text[:closing]}{line}{newline}{text[closing:]}"
    if parent not in keys:
        return change(change(text, parent, ""), name, value)
    family = [key for other, key in keys.items() if other.startswith(parent + ".")]
    indent = family[0].indent if family else keys[parent].indent + "  "
    end = max(key.end for key in (keys[parent], *family))
    return f"{text[:end]}{newline}{indent}{line}{text[end:]}"


def _keys(text: str) -> dict[str, _Key]:
    span = _span(text)
    position = span.keys_start
    keys: dict[str, _Key] = {}
    parents: list[str] = []
    pattern = re.compile(_KEY)
    for line in lines_of(text[position : span.end])[:-1]:
        line_end = position + len(line.rstrip("\r\n"))
        last = keys[parents[-1]] if parents else None
        found = pattern.match(line)
        # Under a key that has a value, an indented line goes on with it, whatever it looks like.
        if found and last and len(found[1]) > len(last.indent):
            has_value = text[last.colon : min(last.end, last.colon + 80)].strip()
            found = None if has_value or len(parents) >= _DEPTH else found
        if found:
            while parents and len(keys[parents[-1]].indent) >= len(found[1]):
                parents.pop()
            parents.append(".".join([*parents[-1:], found[2].strip("\"' ")]))
            keys[parents[-1]] = _Key(position, position + found.end(), line_end, found[1])
        elif last and line.strip() and line[0] in " \t-":
            keys[parents[-1]] = last._replace(end=line_end)
        position += len(line)
    return keys


def _value(written: str) -> str:
    first, *rest = [line.strip() for line in lines_of(written)] or [""]
    if re.fullmatch(r"[|>][-+0-9]{0,2}", first):
        return ("\n" if first[0] == "|" else " ").join(rest)
    if not first and rest and rest[0].startswith("-"):
        return "\n".join(_unquoted(line.removeprefix("-").strip()) for line in rest if line)
    return _unquoted(" ".join(filter(None, (first, *rest))))


def _unquoted(value: str) -> str:
    if len(value) < 2 or value[0] != value[-1] or value[0] not in "\"'":
        return value
    if value[0] == "'":
        return value[1:-1].replace("''", "'")
    try:
        return str(json.loads(value))
    except ValueError:
        return value[1:-1]


def _spelt(value: str) -> str:
    plain = re.fullmatch(_PLAIN, value) and value == value.strip() and value.lower() not in _NOT_TEXT
    return value if plain or not value else json.dumps(value, ensure_ascii=False)
