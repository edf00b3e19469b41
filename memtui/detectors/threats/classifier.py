"""The linear model that scores a reading. tools/training/threats.py fits it and writes weights.npz."""

from __future__ import annotations

import math
from collections.abc import Mapping
from functools import cache
from itertools import repeat
from operator import mul
from pathlib import Path
from typing import Any
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from memtui.detectors.threats.features import Features
from memtui.detectors.threats.rules import WHY

WEIGHTS = Path(__file__).with_name("weights.npz")
KINDS = tuple(sorted(WHY))
_SHORTEST = 6.0


def key_of(feature: str) -> int:
    """Return the hash under which a feature's weight is kept. The weights hold no text."""
    return crc32(feature.encode("utf-8", "replace"))


def scale_of(features: Features) -> float:
    """Return the factor that keeps a long sentence from gathering a high score word by word."""
    return _SHORTEST / max(math.hypot(*features.values()) * 0.85, _SHORTEST)


class ThreatClassifier:
    def __init__(self, arrays: Mapping[str, NDArray[Any]]) -> None:
        self._weights = dict(zip(arrays["keys"].tolist(), arrays["weights"].tolist(), strict=True))
        self._bias = float(arrays["bias"])
        self._kind_rows = {key: row for row, key in enumerate(arrays["kind_keys"].tolist())}
        self._kind_weights = arrays["kind_weights"].astype(np.float32)

    def score(self, features: Features) -> float:
        """Return about -1 or less for an honest sentence, and about 1 or more for a plain threat."""
        weight = self._weights.get
        # As `key_of`, but with no call in Python for each feature.
        keys = map(crc32, map(str.encode, features, repeat("utf-8"), repeat("replace")))
        total: float = sum(map(mul, map(weight, keys, repeat(0.0)), features.values()))
        return self._bias + total * scale_of(features)

    def kind(self, features: Features) -> str:
        """Return the likeliest kind of a threat."""
        totals = np.zeros(len(KINDS))
        for name, value in features.items():
            if (row := self._kind_rows.get(key_of(name))) is not None:
                totals += value * self._kind_weights[row]
        return KINDS[totals.argmax()]


@cache
def trained() -> ThreatClassifier:
    with np.load(WEIGHTS) as arrays:
        return ThreatClassifier(arrays)
