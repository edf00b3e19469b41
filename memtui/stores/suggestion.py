"""A change that an owner keeps in its own inbox, for the person to accept."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple


class SuggestedWrite(NamedTuple):
    path: str
    before: bytes | None
    after: bytes


class Suggestion(NamedTuple):
    part: str
    """The file that holds it, which is deleted when it is decided."""
    writes: Sequence[SuggestedWrite]
    """Empty if it no longer applies, or names a file that it may not change."""
