"""JSON read within limits, and edited in place so that untouched records keep their bytes."""

from __future__ import annotations

import json
import re
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from memtui.disk import limits
from memtui.disk.files import Decoded, splice
from memtui.errors import Unreadable

_SPACE = re.compile(r"[ \t\r\n]*")
_SURROGATE = re.compile("[\ud800-\udfff]")
_DECODER = json.JSONDecoder()


def load(path: Path | str, text: str, first_line: int = 1) -> Any:
    """Parse `text`, which starts at `first_line` of the file."""
    check_size(path, text)
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        cause = f"not valid JSON ({error.msg}, column {error.colno})" if text.strip() else "the file is empty"
        raise Unreadable(path, cause, first_line + error.lineno - 1) from error
    except RecursionError:
        raise _too_deep(path) from None
    except ValueError as error:
        raise Unreadable(path, "holds a number too long to read", first_line) from error


def check_size(path: Path | str, text: str) -> None:
    """Refuse a text whose values would not fit in memory."""
    # Each value takes two characters or more, so a short text need not be counted.
    if len(text) > 2 * limits.JSON_CONTAINERS and text.count("{") + text.count("[") > limits.JSON_CONTAINERS:
        raise Unreadable(
            path, f"holds more JSON objects and lists than the limit of {limits.JSON_CONTAINERS:,}"
        )
    if len(text) > 2 * limits.JSON_VALUES and text.count(",") > limits.JSON_VALUES:
        raise Unreadable(path, f"holds more JSON values than the limit of {limits.JSON_VALUES:,}")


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
    """Write JSON as the agents do. `indent` None is compact. A lone surrogate stays an escape."""
    separators = (",", ":") if indent is None else (",", ": ")
    text = json.dumps(value, indent=indent, ensure_ascii=ascii_only, separators=separators)
    return text if text.isascii() else _SURROGATE.sub(lambda match: f"\\u{ord(match[0]):04x}", text)


class Array(NamedTuple):
    """Where an array's brackets and items stand in a document, and the white space that sets them out."""

    opening: int
    closing: int
    starts: Sequence[int]
    ends: Sequence[int]
    lead: str
    """Before the first item."""
    tail: str
    """After the last item."""

    @classmethod
    def at(cls, text: str, opening: int, closing: int, starts: Sequence[int], ends: Sequence[int]) -> Array:
        if starts:
            return cls(
                opening, closing, starts, ends, text[opening + 1 : starts[0]], text[ends[-1] : closing]
            )
        line = text[text.rfind("\n", 0, opening) + 1 : opening]
        margin = line[: len(line) - len(line.lstrip(" \t"))]
        tail = ("\r\n" if "\r\n" in text else "\n") + margin
        return cls(opening, closing, starts, ends, tail + (margin or "  "), tail)

    def cuts(
        self,
        replace: Mapping[int, Any],
        remove: Collection[int],
        insert: Sequence[tuple[int, Any]],
        ascii_only: bool = False,
    ) -> list[tuple[int, int, str]]:
        """The (start, end, new text) that make these changes, in the order of the document."""
        starts, ends, comma, removed = self.starts, self.ends, "," + self.lead, set(remove)
        added = [
            (min(index, len(starts)), self._render(value, ascii_only))
            for index, value in sorted(insert, key=lambda pair: pair[0])
        ]
        first = next((index for index in range(len(starts)) if index not in removed), None)
        if first is None:
            inside = self.lead + comma.join(item for _, item in added) + self.tail if added else ""
            return [(self.opening + 1, self.closing, inside)] if added or starts else []
        # Before the first kept item, a removed one takes the comma after it; later, the one before it.
        cuts = [
            (starts[i], starts[i], item + comma) if i <= first else (ends[i - 1], ends[i - 1], comma + item)
            for i, item in added
        ]
        cuts += [(starts[i], starts[i + 1], "") if i < first else (ends[i - 1], ends[i], "") for i in removed]
        cuts += [(starts[i], ends[i], self._render(replace[i], ascii_only)) for i in replace.keys() - removed]
        return sorted(cuts, key=lambda cut: cut[:2])

    def _render(self, value: Any, ascii_only: bool) -> str:
        if "\n" not in self.lead:
            return dump(value, None, ascii_only)
        newline = "\r\n" if "\r\n" in self.lead else "\n"
        margin = self.lead.rpartition("\n")[2]
        step = margin.removeprefix(self.tail.rpartition("\n")[2]) or "  "
        return dump(value, step, ascii_only).replace("\n", newline + margin)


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
    array = _array_at(text, skip_space(text, 0)) if key is None else _member_array(text, key)
    return splice(text, array.cuts(replace or {}, remove, insert, ascii_only))


def skip_space(text: str, position: int) -> int:
    match = _SPACE.match(text, position)
    return match.end() if match else position


def _member_array(text: str, key: str) -> Array:
    """Find the array under a top-level key. If the key is repeated the last counts, as in every parser."""
    position, found = skip_space(text, skip_space(text, 0) + 1), None
    while text[position] != "}":
        name, position = _DECODER.raw_decode(text, position)
        position = skip_space(text, skip_space(text, position) + 1)
        if name == key and text[position] == "[":
            found = _array_at(text, position)
            position = _next_item(text, found.closing + 1)
        else:
            position = _next_item(text, _DECODER.raw_decode(text, position)[1])
    if found is None:
        raise KeyError(key)
    return found


def _array_at(text: str, opening: int) -> Array:
    starts, ends = [], []
    position = skip_space(text, opening + 1)
    while text[position] != "]":
        starts.append(position)
        ends.append(_DECODER.raw_decode(text, position)[1])
        position = _next_item(text, ends[-1])
    return Array.at(text, opening, position, starts, ends)


def _next_item(text: str, end: int) -> int:
    position = skip_space(text, end)
    return skip_space(text, position + 1) if text[position] == "," else position
