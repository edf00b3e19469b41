"""What is odd about an entry, and whether that stops the owner from loading the file."""

from __future__ import annotations

import json
from collections.abc import Iterator
from typing import Any, NamedTuple

from memtui.formats.agent_memory.schema import HISTORY_LIMIT, TYPES, Record, StoreHeader, seconds

_TEXT, _OPTIONAL_TEXT = (str,), (str, type(None))
FIRST_KINDS: dict[str, tuple[type, ...]] = {
    "id": _TEXT,
    "type": _TEXT,
    "text": _TEXT,
    "metadata": (dict,),
    "created_at": _TEXT,
    "agent": _TEXT,
}
REVISED_KINDS = FIRST_KINDS | {
    "updated_at": _OPTIONAL_TEXT,
    "updated_by": _TEXT,
    "revision": (int,),
    "status": _TEXT,
    "superseded_by": _OPTIONAL_TEXT,
    "source": (dict,),
    "history": (list,),
}
REQUIRED = ("id", "type", "text")
_KIND_NAMES = {str: "text", dict: "an object", list: "a list", int: "a whole number"}


class Fault(NamedTuple):
    why: str
    fatal: bool
    """The owner cannot load the file."""


def faults_of(record: Any, vector_size: int | None, header: StoreHeader) -> list[Fault]:
    if type(record) is not dict:
        return [Fault("it is not a JSON object", True)]
    strict = header.has_revisions
    found = [Fault(f'it has no "{key}"', True) for key in REQUIRED if key not in record]
    found += [Fault(why, strict) for why in _bad_values(record, strict)]
    if vector_size is None and type(record.get("text", "")) is not str:
        found.append(Fault("it has neither a text nor a vector", True))
    if vector_size is not None and header.dim and vector_size != header.dim:
        found.append(Fault(f"its vector is not {header.dim} numbers", True))
    if strict:
        found += [Fault(why, True) for why in _bad_history(record)]
    if header.version == 1 and (unknown := record.keys() - FIRST_KINDS):
        found.append(Fault(f"format 1 allows no key {_shown(min(unknown))}", True))
    for key in ("created_at", "updated_at"):
        if type(record.get(key)) is str and seconds(record[key]) is None:
            found.append(Fault(f'its "{key}" is not a date: {_shown(record[key])}', False))
    if type(record.get("text")) is str and has_lone_surrogate(record["text"]):
        found.append(Fault("its text holds half of a character (a lone surrogate)", False))
    return found


def _bad_values(record: Record, strict: bool) -> Iterator[str]:
    for key, kinds in (REVISED_KINDS if strict else FIRST_KINDS).items():
        if key in record and type(record[key]) not in kinds:
            yield f'its "{key}" is {_shown(record[key])}, not {_KIND_NAMES[kinds[0]]}'
    if type(record.get("type")) is str and record["type"] not in TYPES:
        yield f"its type {_shown(record['type'])} is unknown"
    if not strict:
        return
    if (status := record.get("status", "active")) not in ("active", "superseded"):
        yield f"its status {_shown(status)} is unknown"
    if status == "superseded" and record.get("superseded_by") is None:
        yield "it is superseded, but by nothing"
    if type(record.get("revision")) is int and record["revision"] < 1:
        yield "its revision is below 1"
    try:
        json.dumps(record, allow_nan=False)
    except ValueError:
        yield "it holds NaN or Infinity"


def _bad_history(record: Record) -> Iterator[str]:
    history, revision = record.get("history"), record.get("revision", 1)
    if type(history) is not list or type(revision) is not int:
        return
    if len(history) > HISTORY_LIMIT:
        yield f"its history has more than {HISTORY_LIMIT} states"
    for state in history:
        if type(state) is not dict or "history" in state or any(key not in state for key in REQUIRED):
            yield "its history holds something that is not an earlier state"
        elif why := next(_bad_values(state, True), None):
            yield f"in its history, {why}"
        elif state["id"] != record.get("id"):
            yield "its history holds a state with another id"
        elif state.get("revision", 1) >= revision:
            yield "its history holds a revision that is not below its own"


def has_lone_surrogate(text: str) -> bool:
    try:
        text.encode()
    except UnicodeEncodeError:
        return True
    return False


def _shown(value: Any) -> str:
    """Describe a value briefly. The content of a list or object is left out: it could hold a secret."""
    return _KIND_NAMES[type(value)] if isinstance(value, list | dict) else json.dumps(value)[:24]
