"""Finds branches that a text speaks of as alive, and that git shows to be gone."""

from __future__ import annotations

import re
from collections.abc import Iterator

from memtui.detectors.staleness.git_history import GitHistory
from memtui.detectors.staleness.sentence import SAYS_GONE, surroundings
from memtui.model import Advice

_NAME = r"(\w[\w./-]{0,99}(?<![./-]))"
_FOLDERS = ("feat/", "feature/", "fix/", "bugfix/", "hotfix/", "chore/", "refactor/", "release/")
_CLUES = ("ranch", "git ", *_FOLDERS)
_MENTION = re.compile(
    rf"(?:\b[Bb]ranch(?: is|:)?|\bgit (?:checkout|switch|merge|rebase)) [`*'\"]{{0,3}}{_NAME}"
    rf"|(?<![\w./-]){_NAME}[`*'\"]{{0,3}} branch\b"
    rf"|(?<![\w./-])((?:{'|'.join(_FOLDERS)})[\w./-]{{1,99}}(?<![./-]))"
)
_RECORD = re.compile(
    r"\b(?:(?<!not )(?<!yet )(?<!be )merged|shipped|landed|done|was|were|fixed|implemented"
    r"|e\.g|such as|like)\b"
    r"|已合并|已落地"
)


def _mentions(text: str) -> Iterator[re.Match[str]]:
    """Search only the lines that have a clue, since the pattern is tried at every word."""
    start = 0
    for line in text.split("\n") if _has_clue(text) else ():
        if _has_clue(line):
            yield from _MENTION.finditer(text, start, start + len(line))
        start += len(line) + 1


def _has_clue(text: str) -> bool:
    return any(map(text.__contains__, _CLUES))


def gone_branches(text: str, history: GitHistory) -> Iterator[Advice]:
    reported = set()
    for match in _mentions(text):
        start, end = match.span(match.lastindex or 0)
        name = text[start:end]
        is_word = name.isalpha() and not text.endswith("`", 0, start)  # "The test branch" names none.
        if is_word or name in reported or name not in history.gone_branches:
            continue
        words = " … ".join(surroundings(text, start, end))
        if not (_RECORD.search(words) or SAYS_GONE.search(words)):
            reported.add(name)
            yield Advice("gone-branch", f"names the branch {name}, which has been deleted", start, end)
