"""Finds the bodies of private keys, whole or cut short, however they were wrapped."""

from __future__ import annotations

from collections.abc import Iterator

from memtui.detectors.secrets.spans import SecretSpan, compiled
from memtui.detectors.secrets.value_checks import is_filler, is_random

# Line ends, real or escaped, with the marks of quotations, comments and joined string literals.
_GAP = r"""(?:[\s>#"',]|\\{1,2}[nr]|\+\s)*+"""
_HEADER = r"(?:Proc-Type|DEK-Info|Version|Comment|Charset): [^\n\\]{0,100}+"
_LINE = r"[A-Za-z0-9+/]{16,}+={0,2}"
_LAST_LINES = (
    rf"(?:{_GAP}[A-Za-z0-9+/=]{{1,15}}+){{1,2}}(?={_GAP}---)"
    rf"|{_GAP}[A-Za-z0-9+/]{{1,15}}+=+"
)
_KEY = (
    r"(?:BEGIN [A-Z0-9 ]{0,24}PRIVATE KEY(?: BLOCK)? ?[-–—]{0,5}|Private-Lines: \d{1,3})"
    rf"{_GAP}(?:{_HEADER}{_GAP}){{0,5}}({_LINE}(?:{_GAP}{_LINE})*+(?:{_LAST_LINES})?)"
)


def find(text: str, lowered: str) -> Iterator[SecretSpan]:
    for match in compiled(_KEY).finditer(text):
        # Real keys hold long runs of one letter, so only the first characters can show a filler.
        if is_random(match[1]) and not is_filler(match[1][:16]):
            yield SecretSpan(*match.span(1), "a private key")
