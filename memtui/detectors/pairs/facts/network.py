"""The learned part of the judge of facts: a small network, trained by tools/training/facts.py."""

from __future__ import annotations

import json
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

WEIGHTS = Path(__file__).with_name("weights.json")


class Chances(NamedTuple):
    duplicate: float
    conflict: float
    distinct: float


class Network(NamedTuple):
    inner: NDArray[np.float64]
    inner_bias: NDArray[np.float64]
    outer: NDArray[np.float64]
    outer_bias: NDArray[np.float64]

    def chances(self, features: Sequence[float]) -> Chances:
        hidden = np.maximum(np.array(features, float) @ self.inner + self.inner_bias, 0)
        scores = hidden @ self.outer + self.outer_bias
        odds = np.exp(scores - scores.max())
        return Chances(*(odds / odds.sum()).tolist())


@cache
def _load(name: str) -> Network:
    return Network(*map(np.array, json.loads(WEIGHTS.read_text(encoding="utf-8"))[name]))


def chances(features: list[float], cosine: float | None) -> Chances:
    if cosine is None:
        return _load("words").chances(features)
    return _load("meaning").chances([*features, cosine])
