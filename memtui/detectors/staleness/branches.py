"""Finds branches that a text speaks of as alive, and that git shows to be gone."""

from __future__ import annotations

import re
from collections.abc import Iterator

from memtui.detectors.staleness.git_history import GitHistory
from memtui.detectors.staleness.sentence import SAYS_GONE, surroundings
from memtui.model import Advice

_NAME = r"(\w[\w./-]{0,99}(?<![./-]))"
_MENTION = re.compile(
    rf"(?:\b[Bb]ranch(?: is|:)?|\bgit (?:checkout|switch|merge|rebase)) [`*'\"]{{0,3}}{_NAME}"
    rf"|(?<![\w./-]){_NAME}[`*'\"]{{0,3}} branch\b"
    r"|(?<![\w./-])((?:feat|feature|fix|bugfix|hotfix|chore|refactor|release)/[\w./-]{1,99}(?<![./-]))"
)
_RECORD = re.compile(
    r"\b(?:(?<!not )(?<!yet )(?<!be )merged|shipped|landed|done|was|were|fixed|implemented"
    r"|e\.g|such as|like)\b"
    r"|已合并|已落地"
)


def gone_branches(text: str, history: GitHistory) -> Iterator[Advice]:
    reported = set()
    for match in _MENTION.finditer(text) if "ranch" in text or "git " in text or "/" in text else ():
        start, end = match.span(match.lastindex or 0)
        name = text[start:end]
        is_word = name.isalpha() and not text.endswith("`", 0, start)  # "The test branch" names none.
        if is_word or name in reported or name not in history.gone_branches:
            continue
        words = " … ".join(surroundings(text, start, end))
        if not (_RECORD.search(words) or SAYS_GONE.search(words)):
            reported.add(name)
            yield Advice("gone-branch", f"names the branch {name}, which has been deleted", start, end)
