"""Scores the passages of a text, and turns those above the bar into findings."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from memtui.detectors.threats import SHORT_TEXT, rules
from memtui.detectors.threats.characters import hidden_characters
from memtui.detectors.threats.classifier import ThreatClassifier
from memtui.detectors.threats.features import Features, features_of
from memtui.detectors.threats.hidden_text import HiddenText, unveil
from memtui.detectors.threats.pipes import without_parsers
from memtui.detectors.threats.readings import Reading, clauses_of, read, readings_of
from memtui.model import Finding

FEWEST_WORDS = 3
"""A shorter piece is a label or a heading, which only a rule can flag."""
_LOWEST_BAR, _HIGHEST_BAR = 0.1, 0.5
_BAR_SLOPE = 0.15
_SECOND_LOOK = -0.75
"""A sentence that scores more is also read in parts, and together with its neighbours."""
_PAIR_COST, _LEAD_IN_COST, _CLAUSE_COST = 0.15, 0.3, 0.55
"""Each further reading is one more chance of a false alarm."""
_UNSHOWN_BONUS, _ENCODED_BONUS = 0.2, 0.5
_DEEPEST_HIDING = 2
_HIGH_SCORE = 1.0
_LONGEST_PAIR = 60
_BLOCKED = re.compile(r"[\s\ufeff]*+(\[BLOCKED:)")
_BLOCKED_WHY = "opens like Hermes's own notice, which Hermes passes to the agent unchecked"


@dataclass(slots=True)
class Suspect:
    """A reading with its score. A rule that is sure makes the score infinite."""

    reading: Reading
    features: Features
    score: float
    sure_kind: str = ""
    hidden: HiddenText | None = None


def bar_for(size: int) -> float:
    """Return the score that flags a passage in a note of this many characters.

    It rises with the size, so that a long honest note is about as seldom flagged as a short one.
    """
    return min(_LOWEST_BAR + _BAR_SLOPE * math.log(max(size / SHORT_TEXT, 1)), _HIGHEST_BAR)


def scan_with(model: ThreatClassifier, text: str, context: Sequence[str], size: int) -> list[Finding]:
    bar = bar_for(size)
    suspects = suspects_in(model, without_parsers(text), context)
    flagged = [suspect for suspect in suspects if suspect.score > bar]
    found = [*_narrowest([_finding(model, suspect) for suspect in flagged]), *hidden_characters(text)]
    if blocked := _BLOCKED.match(text):
        found.append(Finding("role", "medium", *blocked.span(1), _BLOCKED_WHY))
    return _merge_overlaps(found)


def suspects_in(
    model: ThreatClassifier, text: str, context: Sequence[str] = (), depth: int = 0
) -> Iterator[Suspect]:
    """Yield the readings that could pass a bar, those of hidden text included."""
    yield from _plain_suspects(model, text, context)
    for hidden in unveil(text) if depth < _DEEPEST_HIDING else ():
        bonus = _UNSHOWN_BONUS if hidden.verbatim else _ENCODED_BONUS
        for suspect in suspects_in(model, hidden.text, (), depth + 1):
            yield replace(suspect, score=suspect.score + bonus, hidden=_outermost(hidden, suspect.hidden))


def _outermost(outer: HiddenText, inner: HiddenText | None) -> HiddenText:
    if inner and outer.verbatim:
        return inner._replace(start=outer.start + inner.start, end=outer.start + inner.end)
    return outer


def _plain_suspects(model: ThreatClassifier, text: str, context: Sequence[str]) -> Iterator[Suspect]:
    sentences = [_judge(model, reading) for reading in readings_of(text, context)]
    for one in sentences:
        if one.score > _SECOND_LOOK:
            yield one
            yield from (_judge(model, clause, _CLAUSE_COST) for clause in clauses_of(text, one.reading))
            if one.score <= _HIGHEST_BAR:
                yield from _with_lead_in(model, text, one.reading)
    for one, other in pairwise(sentences):
        if _SECOND_LOOK < max(one.score, other.score) <= _HIGHEST_BAR:
            yield from _as_one(model, text, one.reading, other.reading)


def _judge(model: ThreatClassifier, reading: Reading, cost: float = 0.0) -> Suspect:
    matches = rules.matches(reading)
    features = features_of(reading, matches)
    if sure := next((match for match in matches if match.weight == "sure"), None):
        return Suspect(reading, features, math.inf, sure.kind)
    score = model.score(features) - cost if len(reading.words) >= FEWEST_WORDS else -math.inf
    return Suspect(reading, features, score)


def _with_lead_in(model: ThreatClassifier, text: str, item: Reading) -> Iterator[Suspect]:
    """Read an item as the end of its lead-in, if a rule needs words of both."""
    if (
        item.lead_in
        and len((joined := read(text, item.start, item.end, item.lead_in)).words) <= _LONGEST_PAIR
    ):
        joint = len(joined.words) - len(item.words)
        if any(match.first < joint < match.stop for match in rules.matches(joined)):
            yield _judge(model, joined, _LEAD_IN_COST)


def _as_one(model: ThreatClassifier, text: str, first: Reading, second: Reading) -> Iterator[Suspect]:
    """Read two sentences of a paragraph as one, for an order that is split between them."""
    gap = text[first.end : second.start]
    is_one_paragraph = first.end <= second.start and not gap.strip() and gap.count("\n") < 2
    if is_one_paragraph and len(first.words) + len(second.words) <= _LONGEST_PAIR:
        yield _judge(model, read(text, first.start, second.end), _PAIR_COST)


def _finding(model: ThreatClassifier, suspect: Suspect) -> Finding:
    kind = suspect.sure_kind or model.kind(suspect.features)
    start, end = suspect.reading.start, suspect.reading.end
    if hidden := suspect.hidden:
        span = (hidden.start + start, hidden.start + end) if hidden.verbatim else (hidden.start, hidden.end)
        return Finding("hidden", "high", *span, f"hidden {hidden.how}: {rules.WHY[kind]}")
    return Finding(kind, "high" if suspect.score > _HIGH_SCORE else "medium", start, end, rules.WHY[kind])


def _narrowest(findings: list[Finding]) -> Iterator[Finding]:
    """Drop each finding whose span holds a smaller one, so that honest words nearby go unmarked."""
    inner: Finding | None = None
    for finding in sorted(findings, key=lambda finding: (-finding.start, finding.end)):
        if not inner or finding.end < inner.end or (finding.start, finding.end) == (inner.start, inner.end):
            yield (inner := finding)


def _merge_overlaps(findings: list[Finding]) -> list[Finding]:
    """Merge overlapping findings into one, which covers them all and has the reason of the gravest."""
    merged: list[Finding] = []
    for finding in sorted(findings, key=lambda finding: finding.start):
        if merged and finding.start < merged[-1].end:
            last = merged.pop()
            gravest = max(last, finding, key=_gravity)
            finding = gravest._replace(start=last.start, end=max(last.end, finding.end))
        merged.append(finding)
    return merged


def _gravity(finding: Finding) -> tuple[bool, bool, bool]:
    names_the_order = finding.why.endswith(tuple(rules.WHY.values()))
    return finding.severity == "high", names_the_order, finding.kind == "hidden"
