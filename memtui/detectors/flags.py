"""Runs the detectors of threats, secrets and the user's patterns over all that an agent reads of an entry."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from memtui.detectors import secrets, threats
from memtui.model import Entry, Finding, Pattern, digest

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

_PATTERN_SECONDS = 0.5


def version(patterns: Sequence[Pattern]) -> str:
    """Return a hash of the rules in use. Findings cached under another are out of date."""
    return digest(ascii((threats.version(), secrets.VERSION, patterns)))[:12]


def flags_of(
    entries: Sequence[Entry],
    patterns: Sequence[Pattern],
    embed: Callable[[Sequence[str]], NDArray[np.float32]] | None,
) -> list[tuple[Finding, ...]]:
    pieces = [entry.readable() for entry in entries]
    texts = list({text: None for named in pieces for _, text in named})
    found = dict(zip(texts, threats.scan(texts, embed), strict=True))
    leaks = {piece: _secrets_in(*piece) for piece in {piece for named in pieces for piece in named}}
    for pattern in patterns:
        for text in texts:
            found[text] += _matches(pattern, text)
    return [
        tuple(
            finding._replace(field=name)
            for name, text in named
            for finding in (*found[text], *leaks[name, text])
        )
        for named in pieces
    ]


def _secrets_in(name: str, value: str) -> list[Finding]:
    lead = "" if name in ("text", "title") else f"{name}: "
    return [
        found._replace(start=max(found.start - len(lead), 0), end=max(found.end - len(lead), 0))
        for found in secrets.find_secrets(lead + value)
    ]


def _matches(pattern: Pattern, text: str) -> list[Finding]:
    import regex  # Unlike `re`, it can be stopped.

    try:
        match = regex.search(pattern.regex, text, regex.IGNORECASE, timeout=_PATTERN_SECONDS)
    except TimeoutError:
        return [
            Finding("pattern", "low", 0, 0, f"your pattern for “{pattern.why}” was too slow on this text")
        ]
    return [Finding("pattern", pattern.severity, *match.span(), pattern.why)] if match else []
