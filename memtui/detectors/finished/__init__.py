"""Finds notes that only record finished work, by weighing the signs in `signs.py`."""

from __future__ import annotations

import json
from functools import cache
from pathlib import Path

from memtui.detectors.finished.signs import DONE, signs_of
from memtui.model import Advice, Entry
from memtui.text.passages import passages

WEIGHTS = Path(__file__).with_name("weights.json")
_SHORTEST = 120
"""Characters. A shorter text shows too few signs, and deleting it would save next to nothing."""
_SEARCHED = 1500


def finished_work(entry: Entry) -> list[Advice]:
    signs = signs_of(entry) if len(entry.text) >= _SHORTEST else None
    if signs is None:
        return []
    weights, threshold = _fitted()
    if sum(weights[name] * strength for name, strength in signs.signed().items()) < threshold:
        return []
    return [Advice("finished", "reads as a record of finished work", *_telling_sentence(entry.text))]


def _telling_sentence(text: str) -> tuple[int, int]:
    """Return the span of the first sentence that says that the work is done, or else of the first."""
    opening = passages(text[:_SEARCHED])
    telling = [passage for passage in opening if DONE.search(passage.text.lower())] or opening
    return (telling[0].start, telling[0].end) if telling else (0, 0)


@cache
def _fitted() -> tuple[dict[str, float], float]:
    fitted = json.loads(WEIGHTS.read_bytes())
    return fitted["weights"], fitted["threshold"]
