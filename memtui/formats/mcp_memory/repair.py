"""Repair of a file that the server cannot load. Sound lines keep their bytes, and no words are lost."""

from __future__ import annotations

import codecs
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import groupby
from pathlib import Path
from typing import Any

from memtui.disk.files import Decoded
from memtui.errors import Unreadable
from memtui.formats.mcp_memory import forks
from memtui.formats.mcp_memory.graph import Line, as_text, is_entity, missing_type, read_line
from memtui.stores import jsondoc

# Within a JSON string the quotes would be escaped, so this is never inside an observation.
_RECORD_START = re.compile(r'(?=\{\s*"(?:type|name|entityType|observations|from|to|relationType)"\s*:)')
_LENIENT = json.JSONDecoder(strict=False, parse_constant=str)
_LEFTOVERS = {"type": "entity", "name": "Recovered text", "entityType": "recovered"}


def repaired(path: Path, data: bytes) -> bytes:
    text = _decoded(data)
    newline = "\r\n" if Decoded(text).newline == "\r\n" else "\n"
    texts = [line.removesuffix("\r") for line in text.split("\n")]
    read = [(line, _sound(path, line)) for line in texts]
    if not any(line.record for _, line in read if line):
        read = [(line, _sound(path, line)) for line in map(_with_type, texts)]
    known = {jsondoc.dump(forks.as_written(line.record), None) for _, line in read if line and line.record}
    output: list[str] = []
    leftovers: list[str] = []
    # Damaged lines are taken together, since a record may have been spread over several.
    for damaged, run in groupby(read, key=lambda pair: pair[1] is None):
        if not damaged:
            output += [mended for _, line in run if line and (mended := _mended(line)) is not None]
            continue
        for piece in _RECORD_START.split("\n".join(line for line, _ in run)):
            record, rest = _record_at_start(path, piece)
            if record and record not in known:
                known.add(record)
                output.append(record)
            if any(character.isalnum() for character in rest):
                leftovers.append(rest.strip())
    if leftovers:
        end = len(output) - (output[-1:] == [""])
        output.insert(end, jsondoc.dump({**_LEFTOVERS, "observations": leftovers}, None))
    return newline.join(output).encode()


def _with_type(text: str) -> str:
    kind = missing_type(text)
    return text.replace("{", f'{{"type":"{kind}",', 1) if kind else text


def _decoded(data: bytes) -> str:
    """Decode the file, writing a byte that is not UTF-8 as `\\xe9` for a person to correct."""
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        text = data.decode("utf-16", "replace")
    else:
        text = data.decode("utf-8-sig", "surrogateescape")
    return re.sub("[\udc80-\udcff]", lambda bad: f"\\\\x{ord(bad[0]) - 0xDC00:02x}", text).replace("\0", "")


def _sound(path: Path, text: str) -> Line | None:
    try:
        line = read_line(path, text, 1)
    except Unreadable as error:
        return None if error.repair else Line(text)
    # A lone string is valid JSON, but it is the last item of a list that was spread over lines.
    return None if text.lstrip().startswith('"') else line


def _mended(line: Line) -> str | None:
    if not line.fault:
        return line.text
    if line.record is None:
        return None
    if is_entity(line):
        held = (value for value in line.record["observations"] if value is not None)
        observations = [value if forks.text_key(value) else as_text(value) for value in held]
        return jsondoc.dump(forks.as_written({**line.record, "observations": observations}), None)
    return jsondoc.dump(forks.as_written(line.record), None)


def _record_at_start(path: Path, piece: str) -> tuple[str | None, str]:
    """The line for the record that `piece` opens with, and the text after it."""
    for value, rest in _readings(piece):
        with suppress(RecursionError):
            line = _sound(path, jsondoc.dump(value, None))
            if line and line.record:
                return _mended(line), rest
    return None, piece


def _readings(piece: str) -> Iterator[tuple[Any, str]]:
    """Yield parses of a cut-off record: as it is, closed after its last string, closed inside one."""
    with suppress(ValueError, RecursionError):
        value, end = _LENIENT.raw_decode(piece)
        yield value, piece[end:]
    end = piece.rfind('"') + 1
    for kept, closing in ((end, "]}"), (end, "}"), (len(piece.rstrip()), '"]}')):
        with suppress(ValueError, RecursionError):
            yield _LENIENT.decode(piece[:kept] + closing), piece[kept:]
