"""What every family of rules shares."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from functools import cache
from typing import NamedTuple


class Span(NamedTuple):
    start: int
    end: int
    what: str
    """The kind of secret, with its article."""


Finder = Callable[[str, str], Iterable[Span]]
"""Takes a text and its lower case, which has the same length."""


@cache
def compiled(pattern: str) -> re.Pattern[str]:
    """Patterns are compiled on first use, which keeps them out of start-up."""
    return re.compile(pattern)


def words(listed: str) -> frozenset[str]:
    return frozenset(listed.split())
