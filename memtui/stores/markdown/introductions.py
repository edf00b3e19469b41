"""Words that introduce a list without the form of a lead-in, such as `NEVER RUN` or `- Never run:`.

They stay part of their own entry, and are no part of an item's approved context, since they are a guess.
They go with an item wherever it is told or put without them.
"""

from __future__ import annotations

import re

from memtui.stores.markdown import entry_text
from memtui.stores.markdown.outline import paragraph_governor
from memtui.text.verdicts import is_verdict

_SHORT = 80
_CAPTION_WORDS = 4
_POINTS_ON = r"(?i)\b(?:the following|(?:these|below|as follows)\W*$)"
_TAG = r"<([A-Za-z][\w -]*)>"


def introduction_in(kind: str, source: str) -> str:
    """Return the words with which a block would introduce the items that follow it, if any."""
    if kind == "item":
        return _in_item(source) if source[-1:] in ":：*_ \t" else ""
    if kind == "html":
        return tag[1] if (tag := re.fullmatch(_TAG, source.strip())) else ""
    if kind != "paragraph":
        return ""
    *earlier, last = re.split(r"(?<=[.!?])\s+|[\r\n]+", source.strip()[-2 * _SHORT :])
    words = last.replace("**", "").strip("*_ ")
    is_caption = not earlier and len(words.split()) <= _CAPTION_WORDS and not words.endswith((".", "?", "。"))
    is_plain = len(last) <= _SHORT and "](" not in last and not words.startswith("@")
    return words.rstrip(".!") if is_plain and (is_caption or re.search(_POINTS_ON, words)) else ""


def closing_lead_in(item: str) -> str:
    """Return a lead-in that is the last line of an item only for want of a blank line before it."""
    _, line_end, last = item.rpartition("\n")
    governor = paragraph_governor(last) if line_end and last[:1].strip() else None
    return governor.words if governor else ""


def words_of_outer_item(source: str) -> str:
    """An item with a link stands for a note, and is no caption of those under it."""
    words = source[len(entry_text.marker_of("item", source)) :].replace("**", "").strip()
    return "" if len(words) > _SHORT or "](" in words or "\n" in words else words


def _in_item(source: str) -> str:
    if "\n" in source:
        return closing_lead_in(source)
    governor = paragraph_governor(source[len(entry_text.marker_of("item", source)) :])
    # Most bullets that end in a colon are fields that nobody has filled in.
    return governor.words if governor and is_verdict(governor.words) else ""
