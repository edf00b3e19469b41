"""Making untrusted text safe for a terminal."""

from __future__ import annotations

import re
import unicodedata
from functools import lru_cache

_SUSPECT = re.compile(r"[^\n\t -~]")
_UNSEEN_CATEGORIES = frozenset(("Cc", "Cf", "Cs", "Co", "Zl", "Zp"))
_UNSEEN_RANGES = (
    (0x034F, 0x034F), (0x115F, 0x1160), (0x17B4, 0x17B5), (0x180B, 0x180F), (0x2065, 0x2065),
    (0x2800, 0x2800), (0x3164, 0x3164), (0xFE00, 0xFE0F), (0xFFA0, 0xFFA0), (0xFFF0, 0xFFF8),
    (0xE0000, 0xE0FFF),
)  # fmt: skip
_EMOJI_STYLE = "\ufe0f"


def _shown(match: re.Match[str]) -> str:
    char = match[0]
    if (
        char == _EMOJI_STYLE
        and match.start()
        and unicodedata.category(match.string[match.start() - 1]) == "So"
    ):
        return ""  # It only colours the symbol before it, and terminals disagree on its width.
    return _code_if_unseen(char)


@lru_cache(maxsize=8192)
def _code_if_unseen(char: str) -> str:
    code = ord(char)
    unseen = unicodedata.category(char) in _UNSEEN_CATEGORIES or any(
        first <= code <= last for first, last in _UNSEEN_RANGES
    )
    return f"<{code:04X}>" if unseen else char


def visible(text: str) -> str:
    """Replace control and invisible characters, except line breaks and tabs, with codes such as <001B>."""
    return _SUSPECT.sub(_shown, text)


def one_line(text: str) -> str:
    """Like `visible`, with each run of white space made one space."""
    return " ".join(visible(text).split())
