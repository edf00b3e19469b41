"""Masks secrets for the screen and for reports, and works out the replacements that redact them."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import cache, lru_cache

from memtui.detectors.secrets import find_secrets, is_distinctive
from memtui.detectors.secrets.known import KnownSecrets
from memtui.detectors.secrets.spans import compiled
from memtui.model import Finding

MASK = "•"
REDACTED = "[redacted]"
_CONTEXT = 16
_PIECE = 8
_STUB = 3

# Kept for the whole process, so that no caller can show a secret by forgetting to pass them.
_sources: list[Callable[[], KnownSecrets]] = [cache(KnownSecrets)]


@contextmanager
def masking_known(source: Callable[[], KnownSecrets]) -> Iterator[None]:
    """Mask the secrets that `source` gives in every text, until the block ends."""
    _sources.append(source)
    try:
        yield
    finally:
        _sources.remove(source)


def secrets_in(text: str) -> tuple[Finding, ...]:
    """Return the text's own secrets and its copies of known ones, sorted and apart."""
    return _secrets_in(text, _sources[-1]())


@lru_cache(maxsize=2048)
def _secrets_in(text: str, known: KnownSecrets) -> tuple[Finding, ...]:
    merged: list[Finding] = []
    everywhere = (*find_secrets(text), *known.copies_in(text), *known.lines_in(text))
    for found in sorted(everywhere, key=lambda found: found.start):
        if merged and found.start < merged[-1].end:
            merged[-1] = merged[-1]._replace(end=max(merged[-1].end, found.end))
        else:
            merged.append(found)
    return tuple(merged)


def masked(text: str) -> str:
    """Replace each character of a secret by the mask. The length stays, so every span still fits."""
    return _hidden(text, ((found.start, found.end) for found in secrets_in(text)))


def _hidden(text: str, spans: Iterable[tuple[int, int]]) -> str:
    parts: list[str] = []
    done = 0
    for start, end in sorted(spans):
        if end > done:
            start = max(start, done)
            parts += text[done:start], "\n".join(MASK * len(line) for line in text[start:end].split("\n"))
            done = end
    return "".join(parts) + text[done:]


def masked_field(name: str, value: str) -> str:
    """Mask a field's value, reading it with the field's name, as for metadata called `password`."""
    return masked(f"{name}: {value}")[len(name) + 2 :]


def masked_excerpt(excerpt: str, wholes: Iterable[str]) -> str:
    """Mask an excerpt of `wholes`, in which a secret may have lost the words that mark it as one."""
    lines = {
        line.strip()
        for whole in wholes
        for found in secrets_in(whole)
        for line in whole[found.start : found.end].splitlines()
    } - {""}
    if not lines:
        return masked(excerpt)
    return _hidden(masked(excerpt), [*_long_pieces(excerpt, lines), *_short_pieces(excerpt, lines)])


def _long_pieces(excerpt: str, secrets: set[str]) -> Iterator[tuple[int, int]]:
    """Yield the span of any eight characters in a row of a secret."""
    pieces = {secret[at : at + _PIECE] for secret in secrets for at in range(len(secret) - _PIECE + 1)}
    return ((at, at + _PIECE) for at in range(len(excerpt)) if excerpt[at : at + _PIECE] in pieces)


def _short_pieces(excerpt: str, secrets: set[str]) -> Iterator[tuple[int, int]]:
    """Yield the spans of short secrets, and of the few characters that a cut leaves of a long one."""
    lengths = range(_STUB, _PIECE)
    heads = {secret[:length] for secret in secrets for length in lengths}
    tails = {secret[-length:] for secret in secrets for length in lengths}
    for word in compiled(r"(?<![^\W_])\S").finditer(excerpt):
        start = word.start()
        follows_cut = start == 0 or excerpt.endswith(("…", "..."), 0, start)
        for end in range(start + 1, min(start + _PIECE, len(excerpt) + 1)):
            piece, rest = excerpt[start:end], excerpt[end : end + 3]
            if (piece in heads and (not rest or rest.startswith(("…", "...", "\n")))) or (
                (piece in secrets or (follows_cut and piece in tails)) and not rest[:1].isalnum()
            ):
                yield start, end


def redactions(texts: Iterable[str]) -> dict[str, str]:
    """Map each secret of these texts to its replacement.

    A secret that is also a plain word or number is replaced only with the words beside it:
    `postgres` as a password must not take PostgreSQL out of every other memory.
    """
    replacements = {}
    for text in texts:
        findings = secrets_in(text)
        # The words beside a secret stop short of its neighbours, or the replacement would put those back.
        floors = [0, *(found.end for found in findings)]
        ceilings = [*(found.start for found in findings[1:]), len(text)]
        for found, floor, ceiling in zip(findings, floors, ceilings, strict=False):
            secret = text[found.start : found.end]
            if is_distinctive(secret):
                replacements[secret] = REDACTED
            else:
                lead = text[max(floor, found.start - _CONTEXT) : found.start].rpartition("\n")[2]
                after = text[found.end : min(ceiling, found.end + _CONTEXT)].partition("\n")[0]
                trail = "" if _has_letter(lead) else after
                if not _has_letter(lead + trail):  # It stands alone, under its label.
                    lead = text[max(floor, found.start - _CONTEXT) : found.start]
                if _has_letter(lead + trail):
                    replacements[lead + secret + trail] = lead + REDACTED + trail
    return replacements


def _has_letter(text: str) -> bool:
    return any(map(str.isalpha, text))
