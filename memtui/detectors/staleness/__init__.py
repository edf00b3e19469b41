"""Finds signs that an entry is out of date: it names a missing file, or a past deadline."""

from __future__ import annotations

from collections.abc import Callable

from memtui.detectors.staleness.deadlines import past_deadlines
from memtui.detectors.staleness.missing_files import missing_files
from memtui.detectors.staleness.project_files import missing_from
from memtui.model import Advice

__all__ = ["missing_from", "stale_advice"]


def stale_advice(
    text: str, written: float | None, now: float, is_gone: Callable[[str], bool]
) -> list[Advice]:
    """Return the advice in the order of the text. `written` and `now` are Unix seconds."""
    advice = [*missing_files(text, is_gone), *past_deadlines(text, written, now)]
    return sorted(advice, key=lambda item: item.start)
