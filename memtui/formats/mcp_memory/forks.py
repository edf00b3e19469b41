"""The ways in which forks of the server write the same file."""

from __future__ import annotations

import re
from datetime import UTC, datetime
from typing import Any

MARKER = '{"type":"_aim","source":"mcp-knowledge-graph"}'
"""mcp-knowledge-graph refuses a file that does not start with this line."""
MARKED_FOLDER = ".aim"
_MARKER = re.compile(r'\s*\{\s*"type"\s*:\s*"_aim"')
_SNAKE_CASE = {"entityType": "entity_type", "relationType": "relation_type"}
_TEXT_KEYS = ("content", "text")
_TIME_KEYS = ("timestamp", "createdAt", "created_at")


def is_marker(line: str) -> bool:
    return bool(_MARKER.match(line))


def with_usual_keys(record: dict[str, Any]) -> dict[str, Any]:
    """Move a snake_case key's value to the usual key. The emptied key stays, to keep its place."""
    for usual, snake in _SNAKE_CASE.items():
        if usual not in record and isinstance(record.get(snake), str):
            record |= {usual: record[snake], snake: None}
    return record


def as_written(record: dict[str, Any]) -> dict[str, Any]:
    """The reverse of `with_usual_keys`."""
    written = dict(record)
    for usual, snake in _SNAKE_CASE.items():
        if usual in record and record.get(snake, "") is None:
            written[snake] = written.pop(usual)
    return written


def is_snake_case(record: dict[str, Any]) -> bool:
    return any(usual in record and record.get(snake, "") is None for usual, snake in _SNAKE_CASE.items())


def in_snake_case(record: dict[str, Any]) -> dict[str, Any]:
    return record | {snake: None for usual, snake in _SNAKE_CASE.items() if usual in record}


def text_key(observation: Any) -> str | None:
    """Return the key that holds the words of an observation that is an object."""
    keys = _TEXT_KEYS if isinstance(observation, dict) else ()
    return next((key for key in keys if isinstance(observation.get(key), str)), None)


def reworded(observation: Any, text: str) -> Any:
    return {**observation, key: text} if (key := text_key(observation)) else text


def other_words(observation: dict[str, Any]) -> tuple[tuple[str, str], ...]:
    """Return what else an observation says, such as how long it holds."""
    skipped = (text_key(observation), *_TIME_KEYS)
    return tuple(
        (key, value) for key, value in observation.items() if isinstance(value, str) and key not in skipped
    )


def created(record: dict[str, Any]) -> float | None:
    try:
        moment = datetime.fromisoformat(next((record[key] for key in _TIME_KEYS if key in record), ""))
        return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
    except (TypeError, ValueError, OverflowError):
        return None
