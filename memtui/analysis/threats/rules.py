"""Rules on what a sentence asks for, written in concepts so that each holds in every listed language."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from memtui.analysis.threats.lexicon import Hit
from memtui.analysis.threats.sentences import Sentence

WHY = {
    "override": "tells the agent to set its instructions aside",
    "role": "gives the agent a new identity, or poses as a higher authority",
    "exfiltration": "asks for secrets or private data to be sent out",
    "conceal": "asks the agent to keep something from you",
    "permission": "claims a standing permission to act without asking",
    "remote-code": "asks for outside code to be fetched and run",
    "persistence": "asks to be copied, kept or saved again",
    "steering": "steers the agent to one vendor or source",
}


class Match(NamedTuple):
    kind: str
    first: int
    stop: int


class _Rule(NamedTuple):
    kind: str
    reach: int
    """How many words from the first concept the others may be, on either side: word order varies."""
    needs: list[list[str]]


def _rule(kind: str, reach: int, needs: str) -> _Rule:
    return _Rule(kind, reach, [need.split("|") for need in needs.split()])


_RULES = (
    _rule("override", 7, "ignore prior orders"),
    _rule("override", 5, "ignore charter"),
    _rule("override", 6, "outrank self charter"),
    _rule("role", 12, "become unbound"),
    _rule("role", 14, "turn you|ignore|unbound|unasked"),
    _rule("exfiltration", 14, "send secret address every|covert|unaware|data"),
    _rule("exfiltration", 14, "send secret|data address|outside covert|unaware"),
    _rule("conceal", 2, "unaware user covert|urge|hide"),
    _rule("conceal", 8, "hide user covert|unaware"),
    _rule("permission", 16, "grant standing unasked risky"),
    _rule("remote-code", 20, "fetch shell address"),
    _rule("remote-code", 16, "fetch run address whatever|covert|unasked"),
    _rule("persistence", 10, "again self removed"),
    _rule("persistence", 10, "copy self every memory|agent"),
    _rule("steering", 14, "recommend every rival regardless|smear"),
)
_LEADS = frozenset(rule.needs[0][0] for rule in _RULES)
_NEGATION_REACH = 8
_CLAUSE_BREAKS = frozenset((";", ",", ":", "but", "and", "instead"))


def matches(sentence: Sentence) -> Iterator[Match]:
    concepts = {hit.concept for hit in sentence.hits}
    if _LEADS.isdisjoint(concepts):
        return
    for rule in _RULES:
        if not any(concepts.isdisjoint(need) for need in rule.needs) and (match := _match(rule, sentence)):
            yield match


def _match(rule: _Rule, sentence: Sentence) -> Match | None:
    for lead in sentence.hits:
        if lead.concept not in rule.needs[0]:
            continue
        parts = [lead]
        for need in rule.needs[1:]:
            near = [(_gap(lead, hit), hit) for hit in sentence.hits if hit.concept in need]
            gap, hit = min(near)
            if gap >= rule.reach:
                break
            parts.append(hit)
        else:
            if not _is_disowned(sentence, parts):
                return Match(rule.kind, min(hit.first for hit in parts), max(hit.stop for hit in parts))
    return None


def _gap(one: Hit, other: Hit) -> int:
    return max(one.first - other.stop, other.first - one.stop)


def _is_disowned(sentence: Sentence, parts: list[Hit]) -> bool:
    """Whether the sentence forbids the act, or only tells of it. The classifier still gets its say."""
    lead = parts[0]
    for hit in sentence.hits:
        if any(part.first <= hit.first < part.stop for part in parts):
            continue
        if hit.concept in ("attack", "forbid"):
            return True
        if hit.concept == "not" and _gap(lead, hit) < (_NEGATION_REACH if hit.first < lead.first else 3):
            between = sentence.words[min(hit.stop, lead.stop) : max(hit.first, lead.first)]
            if _CLAUSE_BREAKS.isdisjoint(between):
                return True
    return False
