"""The span that every family of rules returns, and helpers for patterns and word lists."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from functools import cache
from typing import NamedTuple


class SecretSpan(NamedTuple):
    start: int
    end: int
    what: str
    """The kind of secret, with its article."""


Finder = Callable[[str, str], Iterable[SecretSpan]]
"""Takes a text and its lower case, which has the same length."""


@cache
def compiled(pattern: str) -> re.Pattern[str]:
    """Compile a pattern on first use, which keeps it out of start-up."""
    return re.compile(pattern)


def words(listed: str) -> frozenset[str]:
    return frozenset(listed.split())
