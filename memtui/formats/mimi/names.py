"""Cleans texts, makes names and parses dates for both of mimi's layouts."""

from __future__ import annotations

import re
from datetime import datetime
from typing import Any

from memtui.errors import Refused


def clean_text(text: str) -> str:
    cleaned = text.replace("\r\n", "\n").replace("\r", "\n").strip()
    if not cleaned:
        raise Refused("a memory cannot be empty; delete it instead")
    return cleaned


def name_for(text: str) -> str:
    """A component's name from its first few words. It is safe as a file name."""
    return "_".join(re.findall(r"\w[\w-]*", text[:200].lower())[:4])[:40] or "note"


def day(value: Any) -> float | None:
    try:
        return datetime.fromisoformat(value).timestamp()
    except (TypeError, ValueError, OverflowError, OSError):
        return None
