"""The file's lines as entities and relations, and those as entries."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple, NoReturn

from memtui.disk import limits
from memtui.disk.files import Decoded, decode
from memtui.errors import Unreadable
from memtui.formats.mcp_memory import forks
from memtui.model import Advice, Entry
from memtui.stores import jsondoc

ARROW = " -> "
RELATION = "relation"
DEFAULT_TYPE = "note"
KEYS = {"entity": ("name", "entityType", "observations"), RELATION: ("from", "to", "relationType")}
SALVAGE = "split joined records, close cut ones, and keep what is left over as observations"
_UNKNOWN = "unknown"


def _refuse_constant(name: str) -> NoReturn:
    raise ValueError(name)


_STRICT = json.JSONDecoder(parse_constant=_refuse_constant)


class GraphPlace(NamedTuple):
    """What `Entry.place` holds."""

    line: int
    observation: int | None


class Line(NamedTuple):
    text: str
    """The line, including the carriage return of a CRLF file."""
    record: dict[str, Any] | None = None
    """An entity or relation, with every key present and every name a string."""
    fault: str | None = None
    """Why the server fails on the line as it stands."""


class Graph(NamedTuple):
    source: Decoded
    lines: list[Line]


def read_graph(path: Path, data: bytes) -> Graph:
    try:
        source = decode(path, data)
    except Unreadable as error:
        raise Unreadable(path, error.cause, error.line, SALVAGE) from error
    if source.text.count("\n") > 2 * limits.ENTRIES or source.text.count(",") > limits.JSON_VALUES:
        raise _too_many(path)
    texts = source.text.split("\n") if source.text else []
    lines = [read_line(path, text, number) for number, text in enumerate(texts, 1)]
    if (
        sum(len(line.record["observations"]) for line in lines if line.record and is_entity(line))
        > limits.ENTRIES
    ):
        raise _too_many(path)
    if not any(line.record for line in lines):
        for number, line in enumerate(lines, 1):
            if missing_type(line.text):
                cause = (
                    'no record has a "type", so the server ignores them all and drops them at its next write'
                )
                raise Unreadable(path, cause, number, "give each entity and relation its type")
    return Graph(source, lines)


def missing_type(text: str) -> str | None:
    """Return the type that a line lacks, if it has all the other keys of an entity or a relation."""
    try:
        value = json.loads(text)
    except (ValueError, RecursionError):
        return None
    if not isinstance(value, dict) or "type" in value:
        return None
    return next((kind for kind, keys in KEYS.items() if value.keys() >= set(keys)), None)


def _too_many(path: Path) -> Unreadable:
    return Unreadable(path, f"has more than the limit of {limits.ENTRIES:,} entries")


def read_line(path: Path, text: str, number: int) -> Line:
    if not text.strip():
        return Line(text)
    try:
        if text.count("{") + text.count("[") > limits.NESTING:
            jsondoc.check_nesting(path, jsondoc.load(path, text, number))
        value = _STRICT.decode(text)
    except Unreadable as error:
        raise Unreadable(path, error.cause, number, SALVAGE) from error
    except ValueError as error:
        detail = (
            f"{error.msg}, column {error.colno}"
            if isinstance(error, json.JSONDecodeError)
            else "a bad number"
        )
        cause = f"not one JSON record ({detail}), so the memory server fails on every call"
        raise Unreadable(path, cause, number, SALVAGE) from error
    if value is None:
        return Line(text, None, "is null")
    if not isinstance(value, dict) or value.get("type") not in ("entity", RELATION):
        return Line(text)
    if isinstance(value.get("data"), dict) and value.keys().isdisjoint(KEYS[value["type"]]):
        raise Unreadable(path, 'a fork has wrapped its records in "data", which memtui does not read', number)
    return Line(text, *_made_whole(forks.with_usual_keys(value)))


def _made_whole(record: dict[str, Any]) -> tuple[dict[str, Any], str | None]:
    fault = None
    for key in KEYS[record["type"]]:
        value = record.get(key)
        if key != "observations":
            if not isinstance(value, str):
                fault = f'has no text for "{key}"'
                record[key] = as_text(value) or _UNKNOWN
        elif not isinstance(value, list):
            fault = 'has no list of "observations"'
            record[key] = [] if value is None else [value]
        elif not all(isinstance(item, str) or forks.text_key(item) for item in value):
            fault = "has an observation that is not text"
    return record, fault


def is_entity(line: Line) -> bool:
    return line.record is not None and line.record["type"] == "entity"


def as_text(value: Any) -> str:
    return value if isinstance(value, str) else "" if value is None else jsondoc.dump(value, None)


def words_of(observation: Any) -> str:
    return as_text(observation[key] if (key := forks.text_key(observation)) else observation)


def triple(relation: dict[str, Any]) -> tuple[str, str, str]:
    return relation["from"], relation["relationType"], relation["to"]


def entries_of(lines: list[Line], file_name: str) -> list[Entry]:
    names = Counter(line.record["name"] for line in lines if line.record and is_entity(line))
    entries: list[Entry] = []
    for index, line in enumerate(lines):
        if line.record is None:
            continue
        where = f"{file_name}:{index + 1}"
        advice = (Advice("odd", f"its line {line.fault}, so the server fails"),) if line.fault else ()
        if is_entity(line):
            entries += _entity_entries(line.record, index, where, advice, names[line.record["name"]] > 1)
        else:
            entries.append(_relation_entry(line.record, index, where, advice, names))
    return entries


def _entity_entries(
    entity: dict[str, Any], index: int, where: str, advice: tuple[Advice, ...], twin: bool
) -> Iterator[Entry]:
    name, kind = entity["name"], entity["entityType"]
    raw = {"record": {**entity, "observations": []}, "line": index, "twin": twin}
    if twin:
        advice += (Advice("info", "another entity has the same name"),)
    if not entity["observations"]:
        advice += (Advice("info", "an entity with no observations"),)
        yield Entry(
            "", type=kind, title=name, where=where, advice=advice, raw=raw, place=GraphPlace(index, None)
        )
    for position, value in enumerate(entity["observations"]):
        is_object = not isinstance(value, str) and forks.text_key(value)
        yield Entry(
            words_of(value).replace("\r\n", "\n"),
            type=kind,
            title=name,
            fields=forks.other_words(value) if is_object else (),
            created=forks.created(value) if is_object else None,
            former_fingerprint=Entry(as_text(value), type=kind, title=name).fingerprint if is_object else "",
            subject=name,
            where=where,
            advice=advice,
            raw={**raw, "observation": value, "position": position},
            place=GraphPlace(index, position),
        )


def _relation_entry(
    relation: dict[str, Any], index: int, where: str, advice: tuple[Advice, ...], names: Counter[str]
) -> Entry:
    text = ARROW.join(triple(relation))
    if missing := [relation[end] for end in ("from", "to") if relation[end] not in names]:
        advice += (Advice("dangling", f'there is no entity named "{missing[0]}"'),)
    # If a name contains an arrow, the two ends cannot be read from the text.
    ends = (("from", relation["from"]), ("to", relation["to"])) if text.count("->") > 2 else ()
    return Entry(
        text.replace("\r\n", "\n"),
        type=RELATION,
        fields=ends,
        created=forks.created(relation),
        where=where,
        advice=advice,
        raw={"record": relation, "line": index},
        place=GraphPlace(index, None),
    )


def is_relation(entry: Entry) -> bool:
    return bool(entry.raw["record"]["type"] == RELATION)
