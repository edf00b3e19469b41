"""Which headings, label and lead-in govern each block of a Markdown text.

A heading governs up to the next heading of its level or above. A label (`**Testing**`) governs up to the
next label, heading or rule. A lead-in (`Never run:`) governs the list, table, code or quote that follows it.
"""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from memtui.stores.markdown.blocks import TITLE_CHARS

LABEL, LEAD_IN = 7, 8
"""Ranks that follow the six levels of heading."""
COLONS = (":", "：")
WORDLESS = ("rule", "ignored")

_SHORT = 80
_LABEL_WORDS = 4
_BOLD_LINE = re.compile(r"(\*\*|__)([^*\r\n]{1,120}?)\1([:：]?)")
_SENTENCE_END = re.compile(r"[.!?;][*_)]{0,3} |[。！？；\r\n]")
_RUNS = ("item", "table", "fence")
_TRANSPARENT = ("comment", "ignored")


@dataclass(eq=False, slots=True)
class Governor:
    """A heading, label or lead-in. The editor changes one in place when its block is reworded."""

    rank: int
    words: str
    is_structure: bool = True
    """False if its block says more than where the next lines belong, and so is an ordinary entry too."""

    @property
    def is_heading(self) -> bool:
        return self.rank < LABEL


Governors = tuple[Governor, ...]
"""Outermost first."""


def heading_governor(level: int, words: str) -> Governor:
    # A long heading is cut in titles, and `=======` under a merge marker only looks like a heading.
    return Governor(level, words, len(words) < TITLE_CHARS and "<<<<<<<" not in words)


def paragraph_governor(source: str) -> Governor | None:
    """Return the label or lead-in that a paragraph is, if it is one."""
    text = source.strip()
    if not text.endswith((*COLONS, "*", "_")) or "](" in text[-_SHORT:]:
        return None
    if (bold := _BOLD_LINE.fullmatch(text)) and (words := bold[2].strip() + bold[3]):
        if words.endswith((".", "!", "?", "。", "！")):
            return None
        is_short = words.endswith(COLONS) or len(words.split()) <= _LABEL_WORDS
        return Governor(LABEL, words, is_short and len(words) <= _SHORT)
    if not text.rstrip("*_").endswith(COLONS):
        return None
    sentences = _SENTENCE_END.split(text[-TITLE_CHARS:])
    words = sentences[-1].replace("**", "").strip().rstrip("*_")
    return Governor(LEAD_IN, words, len(sentences) == 1 and len(text) <= _SHORT)


class InForce(NamedTuple):
    """What is in force after a block."""

    governors: Governors = ()
    run: str = ""
    """The kind of block that the lead-in governs, once one has followed it."""

    def above(self, kind: str, own: Governor | None) -> Governors:
        """Return what would govern a block that came next. `own` is that block as a governor."""
        governors = self.governors
        if not governors:
            return governors
        if own or kind == "rule":
            rank = own.rank if own else LABEL
            return tuple(governor for governor in governors if governor.rank < rank)
        if governors[-1].rank < LEAD_IN or kind in _TRANSPARENT:
            return governors
        if self.run:
            goes_on = kind == self.run and kind in _RUNS
        else:
            goes_on = kind != "paragraph" or governors[-1].is_structure
        return governors if goes_on else governors[:-1]

    def after(self, kind: str, own: Governor | None) -> InForce:
        """Return what is in force once that block has come."""
        above = self.above(kind, own)
        if own:
            return InForce((*above, own))
        if kind in _TRANSPARENT:
            return self
        run = kind if above and above[-1].rank == LEAD_IN else ""
        return self if above is self.governors and run == self.run else InForce(above, run)


def context_of(governors: Iterable[Governor]) -> tuple[str, ...]:
    return tuple(governor.words for governor in governors if governor.words)


def as_phrase(context: Iterable[str]) -> str:
    """Join governing words so that they can stand before a text: "Testing: Never run:"."""
    return " ".join(words if words.endswith(COLONS) else f"{words}:" for words in context)


def source_of(governor: Governor) -> str:
    """Return the plain way to write a governor."""
    if governor.rank == LEAD_IN:
        return governor.words
    if governor.rank == LABEL:
        return f"**{governor.words}**"
    closing = " #" if governor.words.endswith("#") else ""  # Or the words' own last # would be read as one.
    return f"{'#' * governor.rank} {governor.words}{closing}".rstrip(" ")
