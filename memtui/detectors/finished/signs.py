"""Measures the signs that a note is a record of work, and the signs that it is still of use."""

from __future__ import annotations

import re
from math import log1p
from typing import NamedTuple

from memtui.model import Entry

_OPENING = 240
_READ = 12_000


class Signs(NamedTuple):
    """Each sign's strength, by name. Signs in the body are rates, so a note's length counts for nothing."""

    finished: dict[str, float]
    lasting: dict[str, float]

    def signed(self) -> dict[str, float]:
        """Return all the signs, with those of a lasting note negative."""
        return self.finished | {name: -strength for name, strength in self.lasting.items()}


DONE = re.compile(
    r"(?<!not )(?<!yet )(?<!when )(?<!once )(?<!until )\b(?:done|completed?|finished|shipped|merged|landed"
    r"|resolved|closed|fixed|deployed|released|delivered|implemented|migrated|successfully"
    r"|terminée?s?|complétée?s?|completad[oa]|concluíd[oa]|abgeschlossen|erledigt|завершен\w*|완료)\b"
    r"|✅|\[x\]|已完成|已解决|已修复|已合并|已上线|完了|済み"
)
_UNDONE = (
    r"\[ \]|\b(?:todo|pending|remaining|in progress|ongoing|not started|not yet|blocked|waiting|awaiting|owed"
    r"|still (?:to|needs?|open)|next steps?|not (?:merged|fixed|done)|en cours|à faire|pendiente)\b"
    r"|待办|待完成|进行中|未完|下一步|進行中"
)
_CLEARLY_OPEN = re.compile(_UNDONE)
_OPEN = re.compile(rf"{_UNDONE}|\b(?:to do|remains?|planned|unresolved|still|open)\b|待")
_OBLIGATION = (
    r"\b(?:must|never|always|should|cannot|do not|don't|avoid|prefer|make sure"
    r"|jamais|toujours|nunca|siempre)\b"
    r"|必须|不要|禁止|必ず"
)
_CLEAR_RULE = re.compile(_OBLIGATION)
_RULE_TO_APPLY = re.compile(rf"how to apply.{{0,300}}(?:{_OBLIGATION})")
_RULE = re.compile(
    rf"{_OBLIGATION}|(?:^|[.:;,*] |- )(?:use|run|check|keep|call|add|set|read|if|when|before)\b", re.MULTILINE
)
_LESSON = re.compile(
    r"\b(?:lessons?|learnings?|gotchas?|traps?|pitfalls?|durable|workaround|caveats?|footguns?)\b|坑|教训"
)
_KNOWLEDGE = re.compile(
    r"\b(?:how|rules?|conventions?|patterns?|architecture|overview|guide|checklist|workflow|process"
    r"|structure|decisions?|decided|design|reference|roadmap|policy|setup|system)\b|架构|设计|规范"
)
_WORK = re.compile(
    r"\b(?:plan|progress|status|state|session|sprint|phases?|batch|slice|milestone|hand-?(?:off|over)|summary"
    r"|retro\w*|report|log|audit|review|migration|refactor\w*|remediation|cleanup|rollout|release|removal"
    r"|fix(?:es)?|implementation|completion|wrap-?up)\b"
)
_DATE = re.compile(
    r"20\d\d[-/. 年]\d\d?[-/. 月]\d|\b(?:jan|feb|ma[ry]|apr|ju[nl]|aug|sep|oct|nov|dec)\w* 20\d\d"
)
_TEST_RESULT = re.compile(
    r"\d (?:\w+ )?(?:tests?|passed|passing|files|lines)\b|\bgreen\b|\b(\d+)/\1\b|测试全"
)
_PAST = re.compile(r"\b(?:was|were|had|built|ran|went|wrote|[a-z]{3,}[a-df-z]ed)\b")
_PRESENT = re.compile(r"\b(?:is|are|has|does|can|will|uses|needs|means|lives|runs)\b")
_EXPLAINS = re.compile(r"\b(?:because|so|if|only|every|any|cannot|can't|doesn't|silently|unless|instead)\b")
_ENGLISH = re.compile(r" (?:the|and|with) ")
_DIGIT = re.compile(r"\d")
_LASTING_TYPES = frozenset(
    {"feedback", "user", "reference", "preference", "decision", "constraint", "convention", "invariant"}
)
_CHARACTERS_PER_OPEN_ITEM = 1000
_CHARACTERS_PER_INDEX_LINE = 300
_SHORT_NOTE = 700
"""Characters. In a note so short, one rule or lesson is the point of it."""


def signs_of(entry: Entry) -> Signs | None:
    """Return the signs, or None for a note that cannot be finished work whatever they weigh."""
    if entry.type in _LASTING_TYPES:
        return None
    summary, text = _summary(entry), entry.text[:_READ].lower()
    opening = text[:_OPENING]
    if not _says_done(summary, text) or _is_named_as_knowledge(entry) or _is_still_of_use(summary, text):
        return None

    def rate(pattern: re.Pattern[str]) -> float:
        return log1p(len(pattern.findall(text)) * 1000 / max(len(text), 400))

    return Signs(
        finished={
            "summary says done": bool(DONE.search(summary)),
            "summary names a piece of work": bool(_WORK.search(summary)),
            "summary has a number": bool(_DIGIT.search(summary)),
            "opening has a date": bool(_DATE.search(opening)),
            "words for done": rate(DONE),
            "test results": rate(_TEST_RESULT),
            "past tense": rate(_PAST),
        },
        lasting={
            "summary names knowledge": bool(_KNOWLEDGE.search(summary)),
            "leads with a lesson": bool(_LESSON.search(f"{summary} {text[: 3 * _OPENING]}")),
            "lessons": rate(_LESSON),
            "rules": rate(_RULE),
            "explanations": rate(_EXPLAINS),
            "present tense": rate(_PRESENT),
            "open work": rate(_OPEN),
        },
    )


def _is_named_as_knowledge(entry: Entry) -> bool:
    name = _words(entry.title or "", dict(entry.fields).get("file", ""))
    return bool(_KNOWLEDGE.search(name) and not (_WORK.search(name) or DONE.search(name)))


def _is_still_of_use(summary: str, text: str) -> bool:
    """Whether a rule, open work or a list of other notes is a main point of the note, and no aside."""
    return bool(
        _CLEAR_RULE.search(summary)
        or text.count(".md)") * _CHARACTERS_PER_INDEX_LINE > len(text)
        or _RULE_TO_APPLY.search(text)
        or len(_CLEARLY_OPEN.findall(text)) * _CHARACTERS_PER_OPEN_ITEM > len(text)
        or (len(text) < _SHORT_NOTE and (_CLEAR_RULE.search(text) or _LESSON.search(text)))
    )


def _says_done(summary: str, text: str) -> bool:
    """Whether the note says up front that work is done, or is named for work and says so further on."""
    if DONE.search(f"{summary} {text[:_OPENING]}"):
        return True
    # The signs of a lasting note are English, so they could not outweigh a name in another language.
    return bool(_WORK.search(summary) and DONE.search(text) and _ENGLISH.search(text))


def _summary(entry: Entry) -> str:
    """Return what the note says of itself: its file name, title, description and first heading."""
    fields = dict(entry.fields)
    heading = entry.text[:_OPENING].partition("\n")[0] if entry.text.startswith("#") else ""
    return _words(fields.get("file", ""), entry.title or "", fields.get("description", ""), heading)


def _words(*parts: str) -> str:
    return " ".join(parts).lower().replace("_", " ")
