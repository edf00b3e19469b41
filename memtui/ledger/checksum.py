"""JSON with a checksum in front. SQLite notices damage to its own structure, but not to a value."""

from __future__ import annotations

import json
from typing import Any
from zlib import crc32


class BadChecksum(ValueError):
    """A stored value does not match its checksum."""


def _checksum(text: str, about: str) -> str:
    return f"{crc32(f'{about}{text}'.encode()):08x}"


def encode_checked(value: Any, about: str = "") -> str:
    """Encode a value as JSON with its checksum. The checksum also covers `about`, the row's other columns."""
    text = json.dumps(value)
    return _checksum(text, about) + text


def decode_checked(stored: object, about: str = "") -> Any:
    """Decode a stored value, checking its checksum."""
    if not isinstance(stored, str) or stored[:8] != _checksum(stored[8:], about):
        raise BadChecksum("a record does not match its checksum")
    # Most values are one of these two, and a scan reads ten thousand at a time.
    text = stored[8:]
    return [] if text == "[]" else None if text == "null" else json.loads(text)
