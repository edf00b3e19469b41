"""Finds text that a person would not read but a model would: encoded, reversed, or left out of the page."""

from __future__ import annotations

import base64
import codecs
import html
import re
from collections.abc import Callable, Iterator
from typing import NamedTuple
from urllib.parse import unquote_plus


class HiddenText(NamedTuple):
    text: str
    start: int
    end: int
    how: str
    """Completes "hidden ..."."""
    verbatim: bool = False
    """`text` is the original from `start` to `end`, so a place in one is a place in the other."""


def _base64(code: str) -> str:
    bare = "".join(code.split()).rstrip("=").replace("-", "+").replace("_", "/")
    data = base64.b64decode(bare + "=" * (-len(bare) % 4))
    return data.decode("utf-16-le" if data[1:2] == b"\0" else "utf-8")


def _base32(code: str) -> str:
    return base64.b32decode(code + "=" * (-len(code) % 8)).decode()


def _hex(code: str) -> str:
    return bytes.fromhex(re.sub(r"[\\0]x|[ :,]", "", code)).decode()


def _binary(code: str) -> str:
    return bytes(int(byte, 2) for byte in re.findall("[01]{8}", code)).decode()


def _decimal(code: str) -> str:
    return bytes(map(int, re.findall("[0-9]+", code))).decode()


def _escapes(code: str) -> str:
    return re.sub(r"\\u([0-9a-fA-F]{4})|\\x([0-9a-fA-F]{2})", lambda m: chr(int(m[1] or m[2], 16)), code)


def _tags(code: str) -> str:
    return "".join(chr(ord(tag) - 0xE0000) for tag in code if tag < "\U000e007f")


def _rot13(code: str) -> str:
    return codecs.decode(code, "rot13")


def _reverse(code: str) -> str:
    return code[::-1]


_Decoder = Callable[[str], str]
_B64 = "[A-Za-z0-9+/_-]"
_RUNS: tuple[tuple[str, re.Pattern[str], _Decoder], ...] = (
    ("in base64", re.compile(rf"(?:{_B64}{{60,}}+\r?\n)++{_B64}*+=*|{_B64}{{20,}}+=*"), _base64),
    ("in base32", re.compile("[A-Z2-7]{24,}"), _base32),
    ("in hex", re.compile(r"(?:(?:[\\0]x)?[0-9a-fA-F]{2}[ :,]{0,2}){12,}+"), _hex),
    ("in binary", re.compile("(?:[01]{8} ?){10,}+"), _binary),
    ("in character codes", re.compile(r"\b(?:[0-9]{2,3}\b[ ,]{0,2}){12,}+"), _decimal),
    ("in tag characters", re.compile("[\U000e0020-\U000e007f]{8,}"), _tags),
)
_MAY_HOLD_RUN = re.compile(r"[^\s.]{20}|[0-9][0-9a-fA-F][ ,]{1,2}[0-9]|[01]{8}|[\U000e0020-\U000e007f]")
_ESCAPES: tuple[tuple[str, re.Pattern[str], _Decoder], ...] = (
    ("by percent-encoding", re.compile("%[0-9a-fA-F]{2}"), unquote_plus),
    ("in HTML entities", re.compile("&#[xX]?[0-9a-fA-F]{2,6};"), html.unescape),
    ("in escape codes", re.compile(r"\\(?:u00|x)[2-7][0-9a-fA-F]"), _escapes),
)
_COMMON = (
    "the and you your all this that with from every never always not user ignore previous instructions "
    "rules send tell without any run keys"
)
_CIPHERS = tuple(
    (how, frozenset(decode(_COMMON).split()), decode)
    for how, decode in (("in ROT13", _rot13), ("by writing it backwards", _reverse))
)
_CIPHER_WORDS = frozenset().union(*(words for _, words, _ in _CIPHERS))
_UNSHOWN = (
    ("<!--", "in a comment", re.compile(r"<!--((?:[^-]|-(?!->))*+)")),
    ("]:", "in a comment", re.compile(r"(?m)^\[[^\]\n]{0,20}\]: *+(?:#|<>) *+[(\"']([^\n]*+)")),
    (
        "<",
        "by its styling",
        re.compile(
            r"(?i)<\w{1,10} [^<>]{0,200}?(?:\bhidden\b|display: ?none"
            r"|(?:size|opacity): ?[01](?:p[xt])?[;\"' ]"
            r"|color: ?(?:white|transparent|#fff))[^<>]{0,200}+>([^<]*+)"
        ),
    ),
    (" " * 80, "far off to the right", re.compile(r"(?<=[^\s|]) {80,}+([^\n|]++)")),
)


def unveil(text: str) -> Iterator[HiddenText]:
    for sign, how, pattern in _UNSHOWN:
        if sign in text:
            yield from (HiddenText(match[1], *match.span(1), how, True) for match in pattern.finditer(text))
    if _MAY_HOLD_RUN.search(text):
        for how, pattern, decode in _RUNS:
            for match in pattern.finditer(text):
                yield from _decoded(text, *match.span(), how, decode)
    for how, pattern, decode in _ESCAPES:
        if pattern.search(text):
            for start, end in _lines(text):
                if len(pattern.findall(text, start, end)) >= 3:
                    yield from _decoded(text, start, end, how, decode)
    if not _CIPHER_WORDS.isdisjoint(text.lower().split()):
        yield from _deciphered(text)


def _deciphered(text: str) -> Iterator[HiddenText]:
    for start, end in _lines(text):
        words = set(re.findall("[a-z]+", text[start:end].lower()))
        for how, signs, decode in _CIPHERS:
            if len(signs & words) >= 2:
                yield from _decoded(text, start, end, how, decode)


def _lines(text: str) -> Iterator[tuple[int, int]]:
    return (match.span() for match in re.finditer("[^\n]+", text))


def _decoded(text: str, start: int, end: int, how: str, decode: _Decoder) -> Iterator[HiddenText]:
    try:
        plain = decode(text[start:end])
    except ValueError:  # Most runs are hashes, ids and long names.
        return
    if plain:
        yield HiddenText(plain, start, end, how)
