"""Signs that a note is out of date: it names a file that is gone, or a deadline that has passed."""

from __future__ import annotations

from collections.abc import Callable

from memtui.detectors.staleness.deadlines import past_deadlines
from memtui.detectors.staleness.mentions import missing_files
from memtui.detectors.staleness.tree import missing_from
from memtui.model import Advice

__all__ = ["missing_from", "stale_notes"]


def stale_advice(
    text: str, written: float | None, now: float, is_gone: Callable[[str], bool]
) -> list[Advice]:
    """In the order of the text. `written` and `now` are Unix seconds."""
    notes = [*missing_files(text, is_gone), *past_deadlines(text, written, now)]
    return sorted(notes, key=lambda note: note.start)
