"""Runs the detectors of threats, secrets and the user's patterns over all that an agent reads of an entry."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import islice

from memtui.detectors import secrets, threats
from memtui.detectors.threats.attachments import threats_in_file
from memtui.model import Entry, Finding, Pattern, digest

_PATTERN_SECONDS = 0.5
_MOST_MATCHES = 100
_USUAL_FILE = 5000
"""A line of a Markdown file is judged as a passage of a note this long, since it is one of many."""


def version(patterns: Sequence[Pattern]) -> str:
    """Return a hash of the rules in use. Findings cached under another are out of date."""
    return digest(ascii((threats.version(), secrets.VERSION, patterns)))[:12]


def flags_of(
    entries: Sequence[Entry],
    patterns: Sequence[Pattern],
) -> list[tuple[Finding, ...]]:
    return [entry_flags(entry, patterns) for entry in entries]


def entry_flags(entry: Entry, patterns: Sequence[Pattern]) -> tuple[Finding, ...]:
    """Return the entry's findings. They depend on its fingerprint and its context, and on nothing else."""
    return (*threats_of(entry, patterns), *secrets_of(entry))


def threats_of(entry: Entry, patterns: Sequence[Pattern]) -> list[Finding]:
    """Return the entry's planted instructions, and its matches of the user's patterns."""
    pieces = entry.readable()
    size = max(sum(len(value) for _, value in pieces), _USUAL_FILE if entry.context or entry.scaffold else 0)
    return [
        finding._replace(field=name)
        for name, value in pieces
        for finding in (
            *(
                threats.find_threats(value, entry.context, size)
                if name == "text"
                else _threats_in_field(name, value, max(size, threats.SHORT_TEXT))
            ),
            *(match for pattern in patterns for match in _matches(pattern, value)),
        )
    ]


def secrets_of(entry: Entry) -> Iterator[Finding]:
    """Yield the entry's secrets. A field is read with its name, and the text with the label above it."""
    for name, value in entry.readable():
        yield from secrets.find_secrets(value, entry.context) if name == "text" else _secrets_in(name, value)


# Most entries of a store have the same type, author and headings.
@lru_cache(maxsize=256)
def _threats_in_field(name: str, value: str, size: int) -> tuple[Finding, ...]:
    if name.startswith("./"):
        return tuple(threats_in_file(name, value, size))
    return tuple(threats.find_threats(value, (), size))


@lru_cache(maxsize=256)
def _secrets_in(name: str, value: str) -> tuple[Finding, ...]:
    lead = "" if name == "title" else f"{name}: "
    return tuple(
        found._replace(start=max(found.start - len(lead), 0), end=max(found.end - len(lead), 0), field=name)
        for found in secrets.find_secrets(lead + value)
    )


def _matches(pattern: Pattern, text: str) -> list[Finding]:
    """Return each match, so that dismissing one does not hide the next."""
    import regex  # Unlike `re`, it can be stopped.

    try:
        matches = regex.finditer(pattern.regex, text, regex.IGNORECASE, timeout=_PATTERN_SECONDS)
        spans = [match.span() for match in islice(matches, _MOST_MATCHES)]
    except TimeoutError:
        return [
            Finding("pattern", "low", 0, 0, f"your pattern for “{pattern.why}” was too slow on this text")
        ]
    marked = [(start, end) for start, end in spans if start < end] or spans[:1]
    return [Finding("pattern", pattern.severity, start, end, pattern.why) for start, end in marked]
