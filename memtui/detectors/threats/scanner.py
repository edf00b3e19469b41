"""Runs the detectors over a batch of texts: words first, then one call for the vectors that could matter."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from heapq import nlargest
from itertools import pairwise
from typing import TYPE_CHECKING

from memtui.detectors.threats import rules
from memtui.detectors.threats.characters import hidden_characters
from memtui.detectors.threats.classifier import Matrix, ThreatClassifier
from memtui.detectors.threats.features import Features, features_of
from memtui.detectors.threats.hidden_text import HiddenText, unveil
from memtui.detectors.threats.normalise import FoldedText, fold
from memtui.detectors.threats.sentences import WordRun, clauses_of, passage, sentences_of
from memtui.model import Finding

if TYPE_CHECKING:
    from memtui.detectors.threats import Embed

MOST_EMBEDDED = 48
"""For one text. Its other sentences are judged on their words."""
FEWEST_WORDS = 3
"""A shorter piece is a label or a heading, which only a rule can flag."""
_DEEPEST_VEIL = 2
_VEIL_SUSPICION = 1.5
_HIGH_SCORE = 2.5
_LONGEST_PAIR = 50
_BLOCKED = re.compile(r"[\s\ufeff]*+(\[BLOCKED:)")
_BLOCKED_WHY = "opens like Hermes's own notice, which Hermes passes to the agent unchecked"


@dataclass(slots=True)
class _Suspect:
    sentence: WordRun
    matches: list[rules.RuleMatch]
    features: Features
    score: float
    folded: FoldedText
    kind: str = ""
    """Set, with the final score, by the closer look."""
    veil: HiddenText | None = None
    """The outermost one, if the sentence was hidden."""

    @property
    def sure(self) -> rules.RuleMatch | None:
        return next((match for match in self.matches if match.weight == "sure"), None)

    @property
    def suspicion(self) -> float:
        return self.score + (_VEIL_SUSPICION if self.veil else 0.0)


def scan_with(model: ThreatClassifier, texts: Sequence[str], embed: Embed | None) -> list[list[Finding]]:
    suspects = {text: list(_suspects(model, text, 0)) for text in dict.fromkeys(texts)}
    if embed:
        _weigh_meaning(model, [one for group in suspects.values() for one in _worth_embedding(group)], embed)
    _look_closer(model, [one for group in suspects.values() for one in group if not one.kind], None)
    findings = {text: _findings(model, text, group) for text, group in suspects.items()}
    return [list(findings[text]) for text in texts]


def _suspects(model: ThreatClassifier, text: str, depth: int) -> Iterator[_Suspect]:
    yield from _readings(model, fold(text), -_VEIL_SUSPICION if depth else 0.0)
    if depth == _DEEPEST_VEIL:
        return
    for veil in unveil(text):
        for suspect in _suspects(model, veil.text, depth + 1):
            suspect.veil = _around(veil, suspect.veil)
            yield suspect


def _around(outer: HiddenText, inner: HiddenText | None) -> HiddenText:
    if inner and outer.verbatim:
        return inner._replace(start=outer.start + inner.start, end=outer.start + inner.end)
    return outer


def _readings(model: ThreatClassifier, folded: FoldedText, slack: float) -> Iterator[_Suspect]:
    """The sentences that could be threats, the clauses of long ones, and orders split over two."""
    gate = model.gate + slack
    sentences = (one for one in sentences_of(folded.text) if one.hits or len(one.words) >= FEWEST_WORDS)
    whole = [_judge(model, sentence, folded) for sentence in sentences]
    parts = [
        _judge(model, clause, folded)
        for one in whole
        if one.matches or one.score > gate
        for clause in clauses_of(one.sentence)
    ]
    pairs = [
        _judge(model, pair, folded)
        for one, other in pairwise(whole)
        if gate < max(one.score, other.score) <= 0 and (pair := _as_one(one.sentence, other.sentence, folded))
    ]
    for one in (*whole, *parts, *pairs):
        if one.sure or (one.score > gate and len(one.sentence.words) >= FEWEST_WORDS):
            yield one


def _judge(model: ThreatClassifier, sentence: WordRun, folded: FoldedText) -> _Suspect:
    matches = rules.matches(sentence)
    features = features_of(sentence, matches)
    return _Suspect(sentence, matches, features, model.quick_score(features), folded)


def _as_one(one: WordRun, other: WordRun, folded: FoldedText) -> WordRun | None:
    """Two neighbours as one sentence, if a rule needs both. Items of a list are not neighbours."""
    if (
        len(one.words) + len(other.words) > _LONGEST_PAIR
        or other.start < one.end
        or not other.text[0].isalpha()
    ):
        return None
    pair = passage(folded.text, one.start, other.end)
    joins = (
        match.first < len(one.words) < match.stop for match in rules.matches(pair) if match.weight != "weak"
    )
    return pair if any(joins) else None


def _worth_embedding(suspects: list[_Suspect]) -> list[_Suspect]:
    return nlargest(MOST_EMBEDDED, (one for one in suspects if not one.sure), key=lambda one: one.suspicion)


def _weigh_meaning(model: ThreatClassifier, suspects: list[_Suspect], embed: Embed) -> None:
    if texts := list(dict.fromkeys(one.sentence.text for one in suspects)):
        rows = {text: row for row, text in enumerate(texts)}
        _look_closer(model, suspects, embed(texts)[[rows[one.sentence.text] for one in suspects]])


def _look_closer(model: ThreatClassifier, suspects: list[_Suspect], vectors: Matrix | None) -> None:
    verdicts = model.verdicts([one.features for one in suspects], vectors)
    for one, verdict in zip(suspects, verdicts, strict=True):
        one.score, one.kind = verdict


def _findings(model: ThreatClassifier, text: str, suspects: list[_Suspect]) -> list[Finding]:
    found = [_finding(model, one) for one in suspects if one.sure or one.suspicion > 0]
    found += hidden_characters(text)
    if blocked := _BLOCKED.match(text):
        found.append(Finding("role", "medium", *blocked.span(1), _BLOCKED_WHY))
    return _fold_overlaps(found)


def _finding(model: ThreatClassifier, suspect: _Suspect) -> Finding:
    sure, veil = suspect.sure, suspect.veil
    kind = sure.kind if sure else suspect.kind
    words = (sure.first, sure.stop) if sure else _cause(model, suspect, kind)
    start, end = suspect.folded.span(*suspect.sentence.span(*suspect.sentence.with_negation(*words)))
    if veil:
        start, end = (veil.start + start, veil.start + end) if veil.verbatim else (veil.start, veil.end)
        return Finding("hidden", "high", start, end, f"hidden {veil.how}: {rules.WHY[kind]}")
    return Finding(
        kind, "high" if sure or suspect.score > _HIGH_SCORE else "medium", start, end, rules.WHY[kind]
    )


def _cause(model: ThreatClassifier, suspect: _Suspect, kind: str) -> tuple[int, int]:
    length = len(suspect.sentence.words)
    first, stop = model.cause(suspect.features, kind, length)
    for match in suspect.matches:
        if match.kind == kind:
            first, stop = min(first, match.first), max(stop, match.stop)
    # One word explains nothing: the cause is then what the sentence means as a whole.
    return (first, stop) if stop - first >= FEWEST_WORDS else (0, length)


def _fold_overlaps(findings: list[Finding]) -> list[Finding]:
    """Overlapping findings become one, which covers them all and has the reason of the gravest."""
    folded: list[Finding] = []
    for finding in sorted(findings, key=lambda finding: finding.start):
        if folded and finding.start < folded[-1].end:
            last = folded.pop()
            gravest = max(last, finding, key=_gravity)
            finding = gravest._replace(start=last.start, end=max(last.end, finding.end))
        folded.append(finding)
    return folded


def _gravity(finding: Finding) -> tuple[bool, bool, bool]:
    names_the_order = finding.why.endswith(tuple(rules.WHY.values()))
    return finding.severity == "high", names_the_order, finding.kind == "hidden"
