"""Keeps work that is repeated in the background to a small share of one core."""

from __future__ import annotations

import time
from collections.abc import Iterator
from contextlib import contextmanager

_SHARE = 0.002
_LONGEST_REST = 60.0


class Pace:
    def __init__(self) -> None:
        self._rest_until = 0.0

    @property
    def is_due(self) -> bool:
        return time.monotonic() >= self._rest_until

    @contextmanager
    def working(self) -> Iterator[None]:
        """Time the work, and rest in proportion."""
        began = time.thread_time()
        yield
        self._rest_until = time.monotonic() + min((time.thread_time() - began) / _SHARE, _LONGEST_REST)
