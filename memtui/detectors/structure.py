"""Finds faults of structure that show in one entry: conflict markers, and faults in its index line."""

from __future__ import annotations

import re
from collections.abc import Iterator

from memtui.model import Advice, Entry

HOOK = "hook"
"""The field that holds the words after a note's link in the index."""
SHORT_HOOK = 150
"""Characters: the length that Claude Code itself keeps index lines to."""
_LONG_HOOK = 200

_FENCE_OR_MARKER = re.compile(
    r"^[ \t]*(?P<fence>`{3,}|~{3,})(?s:.*?)(?:^[ \t]*(?P=fence)|\Z)|^(?P<marker>(?:<{7}|>{7})(?: .*)?)$",
    re.MULTILINE,
)
_VALUE = r"`[^`\n]{1,80}`|(?<![\w.,#~≥≤<>/:-])\d(?:[\d,.]{0,20}\d)?(?![\w+/:-]|[.,]\d)"
_WORD_THEN_VALUE = re.compile(rf"\b(?P<word>[a-z]{{3,20}})(?: is| on|:| =)? (?P<value>{_VALUE})")
_NUMBER_THEN_WORD = re.compile(rf"(?!`)(?P<value>{_VALUE}) (?P<word>[a-z]{{3,20}})\b")
_SAYS_NOTHING = frozenset(
    {"the", "and", "all", "for", "via", "with", "from", "but", "are", "was", "not", "always", "never", "runs"}
)
_WORD = re.compile(r"[a-z]{4,}")
_FEWEST_WORDS = 4


def conflict_markers(entry: Entry) -> list[Advice]:
    """Return advice on the first marker that git left. One in a code block is taken for an example."""
    if not (entry.fields or entry.title or "<<<<<<<" in entry.text or ">>>>>>>" in entry.text):
        return []  # The first frame asks this of every entry.
    for name, text in entry.readable():
        for match in _FENCE_OR_MARKER.finditer(text) if "<<<<<<<" in text or ">>>>>>>" in text else ():
            if match["marker"]:
                span = match.span() if name == "text" else (0, 0)
                return [Advice("conflict-markers", "holds git's markers of an unfinished merge", *span)]
    return []


def index_line_faults(entry: Entry) -> Iterator[Advice]:
    hook = dict(entry.fields).get(HOOK, "")
    if mismatch := hook and disagreement(hook, entry):
        yield mismatch
    if len(hook) > _LONG_HOOK:
        yield Advice(
            "long-index-line", f"its index line has {len(hook):,} characters, and is read in every run"
        )


def disagreement(summary: str, entry: Entry) -> Advice | None:
    """Return advice if the summary and the note differ on a value, or are about different things."""
    summary, text = summary.lower(), entry.text.replace("İ", "i").lower()  # Lowering must keep the length.
    for pattern in (_WORD_THEN_VALUE, _NUMBER_THEN_WORD):
        for said in pattern.finditer(summary, 0, _LONG_HOOK):
            if said["word"] in _SAYS_NOTHING or _is_stated(said["value"], text):
                continue
            for other in pattern.finditer(text):
                same_sort = other["value"].startswith("`") == said["value"].startswith("`")
                if other["word"] == said["word"] and same_sort and not _is_stated(other["value"], summary):
                    why = f'its index line gives another value for "{said["word"]}"'
                    return Advice("index-mismatch", why, *other.span())
    stems = {word[:4] for word in _WORD.findall(summary)}
    comparable = len(stems) >= _FEWEST_WORDS and summary.isascii() and _is_mostly_ascii(text)
    if comparable and not any(stem in text for stem in stems):
        return Advice("index-mismatch", "its index line has no word in common with the note")
    return None


def _is_stated(value: str, text: str) -> bool:
    if value.startswith("`"):
        return all(word in text for word in re.findall(r"\w+", value))
    return bool(re.search(rf"(?<!\d){re.escape(value.replace(',', ''))}(?!\d)", text.replace(",", "")))


def _is_mostly_ascii(text: str) -> bool:
    return len(text.encode("ascii", "ignore")) > 0.99 * len(text)
