"""Computes how much of its weight an entry keeps as it ages."""

from __future__ import annotations

from memtui.model import Entry, decay

DEFAULT_HALF_LIFE = 365.0
"""Days, for dated entries whose owner never lets them fade. It orders the review and alters no recall."""
FADING_BELOW = 0.75
SWEEP_BELOW = 0.25


def half_life_of(entry: Entry, owner_decays: bool) -> float | None:
    if entry.time is None:
        return None
    return entry.half_life or (None if owner_decays else DEFAULT_HALF_LIFE)


def decay_of(entry: Entry, owner_decays: bool, now: float) -> float:
    written = entry.time
    return 1.0 if written is None else decay(now - written, half_life_of(entry, owner_decays))
