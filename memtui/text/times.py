"""Times as the commands print them."""

from __future__ import annotations

import time
from contextlib import suppress
from datetime import UTC, datetime


def iso_time(seconds: float | None) -> str | None:
    """Return the time in ISO 8601, or None if there is none or no calendar has it."""
    with suppress(OverflowError, ValueError, OSError):
        return None if seconds is None else datetime.fromtimestamp(seconds, UTC).isoformat(timespec="seconds")
    return None


def local_time(seconds: float) -> str:
    return time.strftime("%Y-%m-%d %H:%M", time.localtime(seconds))
