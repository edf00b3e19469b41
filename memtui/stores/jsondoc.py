"""JSON read within limits, and edited in place so that untouched records keep their bytes."""

from __future__ import annotations

import json
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from memtui.errors import Unreadable
from memtui.stores import limits
from memtui.stores.files import Decoded

_SPACE = re.compile(r"[ \t\r\n]*")
_SURROGATE = re.compile("[\ud800-\udfff]")
_DECODER = json.JSONDecoder()


def load(path: Path | str, text: str, first_line: int = 1) -> Any:
    """Parse `text`, which starts at `first_line` of the file."""
    # Each value takes two characters or more, so a short text need not be counted.
    if len(text) > 2 * limits.JSON_CONTAINERS and (
        text.count("{") + text.count("[") > limits.JSON_CONTAINERS or text.count(",") > limits.JSON_VALUES
    ):
        raise Unreadable(path, f"holds more JSON values than the limit of {limits.JSON_VALUES:,}")
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        cause = f"not valid JSON ({error.msg}, column {error.colno})" if text.strip() else "the file is empty"
        raise Unreadable(path, cause, first_line + error.lineno - 1) from error
    except RecursionError:
        raise _too_deep(path) from None
    except ValueError as error:
        raise Unreadable(path, "holds a number too long to read", first_line) from error


def check_nesting(path: Path | str, value: Any) -> None:
    """Refuse a value too deep to be copied, compared or written again."""
    level = [value]
    for _ in range(limits.NESTING):
        level = [
            child
            for parent in level
            if isinstance(parent, dict | list)
            for child in (parent.values() if isinstance(parent, dict) else parent)
        ]
        if not level:
            return
    raise _too_deep(path)


def _too_deep(path: Path | str) -> Unreadable:
    return Unreadable(path, f"is nested deeper than the limit of {limits.NESTING} levels")


def dump(value: Any, indent: int | str | None = 2, ascii_only: bool = False) -> str:
    """As the owners write it. `indent` None is compact. A lone surrogate stays an escape."""
    separators = (",", ":") if indent is None else (",", ": ")
    text = json.dumps(value, indent=indent, ensure_ascii=ascii_only, separators=separators)
    return _SURROGATE.sub(lambda match: f"\\u{ord(match[0]):04x}", text)


def edit_array(
    source: Decoded,
    key: str | None,
    replace: Mapping[int, Any] | None = None,
    remove: Sequence[int] = (),
    insert: Sequence[tuple[int, Any]] = (),
    ascii_only: bool = False,
) -> str:
    """Change items of the array under the top-level `key` (None: the document is the array).

    Indexes are those of the array as it is now; an inserted value goes before its index.
    `source.text` must be valid JSON that has that array.
    """
    text = source.text
    opening = _skip(text, 0) if key is None else _member_start(text, key)
    spans, closing = _item_spans(text, opening)
    if spans:
        lead, tail = text[opening + 1 : spans[0][0]], text[spans[-1][1] : closing]
    else:
        outer = source.newline + ("" if key is None else "  ")
        lead, tail = outer + "  ", outer
    margin = lead.rpartition("\n")[2]
    step = margin.removeprefix(tail.rpartition("\n")[2]) or "  "

    def render(value: Any) -> str:
        if "\n" not in lead:
            return dump(value, None, ascii_only)
        return dump(value, step, ascii_only).replace("\n", source.newline + margin)

    added: dict[int, list[Any]] = {}
    for index, value in insert:
        added.setdefault(min(index, len(spans)), []).append(value)
    replace, removed = replace or {}, set(remove)
    pieces: list[str] = []
    for index, (start, end) in enumerate(spans):
        for value in added.get(index, ()):
            pieces += ("," + lead, render(value))
        if index not in removed:
            gap = text[spans[index - 1][1] : start] if index else "," + lead
            pieces += (gap, render(replace[index]) if index in replace else text[start:end])
    for value in added.get(len(spans), ()):
        pieces += ("," + lead, render(value))
    inside = [lead, *pieces[1:], tail] if pieces else []
    return "".join((text[: opening + 1], *inside, text[closing:]))


def _skip(text: str, position: int) -> int:
    match = _SPACE.match(text, position)
    return match.end() if match else position


def _member_start(text: str, key: str) -> int:
    """Where the value of `key` starts. Of repeated keys the last counts, as it does for every parser."""
    position, found = _skip(text, _skip(text, 0) + 1), -1
    while text[position] != "}":
        name, position = _DECODER.raw_decode(text, position)
        position = _skip(text, _skip(text, position) + 1)
        if name == key:
            found = position
        position = _skip(text, _DECODER.raw_decode(text, position)[1])
        if text[position] == ",":
            position = _skip(text, position + 1)
    if found < 0:
        raise KeyError(key)
    return found


def _item_spans(text: str, opening: int) -> tuple[list[tuple[int, int]], int]:
    spans = []
    position = _skip(text, opening + 1)
    while text[position] != "]":
        end = _DECODER.raw_decode(text, position)[1]
        spans.append((position, end))
        position = _skip(text, end)
        if text[position] == ",":
            position = _skip(text, position + 1)
    return spans, position
