"""The owner's hashing embedder, and the way that vectors are stored. Needs no numpy."""

from __future__ import annotations

import math
import re
import struct
from binascii import a2b_base64, b2a_base64
from collections.abc import Sequence
from functools import lru_cache
from hashlib import blake2b
from itertools import pairwise
from typing import Any

_STOP_WORDS = frozenset(
    re.findall(
        r"\w+",
        "a add added an and are as at be but by for from has have if in into is it its like make new of on "
        "or other so sure than that the their then there these they this to up was will with you your",
    )
)


def signed_counts(text: str, dim: int) -> dict[int, int]:
    """Hash the features of `text` into `dim` slots, and return each slot's signed count."""
    words = [word for word in re.findall(r"[a-z0-9]+", text.lower()) if word not in _STOP_WORDS]
    hashes = [_hash(f"{first}_{second}") for first, second in pairwise(words)]
    for word in words:
        hashes += _word_hashes(word)
    counts: dict[int, int] = {}
    for number in hashes:
        slot = number % dim
        counts[slot] = counts.get(slot, 0) + (1 if number >> 63 else -1)
    return counts


def _hash(feature: str) -> int:
    return int.from_bytes(blake2b(feature.encode(), digest_size=8).digest(), "big")


@lru_cache(maxsize=20_000)
def _word_hashes(word: str) -> tuple[int, ...]:
    padded = f"#{word}#"
    return (_hash(word), *(_hash(padded[start : start + 3]) for start in range(len(word))))


def hashing_vector(text: str, dim: int) -> list[float]:
    counts = signed_counts(text, dim)
    length = math.hypot(*counts.values()) or 1.0
    vector = [0.0] * dim
    for slot, count in counts.items():
        vector[slot] = count / length
    return vector


def pack(vector: Sequence[float]) -> str:
    """Encode a vector as formats 2 and 3 store it: float16 values in base64."""
    return b2a_base64(struct.pack(f"<{len(vector)}e", *vector), newline=False).decode()


def unpack(stored: Any, dim: int) -> Sequence[float] | None:
    """The values of a stored vector of any format, or None if it is not `dim` numbers that float16 holds."""
    try:
        data = a2b_base64(stored) if isinstance(stored, str) else struct.pack(f"<{dim}e", *stored)
        values = struct.unpack(f"<{dim}e", data)
    except (TypeError, ValueError, OverflowError, struct.error):
        return None
    return values if math.isfinite(sum(values)) else None


def stored_size(stored: Any) -> int:
    """How many values a stored vector has, told without decoding it. -1 if it is no vector."""
    if type(stored) is str:
        eighths = len(stored) * 3 - stored.count("=", -2) * 4
        return -1 if eighths % 8 else eighths // 8
    try:
        return len(stored) if type(stored) is list and math.isfinite(sum(stored)) else -1
    except (TypeError, OverflowError):
        return -1
