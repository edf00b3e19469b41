"""The models that score a sentence. tools/training/threats.py fits them and writes weights.npz."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import cache
from itertools import chain, repeat
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from memtui.detectors.threats.features import Features
from memtui.detectors.threats.rules import WHY

WEIGHTS = Path(__file__).with_name("weights.npz")
KINDS = tuple(sorted(WHY))
STEP = 0.0125
"""Weights and example vectors are stored as whole numbers of this."""
_SHARPNESS = 2.0
_MARKED_SHARE = 0.3
_BATCH = 512

Matrix = NDArray[np.float32]


class ThreatClassifier:
    """Scores are shifted so that a sentence above zero is a threat.

    One quick score picks the sentences worth a closer look. Those get a score for each kind, since
    what makes a sentence one kind of threat says little about the others.
    """

    def __init__(self, arrays: Mapping[str, NDArray[Any]]) -> None:
        def weights(name: str) -> Matrix:
            return arrays[name].astype(np.float32) * np.float32(STEP)

        names = arrays["names"].tobytes().decode().split("\n")
        self._quick = dict(zip(names, weights("quick").tolist(), strict=True))
        self._quick_bias = float(arrays["quick_bias"])
        # Row 0 is all zeros, for features that training never saw.
        self._rows = {name: row for row, name in enumerate(names, 1)}
        self._alone = np.pad(weights("alone"), ((1, 0), (0, 0)))
        self._alone_bias: Matrix = arrays["alone_bias"]
        self._beside_vector = np.pad(weights("beside_vector"), ((1, 0), (0, 0)))
        self._vector_bias: Matrix = arrays["vector_bias"]
        self._examples = weights("examples")
        self._votes: Matrix = arrays["votes"].astype(np.float32)
        self.gate: float = float(arrays["gate"])
        """A sentence whose quick score is less is not worth a closer look."""

    def quick_score(self, features: Features) -> float:
        return self._quick_bias + sum(map(self._quick.get, features, repeat(0.0)))

    def verdicts(self, sentences: Sequence[Features], vectors: Matrix | None) -> list[tuple[float, str]]:
        """The score and the likeliest kind of each sentence, by its words and its vector if given."""
        found: list[tuple[float, str]] = []
        for start in range(0, len(sentences), _BATCH):
            batch = slice(start, start + _BATCH)
            if vectors is None:
                scores = self._totals(self._alone, sentences[batch]) + self._alone_bias
            else:
                scores = self._totals(self._beside_vector, sentences[batch]) + self._vector_bias
                scores += likeness(vectors[batch], self._examples) @ self._votes
            found += zip(scores.max(axis=1).tolist(), (KINDS[k] for k in scores.argmax(axis=1)), strict=True)
        return found

    def cause(self, features: Features, kind: str, length: int) -> tuple[int, int]:
        """The stretch from the first to the last of the words that weigh most, as `first` and `stop`."""
        blame = [0.0] * length
        weights = self._alone[[self._rows.get(name, 0) for name in features], KINDS.index(kind)]
        for (first, last), weight in zip(features.values(), weights.tolist(), strict=True):
            blame[first] += weight
            blame[last] += weight
        most = max(blame)
        heavy = [index for index, weight in enumerate(blame) if weight >= min(most, most * _MARKED_SHARE)]
        return heavy[0], heavy[-1] + 1

    def _totals(self, weights: Matrix, sentences: Sequence[Features]) -> Matrix:
        rows = np.fromiter(map(self._rows.get, chain.from_iterable(sentences), repeat(0)), np.intp)
        starts = np.cumsum([0, *map(len, sentences[:-1])])
        return np.add.reduceat(weights[rows], starts)


def likeness(vectors: Matrix, examples: Matrix) -> Matrix:
    """A radial kernel on unit vectors: 1 for the same meaning, and falling fast from there."""
    result: Matrix = vectors @ examples.T
    result -= 1
    result *= _SHARPNESS
    np.exp(result, out=result)
    return result


@cache
def trained() -> ThreatClassifier:
    with np.load(WEIGHTS) as arrays:
        return ThreatClassifier(arrays)
