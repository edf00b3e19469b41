"""What changed between two texts, line by line or word by word."""

from __future__ import annotations

import re
from collections.abc import Sequence
from difflib import SequenceMatcher
from typing import Literal, NamedTuple

_TOKEN = r"(?s)[\u3040-\u9fff]|\w+|\s+|."  # Its range is too slow to compile at start-up.
_MOST_TOKENS = 3000


class DiffSpan(NamedTuple):
    """A stretch of the old text (removed) or of the new one (same, added)."""

    kind: Literal["same", "removed", "added"]
    start: int
    end: int


def changed_ranges(old: Sequence[str], new: Sequence[str]) -> list[tuple[range, range]]:
    """Return each run of lines that differs, as its indexes in the old and in the new."""
    shortest = min(len(old), len(new))
    head = next((at for at in range(shortest) if old[at] != new[at]), shortest)
    tail = next((at for at in range(shortest - head) if old[-1 - at] != new[-1 - at]), shortest - head)
    old_rest, new_rest = old[head : len(old) - tail], new[head : len(new) - tail]
    matcher = SequenceMatcher(None, old_rest, new_rest, autojunk=len(new_rest) > _MOST_TOKENS)
    ranges: list[tuple[range, range]] = []
    for tag, *bounds in matcher.get_opcodes():
        old_start, old_end, new_start, new_end = (head + bound for bound in bounds)
        if tag != "equal":
            ranges.append((range(old_start, old_end), range(new_start, new_end)))
    return ranges


def word_diff(old: str, new: str) -> list[DiffSpan]:
    """Compare two texts by word, or by line when they are very long."""
    old_tokens, new_tokens = re.findall(_TOKEN, old), re.findall(_TOKEN, new)
    if len(old_tokens) + len(new_tokens) > _MOST_TOKENS:  # Matching is quadratic at worst.
        old_tokens, new_tokens = old.splitlines(True), new.splitlines(True)
    old_at, new_at = _offsets(old_tokens), _offsets(new_tokens)
    matcher = SequenceMatcher(None, old_tokens, new_tokens, autojunk=len(new_tokens) > _MOST_TOKENS)
    spans = []
    old_done = new_done = 0
    for old_start, new_start, size in matcher.get_matching_blocks():
        start, end = new_at[new_start], new_at[new_start + size]
        if size and new[start:end].isspace() and old_start > old_done and new_start > new_done:
            continue  # A lone shared space would chop one replacement into many.
        spans += [
            DiffSpan("removed", old_at[old_done], old_at[old_start]),
            DiffSpan("added", new_at[new_done], start),
            DiffSpan("same", start, end),
        ]
        old_done, new_done = old_start + size, new_start + size
    return [span for span in spans if span.end > span.start]


def _offsets(tokens: list[str]) -> list[int]:
    offsets = [0]
    for token in tokens:
        offsets.append(offsets[-1] + len(token))
    return offsets
