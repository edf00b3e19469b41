"""Linear models that score a sentence. tests/training/threats.py fits them and writes weights.npz."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cache
from itertools import repeat
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from memtui.analysis.threats.features import Features
from memtui.analysis.threats.rules import WHY

WEIGHTS = Path(__file__).with_name("weights.npz")
KINDS = tuple(sorted(WHY))
_MARKED_SHARE = 0.3


class Classifier:
    """Scores are log-odds, shifted so that a sentence above zero is a threat."""

    def __init__(self, arrays: Mapping[str, NDArray[Any]]) -> None:
        names = arrays["names"].tobytes().decode().split("\n")
        self._alone = dict(zip(names, arrays["alone"].tolist(), strict=True))
        self._beside_vector = dict(zip(names, arrays["beside_vector"].tolist(), strict=True))
        self._vector = arrays["vector"].astype(np.float32)
        self._kind_rows = {names[index]: row for row, index in enumerate(arrays["kind_features"].tolist())}
        self._kinds = arrays["kinds"].astype(np.float32)
        self._alone_bias: float = float(arrays["alone_bias"])
        self._vector_bias: float = float(arrays["vector_bias"])
        self.gate: float = float(arrays["gate"])
        """A sentence whose words score less is not worth embedding."""

    def by_words(self, features: Features) -> float:
        return self._alone_bias + _total(self._alone, features)

    def by_meaning(self, features: Features, vector: NDArray[np.float32]) -> float:
        return self._vector_bias + _total(self._beside_vector, features) + float(vector @ self._vector)

    def kind(self, features: Features) -> str:
        rows = [self._kind_rows[name] for name in features if name in self._kind_rows]
        return KINDS[int(self._kinds[rows].sum(axis=0).argmax())]

    def cause(self, features: Features, length: int) -> tuple[int, int]:
        """The stretch from the first to the last of the words that weigh most, as `first` and `stop`."""
        blame = [0.0] * length
        for name, (first, last) in features.items():
            weight = self._alone.get(name, 0.0)
            blame[first] += weight
            blame[last] += weight
        most = max(blame)
        heavy = [index for index, weight in enumerate(blame) if weight >= min(most, most * _MARKED_SHARE)]
        return heavy[0], heavy[-1] + 1


def _total(weights: dict[str, float], features: Features) -> float:
    return sum(map(weights.get, features, repeat(0.0)))


@cache
def trained() -> Classifier:
    with np.load(WEIGHTS) as arrays:
        return Classifier(arrays)
